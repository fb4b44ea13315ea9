use std::array::from_fn;

use crate::VoxelBox;

/// Voxels along each edge of a brick, the unit in which history is kept and changes are reported.
pub const BRICK_EDGE: usize = 16;

/// Voxels in a whole brick.
pub const BRICK_VOXELS: usize = BRICK_EDGE.pow(3);

/// A grid cut into bricks, which are numbered x fastest. Bricks at the far edges may be partial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BrickGrid {
    dims: [usize; 3],
    counts: [usize; 3],
}

impl BrickGrid {
    /// The bricks of a grid of `dims` voxels.
    pub(crate) fn new(dims: [usize; 3]) -> Self {
        Self { dims, counts: dims.map(|edge| edge.div_ceil(BRICK_EDGE)) }
    }

    /// Bricks along each axis.
    pub fn counts(&self) -> [usize; 3] {
        self.counts
    }

    /// The number of bricks.
    pub fn total(&self) -> usize {
        self.counts.iter().product()
    }

    /// The voxels of a brick.
    #[inline]
    pub fn bounds(&self, brick: u32) -> VoxelBox {
        let [across, down] = [self.counts[0] as u32, self.counts[1] as u32];
        let row = brick / across;
        let min = [brick % across, row % down, row / down].map(|at| at as usize * BRICK_EDGE);
        VoxelBox { min, end: from_fn(|axis| (min[axis] + BRICK_EDGE).min(self.dims[axis])) }
    }

    /// The bricks that hold a voxel of `bounds`, in rising order.
    pub fn touching(&self, bounds: &VoxelBox) -> impl Iterator<Item = u32> + use<> {
        let bounds = bounds.intersection(&VoxelBox::whole(self.dims));
        let bricks = VoxelBox {
            min: bounds.min.map(|at| at / BRICK_EDGE),
            end: bounds.end.map(|at| at.div_ceil(BRICK_EDGE)),
        };
        let [across, down, _] = self.counts;
        bricks.rows().flat_map(move |(y, z)| {
            let row = (z * down + y) * across;
            (row + bricks.min[0]) as u32..(row + bricks.end[0]) as u32
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bricks_tile_a_ragged_grid() {
        let bricks = BrickGrid::new([33, 16, 17]);
        let all = bricks.touching(&VoxelBox::whole([99; 3]));
        let covered: usize = all.map(|brick| bricks.bounds(brick).voxel_count()).sum();
        assert_eq!((bricks.total(), covered), (6, 33 * 16 * 17));
    }
}
