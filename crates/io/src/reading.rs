//! Opens a file in whichever format it has, and hands over its voxels in chunks.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{channel, sync_channel};
use std::thread;
use std::time::Instant;

use crc32fast::Hasher;
use voxcarve_volume::{Grid, NoThreads, Progress, start_threads};

use crate::disk::pair::{self, LockedPair};
use crate::error::{At, Cause, Result};
use crate::formats::{FORMATS, Opening, VoxelReader};
use crate::layout::Layout;
use crate::names::{ScanFiles, format_named_by};
use crate::{Header, ReadOptions, Saved};

const CHUNK_VOXELS: usize = 1 << 18;

/// How many chunks may wait for the thread that consumes them.
const CHUNKS_IN_FLIGHT: usize = 4;

/// How often to try a pair that other programs are replacing.
const MAX_ATTEMPTS: usize = 20;

/// The size and place of a file's frames, from its header alone.
pub fn read_grid(path: &Path) -> Result<Grid> {
    let opening =
        Opening { options: ReadOptions::default(), scan: None, progress: &Progress::default() };
    Ok(OpenFile::open(path, &opening)?.layout().grid)
}

/// A file whose header has been read.
pub(crate) struct OpenFile {
    path: PathBuf,
    reader: Box<dyn VoxelReader>,
    /// Taken before any byte is read, so that a change during the reading is noticed too.
    on_disk: Saved,
}

impl OpenFile {
    pub fn open(path: &Path, opening: &Opening) -> Result<Self> {
        log::debug!("opening {}", path.display());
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
                return Ok(Self { path: path.to_owned(), reader, on_disk });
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
        let started = Instant::now();
        let voxels_crc = self.read_voxels(progress, consume)?;
        let file = self.reader.finish(voxels_crc)?;
        log::info!(
            "opened {} in {:.0?}: {}, {:?} voxels of {}",
            self.path.display(),
            started.elapsed(),
            file.header.metadata().format_name,
            file.header.shape(),
            file.header.format().voxel_type.name(),
        );
        Ok((file.header, self.on_disk.with_checksum(file.checksum)))
    }

    /// One thread must do all of a file's decompression, so everything else happens on a second.
    fn read_voxels(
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
