//! The cells by which rays skip empty space, and the range of samples in each.
//!
//! Cell `c` holds the positions from `c * CELL_EDGE - 1` up to the next cell's start, so its
//! trilinear samples read only the voxels at and between those two.

use std::collections::HashMap;

use voxcarve_gl::{Gl, ImageFormat, Pass, WorkTexture};
use voxcarve_volume::{BRICK_VOXELS, Grid, VoxelBox};

use crate::Result;

pub(crate) const CELL_EDGE: usize = 8;

/// The cells along x that one work group of `cell_ranges.comp` covers. It has a thread for each of
/// 64 voxels, and neighbouring cells overlap by one voxel.
pub(crate) const CELLS_PER_GROUP: usize = 63 / CELL_EDGE;

/// Scattered changes are gathered into one box for each block of this many voxels a side.
const BLOCK_EDGE: usize = 128;

/// Past this many waiting boxes, one box around them all is quicker.
const MAX_STALE_BOXES: usize = 128;

pub(crate) fn cell_counts(grid: &Grid) -> [usize; 3] {
    grid.dims().map(|edge| edge / CELL_EDGE + 1)
}

/// The cells whose samples read a voxel of `voxels`.
pub(crate) fn cells_reading(voxels: &VoxelBox) -> VoxelBox {
    if voxels.is_empty() {
        return VoxelBox::EMPTY;
    }
    VoxelBox {
        min: voxels.min.map(|at| at / CELL_EDGE),
        end: voxels.end.map(|at| at / CELL_EDGE + 1),
    }
}

pub(crate) fn cell_texture(gl: &Gl, grid: &Grid, format: ImageFormat) -> Result<WorkTexture<3>> {
    Ok(WorkTexture::<3>::new(gl, format, cell_counts(grid).map(|count| count as u32), 1)?)
}

/// Runs a pass whose `main` is in `cells.glsl` over a box of cells.
pub(crate) fn dispatch(pass: &Pass, cells: &VoxelBox) {
    dispatch_in_groups(pass, cells, [8, 4, 4]);
}

fn dispatch_in_groups(pass: &Pass, cells: &VoxelBox, group: [usize; 3]) {
    pass.set("first_cell", cells.min.map(|at| at as i32))
        .set("end_cell", cells.end.map(|at| at as i32))
        .dispatch(std::array::from_fn(|axis| cells.size()[axis].div_ceil(group[axis]) as u32));
}

/// The least and the greatest sample in each cell of one layer, which no view setting affects.
#[derive(Debug)]
pub(crate) struct CellRanges {
    pub texture: WorkTexture<3>,
    stale: Vec<VoxelBox>,
}

impl CellRanges {
    pub fn new(gl: &Gl, grid: &Grid) -> Result<Self> {
        Ok(Self {
            texture: cell_texture(gl, grid, ImageFormat::Rg32F)?,
            stale: vec![grid.bounds()],
        })
    }

    /// Notes that the part of `bounds` in `bricks` has changed, or all of it if none are given.
    pub fn invalidate(&mut self, grid: &Grid, bounds: &VoxelBox, bricks: &[u32]) {
        let is_scattered =
            bounds.voxel_count() > (8 * bricks.len() * BRICK_VOXELS).max(BLOCK_EDGE.pow(3));
        if is_scattered && !bricks.is_empty() {
            let mut blocks: HashMap<[usize; 3], VoxelBox> = HashMap::new();
            for &brick in bricks {
                let part = grid.bricks().bounds(brick).intersection(bounds);
                let block = blocks.entry(part.min.map(|at| at / BLOCK_EDGE)).or_default();
                *block = block.union(&part);
            }
            self.stale.extend(blocks.into_values());
        } else {
            self.stale.push(*bounds);
        }
        let all = self.stale.iter().fold(VoxelBox::EMPTY, |all, part| all.union(part));
        let summed_voxels: usize = self.stale.iter().map(VoxelBox::voxel_count).sum();
        if self.stale.len() > MAX_STALE_BOXES || summed_voxels >= all.voxel_count() {
            self.stale = vec![all];
        }
    }

    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Runs `cell_ranges.comp`, which has its layer bound, over the cells that are out of date.
    pub fn dispatch(&self, pass: &Pass) {
        pass.image(0, &self.texture, 0);
        for voxels in &self.stale {
            dispatch_in_groups(pass, &cells_reading(voxels), [CELLS_PER_GROUP, 1, 1]);
        }
    }

    pub fn mark_fresh(&mut self) {
        self.stale.clear();
    }
}
