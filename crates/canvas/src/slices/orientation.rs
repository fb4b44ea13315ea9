//! Which way the three slices face.
//!
//! Turned slices share one frame, whose axes are their normals, so they stay perpendicular. Each
//! picture is the straight one, taken to its normal by the shortest turn. It thus depends on its
//! normal alone, and stays still while the other two turn within it. If each picture kept its own
//! directions instead, a few drags would leave it askew, and no three angles could say how.

use voxcarve_raycast::{Convention, SliceAxes, SlicePlane};
use voxcarve_volume::nalgebra::{UnitQuaternion, Vector3};
use voxcarve_volume::{Grid, WorldAxis};

use super::SLICE_AXES;

/// The rotation that takes the world's axes to the normals of the sagittal, coronal and axial
/// slices.
type Frame = UnitQuaternion<f64>;

/// A smaller turn is only rounding error, and counts as no turn.
const LEAST_DEGREES: f64 = 1e-4;

pub(super) struct Orientation {
    grid: Grid,
    pub axes: SliceAxes,
    pub convention: Convention,
    turned_frame: Option<Frame>,
}

impl Orientation {
    pub fn new(grid: &Grid) -> Self {
        let convention = Convention::Radiological;
        Self { grid: *grid, axes: SliceAxes::Grid, convention, turned_frame: None }
    }

    pub fn is_oblique(&self) -> bool {
        self.grid.axes_mm().column_iter().any(|step| step.lp_norm(1) > step.amax() * (1.0 + 1e-4))
    }

    pub fn turned_frame(&self) -> Option<Frame> {
        self.turned_frame
    }

    pub fn set_turned_frame(&mut self, frame: Option<Frame>) {
        let straight = self.straight_frame();
        self.turned_frame =
            frame.filter(|frame| frame.angle_to(&straight).to_degrees() > LEAST_DEGREES);
    }

    /// The slice as it is with no turn, with the whole scan in view.
    pub fn straight(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        SlicePlane::fitted(&self.grid, axis, self.axes, self.convention, size)
    }

    /// The slice as it is turned, with the whole scan in view.
    pub fn fitted(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        let mut plane = self.straight(axis, size);
        if self.turned_frame.is_some() {
            plane = plane.facing(self.direction(axis) * plane.normal()[axis as usize].signum());
            plane.fit(&self.grid, size);
        }
        plane
    }

    /// The unit normal that a slice steps along.
    pub fn direction(&self, axis: WorldAxis) -> Vector3<f64> {
        match self.turned_frame {
            Some(frame) => frame * unit(axis),
            None => self.straight_direction(axis),
        }
    }

    fn straight_direction(&self, axis: WorldAxis) -> Vector3<f64> {
        let normal = self.straight(axis, [1; 2]).normal();
        normal * normal[axis as usize].signum()
    }

    /// The frame of the straight axial slice. On a sheared grid the other two are not square to it.
    fn straight_frame(&self) -> Frame {
        let neurological = Convention::Neurological;
        let plane =
            SlicePlane::fitted(&self.grid, WorldAxis::Axial, self.axes, neurological, [1; 2]);
        Frame::from_basis_unchecked(&[plane.right, plane.up, plane.normal()])
    }

    pub fn tilt_degrees(&self, axis: WorldAxis) -> Option<f64> {
        let degrees = self.direction(axis).angle(&self.straight_direction(axis)).to_degrees();
        (degrees > LEAST_DEGREES).then_some(degrees)
    }

    pub fn turn_degrees(&self) -> [f64; 3] {
        let Some(frame) = self.turned_frame else { return [0.0; 3] };
        let angles = (self.straight_frame().inverse() * frame).euler_angles();
        <[f64; 3]>::from(angles).map(f64::to_degrees)
    }

    pub fn frame_of_degrees(&self, degrees: [f64; 3]) -> Frame {
        let [x, y, z] = degrees.map(f64::to_radians);
        self.straight_frame() * Frame::from_euler_angles(x, y, z)
    }

    /// The frame after a turn about one slice's normal, anticlockwise as that slice shows it.
    pub fn frame_turned_within(&self, axis: WorldAxis, degrees: f64) -> Frame {
        let frame =
            self.turned_frame.unwrap_or_else(|| self.frame_with(axis, self.direction(axis)));
        let toward_eye = self.fitted(axis, [1; 2]).normal();
        let turned = Frame::from_scaled_axis(toward_eye * degrees.to_radians()) * frame;
        Frame::new_normalize(turned.into_inner())
    }

    /// The slice that is most nearly square to a unit vector, and the frame that makes it so.
    pub fn frame_along(&self, direction: Vector3<f64>) -> (WorldAxis, Frame) {
        let cosines = self.straight_frame().inverse() * direction;
        let nearest = cosines.iamax();
        let axis = SLICE_AXES[nearest];
        (axis, self.frame_with(axis, direction * cosines[nearest].signum()))
    }

    /// The frame nearest the straight one in which a slice steps in this direction.
    fn frame_with(&self, axis: WorldAxis, direction: Vector3<f64>) -> Frame {
        let straight = self.straight_frame();
        Frame::rotation_between(&(straight * unit(axis)), &direction).unwrap_or_default() * straight
    }
}

fn unit(axis: WorldAxis) -> Vector3<f64> {
    Vector3::ith(axis as usize, 1.0)
}
