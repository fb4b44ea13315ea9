//! The distance field by which rays jump over empty space.

use voxcarve_gl::{Gl, ImageFormat, WorkTexture};
use voxcarve_volume::{Grid, VoxelBox};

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
    pub fn new(gl: &Gl, grid: &Grid) -> Result<Self> {
        let stage = || cell_texture(gl, grid, ImageFormat::R8Ui);
        Ok(Self { stages: [stage()?, stage()?, stage()?, stage()?] })
    }

    pub fn texture(&self) -> &WorkTexture<3> {
        &self.stages[3]
    }

    /// The first stage: 0 in each cell with something visible, and [`MAX_SKIP`] in the others.
    pub fn occupancy(&self) -> &WorkTexture<3> {
        &self.stages[0]
    }

    pub fn refresh(&self, scene: &Scene, material: &Material, changed: &VoxelBox) -> Result<()> {
        let variant = scene.variant().define_if("EMPTINESS", scene.walls.is_some());
        let occupancy = scene.program(Shader::Occupancy, variant)?;
        let stale = cells_reading(changed);
        {
            let pass = material.begin(scene, &occupancy);
            pass.sample(6, scene.scan_ranges()).image(0, self.occupancy(), 0);
            if let Some(label_ranges) = scene.label_ranges() {
                pass.sample(7, label_ranges);
            }
            cells::dispatch(&pass, &stale);
        }
        self.spread(scene, scene.grid(), stale)
    }

    /// Recomputes the distances around the cells whose occupancy has changed.
    pub fn spread(&self, scene: &Scene, grid: &Grid, mut stale: VoxelBox) -> Result<()> {
        let distance = scene.program(Shader::Distance, Variant::default())?;
        let pass = distance.begin();
        for axis in 0..3 {
            let direction: [usize; 3] = std::array::from_fn(|other| usize::from(other == axis));
            stale = stale.grown(direction.map(|part| part * (MAX_SKIP - 1)), cell_counts(grid));
            pass.set("axis", direction.map(|part| part as i32))
                .sample(6, &self.stages[axis])
                .image(0, &self.stages[axis + 1], 0);
            cells::dispatch(&pass, &stale);
        }
        Ok(())
    }
}
