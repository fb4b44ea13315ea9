//! Between the window's points, a view's pixels and world millimetres.

use egui::{Pos2, Rect, Vec2, vec2};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_edit::Region;
use voxcarve_raycast::{Camera, SlicePlane};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Matrix4, Point3, RowVector4, Vector3};

/// What the slices' shader adds to each index, to choose between two voxels that are equally near.
const SHOWN_OFFSET_VOXELS: f64 = 3e-4;

#[derive(Clone, Debug)]
enum Projection {
    Camera(Camera),
    Plane(SlicePlane),
}

/// One view as it is at a moment.
#[derive(Clone, Debug)]
pub struct ViewFrame {
    pub id: ViewId,
    /// Where its picture is in the window.
    pub rect: Rect,
    size: [u32; 2],
    projection: Projection,
}

impl ViewFrame {
    pub(crate) fn new(id: ViewId, rect: Rect, canvas: &Canvas) -> Option<Self> {
        let projection = match id {
            ViewId::Slice(axis) => Projection::Plane(*canvas.slices.plane(axis)),
            ViewId::Volume => Projection::Camera(canvas.view.camera),
        };
        Some(Self { id, rect, size: canvas.size(id)?, projection })
    }

    /// The plane, if it is a slice.
    pub fn plane(&self) -> Option<&SlicePlane> {
        match &self.projection {
            Projection::Plane(plane) => Some(plane),
            Projection::Camera(_) => None,
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn pixels_per_point(&self) -> f64 {
        f64::from(self.size[0]) / f64::from(self.rect.width())
    }

    /// A movement in the view's pixels.
    pub fn pixels(&self, movement: Vec2) -> [f64; 2] {
        [movement.x, movement.y].map(|points| f64::from(points) * self.pixels_per_point())
    }

    pub fn pixel(&self, pos: Pos2) -> [f64; 2] {
        self.pixels(pos - self.rect.min)
    }

    /// Where a world point shows. It is `None` behind the camera.
    pub fn project(&self, world_mm: Point3<f64>) -> Option<Pos2> {
        let [x, y] = match &self.projection {
            Projection::Camera(camera) => camera.project(world_mm, self.size)?,
            Projection::Plane(plane) => plane.pixel(world_mm, self.size),
        };
        Some(self.rect.min + vec2(x as f32, y as f32) / self.pixels_per_point() as f32)
    }

    /// The point of a slice under a position.
    pub fn on_plane(&self, pos: Pos2) -> Option<Point3<f64>> {
        Some(self.plane()?.world_mm(self.pixel(pos), self.size))
    }

    /// Unit vectors to the right, up and toward the viewer.
    pub fn axes(&self) -> [Vector3<f64>; 3] {
        match &self.projection {
            Projection::Camera(camera) => camera.axes(),
            Projection::Plane(plane) => [plane.right, plane.up, plane.normal()],
        }
    }

    pub fn mm_per_point(&self, at_mm: Point3<f64>) -> f64 {
        let mm_per_pixel = match &self.projection {
            Projection::Camera(camera) => camera.mm_per_pixel(at_mm, self.size),
            Projection::Plane(plane) => plane.mm_per_pixel,
        };
        mm_per_pixel * self.pixels_per_point()
    }

    /// The matrix of a lasso drawn in this view.
    pub fn clip_from_world(&self) -> Matrix4<f64> {
        let plane = match &self.projection {
            Projection::Camera(camera) => return camera.clip_from_world(self.size),
            Projection::Plane(plane) => plane,
        };
        let row = |axis: Vector3<f64>, pixels: u32| {
            let axis = axis * 2.0 / (plane.mm_per_pixel * f64::from(pixels));
            RowVector4::new(axis.x, axis.y, axis.z, -axis.dot(&plane.centre_mm.coords))
        };
        let across = row(plane.right, self.size[0]);
        let up = row(plane.up, self.size[1]);
        Matrix4::from_rows(&[across, up, RowVector4::zeros(), RowVector4::new(0.0, 0.0, 0.0, 1.0)])
    }

    /// A point of a lasso's outline.
    pub fn clip(&self, pos: Pos2) -> [f64; 2] {
        Camera::clip_from_pixel(self.pixel(pos), self.size)
    }

    /// How far, in millimetres, a drag moves a handle at `at_mm` along a unit `axis`. Where the
    /// axis points at the viewer, dragging down brings the handle nearer.
    pub fn drag_along(&self, at_mm: Point3<f64>, axis: Vector3<f64>, drag: Vec2) -> f64 {
        let [right, up, toward] = self.axes().map(|view_axis| view_axis.dot(&axis));
        let dx = f64::from(drag.x);
        let dy = f64::from(drag.y);
        let seen = right * right + up * up;
        let points = if seen < 0.04 { dy * toward } else { (dx * right - dy * up) / seen };
        points * self.mm_per_point(at_mm)
    }

    /// How far, in millimetres, a drag moves a handle at `at_mm` that is free to follow it.
    pub fn drag_across(&self, at_mm: Point3<f64>, drag: Vec2) -> Vector3<f64> {
        let [right, up, _] = self.axes();
        (right * f64::from(drag.x) - up * f64::from(drag.y)) * self.mm_per_point(at_mm)
    }

    /// How far a drag moves a wall along its unit normal. On a slice, which may be oblique to the
    /// wall, the line where the two meet follows the pointer.
    pub fn drag_wall(&self, at_mm: Point3<f64>, normal: Vector3<f64>, drag: Vec2) -> f64 {
        match self.projection {
            Projection::Plane(_) => self.drag_across(at_mm, drag).dot(&normal),
            Projection::Camera(_) => self.drag_along(at_mm, normal, drag),
        }
    }

    /// The two half spaces between which lie just the voxels that a slice cuts.
    pub fn one_slice(&self, grid: &Grid) -> Option<[Region; 2]> {
        let plane = self.plane()?;
        let normal = plane.normal();
        let depth_mm = plane.voxel_depth_mm(grid);
        // Of two voxels that only touch the plane, one must count and the other not. Without either,
        // a slice at 45 degrees would fall apart into rows that share no face.
        let nudge_mm = SHOWN_OFFSET_VOXELS * plane.rises_mm(grid).sum() + 1e-6 * depth_mm;
        let middle_mm = plane.centre_mm + normal * nudge_mm;
        Some([normal, -normal].map(|normal| Region::HalfSpace {
            point_mm: (middle_mm - normal * depth_mm / 2.0).into(),
            normal: normal.into(),
        }))
    }

    /// As [`Self::clip_from_world`], but a voxel that a slice cuts counts where the slice shows it.
    /// On a slanted slice that may be far from the point in front of its centre.
    pub fn clip_from_cut_voxel(&self, grid: &Grid) -> Matrix4<f64> {
        let slanted = self.plane().filter(|plane| plane.layer_axis(grid).is_none());
        let Some(plane) = slanted else { return self.clip_from_world() };
        let rises_mm = plane.rises_mm(grid);
        let axis = rises_mm.iamax();
        let slide_per_mm = (grid.axes_mm().column(axis) / rises_mm[axis]).push(0.0);
        let height_mm = plane.normal().push(-plane.normal().dot(&plane.centre_mm.coords));
        self.clip_from_world() * (Matrix4::identity() - slide_per_mm * height_mm.transpose())
    }
}
