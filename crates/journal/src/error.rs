use std::io;
use std::path::PathBuf;

/// Why work could not be recorded or recovered.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The state folder cannot be written. Later records try again.
    #[error("unsaved work will not survive a crash: {} cannot be written: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// The journal's file cannot be read.
    #[error("the journal {} cannot be read: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    /// The journal, or a record given to it, contradicts the scan.
    #[error("the journal does not fit the scan's grid and voxel type")]
    DoesNotFit,
    /// The file that the edits were made to has other contents now.
    #[error("{} has changed since the unsaved edits were made to it", .0.display())]
    ChangedSince(PathBuf),
    /// The last save cannot be opened.
    #[error(transparent)]
    File(#[from] voxcarve_io::Error),
    /// The recovered voxels do not fit in memory.
    #[error(transparent)]
    Memory(#[from] voxcarve_volume::OutOfMemory),
    /// The journal's file cannot be removed.
    #[error("the journal {} cannot be removed: {}", .0.display(), .1)]
    Remove(PathBuf, io::Error),
    /// The thread that writes the journal has ended.
    #[error("the journal's thread has stopped")]
    Stopped,
}
