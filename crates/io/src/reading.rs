//! Opens a file in whichever format it has, and hands over its voxels in chunks.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{channel, sync_channel};
use std::thread;
use std::time::Instant;

use crc32fast::Hasher;
use rayon::prelude::*;
use voxcarve_volume::{Grid, NoThreads, Progress, start_threads, try_zeros};

use crate::disk::pair::{self, LockedPair};
use crate::error::{At, Cause, Result};
use crate::formats::{FORMATS, Opening, VoxelReader};
use crate::layout::Layout;
use crate::names::{ScanFiles, format_named_by};
use crate::{Header, ReadOptions, Saved};

const CHUNK_VOXELS: usize = 1 << 18;

const CRC_BYTES_PER_TASK: usize = 1 << 20;

/// How many chunks may wait for the thread that consumes them.
const CHUNKS_IN_FLIGHT: usize = 4;

/// How many slices a parallel reader is given for each thread, so that few wait for the slowest.
const SLICES_PER_THREAD: usize = 16;

/// A parallel reader's slices come in about this many batches or more, which keeps its buffer
/// small.
const LEAST_BATCHES: usize = 8;

/// How often to try a pair that other programs are replacing.
const MAX_ATTEMPTS: usize = 20;

/// The size and place of a file's frames, from its header alone.
pub fn read_grid(path: &Path) -> Result<Grid> {
    read_grid_with(path, ReadOptions::default())
}

/// As [`read_grid`], with the user's answers to what the file leaves open.
pub fn read_grid_with(path: &Path, options: ReadOptions) -> Result<Grid> {
    let opening = Opening { options, scan: None, progress: &Progress::default() };
    Ok(OpenFile::open(path, &opening)?.layout().grid)
}

/// A file whose header has been read.
pub(crate) struct OpenFile {
    path: PathBuf,
    reader: Box<dyn VoxelReader>,
    /// Taken before any byte is read, so that a change during the reading is noticed too.
    on_disk: Saved,
    started: Instant,
}

impl OpenFile {
    pub fn open(path: &Path, opening: &Opening) -> Result<Self> {
        log::debug!("opening {}", path.display());
        let started = Instant::now();
        start_threads().map_err(io::Error::other).at(path)?;
        let files = ScanFiles::of(path);
        for _ in 0..MAX_ATTEMPTS {
            if pair::is_half_replaced(&files) {
                LockedPair::acquire(&files).at(&files.header)?;
            }
            path.metadata().at(path)?;
            let on_disk = Saved::found(path);
            let reader = match files.paths().find(|file| !file.exists()) {
                Some(missing) => Err(Cause::MissingHalf(missing.to_owned())).at(path),
                None => open_in_any_format(path, &files, opening),
            };
            // A save that came between the opening of the two halves would mix them.
            let is_pair = files.detached_voxels.is_some();
            if !(is_pair && (pair::is_half_replaced(&files) || on_disk.changed_on_disk())) {
                let reader = reader?;
                let on_disk = on_disk.with_options(reader.options_taken());
                return Ok(Self { path: path.to_owned(), reader, on_disk, started });
            }
        }
        Err(Cause::KeepsChanging).at(path)
    }

    pub fn layout(&self) -> &Layout {
        self.reader.layout()
    }

    pub fn into_reader(self) -> Box<dyn VoxelReader> {
        self.reader
    }

    /// Hands every voxel to `consume`, in whole voxels and in order, and checks the file to its end.
    pub fn read_to_end(
        mut self,
        progress: &Progress,
        consume: impl FnMut(&[u8]) + Send,
    ) -> Result<(Header, Saved)> {
        let voxels_crc = if self.reader.is_parallel() {
            self.read_batches(progress, consume)?
        } else {
            self.read_stream(progress, consume)?
        };
        self.finish(voxels_crc)
    }

    /// As [`Self::read_to_end`], into `voxels`, which has the layout's length.
    pub fn read_into(
        mut self,
        progress: &Progress,
        voxels: &mut Vec<u8>,
    ) -> Result<(Header, Saved)> {
        if !self.reader.is_parallel() {
            voxels.clear();
            return self.read_to_end(progress, |chunk| voxels.extend_from_slice(chunk));
        }
        let batch_bytes = self.batch_bytes(usize::MAX);
        let batch_count = voxels.len().div_ceil(batch_bytes);
        let mut crc = Hasher::new();
        for (index, batch) in voxels.chunks_mut(batch_bytes).enumerate() {
            self.read_batch(batch, &mut crc, &progress.stage(index, batch_count))?;
        }
        self.finish(crc)
    }

    fn finish(self, voxels_crc: Hasher) -> Result<(Header, Saved)> {
        let file = self.reader.finish(voxels_crc)?;
        log::info!(
            "opened {} in {:.0?}: {}, {:?} voxels of {}",
            self.path.display(),
            self.started.elapsed(),
            file.header.metadata().format_name,
            file.header.shape(),
            file.header.format().voxel_type.name(),
        );
        Ok((file.header, self.on_disk.with_checksum(file.checksum)))
    }

    /// The length of as many whole slices as keep every thread busy, up to `most_slices`.
    fn batch_bytes(&self, most_slices: usize) -> usize {
        let slice_bytes = self.layout().frame_bytes() / self.layout().grid.dims()[2];
        slice_bytes * most_slices.min(SLICES_PER_THREAD * rayon::current_num_threads())
    }

    fn read_batches(
        &mut self,
        progress: &Progress,
        mut consume: impl FnMut(&[u8]),
    ) -> Result<Hasher> {
        let total_bytes = self.layout().total_bytes();
        let slice_count = self.layout().grid.dims()[2] * self.layout().frame_count();
        let batch_bytes = self.batch_bytes(slice_count.div_ceil(LEAST_BATCHES));
        let batch_count = total_bytes.div_ceil(batch_bytes);
        let mut batch = try_zeros(batch_bytes).at(&self.path)?;
        let mut crc = Hasher::new();
        for index in 0..batch_count {
            batch.truncate(total_bytes - index * batch_bytes);
            self.read_batch(&mut batch, &mut crc, &progress.stage(index, batch_count))?;
            consume(&batch);
        }
        Ok(crc)
    }

    fn read_batch(
        &mut self,
        batch: &mut [u8],
        crc: &mut Hasher,
        progress: &Progress,
    ) -> Result<()> {
        progress.check().at(&self.path)?;
        self.reader.read_voxels(batch)?;
        let crc_of = |part: &[u8]| {
            let mut crc = Hasher::new();
            crc.update(part);
            crc
        };
        let parts: Vec<_> = batch.par_chunks(CRC_BYTES_PER_TASK).map(crc_of).collect();
        parts.iter().for_each(|part| crc.combine(part));
        progress.report(1, 1).at(&self.path)
    }

    /// One thread must do all of a stream's decompression, so everything else happens on a second.
    fn read_stream(
        &mut self,
        progress: &Progress,
        mut consume: impl FnMut(&[u8]) + Send,
    ) -> Result<Hasher> {
        let total_bytes = self.layout().total_bytes();
        let chunk_bytes = CHUNK_VOXELS * self.layout().bytes_per_voxel();
        let mut crc = Hasher::new();
        thread::scope(|scope| {
            let (send_full, full_chunks) = sync_channel::<Vec<u8>>(CHUNKS_IN_FLIGHT);
            let (send_used, used_chunks) = channel();
            let crc = &mut crc;
            let consumer = thread::Builder::new().spawn_scoped(scope, move || {
                for chunk in full_chunks {
                    crc.update(&chunk);
                    consume(&chunk);
                    // After the last chunk has been read, nobody wants the buffer back.
                    let _ = send_used.send(chunk);
                }
            });
            let refused =
                |cause: io::Error| io::Error::other(NoThreads::Refused(cause.to_string()));
            consumer.map_err(refused).at(&self.path)?;
            for done in (0..total_bytes).step_by(chunk_bytes) {
                progress.report(done, total_bytes).at(&self.path)?;
                let mut chunk = used_chunks.try_recv().unwrap_or_default();
                chunk.resize(chunk_bytes.min(total_bytes - done), 0);
                self.reader.read_voxels(&mut chunk)?;
                // This fails only if the other thread has panicked, which the scope passes on.
                let _ = send_full.send(chunk);
            }
            progress.report(total_bytes, total_bytes).at(&self.path)
        })?;
        Ok(crc)
    }
}

/// Tries the format that the name suggests, and then the others, since files are often misnamed.
fn open_in_any_format(
    path: &Path,
    files: &ScanFiles,
    opening: &Opening,
) -> Result<Box<dyn VoxelReader>> {
    let likeliest = format_named_by(path).unwrap_or(FORMATS[0]);
    let refusal = match likeliest.open(files, opening) {
        // A pipe cannot be read from its start again.
        Err(error) if error.is_other_format() && (path.is_file() || path.is_dir()) => error,
        opened => return opened,
    };
    for format in FORMATS.iter().filter(|format| format.name() != likeliest.name()) {
        match format.open(&ScanFiles::single(path), opening) {
            Err(error) if error.is_other_format() => {}
            opened => return opened,
        }
    }
    Err(refusal)
}
