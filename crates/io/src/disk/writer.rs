//! Saves a volume as its original bytes with the edited voxels patched in.
//!
//! The voxels pass through in pieces, each patched and compressed by one thread, so a save needs
//! little memory of its own.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::Path;

use rayon::prelude::*;
use voxcarve_volume::{Progress, Texels, Volume};

use super::atomic::{check_replaceable, follow_links, stage};
use super::gzip::{Joiner, Piece};
use super::names::{Parts, is_gz, is_nifti_name};
use super::pair;
use super::saved::Saved;
use crate::error::{At, Cause, Result};
use crate::header::Header;

const PIECE_BYTES: usize = 1 << 20;
const MIN_PIECES_PER_BATCH: usize = 16;
const MAX_PIECES_PER_BATCH: usize = 32;

/// The texels of the frames that may differ from the original bytes, by frame number.
pub(crate) struct Edited<'a>(BTreeMap<usize, &'a Texels>);

impl<'a> Edited<'a> {
    pub fn new(
        header: &Header,
        frames: impl IntoIterator<Item = (usize, &'a Volume)>,
    ) -> Result<Self, Cause> {
        let checked = frames.into_iter().map(|(frame, volume)| {
            let fits = frame < header.frame_count()
                && volume.grid().dims() == header.grid().dims()
                && volume.encoding() == header.format().voxel_type.encoding();
            if fits { Ok((frame, volume.texels())) } else { Err(Cause::ForeignFrame(frame)) }
        });
        checked.collect::<Result<_, _>>().map(Self)
    }

    /// Patches original bytes that start at voxel `first`, counted over all frames.
    pub fn patch(&self, header: &Header, bytes: &mut [u8], first: usize) {
        let (format, frame_voxels) = (header.format(), header.grid().voxel_count());
        let size = format.voxel_type.bytes();
        let end = first + bytes.len() / size;
        for (frame, texels) in self.0.range(first / frame_voxels..end.div_ceil(frame_voxels)) {
            let start = frame * frame_voxels;
            let [from, to] = [first.max(start), end.min(start + frame_voxels)];
            format.patch(
                &mut bytes[(from - first) * size..(to - first) * size],
                texels,
                from - start,
            );
        }
    }
}

/// Says, before any work is done, if a volume could not be saved under this name.
pub fn check_savable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    if !is_nifti_name(path) {
        return Err(Cause::OutputName).at(path);
    }
    let parts = Parts::of(path);
    let check = |part| follow_links(part).and_then(|target| check_replaceable(&target)).at(part);
    parts.paths().try_for_each(check)
}

/// Saves under `path`, whose extension chooses compression, and a pair or a single file.
pub(crate) fn save(
    path: &Path,
    header: &Header,
    originals: impl Read + Send,
    edited: &Edited,
    progress: &Progress,
) -> Result<Saved> {
    check_savable(path)?;
    let write = || -> Result<u32, Cause> {
        let parts = Parts::of(path);
        let header = header.laid_out(parts.image.is_some());
        let mut out = Joiner::new(stage(parts.voxels())?, is_gz(parts.voxels()))?;
        out.push_plain(if parts.image.is_some() { &header.lead } else { header.bytes() })?;
        // A pool of its own, or edits made during a save would queue behind it.
        let pool = rayon::ThreadPoolBuilder::new().build().map_err(io::Error::other)?;
        pool.install(|| write_voxels(&mut out, &header, originals, edited, progress))?;
        out.push_plain(&header.tail)?;
        let (staged, crc) = out.finish()?;
        if parts.image.is_none() {
            staged.commit()?;
            return Ok(crc.finalize());
        }
        let mut out = Joiner::new(Vec::new(), is_gz(&parts.header))?;
        out.push_plain(header.bytes())?;
        let (header_bytes, mut both_crc) = out.finish()?;
        pair::commit(staged, &parts, &header_bytes)?;
        both_crc.combine(&crc);
        Ok(both_crc.finalize())
    };
    write().at(path).map(|checksum| Saved::now(path, checksum))
}

fn write_voxels(
    out: &mut Joiner<impl Write + Send>,
    header: &Header,
    mut originals: impl Read + Send,
    edited: &Edited,
    progress: &Progress,
) -> Result<(), Cause> {
    let size = header.format().voxel_type.bytes();
    let (total, piece_voxels) = (header.voxel_bytes() / size, PIECE_BYTES / size);
    let pieces =
        (2 * rayon::current_num_threads()).clamp(MIN_PIECES_PER_BATCH, MAX_PIECES_PER_BATCH);
    let (batch_voxels, compress) = (pieces * piece_voxels, out.compresses());
    let mut ready: BTreeMap<usize, Piece> = BTreeMap::new();
    for done in (0..total).step_by(batch_voxels) {
        progress.report(done, total)?;
        let read = |first: usize| {
            let mut bytes = vec![0; piece_voxels.min(total - first) * size];
            originals.read_exact(&mut bytes).map(|()| (first, bytes))
        };
        let encode = |original: io::Result<(usize, Vec<u8>)>| {
            let (first, mut bytes) = original?;
            edited.patch(header, &mut bytes, first);
            Ok((first, Piece::new(bytes, compress)?))
        };
        let firsts = (done..total.min(done + batch_voxels)).step_by(piece_voxels);
        let prepare = || firsts.map(read).par_bridge().map(encode).collect::<io::Result<_>>();
        let write = || std::mem::take(&mut ready).into_values().try_for_each(|it| out.push(&it));
        let (written, next) = rayon::join(write, prepare);
        ready = written.and(next)?;
    }
    ready.values().try_for_each(|piece| out.push(piece))?;
    Ok(progress.report(total, total)?)
}
