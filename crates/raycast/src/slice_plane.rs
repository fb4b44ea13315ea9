use nalgebra::{Matrix3, Point3, Vector3};
use serde::{Deserialize, Serialize};
use voxcarve_volume::{Grid, WorldAxis};

use crate::Result;
use crate::error::{are_finite, require};

/// The two ends of each world axis, the negative one first.
const SIDES: [[char; 2]; 3] = [['L', 'R'], ['P', 'A'], ['I', 'S']];

/// The sine of 22.5 degrees, where a compass too goes from one letter to two.
const LEAST_NAMED_SHARE: f64 = 0.3827;

/// Which axes the slices of an oblique scan follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SliceAxes {
    /// The world's.
    #[default]
    World,
    /// The scan's own, each standing in for the nearest of the world's.
    Grid,
}

/// Which way round axial and coronal slices are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Convention {
    /// The patient's left is on the right.
    #[default]
    Radiological,
    /// The patient's left is on the left.
    Neurological,
}

/// A plane, and where it lies in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlicePlane {
    /// The point at the middle of the picture.
    pub centre_mm: Point3<f64>,
    /// The unit vector to the picture's right.
    pub right: Vector3<f64>,
    /// The unit vector to the picture's top, at right angles to that.
    pub up: Vector3<f64>,
    /// The width of a pixel.
    pub mm_per_pixel: f64,
}

impl SlicePlane {
    /// The plane of two directions. `right` is kept, and `up` is made perpendicular to it.
    pub fn new(
        centre_mm: Point3<f64>,
        right: Vector3<f64>,
        up: Vector3<f64>,
        mm_per_pixel: f64,
    ) -> Self {
        let right = right.normalize();
        Self { centre_mm, right, up: (up - right * up.dot(&right)).normalize(), mm_per_pixel }
    }

    /// The slice through the middle voxel, with the whole grid in view. Sagittal slices face left.
    pub fn fitted(
        grid: &Grid,
        axis: WorldAxis,
        axes: SliceAxes,
        convention: Convention,
        size: [u32; 2],
    ) -> Self {
        let along = |world_axis: WorldAxis| match axes {
            SliceAxes::World => Vector3::ith(world_axis as usize, 1.0),
            SliceAxes::Grid => {
                let step = grid.axes_mm().column(grid.nearest_axis(world_axis)).into_owned();
                step * step[world_axis as usize].signum()
            }
        };
        let [x, y, z] = [WorldAxis::Sagittal, WorldAxis::Coronal, WorldAxis::Axial].map(along);
        let across = if convention == Convention::Radiological { -x } else { x };
        let right = if axis == WorldAxis::Sagittal { -y } else { across };
        let up = if axis == WorldAxis::Axial { y } else { z };
        let mut plane = Self::new(Point3::origin(), right, up, 0.0);
        plane.fit(grid, size);
        plane
    }

    /// Keeps its directions, and goes through the middle voxel with the whole grid in view.
    pub fn fit(&mut self, grid: &Grid, size: [u32; 2]) {
        self.centre_mm = grid.centre_mm();
        self.mm_per_pixel = 0.0;
        for corner in grid.corners_mm(&grid.bounds()) {
            for (direction, pixels) in [self.right, self.up].iter().zip(size) {
                let reach_mm = (corner - self.centre_mm).dot(direction).abs();
                self.mm_per_pixel =
                    self.mm_per_pixel.max(2.0 * reach_mm / f64::from(pixels.max(1)));
            }
        }
        self.move_to(grid.world_mm(grid.dims().map(|edge| (edge / 2) as f64)));
    }

    /// The plane with another unit normal, reached by the shortest turn about its centre.
    pub fn facing(&self, normal: Vector3<f64>) -> Self {
        // Half a turn has no shortest way, so the picture stays upright.
        let Some(halfway) = (self.normal() + normal).try_normalize(1e-6) else {
            return Self { right: -self.right, ..*self };
        };
        let [right, up] = [self.right, self.up].map(|it| it - halfway * 2.0 * it.dot(&halfway));
        Self::new(self.centre_mm, right, up, self.mm_per_pixel)
    }

    /// The unit vector towards the viewer.
    pub fn normal(&self) -> Vector3<f64> {
        self.right.cross(&self.up)
    }

    /// The point at a pixel.
    pub fn world_mm(&self, [x, y]: [f64; 2], size: [u32; 2]) -> Point3<f64> {
        let [width, height] = size.map(f64::from);
        let offset = self.right * (x - width / 2.0) + self.up * (height / 2.0 - y);
        self.centre_mm + offset * self.mm_per_pixel
    }

    /// The pixel nearest a point.
    pub fn pixel(&self, point_mm: Point3<f64>, size: [u32; 2]) -> [f64; 2] {
        let offset = (point_mm - self.centre_mm) / self.mm_per_pixel;
        let [width, height] = size.map(f64::from);
        [width / 2.0 + offset.dot(&self.right), height / 2.0 - offset.dot(&self.up)]
    }

    /// Moves along the normal until the plane holds a point.
    pub fn move_to(&mut self, point_mm: Point3<f64>) {
        self.centre_mm += self.normal() * self.normal().dot(&(point_mm - self.centre_mm));
    }

    /// Where the line between two points passes through the plane, if it does.
    pub fn crossing(&self, [from, to]: [Point3<f64>; 2]) -> Option<Point3<f64>> {
        let [before, after] = [from, to].map(|end| (end - self.centre_mm).dot(&self.normal()));
        (before * after < 0.0).then(|| from.lerp(&to, before / (before - after)))
    }

    /// How far along the normal the next slice of a grid is.
    pub fn spacing_mm(&self, grid: &Grid) -> f64 {
        let steps = grid.axes_mm();
        let rise_mm = |axis: usize| steps.column(axis).dot(&self.normal()).abs();
        let steepness = |&axis: &usize| rise_mm(axis) / steps.column(axis).norm();
        (0..3).max_by(|a, b| steepness(a).total_cmp(&steepness(b))).map_or(1.0, rise_mm)
    }

    /// How far along the normal one step along each of a grid's axes goes.
    pub fn rises_mm(&self, grid: &Grid) -> Vector3<f64> {
        grid.axes_mm().tr_mul(&self.normal())
    }

    /// The extent of a voxel along the normal. The plane cuts the voxels whose centres are within
    /// half of this.
    pub fn voxel_depth_mm(&self, grid: &Grid) -> f64 {
        self.rises_mm(grid).lp_norm(1)
    }

    /// The grid's axis whose index is the same all over the plane. There is none if the plane cuts
    /// through the layers of voxels at a slant.
    pub fn layer_axis(&self, grid: &Grid) -> Option<usize> {
        let rises_mm = self.rises_mm(grid);
        (rises_mm.lp_norm(1) <= rises_mm.amax() * (1.0 + 1e-5)).then(|| rises_mm.iamax())
    }

    /// Slides the slice with a drag.
    pub fn pan(&mut self, [across, down]: [f64; 2]) {
        self.centre_mm += (self.up * down - self.right * across) * self.mm_per_pixel;
    }

    /// Magnifies by a factor, keeping one pixel in place.
    pub fn zoom(&mut self, factor: f64, about_pixel: [f64; 2], size: [u32; 2]) {
        let fixed = self.world_mm(about_pixel, size);
        self.mm_per_pixel = (self.mm_per_pixel / factor).clamp(1e-7, 1e5);
        self.centre_mm += fixed - self.world_mm(about_pixel, size);
    }

    /// The side of the patient at the picture's left, right, top and bottom: one of `RLAPSI`, or
    /// two, the nearer first, where the direction lies well between them.
    pub fn sides(&self) -> [String; 4] {
        [-self.right, self.right, self.up, -self.up].map(|direction| {
            let mut axes = [0, 1, 2];
            axes.sort_by(|&a, &b| direction[b].abs().total_cmp(&direction[a].abs()));
            let named = axes[..2].iter().filter(|&&axis| direction[axis].abs() > LEAST_NAMED_SHARE);
            named.map(|&axis| SIDES[axis][usize::from(direction[axis] > 0.0)]).collect()
        })
    }

    /// The matrix that takes a pixel's `(x, y, 1)` to voxel coordinates.
    pub(crate) fn voxel_from_pixel(&self, grid: &Grid, size: [u32; 2]) -> Matrix3<f64> {
        let voxel_from_world = grid.voxel_from_world();
        Matrix3::from_columns(&[
            voxel_from_world.transform_vector(&(self.right * self.mm_per_pixel)),
            voxel_from_world.transform_vector(&(-self.up * self.mm_per_pixel)),
            voxel_from_world.transform_point(&self.world_mm([0.0; 2], size)).coords,
        ])
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let finite = are_finite(self.world_mm([1.0; 2], [0; 2]).coords.as_slice());
        let rule = "needs a finite centre, two directions and a pixel size above 0";
        require(finite && self.mm_per_pixel > 0.0, "a slice", rule)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(axis: WorldAxis, convention: Convention) -> (Grid, SlicePlane) {
        let grid = Grid::with_spacing([10, 20, 6], [-1.0, 1.0, 3.0]).unwrap();
        (grid, SlicePlane::fitted(&grid, axis, SliceAxes::Grid, convention, [100, 80]))
    }

    #[test]
    fn letters_follow_the_convention_and_not_the_file_order() {
        let letters = |axis, convention| String::from_iter(fitted(axis, convention).1.sides());
        assert_eq!(letters(WorldAxis::Axial, Convention::Radiological), "RLAP");
        assert_eq!(letters(WorldAxis::Coronal, Convention::Neurological), "LRSI");
        assert_eq!(letters(WorldAxis::Sagittal, Convention::Radiological), "APSI");
    }

    #[test]
    fn a_turned_plane_has_two_letters_between_two_sides() {
        let (grid, plane) = fitted(WorldAxis::Axial, Convention::Neurological);
        let turned = |degrees: f64| {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            plane.facing(Vector3::new(0.0, -sine, cosine))
        };
        assert_eq!(turned(10.0).sides(), ["L", "R", "A", "P"]);
        assert_eq!(turned(30.0).sides(), ["L", "R", "AS", "PI"]);
        assert_eq!(turned(60.0).sides(), ["L", "R", "SA", "IP"]);
        assert_eq!(turned(180.0).sides(), ["R", "L", "A", "P"]);
        let layer_axes = [0.0, 1.0, 90.0].map(|degrees| turned(degrees).layer_axis(&grid));
        assert_eq!(layer_axes, [Some(2), None, Some(1)]);
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer() {
        let (grid, mut plane) = fitted(WorldAxis::Axial, Convention::Radiological);
        let point = plane.world_mm([12.0, 70.0], [100, 80]);
        plane.zoom(3.0, [12.0, 70.0], [100, 80]);
        let [x, y] = plane.pixel(point, [100, 80]);
        assert!((x - 12.0).hypot(y - 70.0) < 1e-9);
        assert_eq!(plane.spacing_mm(&grid), 3.0);
    }
}
