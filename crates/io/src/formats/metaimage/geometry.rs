//! The fields that place the voxels, in LPS. Dimensions past the third have no place in the world.

use std::array::from_fn;

use nalgebra::{DMatrix, Matrix4};
use voxcarve_volume::{Grid, GridError};

use super::fields::{Fields, spaced};
use crate::error::Cause;
use crate::placement::flip_lps_and_ras;

// Each of these lists synonyms. If a header has several, the first in the list counts.
pub(super) const SPACING: [&str; 2] = ["ElementSpacing", "ElementSize"];
pub(super) const ORIGIN: [&str; 3] = ["Origin", "Offset", "Position"];
pub(super) const DIRECTIONS: [&str; 3] = ["TransformMatrix", "Rotation", "Orientation"];

/// The side that each axis comes from. ITK writes it, and does not read it.
pub(super) const SIDES: &str = "AnatomicalOrientation";

/// The numbers of these fields, for every dimension.
pub(super) struct Geometry {
    spacing: Vec<f64>,
    origin: Vec<f64>,
    /// Each column is an axis, and the file has one column after the other.
    directions: DMatrix<f64>,
}

impl Geometry {
    pub fn unit(rank: usize) -> Self {
        let directions = DMatrix::identity(rank, rank);
        Self { spacing: vec![1.0; rank], origin: vec![0.0; rank], directions }
    }

    pub fn parse(fields: &Fields, rank: usize) -> Result<Self, Cause> {
        let numbers = |keys: &[&str], count| match fields.first_of(keys) {
            Some(key) => fields.numbers::<f64>(key, count),
            None => Ok(None),
        };
        let unit = Self::unit(rank);
        let directions = numbers(&DIRECTIONS, rank * rank)?;
        Ok(Self {
            spacing: numbers(&SPACING, rank)?.unwrap_or(unit.spacing),
            origin: numbers(&ORIGIN, rank)?.unwrap_or(unit.origin),
            directions: directions
                .map_or(unit.directions, |all| DMatrix::from_vec(rank, rank, all)),
        })
    }

    /// How many of its dimensions lie in space.
    fn axes(&self) -> usize {
        self.spacing.len().min(3)
    }

    pub fn grid(&self, lengths: &[usize]) -> Result<Grid, Cause> {
        let mut lps_from_voxel = Matrix4::identity();
        for row in 0..self.axes() {
            for axis in 0..self.axes() {
                lps_from_voxel[(row, axis)] = self.directions[(row, axis)] * self.spacing[axis];
            }
            lps_from_voxel[(row, 3)] = self.origin[row];
        }
        let dims = from_fn(|axis| lengths.get(axis).copied().unwrap_or(1));
        Grid::new(dims, flip_lps_and_ras(&lps_from_voxel)).map_err(|error| match error {
            GridError::Size(_) => Cause::Size(error),
            _ => Cause::Affine { from: "spacing, matrix and offset", error },
        })
    }

    /// Takes the grid's numbers for the dimensions that lie in space.
    pub fn place(&mut self, grid: &Grid) {
        let lps_from_voxel = flip_lps_and_ras(grid.world_from_voxel());
        let spacing = grid.spacing_mm();
        for row in 0..self.axes() {
            for (axis, step) in spacing.iter().enumerate().take(self.axes()) {
                self.directions[(row, axis)] = lps_from_voxel[(row, axis)] / step;
            }
            self.spacing[row] = spacing[row];
            self.origin[row] = lps_from_voxel[(row, 3)];
        }
    }

    pub fn set_spacing_mm(&mut self, spacing_mm: [f64; 3]) {
        self.spacing.iter_mut().zip(spacing_mm).for_each(|(own, given)| *own = given);
    }

    /// ITK takes the fourth spacing for seconds. It is 1 wherever nobody gave it.
    pub fn time_step_s(&self) -> Option<f64> {
        self.spacing.get(3).copied().filter(|&step| step != 1.0)
    }

    pub fn set_time_step_s(&mut self, seconds: Option<f64>) {
        if let Some((step, seconds)) = self.spacing.get_mut(3).zip(seconds) {
            *step = seconds;
        }
    }

    pub fn write_spacing(&self, fields: &mut Fields) {
        fields.set(&SPACING, spaced(&self.spacing));
    }

    pub fn write_origin(&self, fields: &mut Fields) {
        write_synonyms(fields, &ORIGIN, "Offset", spaced(&self.origin));
    }

    pub fn write_directions(&self, fields: &mut Fields) {
        write_synonyms(fields, &DIRECTIONS, "TransformMatrix", spaced(self.directions.iter()));
        fields.replace(&[SIDES], self.sides());
    }

    /// Such as `RAI`, for axes that run to the left, to the back and upwards.
    pub fn sides(&self) -> String {
        let side = |axis: usize| {
            if axis >= 3 {
                return '?';
            }
            let along = self.directions.view((0, axis), (self.axes(), 1));
            let (row, _) = along.iamax_full();
            [['R', 'L'], ['A', 'P'], ['I', 'S']][row][usize::from(along[row] < 0.0)]
        };
        (0..self.spacing.len()).map(side).collect()
    }
}

/// Whether a header of `rank` dimensions can say where the grid lies.
pub(super) fn can_place(rank: usize, grid: &Grid) -> bool {
    let mut geometry = Geometry::unit(rank);
    geometry.place(grid);
    let stated = geometry.grid(&grid.dims()[..rank.min(3)]);
    stated.is_ok_and(|stated| {
        let error = stated.world_from_voxel() - grid.world_from_voxel();
        stated.dims() == grid.dims() && error.amax() < 1e-9
    })
}

fn write_synonyms(fields: &mut Fields, synonyms: &[&str], usual: &str, value: String) {
    if !fields.replace(synonyms, &value) {
        fields.set(&[usual], value);
    }
}
