//! Writes a header and its voxels, as one file or as a pair.

use std::io::Write;
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use crc32fast::Hasher;
use voxcarve_volume::Progress;

use super::data::{data_names, named_on_disk};
use super::header::NrrdHeader;
use super::lines::Kind;
use super::names_detached_header;
use crate::disk::atomic::stage;
use crate::disk::data::{DataWriter, Voxels};
use crate::disk::detached::Destination;
use crate::disk::pair::LockedPair;
use crate::error::Cause;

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
        let destination = Destination::choose(path, named.as_deref(), &self.opened, ending)?;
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
        file.write_all(&self.padding.prefix)?;
        crc.update(&self.padding.prefix);
        let writer = DataWriter {
            encoding: self.storage.encoding,
            padding: &self.padding,
            to_file: self.axes.transposition(self.storage.number.voxel_type).inverse(),
            voxel_text: self.voxel_text.as_deref().map(Vec::as_slice),
            numbers_per_line: self.axes.sizes[0],
        };
        crc.combine(&writer.write(&mut file, voxels, progress)?);
        Ok(file)
    }
}
