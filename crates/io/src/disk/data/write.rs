//! Writes voxels as their header says that they are stored.

use std::io::Write;

use crc32fast::Hasher;
use voxcarve_volume::{Progress, try_zeros};

use super::{Encoding, Padding};
use crate::disk::gzip::PieceWriter;
use crate::disk::transposed::Transposition;
use crate::error::Cause;
use crate::saving::VoxelsToSave;

/// Voxels in the order and the format of a header's layout.
#[expect(clippy::large_enum_variant, reason = "a save has only one")]
pub(crate) enum Voxels<'a> {
    Streamed(VoxelsToSave<'a>),
    InMemory(Vec<u8>),
}

pub(crate) struct DataWriter<'a> {
    pub encoding: Encoding,
    pub padding: &'a Padding,
    pub to_file: Transposition,
    /// The text that was opened. Numbers that have not changed are copied from it.
    pub voxel_text: Option<&'a [u8]>,
    /// How many numbers go on a line, if the text is written anew.
    pub numbers_per_line: usize,
}

impl DataWriter<'_> {
    /// Writes all that follows the padding's prefix, and returns its CRC before compression.
    pub fn write(
        &self,
        out: &mut (impl Write + Send),
        voxels: Voxels,
        progress: &Progress,
    ) -> Result<Hasher, Cause> {
        let mut out = PieceWriter::new(out, self.encoding.codec())?;
        out.write_bytes(&self.padding.before_voxels)?;
        self.write_numbers(&mut out, voxels, progress)?;
        out.write_bytes(&self.padding.after_voxels)?;
        Ok(out.finish()?.1)
    }

    fn write_numbers(
        &self,
        out: &mut PieceWriter<impl Write + Send>,
        voxels: Voxels,
        progress: &Progress,
    ) -> Result<(), Cause> {
        let can_stream = self.to_file.is_identity() && matches!(self.encoding, Encoding::Binary(_));
        let bytes = match voxels {
            Voxels::Streamed(voxels) if can_stream => return voxels.write_to(out, progress),
            Voxels::Streamed(voxels) => voxels.into_bytes(&progress.stage(0, 8))?,
            Voxels::InMemory(bytes) => bytes,
        };
        let Encoding::Text(text_encoding) = self.encoding else {
            return self.to_file.write(&bytes, out, progress);
        };
        let mut stored = try_zeros(bytes.len())?;
        self.to_file.fill(&bytes, 0, &mut stored);
        let text = match self.voxel_text {
            Some(original) => text_encoding.rewrite(original, &stored)?,
            None => text_encoding.write(&stored, self.numbers_per_line)?,
        };
        progress.report(1, 1)?;
        Ok(out.write_bytes(&text)?)
    }
}
