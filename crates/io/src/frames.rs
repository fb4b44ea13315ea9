//! A scan as frames that can be edited in place.

use std::path::Path;
use std::sync::Arc;

use voxcarve_volume::{
    ExactValues, OutOfMemory, Progress, Texels, Volume, VoxelType, check_room, try_with_capacity,
};

use crate::error::{At, Cause, Result};
use crate::formats::Opening;
use crate::layout::Layout;
use crate::reading::OpenFile;
use crate::saving::{self, EditedFrames, Originals};
use crate::{Header, ReadOptions, Saved};

/// A file's frames, to edit in place. Unlike [`Scan`](crate::Scan), it holds the voxels only once,
/// except that float64 frames have their exact values beside their texels. If the voxels are
/// view-only, a save reads the file again.
pub struct ScanFrames {
    /// Every frame, in order.
    pub frames: Vec<Volume>,
    header: Header,
    on_disk: Saved,
    view_only_reason: Option<String>,
}

impl ScanFrames {
    /// Reads a file. A pair opens by either name.
    pub fn open(path: impl AsRef<Path>, progress: &Progress) -> Result<Self> {
        Self::open_with(path.as_ref(), ReadOptions::default(), progress)
    }

    /// Reads a file or a folder, with the user's answers to what it leaves open.
    pub fn open_with(path: &Path, options: ReadOptions, progress: &Progress) -> Result<Self> {
        let file = OpenFile::open(path, &Opening { options, scan: None, progress })?;
        let layout = file.layout().clone();
        let frame_voxels = layout.grid.voxel_count();
        let bytes_per_voxel = layout.bytes_per_voxel();
        let mut frames = blank_frames(&layout).at(path)?;
        let keeps_bytes = layout.format.voxel_type == VoxelType::F64;
        let kept_bytes = if keeps_bytes { layout.total_bytes() } else { 0 };
        let mut bytes = try_with_capacity(kept_bytes).at(path)?;
        let mut voxels_read = 0;
        let mut view_only_reason = None;
        let (header, on_disk) = file.read_to_end(progress, |mut chunk| {
            if view_only_reason.is_none() {
                view_only_reason = layout.format.view_only_reason(chunk);
            }
            if keeps_bytes {
                bytes.extend_from_slice(chunk);
            }
            // A chunk can span several frames.
            while !chunk.is_empty() {
                let frame = voxels_read / frame_voxels;
                let first = voxels_read % frame_voxels;
                let bytes_left_in_frame = (frame_voxels - first) * bytes_per_voxel;
                let (part, rest) = chunk.split_at(chunk.len().min(bytes_left_in_frame));
                layout.format.read_into(part, &mut frames[frame], first);
                voxels_read += part.len() / bytes_per_voxel;
                chunk = rest;
            }
        })?;
        let bytes = Arc::new(bytes);
        let volume = |(frame, texels): (usize, Texels)| {
            let voxels = frame * frame_voxels..(frame + 1) * frame_voxels;
            let exact = keeps_bytes.then(|| ExactValues::new(layout.format, bytes.clone(), voxels));
            layout.volume(texels).with_exact_values(exact)
        };
        let frames = frames.into_iter().enumerate().map(volume).collect();
        Ok(Self { frames, header, on_disk, view_only_reason })
    }

    /// Everything but the voxels.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The files that were opened.
    pub fn on_disk(&self) -> &Saved {
        &self.on_disk
    }

    /// Why its voxels can be shown but not edited, if that is so.
    pub fn view_only_reason(&self) -> Option<&str> {
        self.view_only_reason.as_deref()
    }

    /// Leaves the header's text, extensions and padding out of later saves.
    pub fn clear_header_text(&mut self) {
        self.header = self.header.without_text();
    }

    /// Writes the file as [`Scan::save`](crate::Scan::save) would with every frame given.
    pub fn save(&self, path: impl AsRef<Path>, progress: &Progress) -> Result<Saved> {
        let path = path.as_ref();
        if self.frames.len() < self.header.frame_count() {
            return Err(Cause::MismatchedFrame(self.frames.len())).at(path);
        }
        let frames = self.frames.iter().enumerate();
        let edited = EditedFrames::new(self.header.layout(), frames).at(path)?;
        saving::save(path, &self.header, self.originals(progress)?, edited, progress)
    }

    fn originals(&self, progress: &Progress) -> Result<Originals<'static>> {
        let is_double = self.header.format().voxel_type == VoxelType::F64;
        let is_exact = |frame: &Volume| !is_double || frame.exact_values().is_some();
        if self.view_only_reason.is_none() && self.frames.iter().all(is_exact) {
            return Ok(Originals::NotNeeded);
        }
        let opening = Opening { options: self.on_disk.options(), scan: None, progress };
        let file = OpenFile::open(self.on_disk.path(), &opening)?;
        if self.on_disk.changed_on_disk() {
            return Err(Cause::ChangedOnDisk).at(self.on_disk.path());
        }
        Ok(Originals::OnDisk(file.into_reader()))
    }
}

fn blank_frames(layout: &Layout) -> Result<Vec<Texels>, OutOfMemory> {
    let frame_voxels = layout.grid.voxel_count();
    let encoding = layout.format.voxel_type.encoding();
    // The system judges each request alone, and would grant many frames that do not fit together,
    // so the total is requested first.
    let frame_bytes = frame_voxels * encoding.texel_bytes();
    check_room(frame_bytes.saturating_mul(layout.frame_count()))?;
    (0..layout.frame_count()).map(|_| Texels::try_zeroed(encoding, frame_voxels)).collect()
}
