//! The clip plane's outline and handles.

use egui::{Painter, Stroke, Vec2};
use voxcarve_canvas::Canvas;
use voxcarve_canvas::lengths::extent_along;
use voxcarve_raycast::ClipPlane;
use voxcarve_volume::nalgebra::Point3;

use crate::ui::theme::CLIP_PLANE;
use crate::view_space::planes::{paint_plane, point_and_normal};
use crate::view_space::{ViewFrame, walls};

const ARROW_POINTS: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlaneHandle {
    Move,
    /// At the tip of the plane's normal.
    Tilt,
}

/// The foot and the tip of the normal, as it is drawn.
fn arrow(view: &ViewFrame, clip: &ClipPlane) -> [Point3<f64>; 2] {
    let (point, normal) = point_and_normal(clip);
    [point, point + normal * ARROW_POINTS * view.mm_per_point(point)]
}

pub fn handles(view: &ViewFrame, canvas: &Canvas) -> Vec<(PlaneHandle, Point3<f64>)> {
    let Some(clip) = canvas.view.clip.filter(|_| view.plane().is_none()) else { return Vec::new() };
    let [foot, tip] = arrow(view, &clip);
    vec![(PlaneHandle::Move, foot), (PlaneHandle::Tilt, tip)]
}

impl PlaneHandle {
    pub fn drag(self, movement: Vec2, view: &ViewFrame, canvas: &mut Canvas) {
        let Some(clip) = &mut canvas.view.clip else { return };
        let (point, normal) = point_and_normal(clip);
        match self {
            Self::Move => {
                let [least, greatest] = extent_along(canvas.document.grid(), normal);
                let now = point.coords.dot(&normal);
                let wanted = now + view.drag_along(point, normal, movement);
                clip.point_mm = (point + normal * (wanted.clamp(least, greatest) - now)).into();
            }
            Self::Tilt => {
                let [right, up, _] = view.axes();
                let pull = right * f64::from(movement.x) - up * f64::from(movement.y);
                let tilted = (normal + pull / ARROW_POINTS).try_normalize(1e-6);
                clip.normal = tilted.unwrap_or(normal).into();
            }
        }
    }
}

pub fn paint_in_3d(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(clip) = &canvas.view.clip else { return };
    paint_plane(painter, view, canvas.document.grid(), clip, CLIP_PLANE.gamma_multiply(0.6));
    walls::paint_line(painter, view, arrow(view, clip), Stroke::new(1.5, CLIP_PLANE));
}

pub fn paint_on_slice(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let clip = canvas.view.clip.as_slice();
    walls::paint_hidden_on_slice(painter, view, clip, canvas.document.grid(), CLIP_PLANE);
}
