//! The few operations that a back end provides, and the plain values that describe them.

mod field;
mod mask;
mod pass;
mod scratch;

use voxcarve_interop::Surface;
use voxcarve_volume::{Binning, Texels, VoxelBox};

pub use self::field::{Channel, Field, FieldShape, Fields};
pub use self::mask::{Combination, Joins, Keep, Mask, MaskShape, Masks, run_count};
pub use self::pass::{Job, Pass, Report, Target, Write};
pub use self::scratch::Scratch;
use crate::Layer;
use crate::error::{Error, Result};

/// A place in a layer's pool for one copy of a brick: 16 x 16 x 16 texels, zero outside the volume.
pub type Slot = u32;
pub const NO_SLOT: Slot = u32::MAX;
pub const SLOTS_PER_PAGE: usize = 512;

/// A layer's voxels, a pool of brick copies for each, and scratch memory. All of it stays where the
/// back end runs.
pub trait Device: Masks + Fields + Send {
    fn add_layer(&mut self, layer: Layer, source: Source) -> Result<()>;
    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels>;
    fn write_all(&mut self, layer: Layer, texels: &Texels) -> Result<()>;
    /// Reads a layer for the last time.
    fn take_layer(&mut self, layer: Layer) -> Result<Texels>;
    fn stored_range(&mut self) -> Result<Option<[f32; 2]>>;
    fn histogram(&mut self, binning: &Binning) -> Result<Vec<u64>>;

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()>;
    fn drop_page(&mut self, layer: Layer, page: usize);
    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>>;
    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()>;

    /// Writes voxels, and reports on each job. It fails, if at all, before the first write.
    fn write(&mut self, pass: &Pass, write: &Write) -> Result<Vec<Report>>;

    /// The layer as a CUDA surface, until the next `release_textures`.
    fn surface(&mut self, _layer: Layer) -> Result<(&Surface, &voxcarve_interop::Stream)> {
        Err(Error::NeedsCuda)
    }

    /// Ends a call from the host: gives any mapped texture back to GL.
    fn release_textures(&mut self) -> Result<()> {
        Ok(())
    }

    /// Ends a step: gives scratch memory back to the system, but for `spare_bytes`.
    fn release_memory(&mut self, _spare_bytes: usize) {}

    /// Starts timing kernels, and returns what was measured since the last call.
    fn take_profile(&mut self) -> Result<Option<crate::Profile>> {
        Ok(None)
    }
}

/// Where a layer's voxels come from.
pub enum Source {
    Array(Texels),
    /// A GL texture for CUDA to register.
    Texture(u32),
}
