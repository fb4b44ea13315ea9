//! The voxels of a save: the original ones, with the edited ones patched in.
//!
//! They pass through in pieces, each patched and compressed by one thread, so a save needs little
//! memory of its own.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use rayon::prelude::*;
use voxcarve_volume::{Progress, Volume, thread_pool, try_copy, try_with_capacity, try_zeros};

use super::conversion::{ValueRange, convert};
use crate::disk::gzip::{Codec, Compression, Piece, PieceWriter};
use crate::error::Cause;
use crate::formats::VoxelReader;
use crate::layout::Layout;

const PIECE_BYTES: usize = 1 << 20;
const MIN_PIECES_PER_BATCH: usize = 16;
const MAX_PIECES_PER_BATCH: usize = 32;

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
    /// The file's voxels, loaded whole because the save must go through them twice.
    Loaded(io::Cursor<Vec<u8>>),
}

impl Originals<'_> {
    fn next_bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        // Zeros from the system would cost two page faults each, as they are read and then written.
        let mut bytes = try_with_capacity(count).map_err(io::Error::other)?;
        bytes.resize(count, 0);
        match self {
            Self::InMemory(rest) => rest.read_exact(&mut bytes)?,
            Self::OnDisk(reader) => reader.read_voxels(&mut bytes).map_err(io::Error::other)?,
            Self::Loaded(voxels) => voxels.read_exact(&mut bytes)?,
            Self::NotNeeded => {}
        }
        Ok(bytes)
    }
}

/// The voxels that a format has to write.
pub(crate) struct VoxelsToSave<'a> {
    originals: Originals<'a>,
    edited: EditedFrames<'a>,
    /// How they are written, unless that is as the scan stores them.
    converted: Option<Layout>,
}

impl<'a> VoxelsToSave<'a> {
    pub(super) fn new(originals: Originals<'a>, edited: EditedFrames<'a>) -> Self {
        Self { originals, edited, converted: None }
    }

    pub fn layout(&self) -> &Layout {
        self.converted.as_ref().unwrap_or(self.edited.layout)
    }

    pub(super) fn convert_to(&mut self, layout: Layout) {
        self.converted = Some(layout);
    }

    /// Finds the range of the values that are to be saved.
    pub(super) fn survey(&mut self) -> Result<ValueRange, Cause> {
        let layout = self.edited.layout;
        if let Originals::OnDisk(_) = self.originals {
            let voxels = self.originals.next_bytes(layout.total_bytes())?;
            self.originals = Originals::Loaded(io::Cursor::new(voxels));
        }
        let originals = match &self.originals {
            Originals::InMemory(voxels) => Some(*voxels),
            Originals::Loaded(voxels) => Some(voxels.get_ref().as_slice()),
            Originals::OnDisk(_) | Originals::NotNeeded => None,
        };
        let edited = &self.edited;
        let piece_bytes = PIECE_BYTES / layout.bytes_per_voxel() * layout.bytes_per_voxel();
        let survey_piece = |start: usize| {
            let length = piece_bytes.min(layout.total_bytes() - start);
            let mut bytes = match originals {
                Some(voxels) => try_copy(&voxels[start..][..length])?,
                None => try_zeros(length)?,
            };
            edited.patch(&mut bytes, start / layout.bytes_per_voxel());
            Ok(ValueRange::of(&bytes, layout))
        };
        let pieces = (0..layout.total_bytes()).into_par_iter().step_by(piece_bytes);
        let join = |first: ValueRange, second| Ok(first.with(second));
        let pool = thread_pool().map_err(io::Error::other)?;
        pool.install(|| pieces.map(survey_piece).try_reduce(|| ValueRange::NONE, join))
    }

    /// All of them at once, for a format that does not store them end to end.
    pub fn into_bytes(self, progress: &Progress) -> Result<Vec<u8>, Cause> {
        let bytes = try_with_capacity(self.layout().total_bytes())?;
        let mut out = PieceWriter::new(bytes, Compression::None)?;
        self.write_to(&mut out, progress)?;
        Ok(out.finish()?.0)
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
        let Self { mut originals, edited, converted } = self;
        let bytes_per_voxel = edited.layout.bytes_per_voxel();
        let total_voxels = edited.layout.total_bytes() / bytes_per_voxel;
        let piece_voxels = PIECE_BYTES / bytes_per_voxel;
        let compression = out.compression();
        // Pieces take uneven times to compress, so a batch needs many. Otherwise few are quicker,
        // as their memory is used again.
        let least_pieces = if compression == Codec::Raw { 1 } else { MIN_PIECES_PER_BATCH };
        let pieces_per_batch =
            (2 * rayon::current_num_threads()).clamp(least_pieces, MAX_PIECES_PER_BATCH);
        let batch_voxels = pieces_per_batch * piece_voxels;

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
                if let Some(converted) = &converted {
                    bytes = convert(bytes, edited.layout, converted);
                }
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
