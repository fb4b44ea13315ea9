//! Saves a scan as its original voxels with the edited ones patched in, in the format that the
//! output's name chooses.
//!
//! The voxels pass through in pieces, each patched and compressed by one thread, so a save needs
//! little memory of its own.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use voxcarve_volume::{Progress, Volume, thread_pool, try_zeros};

use crate::disk::atomic::check_writable;
use crate::disk::gzip::{Piece, PieceWriter};
use crate::error::{At, Cause, Result};
use crate::formats::VoxelReader;
use crate::layout::Layout;
use crate::names::{ScanFiles, format_named_by};
use crate::{Header, Saved};

const PIECE_BYTES: usize = 1 << 20;
const MIN_PIECES_PER_BATCH: usize = 16;
const MAX_PIECES_PER_BATCH: usize = 32;

/// Says, before any work is done, if a scan could not be saved under this name.
pub fn check_savable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if format_named_by(path).is_none_or(|format| format.writer().is_none()) {
        return Err(Cause::OutputName).at(path);
    }
    let files = ScanFiles::of(path);
    if let Some((half, owner)) = files.half_of_another_pair() {
        return Err(Cause::HalfOfAnotherPair { half, owner }).at(path);
    }
    files.paths().try_for_each(check_writable)
}

/// Keeps the header that the scan was opened with if `path` names the same format, and otherwise
/// writes a new one.
pub(crate) fn save(
    path: &Path,
    header: &Header,
    originals: Originals,
    edited: EditedFrames,
    progress: &Progress,
) -> Result<Saved> {
    log::debug!("saving {}", path.display());
    let started = Instant::now();
    check_savable(path)?;
    let format = format_named_by(path).ok_or(Cause::OutputName).at(path)?;
    let files = format.files(path);
    let voxels = VoxelsToSave { originals, edited };
    let written = match (header.patchable(), format.writer()) {
        (Some(original), _) if original.format().name() == format.name() => {
            original.write_patched(&files, voxels, progress)
        }
        (_, Some(writer)) => writer.write_new(&files, voxels, progress),
        (_, None) => Err(Cause::OutputName),
    };
    let checksum = written.at(path).inspect_err(|error| log::info!("could not save {error}"))?;
    log::info!("saved {} in {:.0?}", path.display(), started.elapsed());
    Ok(Saved::found(path).with_checksum(checksum))
}

/// The frames that may differ from the original voxels.
pub(crate) struct EditedFrames<'a> {
    layout: &'a Layout,
    by_frame: BTreeMap<usize, &'a Volume>,
}

impl<'a> EditedFrames<'a> {
    /// Checks that each frame, given with its number, fits the layout.
    pub fn new(
        layout: &'a Layout,
        frames: impl IntoIterator<Item = (usize, &'a Volume)>,
    ) -> Result<Self, Cause> {
        let mut by_frame = BTreeMap::new();
        for (frame, volume) in frames {
            let fits = frame < layout.frame_count()
                && volume.grid().dims() == layout.grid.dims()
                && volume.encoding() == layout.format.voxel_type.encoding();
            if !fits {
                return Err(Cause::MismatchedFrame(frame));
            }
            by_frame.insert(frame, volume);
        }
        Ok(Self { layout, by_frame })
    }

    /// Patches original bytes that start at voxel `first`, counted over all frames.
    pub fn patch(&self, bytes: &mut [u8], first: usize) {
        let frame_voxels = self.layout.grid.voxel_count();
        let bytes_per_voxel = self.layout.bytes_per_voxel();
        let end = first + bytes.len() / bytes_per_voxel;
        let frames = first / frame_voxels..end.div_ceil(frame_voxels);
        for (frame, volume) in self.by_frame.range(frames) {
            let frame_start = frame * frame_voxels;
            let from = first.max(frame_start);
            let to = end.min(frame_start + frame_voxels);
            let part = &mut bytes[(from - first) * bytes_per_voxel..(to - first) * bytes_per_voxel];
            self.layout.format.patch_from(part, volume, from - frame_start);
        }
    }
}

/// Where a save gets the voxels that it patches.
pub(crate) enum Originals<'a> {
    InMemory(&'a [u8]),
    /// The file that was opened, read again.
    OnDisk(Box<dyn VoxelReader>),
    /// Every frame is given as edited and its texels are exact, so zeros serve as the originals.
    NotNeeded,
}

impl Originals<'_> {
    fn next_bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = try_zeros(count).map_err(io::Error::other)?;
        match self {
            Self::InMemory(rest) => rest.read_exact(&mut bytes)?,
            Self::OnDisk(reader) => reader.read_voxels(&mut bytes).map_err(io::Error::other)?,
            Self::NotNeeded => {}
        }
        Ok(bytes)
    }
}

/// The voxels that a format has to write.
pub(crate) struct VoxelsToSave<'a> {
    originals: Originals<'a>,
    edited: EditedFrames<'a>,
}

impl VoxelsToSave<'_> {
    pub fn layout(&self) -> &Layout {
        self.edited.layout
    }

    /// Writes them all as one block, as the layout describes them.
    pub fn write_to(
        self,
        out: &mut PieceWriter<impl Write + Send>,
        progress: &Progress,
    ) -> Result<(), Cause> {
        // On the global pool, edits made during a save would queue behind it.
        let pool = thread_pool().map_err(io::Error::other)?;
        pool.install(|| self.write_in_batches(out, progress))
    }

    /// Prepares each batch of pieces in parallel while the batch before it is being written.
    fn write_in_batches(
        self,
        out: &mut PieceWriter<impl Write + Send>,
        progress: &Progress,
    ) -> Result<(), Cause> {
        let Self { mut originals, edited } = self;
        let bytes_per_voxel = edited.layout.bytes_per_voxel();
        let total_voxels = edited.layout.total_bytes() / bytes_per_voxel;
        let piece_voxels = PIECE_BYTES / bytes_per_voxel;
        let pieces_per_batch =
            (2 * rayon::current_num_threads()).clamp(MIN_PIECES_PER_BATCH, MAX_PIECES_PER_BATCH);
        let batch_voxels = pieces_per_batch * piece_voxels;
        let compression = out.compression();

        // Pieces finish in any order, so they are keyed by their first voxel.
        let mut ready: BTreeMap<usize, Piece> = BTreeMap::new();
        for batch_start in (0..total_voxels).step_by(batch_voxels) {
            progress.report(batch_start, total_voxels)?;
            let batch_end = total_voxels.min(batch_start + batch_voxels);
            let read = |first: usize| {
                let voxel_count = piece_voxels.min(total_voxels - first);
                Ok((first, originals.next_bytes(voxel_count * bytes_per_voxel)?))
            };
            let encode = |original: io::Result<(usize, Vec<u8>)>| {
                let (first, mut bytes) = original?;
                edited.patch(&mut bytes, first);
                Ok((first, Piece::new(bytes, compression)?))
            };
            let firsts = (batch_start..batch_end).step_by(piece_voxels);
            let prepare = || firsts.map(read).par_bridge().map(encode).collect::<io::Result<_>>();
            let previous = std::mem::take(&mut ready);
            let write = || previous.into_values().try_for_each(|piece| out.write_piece(&piece));
            let (written, prepared) = rayon::join(write, prepare);
            written?;
            ready = prepared?;
        }
        for piece in ready.values() {
            out.write_piece(piece)?;
        }
        Ok(progress.report(total_voxels, total_voxels)?)
    }
}
