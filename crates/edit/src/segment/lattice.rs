use std::collections::BTreeMap;

use voxcarve_volume::VoxelBox;

/// The size and spacing of an array, x fastest.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub dims: [usize; 3],
    pub spacing_mm: [f32; 3],
}

impl Lattice {
    pub fn new(dims: [usize; 3], spacing_mm: [f64; 3]) -> Self {
        Self { dims, spacing_mm: spacing_mm.map(|step| step as f32) }
    }

    pub fn bounds(&self) -> VoxelBox {
        VoxelBox::whole(self.dims)
    }

    pub fn strides(&self) -> [usize; 3] {
        [1, self.dims[0], self.dims[0] * self.dims[1]]
    }

    pub fn voxel(&self, offset: usize) -> [usize; 3] {
        let row = offset / self.dims[0];
        [offset % self.dims[0], row % self.dims[1], row / self.dims[1]]
    }

    /// Calls `visit` with the offset of each voxel that shares a face, and the axis across that face.
    #[inline]
    pub fn each_neighbour(&self, offset: usize, mut visit: impl FnMut(usize, usize)) {
        let voxel = self.voxel(offset);
        let strides = self.strides();
        for axis in 0..3 {
            if voxel[axis] > 0 {
                visit(offset - strides[axis], axis);
            }
            if voxel[axis] + 1 < self.dims[axis] {
                visit(offset + strides[axis], axis);
            }
        }
    }

    /// The box around each label but 0.
    pub fn label_bounds(&self, labels: &[u16]) -> BTreeMap<u16, VoxelBox> {
        let mut bounds = BTreeMap::<u16, VoxelBox>::new();
        for ((y, z), row) in self.bounds().rows().zip(labels.chunks(self.dims[0].max(1))) {
            let mut x = 0;
            for run in row.chunk_by(u16::eq) {
                if run[0] != 0 {
                    let around = bounds.entry(run[0]).or_default();
                    *around = around
                        .union(&VoxelBox { min: [x, y, z], end: [x + run.len(), y + 1, z + 1] });
                }
                x += run.len();
            }
        }
        bounds
    }
}

/// An array made from each voxel's indices.
#[cfg(test)]
pub(super) fn array<T>(dims: [usize; 3], value: impl Fn([f32; 3]) -> T) -> Vec<T> {
    VoxelBox::whole(dims).voxels().map(|voxel| value(voxel.map(|at| at as f32))).collect()
}

#[cfg(test)]
pub(super) fn dice(found: &[u16], truth: &[u16], label: u16) -> f64 {
    let count = |labels: &[u16]| labels.iter().filter(|&&is| is == label).count();
    let shared = found.iter().zip(truth).filter(|&pair| pair == (&label, &label)).count();
    2.0 * shared as f64 / (count(found) + count(truth)) as f64
}
