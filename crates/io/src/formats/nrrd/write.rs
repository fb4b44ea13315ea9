//! Writes a header and its voxels, as one file or as a pair.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use crc32fast::Hasher;
use voxcarve_volume::{Progress, try_zeros};

use super::data::{data_names, named_on_disk};
use super::header::NrrdHeader;
use super::lines::Kind;
use super::names_detached_header;
use crate::disk::atomic::stage;
use crate::disk::detached::Destination;
use crate::disk::gzip::PieceWriter;
use crate::disk::pair::LockedPair;
use crate::error::Cause;
use crate::saving::VoxelsToSave;

/// Voxels in the order and the format of a header's layout.
pub(crate) enum Voxels<'a> {
    Streamed(VoxelsToSave<'a>),
    InMemory(Vec<u8>),
}

impl NrrdHeader {
    /// Writes a pair if `path` ends in `.nhdr`. Returns the checksum of what was written.
    pub fn write(&self, path: &Path, voxels: Voxels, progress: &Progress) -> Result<u32, Cause> {
        let mut lines = self.lines.clone();
        let mut crc = Hasher::new();
        if !names_detached_header(path) {
            lines.all.retain(|line| line.kind != Kind::ListedFile);
            lines.remove_fields(&["data file"]);
            lines.end_with_blank_line();
            let header = lines.to_bytes();
            crc.update(&header);
            let mut file = stage(path)?;
            file.write_all(&header)?;
            self.write_data(file, voxels, &mut crc, progress)?.commit()?;
            return Ok(crc.finalize());
        }

        let named = named_on_disk(path);
        let ending = self.storage.data_ending();
        let destination =
            Destination::choose(path, named.as_deref(), self.opened.as_ref(), ending)?;
        if data_names(&lines)? != [destination.name.as_str()] {
            lines.all.retain(|line| line.kind != Kind::ListedFile);
            lines.set_field("data file", &destination.name);
        }
        let mut header = lines.to_bytes();
        header.extend(&self.padding.after_header);
        crc.update(&header);
        let data =
            self.write_data(stage(destination.files.voxels())?, voxels, &mut crc, progress)?;
        LockedPair::acquire(&destination.files)?.commit(data, &header)?;
        Ok(crc.finalize())
    }

    /// Writes the voxels with their padding, and adds them to `crc`.
    fn write_data(
        &self,
        mut file: AtomicWriteFile,
        voxels: Voxels,
        crc: &mut Hasher,
        progress: &Progress,
    ) -> Result<AtomicWriteFile, Cause> {
        file.write_all(&self.padding.skipped_lines)?;
        crc.update(&self.padding.skipped_lines);
        let mut out = PieceWriter::new(file, self.storage.codec())?;
        out.write_bytes(&self.padding.skipped_bytes)?;
        self.write_numbers(&mut out, voxels, progress)?;
        out.write_bytes(&self.padding.after_voxels)?;
        let (file, data_crc) = out.finish()?;
        crc.combine(&data_crc);
        Ok(file)
    }

    fn write_numbers(
        &self,
        out: &mut PieceWriter<AtomicWriteFile>,
        voxels: Voxels,
        progress: &Progress,
    ) -> Result<(), Cause> {
        let to_file = self.axes.transposition(self.storage.number.voxel_type).inverse();
        let spelling = self.storage.spelling();
        let bytes = match voxels {
            Voxels::Streamed(voxels) if to_file.is_identity() && spelling.is_none() => {
                return voxels.write_to(out, progress);
            }
            Voxels::Streamed(voxels) => voxels.into_bytes(&progress.stage(0, 8))?,
            Voxels::InMemory(bytes) => bytes,
        };
        let Some(spelling) = spelling else { return to_file.write(&bytes, out, progress) };
        let mut stored = try_zeros(bytes.len())?;
        to_file.fill(&bytes, 0, &mut stored);
        let text = match &self.spelled {
            Some(original) => spelling.rewrite(original, &stored)?,
            None => spelling.write(&stored, self.axes.sizes[0])?,
        };
        progress.report(1, 1)?;
        Ok(out.write_bytes(&text)?)
    }
}
