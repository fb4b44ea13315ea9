//! The few operations that a back end provides, and the plain values that describe them.

mod field;
mod labels;
mod mask;
mod pass;
mod scratch;
pub mod seeds;

use std::any::Any;
use std::borrow::Cow;

use voxcarve_volume::{Binning, Texels, VoxelBox};

pub use self::field::{Channel, Field, FieldShape, Fields, FirstValues};
pub use self::labels::{Smoothing, Tallies, Votes};
pub use self::mask::{
    Combination, Joins, Keep, Mask, MaskBox, MaskShape, MaskingVolume, Masks, run_count,
};
pub use self::pass::{Job, Pass, Report, Target, Write, written_bounds};
pub use self::scratch::Scratch;
use self::seeds::Seeding;
use crate::Layer;
use crate::error::Result;

/// A place in a layer's pool for one copy of a brick: 16 x 16 x 16 texels, zero outside the volume.
pub type Slot = u32;
pub const NO_SLOT: Slot = u32::MAX;
pub const SLOTS_PER_PAGE: usize = 512;

/// A layer's voxels, a pool of brick copies for each, and scratch memory. All of it stays where the
/// back end runs.
///
/// Every back end can do all of this. What only one can do, such as sharing a texture, is a method
/// of its own type, which the editor reaches through [`Any`].
pub trait Device: Masks + Fields + Seeding + Smoothing + Tallies + Any + Send {
    /// Gives a layer all of its voxels. A back end that works in host memory takes the array, leaves
    /// an empty one, and cannot fail. Any other copies it.
    fn set_layer(&mut self, layer: Layer, texels: &mut Texels) -> Result<()>;
    /// The reverse of [`Self::set_layer`], which must be called before the layer is used again.
    fn take_layer(&mut self, layer: Layer) -> Result<Texels>;
    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Cow<'_, Texels>>;
    fn stored_range(&mut self) -> Result<Option<[f32; 2]>>;
    fn histogram(&mut self, binning: &Binning) -> Result<Vec<u64>>;

    /// Takes the words of a mask of the whole volume.
    fn mask_from_host(&mut self, words: Vec<u32>) -> Result<Mask>;

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()>;
    fn drop_page(&mut self, layer: Layer, page: usize);
    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>>;
    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()>;

    /// Says that a write is coming, so that a GPU can change over from GL while the jobs are listed.
    fn expect_write(&mut self) -> Result<()> {
        Ok(())
    }

    /// Writes voxels, and reports on each job. It fails, if at all, before the first write.
    fn write(&mut self, pass: &Pass, write: &Write) -> Result<Vec<Report>>;

    /// Gives freed scratch memory back to the system, except for `spare_bytes`.
    fn release_memory(&mut self, spare_bytes: usize);
}
