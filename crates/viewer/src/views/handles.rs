//! The clip plane and the crop box in the 3D view, and the handles that move them.

use egui::{Color32, Painter, Pos2, Stroke, Vec2};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_raycast::CropBox;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use crate::scan::OpenScan;
use crate::ui::theme;
use crate::view_space::planes::{box_edges, extent_along, paint_plane, point_and_normal};
use crate::view_space::{Pointer, ViewFrame};

const GRAB_RADIUS: f32 = 9.0;
const ARROW_POINTS: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    MovePlane,
    /// At the tip of the plane's normal.
    TiltPlane,
    CropFace {
        axis: usize,
        greater: bool,
    },
}

impl Handle {
    /// Every handle that shows in a view, and where it is.
    pub fn all(view: &ViewFrame, scan: &OpenScan) -> Vec<(Self, Pos2)> {
        let faces = (0..6).map(|face| Self::CropFace { axis: face / 2, greater: face % 2 == 1 });
        ([Self::MovePlane, Self::TiltPlane].into_iter().chain(faces))
            .filter(|_| view.id == ViewId::Volume && scan.layout.shows_handles)
            .filter_map(|handle| Some((handle, view.project(handle.at(view, &scan.canvas)?)?)))
            .collect()
    }

    /// The handle that a press would take: the nearest, and of two that coincide, the one in front.
    pub fn under(pointer: &Pointer, scan: &OpenScan) -> Option<Self> {
        let view = &pointer.view;
        let toward_eye = pointer.view.axes()[2];
        let rank = |&(handle, pos): &(Self, Pos2)| {
            let behind = match handle {
                Self::MovePlane => false,
                Self::TiltPlane => true,
                Self::CropFace { axis, greater } => greater == (toward_eye[axis] < 0.0),
            };
            pos.distance(pointer.pos) + if behind { 2.0 } else { 0.0 }
        };
        (Self::all(view, scan).into_iter())
            .filter(|(_, pos)| pos.distance(pointer.pos) <= GRAB_RADIUS)
            .min_by(|a, b| rank(a).total_cmp(&rank(b)))
            .map(|(handle, _)| handle)
    }

    fn at(self, view: &ViewFrame, canvas: &Canvas) -> Option<Point3<f64>> {
        let Self::CropFace { axis, greater } = self else {
            let (point, normal) = point_and_normal(canvas.view.clip.as_ref()?);
            let reach = if self == Self::TiltPlane { ARROW_POINTS } else { 0.0 };
            return Some(point + normal * reach * view.mm_per_point(point));
        };
        let crop = canvas.view.crop.as_ref()?;
        let mut centre = Point3::from(crop.min_mm).lerp(&crop.max_mm.into(), 0.5);
        centre[axis] = if greater { crop.max_mm[axis] } else { crop.min_mm[axis] };
        Some(centre)
    }

    pub fn drag(self, movement: Vec2, view: &ViewFrame, canvas: &mut Canvas) {
        let Some(at) = self.at(view, canvas) else { return };
        let grid = *canvas.document.grid();
        match (self, &mut canvas.view.clip, &mut canvas.view.crop) {
            (Self::MovePlane, Some(clip), _) => {
                let (point, normal) = point_and_normal(clip);
                let [least, greatest] = extent_along(&grid, normal);
                let now = point.coords.dot(&normal);
                let wanted = (now + view.drag_along(at, normal, movement)).clamp(least, greatest);
                clip.point_mm = (point + normal * (wanted - now)).into();
            }
            (Self::TiltPlane, Some(clip), _) => {
                let [right, up, _] = view.axes();
                let (_, normal) = point_and_normal(clip);
                let pull = right * f64::from(movement.x) - up * f64::from(movement.y);
                let tilted = (normal + pull / ARROW_POINTS).try_normalize(1e-6);
                clip.normal = tilted.unwrap_or(normal).into();
            }
            (Self::CropFace { axis, greater }, _, Some(crop)) => {
                let whole = CropBox::around(&grid);
                let wanted = at[axis] + view.drag_along(at, Vector3::ith(axis, 1.0), movement);
                if greater {
                    crop.max_mm[axis] = wanted.min(whole.max_mm[axis]).max(crop.min_mm[axis]);
                } else {
                    crop.min_mm[axis] = wanted.max(whole.min_mm[axis]).min(crop.max_mm[axis]);
                }
            }
            _ => {}
        }
    }
}

pub fn paint(painter: &Painter, view: &ViewFrame, scan: &OpenScan, hovered: Option<Handle>) {
    let handles = Handle::all(view, scan);
    let canvas = &scan.canvas;
    if handles.is_empty() {
        return;
    }
    if let Some(crop) = &canvas.view.crop {
        let corner = |bits: usize| {
            let at = [0, 1, 2].map(|axis| [crop.min_mm, crop.max_mm][bits >> axis & 1][axis]);
            view.project(at.into())
        };
        for ends in box_edges().filter_map(|[from, to]| Some([corner(from)?, corner(to)?])) {
            painter.line_segment(ends, Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.6)));
        }
    }
    if let Some(clip) = &canvas.view.clip {
        paint_plane(
            painter,
            view,
            canvas.document.grid(),
            clip,
            theme::WARNING.gamma_multiply(0.6),
        );
    }
    if let [(Handle::MovePlane, base), (Handle::TiltPlane, tip), ..] = handles[..] {
        painter.line_segment([base, tip], Stroke::new(1.5, theme::WARNING));
    }
    for &(handle, pos) in handles.iter().rev() {
        let (radius, colour) = match handle {
            Handle::MovePlane => (6.0, theme::WARNING),
            Handle::TiltPlane => (4.0, theme::WARNING),
            Handle::CropFace { .. } => (5.0, theme::ACCENT),
        };
        let fill = if hovered == Some(handle) { Color32::WHITE } else { colour };
        painter.circle(pos, radius, fill, Stroke::new(1.0, Color32::BLACK));
    }
}
