//! What `walls.glsl` needs to find *walls*: the surfaces that edits leave where they cut voxels away.

use voxcarve_gl::{Gl, Pass, Sampler, VolumeTexture};
use voxcarve_volume::{Grid, Scaling, VoxelBox};

use crate::Result;
use crate::profile::{Emptiness, Outline};

/// How far from a wall the voxels lie that decide its look.
pub(crate) const REACH_VOXELS: usize = 24;

#[derive(Debug)]
pub(crate) struct Walls {
    emptiness: Emptiness,
    body: VolumeTexture,
    when_opened: VoxelBox,
    /// Where there may be walls: those that the scan was opened with, and those of cuts since.
    pub bounds: VoxelBox,
}

impl Walls {
    pub fn new(gl: &Gl, outline: &Outline) -> Result<Self> {
        let body = VolumeTexture::from_volume(gl, &outline.body)?;
        Ok(Self {
            emptiness: outline.emptiness,
            body,
            when_opened: outline.walled,
            bounds: outline.walled,
        })
    }

    pub fn set_cut_bounds(&mut self, grid: &Grid, cut: &VoxelBox) {
        // A ray may leave empty space a little behind the last voxel that was cleared.
        let margin = if cut.is_empty() { 0 } else { 4 };
        self.bounds = self.when_opened.union(&cut.grown([margin; 3], grid.dims()));
    }

    pub fn bind(&self, pass: &Pass, linear: &Sampler, level_from_value: Scaling) {
        let Emptiness { background, values, contrast, solid_from, dense_from } = self.emptiness;
        let level = |value| level_from_value.value(value).clamp(-3e38, 3e38) as f32;
        pass.sample_volume(9, &self.body, linear)
            .set("walls_min", self.bounds.min.map(|at| at as f32 - 0.5))
            .set("walls_end", self.bounds.end.map(|at| at as f32 - 0.5))
            .set("empty_levels", values.map(level))
            .set("background_level", level(background))
            .set("contrast_levels", (contrast * level_from_value.slope) as f32)
            .set("solid_levels", [solid_from, dense_from].map(level));
    }
}
