use std::io::{self, Read};
use std::path::Path;

use voxcarve_volume::{OutOfMemory, Progress, Texels, Volume, VoxelType};

use crate::disk::reader::Reader;
use crate::disk::writer::{self, Edited};
use crate::error::{At, Cause, Result};
use crate::{Header, Saved};

/// A file's frames, to edit in place. Unlike [`NiftiFile`](crate::NiftiFile) it holds the voxels
/// only once: where texels have lost bits, a save reads the original again.
pub struct NiftiFrames {
    /// Every frame, in order.
    pub frames: Vec<Volume>,
    header: Header,
    on_disk: Saved,
    view_only_reason: Option<String>,
}

impl NiftiFrames {
    /// Reads a file. A pair opens by either name.
    pub fn open(path: impl AsRef<Path>, progress: &Progress) -> Result<Self> {
        let reader = Reader::open(path.as_ref())?;
        let (format, frame_voxels) =
            (reader.header().format(), reader.header().grid().voxel_count());
        let mut frames = blank_frames(reader.header()).at(path.as_ref())?;
        let (size, mut done, mut view_only_reason) = (format.voxel_type.bytes(), 0, None);
        let (header, on_disk) = reader.read_voxels(progress, |mut chunk| {
            view_only_reason = view_only_reason.take().or_else(|| format.view_only_reason(chunk));
            while !chunk.is_empty() {
                let (frame, first) = (done / frame_voxels, done % frame_voxels);
                let (part, rest) = chunk.split_at(chunk.len().min((frame_voxels - first) * size));
                format.read_into(part, &mut frames[frame], first);
                (done, chunk) = (done + part.len() / size, rest);
            }
        })?;
        let frames = frames.into_iter().map(|texels| header.volume(texels)).collect();
        Ok(Self { frames, header, on_disk, view_only_reason })
    }

    /// All but the voxels.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Why its voxels can be shown but not edited, if that is so.
    pub fn view_only_reason(&self) -> Option<&str> {
        self.view_only_reason.as_deref()
    }

    /// Leaves the header's text, extensions and padding out of later saves.
    pub fn clear_header_text(&mut self) {
        self.header = self.header.without_text();
    }

    /// Writes the file as [`NiftiFile::save`](crate::NiftiFile::save) would with every frame given.
    pub fn save(&self, path: impl AsRef<Path>, progress: &Progress) -> Result<Saved> {
        let path = path.as_ref();
        if self.frames.len() < self.header.frame_count() {
            return Err(Cause::ForeignFrame(self.frames.len())).at(path);
        }
        let edited = Edited::new(&self.header, self.frames.iter().enumerate()).at(path)?;
        writer::save(path, &self.header, self.originals()?, &edited, progress)
    }

    fn originals(&self) -> Result<Box<dyn Read + Send>> {
        if self.view_only_reason.is_none() && self.header.format().voxel_type != VoxelType::F64 {
            return Ok(Box::new(io::repeat(0)));
        }
        let reader = Reader::open(self.on_disk.path())?;
        if self.on_disk.changed_on_disk() {
            return Err(Cause::ChangedOnDisk).at(self.on_disk.path());
        }
        Ok(Box::new(reader.into_voxels()))
    }
}

fn blank_frames(header: &Header) -> Result<Vec<Texels>, OutOfMemory> {
    let (count, encoding) = (header.grid().voxel_count(), header.format().voxel_type.encoding());
    // The system judges each request alone, and would grant many frames that do not fit together.
    std::hint::black_box(Texels::try_zeroed(encoding, count * header.frame_count())?);
    (0..header.frame_count()).map(|_| Texels::try_zeroed(encoding, count)).collect()
}
