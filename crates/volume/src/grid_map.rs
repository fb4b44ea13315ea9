//! Where the voxels of one grid, the target, lie in another, the source.
//!
//! Positions are integers with 32 bits of fraction. Floats would round differently along a row and
//! on a GPU, whereas sums of integers are the same in any order. The twin of kernels/grid_map.cuh.

use std::array::from_fn;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use nalgebra::{Matrix4, RowVector4};
use rayon::prelude::*;

use crate::{Grid, GridError};

const FRACTION_BITS: u32 = 32;
const ONE: i64 = 1 << FRACTION_BITS;

/// From a voxel's corner to its centre, and a millionth more. Without that, rounding in the affines
/// would decide which side a border belongs to.
const TO_CENTRE: i64 = ONE / 2 + (ONE >> 20);

/// Centres that lie within this many voxels of the source's are taken to lie on them. Headers round
/// their affines to `f32`.
const SNAP_VOXELS: f64 = 1e-3;

/// Leaves room for sums and differences of positions.
const FARTHEST_VOXELS: f64 = (1 << 29) as f64;

/// A point of the source, measured from the outer corner of its first voxel.
pub type Position = [i64; 3];

/// The position in the source of each centre of the target. The source reaches to the outer faces
/// of its voxels, and a centre on the border of two belongs to the later one, as in ITK and SciPy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct GridMap {
    origin: Position,
    /// One step along each axis of the target.
    steps: [Position; 3],
    source_dims: [u32; 3],
    target_dims: [u32; 3],
}
const _: () = assert!(size_of::<GridMap>() == 120);

/// The voxels of one row of the target that the source reaches.
pub struct MappedRow {
    /// Their x.
    pub inside: Range<usize>,
    first: Position,
    step: Position,
}

/// The two voxels on either side of a position, along one axis. Both are the outermost voxel where
/// the position lies beyond its centre.
pub struct Neighbours {
    /// The index of the first.
    pub below: usize,
    /// The index of the second.
    pub above: usize,
    /// How far the position is from the first to the second, in units of 2⁻³².
    pub fraction: u32,
}

impl GridMap {
    /// Fails only for grids that are hundreds of millions of voxels apart.
    pub fn new(source: &Grid, target: &Grid) -> Result<Self, GridError> {
        let [nx, ny, nz] = target.dims().map(|edge| edge as f64);
        let farthest = |row: RowVector4<f64>| row.abs().dot(&RowVector4::new(nx, ny, nz, 1.0));
        let mut source_from_target: Matrix4<f64> =
            source.voxel_from_world() * target.world_from_voxel();
        for axis in 0..3 {
            let row = source_from_target.row(axis).into_owned();
            if farthest(row).is_nan() || farthest(row) > FARTHEST_VOXELS {
                return Err(GridError::TooFarApart);
            }
            let whole = row.map(f64::round);
            if farthest(row - whole) <= SNAP_VOXELS {
                source_from_target.set_row(axis, &whole);
            }
        }
        let column = |column: usize| -> Position {
            from_fn(|axis| (source_from_target[(axis, column)] * ONE as f64).round() as i64)
        };
        Ok(Self {
            origin: column(3).map(|at| at + TO_CENTRE),
            steps: from_fn(column),
            source_dims: source.dims().map(|edge| edge as u32),
            target_dims: target.dims().map(|edge| edge as u32),
        })
    }

    /// Whether either grid holds a centre of the other.
    pub fn overlap(first: &Grid, second: &Grid) -> bool {
        let reaches = |map: Self| map.rows().any(|row| !row.inside.is_empty());
        Self::new(first, second).is_ok_and(reaches) || Self::new(second, first).is_ok_and(reaches)
    }

    /// The source's voxels along each axis.
    #[inline]
    pub fn source_dims(&self) -> [usize; 3] {
        self.source_dims.map(|edge| edge as usize)
    }

    /// The target's voxels along each axis.
    #[inline]
    pub fn target_dims(&self) -> [usize; 3] {
        self.target_dims.map(|edge| edge as usize)
    }

    /// Whether every centre of the target is a centre of the source's lattice, so that there is
    /// nothing to interpolate.
    pub fn keeps_centres(&self) -> bool {
        let origin = self.origin.map(|at| at - TO_CENTRE);
        origin.iter().chain(self.steps.as_flattened()).all(|at| at % ONE == 0)
    }

    /// Whether the grids differ only in their boxes and in the order and direction of their axes.
    pub fn keeps_lattice(&self) -> bool {
        let is_one_voxel = |step: &Position| step.iter().map(|at| at.abs()).sum::<i64>() == ONE;
        self.keeps_centres() && self.steps.iter().all(is_one_voxel)
    }

    /// Whether the source reaches every voxel of the target.
    pub fn is_covered(&self) -> bool {
        self.rows().all(|row| row.inside.len() == self.target_dims()[0])
    }

    /// The map of some of the target's planes.
    #[must_use]
    pub fn of_planes(mut self, planes: Range<usize>) -> Self {
        self.origin = self.position([0, 0, planes.start]);
        self.target_dims[2] = planes.len() as u32;
        self
    }

    #[inline]
    fn position(&self, voxel: [usize; 3]) -> Position {
        let [x, y, z] = voxel.map(|index| index as i64);
        let [along_x, along_y, along_z] = self.steps;
        from_fn(|i| self.origin[i] + x * along_x[i] + y * along_y[i] + z * along_z[i])
    }

    fn rows(&self) -> impl Iterator<Item = MappedRow> {
        let [_, ny, nz] = self.target_dims();
        (0..ny * nz).map(|row| self.row(row))
    }

    /// A row of the target, counted in file order.
    pub fn row(&self, row: usize) -> MappedRow {
        let [nx, ny, _] = self.target_dims();
        let start = self.position([0, row % ny, row / ny]);
        let step = self.steps[0];
        let mut first = 0;
        let mut end = nx as i64;
        for axis in 0..3 {
            let length = i64::from(self.source_dims[axis]) * ONE;
            // Mirrored if need be, so that the row runs forward.
            let from = if step[axis] < 0 { length - 1 - start[axis] } else { start[axis] };
            let pace = step[axis].abs();
            if pace > 0 {
                let steps_to = |limit: i64| (limit - from + pace - 1).div_euclid(pace);
                first = first.max(steps_to(0));
                end = end.min(steps_to(length));
            } else if !(0..length).contains(&from) {
                end = 0;
            }
        }
        let inside = if first < end { first as usize..end as usize } else { 0..0 };
        MappedRow { first: self.position([inside.start, row % ny, row / ny]), inside, step }
    }

    /// The offset, in file order, of the voxel that holds a position within the source.
    #[inline]
    pub fn nearest(&self, position: Position) -> usize {
        let [x, y, z] = position.map(|at| (at >> FRACTION_BITS) as usize);
        let [nx, ny, _] = self.source_dims();
        (z * ny + y) * nx + x
    }

    /// What to interpolate between along one axis, for a position within the source.
    #[inline]
    pub fn neighbours(&self, position: Position, axis: usize) -> Neighbours {
        let from_centre = position[axis] - TO_CENTRE;
        let below = from_centre >> FRACTION_BITS;
        Neighbours {
            below: below.max(0) as usize,
            above: (below + 1).min(i64::from(self.source_dims[axis]) - 1) as usize,
            fraction: from_centre as u32,
        }
    }

    /// Lets `fill` write the part of each row that the source reaches, and makes the rest background.
    pub fn fill_rows<T: Copy + Send + Sync>(
        &self,
        target: &mut [T],
        background: T,
        fill: impl Fn(&MappedRow, &mut [T]) + Sync,
    ) {
        target.par_chunks_mut(self.target_dims()[0]).enumerate().for_each(|(index, voxels)| {
            let row = self.row(index);
            voxels[..row.inside.start].fill(background);
            voxels[row.inside.end..].fill(background);
            fill(&row, &mut voxels[row.inside.clone()]);
        });
    }

    /// Copies the nearest voxel of the source to each of the target.
    pub fn pick<T: Copy + Send + Sync>(&self, source: &[T], background: T, target: &mut [T]) {
        self.fill_rows(target, background, |row, inside| self.pick_row(row, source, inside));
    }

    /// As [`Self::pick`], for the part of one row that the source reaches.
    #[inline]
    pub fn pick_row<T: Copy>(&self, row: &MappedRow, source: &[T], inside: &mut [T]) {
        if row.step == [ONE, 0, 0] && !inside.is_empty() {
            return inside.copy_from_slice(&source[self.nearest(row.first)..][..inside.len()]);
        }
        for (voxel, position) in inside.iter_mut().zip(row.positions()) {
            *voxel = source[self.nearest(position)];
        }
    }
}

impl MappedRow {
    /// The position of each voxel of [`Self::inside`].
    #[inline]
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        (0..self.inside.len() as i64).map(|x| from_fn(|i| self.first[i] + x * self.step[i]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(length: usize, step: f64, origin: f64) -> Grid {
        let axes = Matrix4::new_nonuniform_scaling(&[step, 1.0, 1.0].into());
        Grid::new([length, 1, 1], axes.append_translation(&[origin, 0.0, 0.0].into())).unwrap()
    }

    fn picked(target: &Grid) -> Vec<u8> {
        let mut voxels = vec![9; target.voxel_count()];
        GridMap::new(&line(3, 1.0, 0.0), target).unwrap().pick(&[1, 2, 3], 0, &mut voxels);
        voxels
    }

    #[test]
    fn a_border_belongs_to_the_later_voxel_in_either_direction() {
        assert_eq!(picked(&line(9, 0.5, -1.0)), [0, 1, 1, 2, 2, 3, 3, 0, 0]);
        assert_eq!(picked(&line(9, -0.5, 3.0)), [0, 0, 3, 3, 2, 2, 1, 1, 0]);
        assert_eq!(picked(&line(5, 1.0, -1.0)), [0, 1, 2, 3, 0]);
    }

    #[test]
    fn rounding_in_an_affine_is_no_reason_to_interpolate() {
        let map =
            |step, origin| GridMap::new(&line(99, 0.3, 0.0), &line(99, step, origin)).unwrap();
        assert!(map(-0.3_f32 as f64, 2.1_f32 as f64).keeps_lattice());
        assert!(map(0.6, 0.0).keeps_centres() && !map(0.6, 0.0).keeps_lattice());
        assert!(!map(0.3, 0.01).keeps_centres());
    }

    #[test]
    fn a_thin_slice_between_centres_overlaps_and_a_far_one_does_not() {
        assert!(GridMap::overlap(&line(4, 5.0, 0.0), &line(1, 0.1, 7.0)));
        assert!(!GridMap::overlap(&line(4, 5.0, 0.0), &line(1, 0.1, 18.0)));
        assert!(!GridMap::overlap(&line(4, 5.0, 0.0), &line(1, 0.1, 1e300)));
    }
}
