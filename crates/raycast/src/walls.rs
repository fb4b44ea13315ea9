//! What `walls.glsl` needs to find the walls of cuts.

use voxcarve_gl::{Gl, Pass, Sampler, VolumeTexture};
use voxcarve_volume::Scaling;

use crate::Result;
use crate::profile::{Emptiness, Outline};

/// How far from a wall the voxels lie that decide its look.
pub(crate) const REACH_VOXELS: usize = 20;

#[derive(Debug)]
pub(crate) struct Walls {
    emptiness: Emptiness,
    body: VolumeTexture,
}

impl Walls {
    pub fn new(gl: &Gl, outline: &Outline) -> Result<Self> {
        let body = VolumeTexture::from_volume(gl, &outline.body)?;
        Ok(Self { emptiness: outline.emptiness, body })
    }

    pub fn bind(&self, pass: &Pass, linear: &Sampler, level_from_value: Scaling) {
        let Emptiness { background, values, contrast, dense_from } = self.emptiness;
        let level = |value| level_from_value.value(value).clamp(-3e38, 3e38) as f32;
        pass.sample_volume(9, &self.body, linear)
            .set("empty_levels", values.map(level))
            .set("background_level", level(background))
            .set("contrast_levels", (contrast * level_from_value.slope) as f32)
            .set("dense_level", level(dense_from));
    }
}
