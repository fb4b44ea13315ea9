//! Byte-exact NIfTI reading and writing, label tables and mesh files, for the `voxcarve` program.
//! It has no stable API.
//!
//! A save is the bytes that were opened with the edited voxels patched in, so the header, the
//! extensions, the byte order and every other voxel survive it.

#![doc(hidden)]

mod disk;
mod error;
mod file;
mod frames;
mod header;
mod labels;
pub mod mesh;
mod statistics;
mod text;

pub use disk::atomic::write_atomically;
pub use disk::names::{label_names_path, nifti_stem, overwrites, resolved_files};
pub use disk::saved::Saved;
pub use disk::writer::check_savable;
pub use error::{Error, Result};
pub use file::NiftiFile;
pub use frames::NiftiFrames;
pub use header::{Extension, Header, HeaderText};
pub use labels::{
    LabelFile, LabelStats, LabelStyle, LabelTable, LabelTableError, label_stats, label_stats_csv,
};
pub use statistics::Statistics;
pub use text::read_text;
