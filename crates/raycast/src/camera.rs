use nalgebra::{Matrix3, Matrix4, Point3, Rotation3, Vector3};
use serde::{Deserialize, Serialize};
use voxcarve_volume::Grid;

use crate::Result;
use crate::error::{are_finite, require, require_within};
use crate::named::named;

/// The side of the patient that a camera looks from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are anatomy's own names")]
pub enum StandardView {
    #[default]
    Anterior,
    Posterior,
    Left,
    Right,
    Superior,
    Inferior,
}

named!(StandardView, "view",
    Anterior => "anterior", Posterior => "posterior", Left => "left", Right => "right",
    Superior => "superior", Inferior => "inferior",
);

impl StandardView {
    /// The unit vector from the patient to this side.
    pub fn direction(self) -> Vector3<f64> {
        Vector3::from(match self {
            Self::Anterior => [0.0, 1.0, 0.0],
            Self::Posterior => [0.0, -1.0, 0.0],
            Self::Left => [-1.0, 0.0, 0.0],
            Self::Right => [1.0, 0.0, 0.0],
            Self::Superior => [0.0, 0.0, 1.0],
            Self::Inferior => [0.0, 0.0, -1.0],
        })
    }
}

/// A camera that orbits a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Camera {
    /// The point at the middle of the picture.
    pub target_mm: [f64; 3],
    /// The direction from the target to the eye.
    pub towards_eye: [f64; 3],
    /// The direction that is up in the picture.
    pub up: [f64; 3],
    /// How far the eye is from the target.
    pub distance_mm: f64,
    /// The angle across the picture's shorter side.
    pub field_of_view_degrees: f64,
    /// Whether rays are parallel. The plane of the target is the same size either way.
    pub orthographic: bool,
}

impl Camera {
    /// A perspective camera with the whole grid centred in view.
    pub fn framing(grid: &Grid, view: StandardView) -> Self {
        let mut camera = Self {
            target_mm: [0.0; 3],
            towards_eye: [0.0; 3],
            up: [0.0; 3],
            distance_mm: 1.0,
            field_of_view_degrees: 25.0,
            orthographic: false,
        };
        camera.look_from(view);
        camera.frame(grid);
        camera
    }

    /// Turns to look from one side, with the head up, or the face up from above and below.
    pub fn look_from(&mut self, view: StandardView) {
        use StandardView::{Anterior, Inferior, Superior};
        let top = if matches!(view, Superior | Inferior) { Anterior } else { Superior };
        self.towards_eye = view.direction().into();
        self.up = top.direction().into();
    }

    /// Centres the grid and moves to where all of it just fits, without turning.
    pub fn frame(&mut self, grid: &Grid) {
        let centre = grid.centre_mm();
        let eye_from_world = self.world_from_eye().transpose();
        let distances = grid.corners_mm(&grid.bounds()).map(|corner| {
            let corner = eye_from_world * (corner - centre);
            let nearer = if self.orthographic { 0.0 } else { corner.z };
            1.02 * corner.xy().amax() / self.half_view_tangent() + nearer
        });
        self.target_mm = centre.into();
        self.distance_mm = distances.into_iter().fold(0.0, f64::max);
    }

    /// Circles the target so that the volume turns to the right and downwards in the picture.
    pub fn orbit(&mut self, right_degrees: f64, down_degrees: f64) {
        let [right, up, towards_eye] = self.axes();
        let turn = -(up * right_degrees.to_radians() + right * down_degrees.to_radians());
        let turn = Rotation3::new(turn);
        self.towards_eye = (turn * towards_eye).into();
        self.up = (turn * up).into();
    }

    /// Slides sideways so that the target's plane follows a drag.
    pub fn pan(&mut self, [across, down]: [f64; 2], size: [u32; 2]) {
        let [right, up, _] = self.axes();
        let target = Point3::from(self.target_mm);
        let shift = (up * down - right * across) * self.mm_per_pixel(target, size);
        self.target_mm = (target + shift).into();
    }

    /// Comes closer for a factor above 1.
    pub fn zoom(&mut self, factor: f64) {
        self.distance_mm = (self.distance_mm / factor).clamp(1e-4, 1e7);
    }

    /// Unit vectors to the picture's right, to its top, and towards the eye.
    pub fn axes(&self) -> [Vector3<f64>; 3] {
        let towards_eye = Vector3::from(self.towards_eye).normalize();
        let right = Vector3::from(self.up).cross(&towards_eye).normalize();
        [right, towards_eye.cross(&right), towards_eye]
    }

    /// Where the eye is.
    pub fn eye_mm(&self) -> Point3<f64> {
        Point3::from(self.target_mm) + self.axes()[2] * self.distance_mm
    }

    /// The matrix whose x and y, divided by w, run from -1 to 1 across the picture, y upwards.
    /// Its w is positive for what the camera can see, and its z over w grows with depth.
    pub fn clip_from_world(&self, size: [u32; 2]) -> Matrix4<f64> {
        let [x, y] = size.map(|edge| 2.0 / (f64::from(edge.max(1)) * self.pixel_span(size)));
        let mut clip_from_eye = Matrix4::from_diagonal(&[x, y, 0.0, 0.0].into());
        clip_from_eye.m33 = -1.0;
        clip_from_eye.m34 = -self.distance_mm;
        if self.orthographic {
            clip_from_eye.row_mut(2).unscale_mut(self.distance_mm);
            clip_from_eye.m44 = 1.0;
        } else {
            clip_from_eye.m43 = -1.0;
        }
        let eye_from_world = self.world_from_eye().transpose().to_homogeneous();
        clip_from_eye * eye_from_world.prepend_translation(&-self.eye_mm().coords)
    }

    /// A pixel in the coordinates of [`Self::clip_from_world`].
    pub fn clip_from_pixel([x, y]: [f64; 2], size: [u32; 2]) -> [f64; 2] {
        let [width, height] = size.map(|edge| f64::from(edge.max(1)));
        [2.0 * x / width - 1.0, 1.0 - 2.0 * y / height]
    }

    /// The pixel where a point shows, unless it is behind the eye.
    pub fn project(&self, point_mm: Point3<f64>, size: [u32; 2]) -> Option<[f64; 2]> {
        let clip = self.clip_from_world(size) * point_mm.to_homogeneous();
        let [width, height] = size.map(f64::from);
        (clip.w > 0.0).then(|| {
            [(1.0 + clip.x / clip.w) * width / 2.0, (1.0 - clip.y / clip.w) * height / 2.0]
        })
    }

    /// The origin, in the plane of the eye, and the unit direction of the ray through a pixel.
    pub fn ray(&self, [x, y]: [f64; 2], size: [u32; 2]) -> (Point3<f64>, Vector3<f64>) {
        let [right, up, towards_eye] = self.axes();
        let [width, height] = size.map(f64::from);
        let across = (right * (x - width / 2.0) + up * (height / 2.0 - y)) * self.pixel_span(size);
        if self.orthographic {
            (self.eye_mm() + across, -towards_eye)
        } else {
            (self.eye_mm(), (across - towards_eye).normalize())
        }
    }

    /// The width of a pixel at the depth of a point.
    pub fn mm_per_pixel(&self, at_mm: Point3<f64>, size: [u32; 2]) -> f64 {
        let depth_mm = (self.eye_mm() - at_mm).dot(&self.axes()[2]);
        self.pixel_span(size) * if self.orthographic { 1.0 } else { depth_mm.max(0.0) }
    }

    /// A pixel's width: in millimetres if orthographic, and otherwise per millimetre of depth.
    pub(crate) fn pixel_span(&self, [width, height]: [u32; 2]) -> f64 {
        let tangent = 2.0 * self.half_view_tangent() / f64::from(width.min(height).max(1));
        if self.orthographic { tangent * self.distance_mm } else { tangent }
    }

    pub(crate) fn world_from_eye(&self) -> Matrix3<f64> {
        Matrix3::from_columns(&self.axes())
    }

    fn half_view_tangent(&self) -> f64 {
        (self.field_of_view_degrees.to_radians() / 2.0).tan()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        require(are_finite(&self.target_mm), "target_mm", "must be finite")?;
        let is_aimed = are_finite(self.world_from_eye().as_slice());
        require(is_aimed, "towards_eye", "and up must be two directions that are not parallel")?;
        let is_in_range = self.distance_mm > 0.0 && self.distance_mm <= 1e12;
        require(is_in_range, "distance_mm", "must be above 0 and at most 1e12")?;
        require_within("field_of_view_degrees", self.field_of_view_degrees, 0.1..=150.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: [u32; 2] = [300, 200];

    fn grid() -> Grid {
        Grid::with_spacing([30, 50, 20], [1.0, 2.0, 3.0]).unwrap()
    }

    #[test]
    fn a_ray_projects_to_its_own_pixel() {
        for orthographic in [false, true] {
            let mut camera =
                Camera { orthographic, ..Camera::framing(&grid(), StandardView::Left) };
            camera.orbit(31.0, -17.0);
            let (origin, direction) = camera.ray([40.0, 170.0], SIZE);
            let [x, y] = camera.project(origin + direction * 90.0, SIZE).unwrap();
            assert!((x - 40.0).hypot(y - 170.0) < 1e-9);
        }
    }

    #[test]
    fn every_standard_view_holds_the_whole_grid() {
        for &view in StandardView::ALL {
            for corner in grid().corners_mm(&grid().bounds()) {
                let [x, y] = Camera::framing(&grid(), view).project(corner, SIZE).unwrap();
                assert!((0.0..300.0).contains(&x) && (0.0..200.0).contains(&y), "{view}");
            }
        }
    }

    #[test]
    fn the_near_side_follows_a_drag() {
        let mut camera = Camera::framing(&grid(), StandardView::Anterior);
        let centre = grid().centre_mm();
        let nose = grid().centre_mm() + Vector3::y() * 20.0;
        camera.orbit(10.0, 10.0);
        let [x, y] = camera.project(nose, SIZE).unwrap();
        assert!(x > 150.0 && y > 100.0);
        camera.pan([7.0, -4.0], SIZE);
        let [x, y] = camera.project(centre, SIZE).unwrap();
        assert!((x - 157.0).hypot(y - 96.0) < 1e-9);
    }
}
