//! The surface voxels of every label, found in one pass.

use rayon::prelude::*;
use voxcarve_volume::nalgebra::Vector3;
use voxcarve_volume::{OutOfMemory, try_reserve, try_with_capacity};

const OFFSET_BITS: u32 = 48;

/// A voxel's label in the high bits and its offset in the low ones, so that sorting groups voxels by
/// label, in file order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SurfaceVoxel(u64);

impl SurfaceVoxel {
    fn new(label: u16, offset: usize) -> Self {
        Self(u64::from(label) << OFFSET_BITS | offset as u64)
    }

    fn label(self) -> u16 {
        (self.0 >> OFFSET_BITS) as u16
    }

    pub fn indices(self, [width, height, _]: [usize; 3]) -> Vector3<f64> {
        let offset = (self.0 & ((1 << OFFSET_BITS) - 1)) as usize;
        let row = offset / width;
        Vector3::new((offset % width) as f64, (row % height) as f64, (row / height) as f64)
    }
}

pub(super) struct Surfaces(Vec<SurfaceVoxel>);

impl Surfaces {
    pub fn find(dims: [usize; 3], labels: &[u16]) -> Result<Self, OutOfMemory> {
        let slices = (0..dims[2]).into_par_iter().map(|z| in_slice(dims, labels, z));
        let slices: Vec<_> = slices.collect::<Result<_, _>>()?;
        let mut voxels = try_with_capacity(slices.iter().map(Vec::len).sum())?;
        slices.into_iter().for_each(|slice| voxels.extend(slice));
        voxels.par_sort_unstable();
        Ok(Self(voxels))
    }

    pub fn voxel_count(&self) -> usize {
        self.0.len()
    }

    /// One label's surface, sorted.
    pub fn of(&self, label: u16) -> &[SurfaceVoxel] {
        let start = self.0.partition_point(|voxel| voxel.label() < label);
        let end = self.0.partition_point(|voxel| voxel.label() <= label);
        &self.0[start..end]
    }
}

fn in_slice(
    [width, height, depth]: [usize; 3],
    labels: &[u16],
    z: usize,
) -> Result<Vec<SurfaceVoxel>, OutOfMemory> {
    let mut found = Vec::new();
    for y in 0..height {
        try_reserve(&mut found, width)?;
        let start = (z * height + y) * width;
        let row_is_at_edge = y == 0 || y == height - 1 || z == 0 || z == depth - 1;
        for (x, &label) in labels[start..start + width].iter().enumerate() {
            if label == 0 {
                continue;
            }
            let offset = start + x;
            let is_at_edge = row_is_at_edge || x == 0 || x == width - 1;
            let differs = |step| labels[offset - step] != label || labels[offset + step] != label;
            if is_at_edge || differs(1) || differs(width) || differs(width * height) {
                found.push(SurfaceVoxel::new(label, offset));
            }
        }
    }
    Ok(found)
}
