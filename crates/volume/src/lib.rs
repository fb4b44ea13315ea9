//! Voxel grids, formats and boxes shared by the Voxcarve crates.
//!
//! A voxel has three forms. Its *texel* is the bits that a texture holds. Its *stored* value is the
//! number that a file holds, and an [`Encoding`] converts between those two. Its *value* is in the
//! scan's units, and a [`Scaling`] converts between that and the stored value.

mod brick;
mod encoding;
mod exact;
mod grid;
mod grid_map;
mod histogram;
mod memory;
mod phantom;
mod progress;
mod survey;
mod texels;
mod threads;
mod transpose;
mod volume;
mod voxel_box;
mod voxel_format;

pub use brick::{BRICK_EDGE, BrickGrid};
pub use encoding::{Encoding, Scaling};
pub use grid::{Grid, GridError, WorldAxis};
pub use histogram::Histogram;
pub use memory::OutOfMemory;
pub use nalgebra;
pub use phantom::{PHANTOM_EDGE, phantom};
pub use progress::{Cancelled, Progress};
pub use texels::Texels;
pub use volume::{Volume, VolumeError};
pub use voxel_box::VoxelBox;

// For the other Voxcarve crates. What is hidden may change in any release.
#[doc(hidden)]
pub use {
    brick::BRICK_VOXELS,
    exact::ExactValues,
    grid_map::{GridMap, MappedRow, Neighbours, Position},
    memory::{
        check_room, try_collect, try_copy, try_par_collect, try_reserve, try_with_capacity,
        try_zeros,
    },
    survey::Binning,
    texels::Texel,
    threads::{NoThreads, start_threads, thread_pool},
    transpose::reverse_axes,
    voxel_format::{ByteOrder, VoxelFormat, VoxelType},
};
