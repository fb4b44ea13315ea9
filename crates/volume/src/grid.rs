use std::array::from_fn;
use std::fmt;
use std::ops::RangeInclusive;

use nalgebra::{Matrix3, Matrix4, Point3};

use crate::{BrickGrid, OutOfMemory, VoxelBox};

const MAX_EDGE: usize = 32_767;
const MAX_VOXELS: u64 = 1 << 36;

/// Kernels square distances as `f32`, which must neither overflow nor vanish.
const SPACING_MM: RangeInclusive<f64> = 1e-9..=1e9;

/// Axes whose cosine is at most this are at right angles, but for the rounding of a file's affine.
const SQUARE_COSINE: f64 = 1e-5;

/// Why a grid cannot be made from a size and an affine.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GridError {
    /// An axis is empty, or the grid is past the limits.
    #[error(
        "a grid of {} x {} x {} voxels is outside the limits of 1 to {MAX_EDGE} along an axis \
         and {MAX_VOXELS} in all", .0[0], .0[1], .0[2]
    )]
    Size([usize; 3]),
    /// The voxels could not be allocated.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// The affine holds NaN or infinity.
    #[error("the affine holds a number that is not finite")]
    NotFinite,
    /// The matrix is projective.
    #[error("the affine's last row is not 0 0 0 1")]
    NotAffine,
    /// The affine cannot be inverted.
    #[error("the affine is singular: it gives the voxels no volume")]
    Singular,
    /// A voxel's edge is past the limits.
    #[error("a voxel is {0:e} mm long, outside the limits of {least:e} to {most:e} mm", least = SPACING_MM.start(), most = SPACING_MM.end())]
    Spacing(f64),
    /// One grid cannot be placed in another.
    #[error("the two grids differ too much in their place or in the size of their voxels")]
    TooFarApart,
}

/// An axis of RAS+ world space, named for the slices that lie across it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorldAxis {
    /// x, from left to right.
    Sagittal,
    /// y, from posterior to anterior.
    Coronal,
    /// z, from inferior to superior.
    Axial,
}

/// The size of a volume and its place in world millimetres (RAS+). Voxel centres have whole indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    dims: [usize; 3],
    world_from_voxel: Matrix4<f64>,
    voxel_from_world: Matrix4<f64>,
}

impl Grid {
    /// Checks a size and an affine.
    pub fn new(dims: [usize; 3], world_from_voxel: Matrix4<f64>) -> Result<Self, GridError> {
        if dims.iter().any(|edge| !(1..=MAX_EDGE).contains(edge))
            || dims.iter().map(|&edge| edge as u64).product::<u64>() > MAX_VOXELS
        {
            return Err(GridError::Size(dims));
        }
        if world_from_voxel.iter().any(|number| !number.is_finite()) {
            return Err(GridError::NotFinite);
        }
        if world_from_voxel.row(3).iter().ne(&[0.0, 0.0, 0.0, 1.0]) {
            return Err(GridError::NotAffine);
        }
        let axes: Matrix3<f64> = world_from_voxel.fixed_view::<3, 3>(0, 0).into();
        // A voxel with a tiny part of the volume that it would have without shear counts as flat.
        let unsheared_volume: f64 = axes.column_iter().map(|axis| axis.norm()).product();
        let voxel_from_world = world_from_voxel
            .try_inverse()
            .filter(|inverse| inverse.iter().all(|number| number.is_finite()))
            .filter(|_| axes.determinant().abs() > 1e-6 * unsheared_volume)
            .ok_or(GridError::Singular)?;
        let grid = Self { dims, world_from_voxel, voxel_from_world };
        if let Some(mm) = grid.spacing_mm().into_iter().find(|mm| !SPACING_MM.contains(mm)) {
            return Err(GridError::Spacing(mm));
        }
        Ok(grid)
    }

    /// A grid along the world's axes, with its first voxel at the origin.
    pub fn with_spacing(dims: [usize; 3], spacing_mm: [f64; 3]) -> Result<Self, GridError> {
        Self::new(dims, Matrix4::new_nonuniform_scaling(&spacing_mm.into()))
    }

    /// Voxels along each axis.
    pub fn dims(&self) -> [usize; 3] {
        self.dims
    }

    /// The number of voxels.
    pub fn voxel_count(&self) -> usize {
        self.dims.iter().product()
    }

    /// The box of all voxels.
    pub fn bounds(&self) -> VoxelBox {
        VoxelBox::whole(self.dims)
    }

    /// This grid cut into bricks.
    pub fn bricks(&self) -> BrickGrid {
        BrickGrid::new(self.dims)
    }

    /// The affine.
    pub fn world_from_voxel(&self) -> &Matrix4<f64> {
        &self.world_from_voxel
    }

    /// The affine's inverse.
    pub fn voxel_from_world(&self) -> &Matrix4<f64> {
        &self.voxel_from_world
    }

    /// The affine without its translation: each column is one voxel step.
    pub fn axes_mm(&self) -> Matrix3<f64> {
        self.world_from_voxel.fixed_view::<3, 3>(0, 0).into()
    }

    /// The length of each voxel step.
    pub fn spacing_mm(&self) -> [f64; 3] {
        from_fn(|axis| self.axes_mm().column(axis).norm())
    }

    /// The distance between neighbouring slices across each axis, so that a ball of radius `r`
    /// spans `r / slice_spacing_mm` steps. Shear makes it less than the spacing.
    pub fn slice_spacing_mm(&self) -> [f64; 3] {
        if !self.is_sheared() {
            return self.spacing_mm();
        }
        from_fn(|axis| self.voxel_from_world.fixed_view::<1, 3>(axis, 0).norm().recip())
    }

    /// Whether any two axes with more than one voxel are not at right angles, as under gantry tilt.
    pub fn is_sheared(&self) -> bool {
        self.axis_cosines() != Matrix3::identity()
    }

    /// The cosine between each two axes. It is 0 where either has one voxel, and for rounding errors.
    #[doc(hidden)]
    pub fn axis_cosines(&self) -> Matrix3<f64> {
        let axes = self.axes_mm();
        Matrix3::from_fn(|a, b| {
            let cosine = axes.column(a).normalize().dot(&axes.column(b).normalize());
            if a == b {
                1.0
            } else if cosine.abs() <= SQUARE_COSINE || self.dims[a] == 1 || self.dims[b] == 1 {
                0.0
            } else {
                cosine
            }
        })
    }

    /// The volume of one voxel.
    pub fn voxel_ml(&self) -> f64 {
        self.axes_mm().determinant().abs() / 1000.0
    }

    /// The world position of voxel coordinates.
    pub fn world_mm(&self, voxel: [f64; 3]) -> Point3<f64> {
        self.world_from_voxel.transform_point(&voxel.into())
    }

    /// The middle of the grid.
    pub fn centre_mm(&self) -> Point3<f64> {
        self.world_mm(self.dims.map(|edge| (edge - 1) as f64 / 2.0))
    }

    /// The eight outer corners of a box, half a voxel beyond its outermost centres.
    pub fn corners_mm(&self, bounds: &VoxelBox) -> [Point3<f64>; 8] {
        from_fn(|corner| {
            self.world_mm(from_fn(|axis| {
                let is_far_side = corner & (1 << axis) != 0;
                let index = if is_far_side { bounds.end[axis] } else { bounds.min[axis] };
                index as f64 - 0.5
            }))
        })
    }

    /// The voxel that holds a world point, if one does.
    pub fn nearest_voxel(&self, world_mm: Point3<f64>) -> Option<[usize; 3]> {
        let at = self.voxel_from_world.transform_point(&world_mm).map(f64::round_ties_even);
        (0..3)
            .all(|axis| at[axis] >= 0.0 && at[axis] < self.dims[axis] as f64)
            .then(|| from_fn(|axis| at[axis] as usize))
    }

    /// The grid axis that runs most nearly along a world axis. Each world axis gets a different one.
    pub fn nearest_axis(&self, world_axis: WorldAxis) -> usize {
        const ORDERS: [[usize; 3]; 6] =
            [[2, 1, 0], [2, 0, 1], [1, 2, 0], [1, 0, 2], [0, 2, 1], [0, 1, 2]];
        let axes = self.axes_mm();
        let spacing = self.spacing_mm();
        let alignment = |order: &[usize; 3]| -> f64 {
            (0..3).map(|world| (axes[(world, order[world])] / spacing[order[world]]).abs()).sum()
        };
        let best = ORDERS.iter().max_by(|a, b| alignment(a).total_cmp(&alignment(b)));
        best.map_or(world_axis as usize, |order| order[world_axis as usize])
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [nx, ny, nz] = self.dims;
        let rows: [[f32; 4]; 3] =
            from_fn(|row| from_fn(|column| self.world_from_voxel[(row, column)] as f32));
        write!(out, "{nx} x {ny} x {nz} voxels with affine {rows:?}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_geometry_is_named() {
        assert_eq!(Grid::with_spacing([2; 3], [1.0, 0.0, 1.0]), Err(GridError::Singular));
        assert_eq!(Grid::with_spacing([2; 3], [f64::NAN; 3]), Err(GridError::NotFinite));
        assert_eq!(Grid::with_spacing([2; 3], [1.0, 1e20, 1.0]), Err(GridError::Spacing(1e20)));
        assert_eq!(Grid::with_spacing([30_000; 3], [1.0; 3]), Err(GridError::Size([30_000; 3])));
    }

    #[test]
    fn tilt_is_shear_and_a_rounded_rotation_is_not() {
        let mut tilted = Matrix4::identity();
        tilted[(1, 2)] = 0.75;
        let grid = Grid::new([4; 3], tilted).unwrap();
        assert!(grid.is_sheared());
        assert_eq!(grid.spacing_mm(), [1.0, 1.0, 1.25]);
        assert_eq!(grid.slice_spacing_mm(), [1.0, 0.8, 1.0]);
        assert!(!Grid::new([4, 4, 1], tilted).unwrap().is_sheared());

        let turned = Matrix4::<f32>::from_euler_angles(0.3, 0.7, 1.1).cast();
        let grid = Grid::new([4; 3], turned).unwrap();
        assert!(!grid.is_sheared());
        assert_eq!(grid.slice_spacing_mm(), grid.spacing_mm());
    }

    #[test]
    fn a_permuted_grid_finds_its_axes_and_voxels() {
        let rows = [0., 0., -3., 9., 2., 0., 0., 0., 0., 1., 0., 0., 0., 0., 0., 1.];
        let grid = Grid::new([4; 3], Matrix4::from_row_slice(&rows)).unwrap();
        assert_eq!(grid.nearest_axis(WorldAxis::Axial), 1);
        assert_eq!(grid.nearest_voxel([3.2, 6.1, 0.9].into()), Some([3, 1, 2]));
        assert_eq!(grid.nearest_voxel([f64::NAN; 3].into()), None);
    }
}
