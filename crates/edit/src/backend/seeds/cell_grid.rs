use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::VoxelBox;

/// A box of voxels cut into cells, each as near a cube as can be. Cells are stored x fastest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CellGrid {
    min_voxel: [u32; 3],
    end_voxel: [u32; 3],
    voxels_per_cell: [u32; 3],
    size: [u32; 3],
    /// The length of a step along each axis, from 1 for the shortest.
    pub step: [f32; 3],
    /// How strongly neighbours along each axis are tied, from 1 for the nearest.
    pub closeness: [f32; 3],
}
const _: () = assert!(size_of::<CellGrid>() == 72);

impl CellGrid {
    /// The finest grid of at most `max_cells` over a box that is not empty.
    pub fn new(bounds: &VoxelBox, spacing_mm: [f64; 3], max_cells: usize) -> Self {
        let mut voxels_per_cell = [1; 3];
        let mut size = bounds.size();
        let mut step_mm = spacing_mm;
        while size.iter().product::<usize>() > max_cells {
            let divisible = (0..3).filter(|&axis| size[axis] > 1);
            let Some(axis) = divisible.min_by(|&a, &b| step_mm[a].total_cmp(&step_mm[b])) else {
                break;
            };
            voxels_per_cell[axis] += 1;
            size[axis] = bounds.size()[axis].div_ceil(voxels_per_cell[axis]);
            step_mm[axis] = spacing_mm[axis] * voxels_per_cell[axis] as f64;
        }
        // An axis of one cell has no steps, whatever its spacing.
        let stepped = (0..3).filter(|&axis| size[axis] > 1);
        let shortest_mm = stepped.map(|axis| step_mm[axis]).fold(f64::INFINITY, f64::min);
        let step = step_mm.map(|step_mm| (step_mm / shortest_mm).clamp(1.0, 1e6) as f32);
        Self {
            min_voxel: bounds.min.map(|at| at as u32),
            end_voxel: bounds.end.map(|at| at as u32),
            voxels_per_cell: voxels_per_cell.map(|count| count as u32),
            size: size.map(|edge| edge as u32),
            step,
            closeness: step.map(|step| 1.0 / (step * step)),
        }
    }

    pub fn voxels(&self) -> VoxelBox {
        VoxelBox {
            min: self.min_voxel.map(|at| at as usize),
            end: self.end_voxel.map(|at| at as usize),
        }
    }

    #[inline]
    pub fn voxels_per_cell(&self) -> [usize; 3] {
        self.voxels_per_cell.map(|count| count as usize)
    }

    /// The voxels of a cell. The last along an axis may have fewer than the others.
    #[inline]
    pub fn voxels_of(&self, cell: [usize; 3]) -> VoxelBox {
        let whole = self.voxels();
        let per_cell = self.voxels_per_cell();
        let min: [usize; 3] = from_fn(|axis| whole.min[axis] + cell[axis] * per_cell[axis]);
        VoxelBox { min, end: from_fn(|axis| whole.end[axis].min(min[axis] + per_cell[axis])) }
    }

    #[inline]
    pub fn size(&self) -> [usize; 3] {
        self.size.map(|edge| edge as usize)
    }

    #[inline]
    pub fn strides(&self) -> [usize; 3] {
        let [width, height, _] = self.size();
        [1, width, width * height]
    }

    pub fn plane_len(&self) -> usize {
        self.strides()[2]
    }

    pub fn len(&self) -> usize {
        self.size().iter().product()
    }

    #[inline]
    pub fn offset_of(&self, [x, y, z]: [usize; 3]) -> usize {
        let [width, height, _] = self.size();
        (z * height + y) * width + x
    }

    pub fn cell_at(&self, offset: usize) -> [usize; 3] {
        let [width, height, _] = self.size();
        let row = offset / width;
        [offset % width, row % height, row / height]
    }
}
