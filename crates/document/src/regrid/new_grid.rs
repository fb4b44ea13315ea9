//! The grid that cropping, another spacing and padding lead to.

use std::array::from_fn;

use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Grid, GridError, VoxelBox};

/// A spacing this near to the scan's own is that spacing, as it was rounded for display.
const SAME_SPACING: f64 = 1e-5;

/// Changes to a grid, which are made in the order of the fields. Its axes keep their directions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridChange {
    /// The voxels to keep; `None` is all.
    pub kept: Option<VoxelBox>,
    /// How much more of the scan to keep on every side of those.
    pub border_mm: f64,
    /// The new length of a voxel along each axis.
    pub spacing_mm: Option<[f64; 3]>,
    /// How much to add at both ends of each axis.
    pub pad_mm: [f64; 3],
    /// The number of voxels to crop or pad to, about the middle.
    pub dims: Option<[usize; 3]>,
}

impl GridChange {
    /// The grid that a scan on `grid` gets.
    pub fn of(&self, grid: &Grid) -> Result<Grid, GridError> {
        let is_flat = grid.dims().map(|edge| edge == 1);
        let mut grid = *grid;
        if let Some(kept) = self.kept {
            let kept = kept.grown(voxels_over(&grid, [self.border_mm; 3]), grid.dims());
            grid = placed(&grid, kept.size(), kept.min.map(|index| index as f64), [1.0; 3])?;
        }
        if let Some(spacing_mm) = self.spacing_mm {
            grid = with_spacing(&grid, spacing_mm, is_flat)?;
        }
        // A single slice stays one.
        let pad_mm = from_fn(|axis| if is_flat[axis] { 0.0 } else { self.pad_mm[axis] });
        let margin = voxels_over(&grid, pad_mm);
        let padded =
            from_fn(|axis| margin[axis].saturating_mul(2).saturating_add(grid.dims()[axis]));
        let dims = self.dims.unwrap_or(padded);
        // Of an odd number of voxels, the extra one is added or removed at the far end.
        let first = from_fn(|axis| ((grid.dims()[axis] as f64 - dims[axis] as f64) / 2.0).trunc());
        placed(&grid, dims, first, [1.0; 3])
    }
}

/// The fewest voxels that span a distance across the slices of each axis.
fn voxels_over(grid: &Grid, mm: [f64; 3]) -> [usize; 3] {
    from_fn(|axis| (mm[axis] / grid.slice_spacing_mm()[axis] - 1e-4).ceil() as usize)
}

/// Covers the same field of view about the same middle, to within half a new voxel. The axis across a
/// scan of one slice stays as it is, since there is nothing along it to sample.
fn with_spacing(grid: &Grid, spacing_mm: [f64; 3], is_flat: [bool; 3]) -> Result<Grid, GridError> {
    let old_dims = grid.dims().map(|edge| edge as f64);
    let steps: [f64; 3] = from_fn(|axis| {
        let step = spacing_mm[axis] / grid.spacing_mm()[axis];
        if is_flat[axis] || (step - 1.0).abs() <= SAME_SPACING { 1.0 } else { step }
    });
    let dims: [f64; 3] = from_fn(|axis| (old_dims[axis] / steps[axis]).round().max(1.0));
    let first = from_fn(|axis| (old_dims[axis] - 1.0 - (dims[axis] - 1.0) * steps[axis]) / 2.0);
    placed(grid, dims.map(|edge| edge as usize), first, steps)
}

/// A grid whose first voxel and whose steps are given in the voxels of another.
fn placed(
    grid: &Grid,
    dims: [usize; 3],
    first: [f64; 3],
    steps: [f64; 3],
) -> Result<Grid, GridError> {
    let old_from_new =
        Matrix4::new_nonuniform_scaling(&steps.into()).append_translation(&first.into());
    Grid::new(dims, grid.world_from_voxel() * old_from_new)
}

/// A grid's size and spacing, such as "256 × 256 × 120 voxels of 1 × 1 × 2.5 mm".
pub fn describe_grid(grid: &Grid) -> String {
    let four_digits = |mm: f64| format!("{mm:.3e}").parse().unwrap_or(mm).to_string();
    let dims = grid.dims().map(|edge| edge.to_string()).join(" × ");
    format!("{dims} voxels of {} mm", grid.spacing_mm().map(four_digits).join(" × "))
}
