//! What every format says about its voxels.

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Grid, Scaling, Texels, Volume, VoxelFormat, VoxelType};

use crate::error::Cause;

const MAX_FRAMES: u64 = 1 << 18;

/// How many voxels a file has, how they are stored and where they lie. They are in file order: x
/// changes fastest, then y, z and the frame.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The length of each dimension. The first three are the grid's, and the rest count frames.
    pub shape: Vec<usize>,
    pub format: VoxelFormat,
    pub grid: Grid,
    pub scaling: Scaling,
    /// The step along the fourth dimension, if the file says that it is time.
    pub time_step_s: Option<f64>,
}

impl Layout {
    /// The layout of unscaled voxels with no time step.
    pub fn new(shape: Vec<usize>, format: VoxelFormat, grid: Grid) -> Self {
        Self { shape, format, grid, scaling: Scaling::IDENTITY, time_step_s: None }
    }

    pub fn with_scaling(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// Refuses a shape with too many frames. A reader calls this before it counts any bytes.
    pub fn check_frame_count(&self) -> Result<(), Cause> {
        let frame_lengths = self.shape.iter().skip(3);
        let found =
            frame_lengths.fold(1_u128, |count, &length| count.saturating_mul(length as u128));
        if found > MAX_FRAMES.into() {
            return Err(Cause::Limit { what: "frames", found, limit: MAX_FRAMES });
        }
        Ok(())
    }

    pub fn frame_count(&self) -> usize {
        self.shape.iter().skip(3).product()
    }

    pub fn bytes_per_voxel(&self) -> usize {
        self.format.voxel_type.bytes()
    }

    pub fn frame_bytes(&self) -> usize {
        self.grid.voxel_count() * self.bytes_per_voxel()
    }

    pub fn total_bytes(&self) -> usize {
        self.frame_bytes() * self.frame_count()
    }

    /// One frame's texels as a volume.
    pub fn volume(&self, texels: Texels) -> Volume {
        Volume::new(self.grid, self.format.voxel_type.encoding(), self.scaling, texels)
            .expect("a frame has its header's size and type")
    }

    /// The layout of a box that starts at voxel `first`. The voxels stay where they are in the world.
    pub fn reframed(&self, first: [isize; 3], size: [usize; 3]) -> Result<Self, Cause> {
        let world_from_box = self.grid.world_from_voxel() * whole_from_box(first);
        Ok(self.on_grid(Grid::new(size, world_from_box).map_err(Cause::Size)?))
    }

    /// The layout of as many frames on another grid.
    pub fn on_grid(&self, grid: Grid) -> Self {
        let size = grid.dims();
        let mut shape = self.shape.clone();
        // A slice that grows gains an axis.
        let axes = size.iter().rposition(|&length| length > 1).map_or(0, |last| last + 1);
        shape.resize(shape.len().max(axes), 1);
        for (length, new_length) in shape.iter_mut().zip(size) {
            *length = new_length;
        }
        Self { shape, grid, ..*self }
    }

    /// The layout of unscaled voxels of another type.
    pub fn retyped(&self, voxel_type: VoxelType) -> Self {
        let format = VoxelFormat { voxel_type, ..self.format };
        Self { format, scaling: Scaling::IDENTITY, ..self.clone() }
    }

    /// The layout of one unscaled frame of labels on the same grid.
    pub fn for_labels(&self, voxel_type: VoxelType) -> Self {
        let mut layout = self.retyped(voxel_type);
        layout.shape.truncate(3);
        layout.time_step_s = None;
        layout
    }
}

/// Takes a voxel's index within a box to its index in the whole grid.
pub(crate) fn whole_from_box(first: [isize; 3]) -> Matrix4<f64> {
    Matrix4::new_translation(&Vector3::from(first.map(|index| index as f64)))
}
