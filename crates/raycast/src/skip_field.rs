//! The distance field by which rays jump over empty space.

use voxcarve_gl::{ImageFormat, WorkTexture};
use voxcarve_volume::VoxelBox;

use crate::cells::{self, cell_counts, cell_texture, cells_reading};
use crate::material::Material;
use crate::programs::{Shader, Variant};
use crate::{Result, Scene};

/// The longest jump, in cells. An edit's upkeep grows with its cube.
pub(crate) const MAX_SKIP: usize = 8;

/// For each cell, how many cells away the nearest with something visible is.
#[derive(Debug)]
pub(crate) struct SkipField {
    /// Occupancy, then distances along x, in x and y, and in all three. A partial refresh of one
    /// stage reads the unchanged parts of the stage before.
    stages: [WorkTexture<3>; 4],
}

impl SkipField {
    pub fn new(scene: &Scene) -> Result<Self> {
        let stage = || cell_texture(&scene.gl, scene.grid(), ImageFormat::R8Ui);
        Ok(Self { stages: [stage()?, stage()?, stage()?, stage()?] })
    }

    pub fn texture(&self) -> &WorkTexture<3> {
        &self.stages[3]
    }

    pub fn refresh(&self, scene: &Scene, material: &Material, changed: &VoxelBox) -> Result<()> {
        let variant = scene.variant().define_if("WALLS", scene.finds_walls());
        let occupancy = scene.program(Shader::Occupancy, variant)?;
        let distance = scene.program(Shader::Distance, Variant::default())?;
        let mut stale = cells_reading(changed);
        {
            let pass = material.begin(scene, &occupancy);
            pass.sample(6, scene.scan_ranges()).image(0, &self.stages[0], 0);
            if let Some(label_ranges) = scene.label_ranges() {
                pass.sample(7, label_ranges);
            }
            cells::dispatch(&pass, &stale);
        }
        let pass = distance.begin();
        for axis in 0..3 {
            let direction: [usize; 3] = std::array::from_fn(|other| usize::from(other == axis));
            stale =
                stale.grown(direction.map(|part| part * (MAX_SKIP - 1)), cell_counts(scene.grid()));
            pass.set("axis", direction.map(|part| part as i32))
                .sample(6, &self.stages[axis])
                .image(0, &self.stages[axis + 1], 0);
            cells::dispatch(&pass, &stale);
        }
        Ok(())
    }
}
