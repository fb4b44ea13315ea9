//! Voxel grids, formats and boxes shared by the Voxcarve crates.
//!
//! A voxel has three spellings. Its *texel* is the bits that a texture holds, its *stored* value is
//! the number that a file holds ([`Encoding`] converts), and its *value* is in the scan's units
//! ([`Scaling`] converts).

mod brick;
mod encoding;
mod grid;
mod histogram;
mod label_stats;
mod phantom;
mod progress;
mod texels;
mod volume;
mod voxel_box;
mod voxel_format;

pub use brick::{BRICK_EDGE, BRICK_VOXELS, BrickGrid};
pub use encoding::{Encoding, Scaling};
pub use grid::{Grid, GridError, MAX_EDGE, WorldAxis};
pub use histogram::{Binning, Histogram};
pub use label_stats::{LabelStats, label_stats};
pub use nalgebra;
pub use phantom::{PHANTOM_EDGE, phantom};
pub use progress::{Cancelled, Progress};
pub use texels::{Texel, Texels};
pub use volume::{Volume, VolumeError};
pub use voxel_box::VoxelBox;
pub use voxel_format::{ByteOrder, VoxelFormat, VoxelType};
