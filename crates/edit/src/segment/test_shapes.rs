use voxcarve_volume::VoxelBox;

/// An array made from each voxel's indices.
pub(super) fn array<T>(dims: [usize; 3], value: impl Fn([f32; 3]) -> T) -> Vec<T> {
    VoxelBox::whole(dims).voxels().map(|voxel| value(voxel.map(|at| at as f32))).collect()
}

pub(super) fn dice(found: &[u16], truth: &[u16], label: u16) -> f64 {
    let count = |labels: &[u16]| labels.iter().filter(|&&is| is == label).count();
    let shared = found.iter().zip(truth).filter(|&pair| pair == (&label, &label)).count();
    2.0 * shared as f64 / (count(found) + count(truth)) as f64
}
