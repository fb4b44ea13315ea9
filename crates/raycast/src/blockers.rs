//! The volume that ambient occlusion and shadows are traced through.

use std::array::from_fn;

use voxcarve_gl::{ImageFormat, Pass, WorkTexture};
use voxcarve_volume::{Grid, VoxelBox};

use crate::material::Material;
use crate::programs::{Shader, Variant};
use crate::skip_field::SkipField;
use crate::space::ShownSpace;
use crate::{Result, Scene, cells};

pub(crate) const LEVELS: usize = 4;

/// About how many cells the finest level has, however large the scan is.
const CELL_BUDGET: f64 = 2.2e6;

/// A coarse, mipmapped volume of what stops light, with nearly cubic cells. It does not depend on
/// the camera or the light, and an edit changes only the cells that it touches.
#[derive(Debug)]
pub(crate) struct Blockers {
    texture: WorkTexture<3>,
    counts: [usize; 3],
    cell_mm: f64,
}

impl Blockers {
    pub fn new(scene: &Scene) -> Result<Self> {
        let grid = scene.grid();
        let cell_mm = cell_mm(scene.grid());
        let counts: [usize; 3] = from_fn(|axis| {
            let cells = grid.dims()[axis] as f64 * grid.spacing_mm()[axis] / cell_mm;
            (cells.round() as usize).clamp(1, 1024).next_multiple_of(1 << (LEVELS - 1))
        });
        let size = counts.map(|count| count as u32);
        let texture = WorkTexture::<3>::new(&scene.gl, ImageFormat::R8, size, LEVELS as u32)?;
        Ok(Self { texture, counts, cell_mm })
    }

    /// How far from an edit occlusion changes noticeably, in voxels along each axis.
    pub fn near_reach(&self, grid: &Grid) -> [usize; 3] {
        grid.spacing_mm().map(|spacing| (4.0 * self.cell_mm / spacing).ceil() as usize)
    }

    /// Gives a pass the inputs that `lighting.glsl` traces cones through.
    pub fn bind(&self, pass: &Pass) {
        pass.sample(7, &self.texture).set("light_cell_mm", self.cell_mm as f32);
    }

    pub fn refresh(
        &self,
        scene: &Scene,
        variant: Variant,
        material: &Material,
        skip_field: &SkipField,
        space: &ShownSpace,
        changed: &VoxelBox,
    ) -> Result<()> {
        let gather = scene.program(Shader::Blockers, variant)?;
        let halve = scene.program(Shader::Halve, Variant::default())?;
        let dims = scene.grid().dims();
        let voxels_per_cell: [f32; 3] =
            from_fn(|axis| dims[axis] as f32 / self.counts[axis] as f32);
        // Trilinear samples read one voxel beyond the cell that they are in.
        let read = changed.grown([1; 3], dims);
        let mut stale = VoxelBox {
            min: from_fn(|axis| read.min[axis] * self.counts[axis] / dims[axis]),
            end: from_fn(|axis| (read.end[axis] * self.counts[axis]).div_ceil(dims[axis])),
        };
        let pass = material.begin(scene, &gather);
        space.bind(&pass);
        cells::dispatch(
            pass.sample(6, skip_field.texture())
                .image(0, &self.texture, 0)
                .set("voxels_per_cell", voxels_per_cell)
                .set(
                    "samples_per_cell",
                    voxels_per_cell.map(|voxels| ((voxels / 1.4).ceil() as i32).min(4)),
                )
                .set("light_cell_mm", self.cell_mm as f32),
            &stale,
        );
        let pass = halve.begin();
        for level in 1..LEVELS as u32 {
            stale = VoxelBox {
                min: stale.min.map(|at| at / 2),
                end: stale.end.map(|at| at.div_ceil(2)),
            };
            cells::dispatch(
                pass.image(1, &self.texture, level - 1).image(0, &self.texture, level),
                &stale,
            );
        }
        Ok(())
    }
}

/// The smallest edge of a cell that keeps within the budget, but no smaller than a voxel.
fn cell_mm(grid: &Grid) -> f64 {
    let voxel_mm = (grid.voxel_ml() * 1000.0).cbrt();
    voxel_mm * (grid.voxel_count() as f64 / CELL_BUDGET).cbrt().max(1.0)
}
