//! Byte-exact NIfTI reading and writing, label tables and mesh files.
//!
//! A save is the bytes that were opened with the edited voxels patched in, so the header, the
//! extensions, the byte order and every other voxel survive it.

mod disk;
mod error;
mod file;
mod frames;
mod header;
mod labels;
pub mod mesh;
mod statistics;
mod stats_csv;
mod text;

pub use disk::atomic::write_atomically;
pub use disk::names::{is_nifti_name, nifti_stem, overwrites, resolved_files};
pub use disk::saved::Saved;
pub use disk::writer::check_savable;
pub use error::{Error, Result};
pub use file::NiftiFile;
pub use frames::NiftiFrames;
pub use header::{Extension, Header, HeaderText};
pub use labels::{LabelFile, LabelStyle, LabelTable, LabelTableError};
pub use statistics::Statistics;
pub use stats_csv::label_stats_csv;
pub use text::read_text;
