//! The clip plane and the crop box in the 3D view, and the handles that move them.

use egui::{Color32, Painter, Pos2, Stroke, Vec2};
use voxcarve_raycast::{ClipPlane, CropBox};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use super::ViewFrame;
use crate::canvas::{Canvas, ViewId};
use crate::tools::Pointer;
use crate::ui::theme;
use crate::workspace::Workspace;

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
    pub fn all(view: &ViewFrame, workspace: &Workspace) -> Vec<(Self, Pos2)> {
        let faces = (0..6).map(|face| Self::CropFace { axis: face / 2, greater: face % 2 == 1 });
        ([Self::MovePlane, Self::TiltPlane].into_iter().chain(faces))
            .filter(|_| view.id == ViewId::Volume && workspace.shows_handles)
            .filter_map(|handle| Some((handle, view.project(handle.at(view, &workspace.canvas)?)?)))
            .collect()
    }

    /// The handle that a press would take: the nearest, and of two that coincide, the one in front.
    pub fn under(pointer: &Pointer, workspace: &Workspace) -> Option<Self> {
        let (view, toward_eye) = (&pointer.view, pointer.view.axes()[2]);
        let rank = |&(handle, pos): &(Self, Pos2)| {
            let behind = match handle {
                Self::MovePlane => false,
                Self::TiltPlane => true,
                Self::CropFace { axis, greater } => greater == (toward_eye[axis] < 0.0),
            };
            pos.distance(pointer.pos) + if behind { 2.0 } else { 0.0 }
        };
        (Self::all(view, workspace).into_iter())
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
                let ([right, up, _], (_, normal)) = (view.axes(), point_and_normal(clip));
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

/// The normal has unit length.
pub fn point_and_normal(clip: &ClipPlane) -> (Point3<f64>, Vector3<f64>) {
    (clip.point_mm.into(), Vector3::from(clip.normal).try_normalize(0.0).unwrap_or(Vector3::y()))
}

/// The least and the greatest distance of the scan from the origin, along a unit direction.
pub fn extent_along(grid: &Grid, direction: Vector3<f64>) -> [f64; 2] {
    let distances = grid.corners_mm(&grid.bounds()).map(|corner| corner.coords.dot(&direction));
    [distances.into_iter().fold(f64::MAX, f64::min), distances.into_iter().fold(f64::MIN, f64::max)]
}

/// Each edge of a box, as indices of corners whose bits are x, y and z.
fn box_edges() -> impl Iterator<Item = [usize; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner | bit]));
    pairs.filter(|[from, to]| from != to)
}

/// Draws the line along which a plane leaves the scan.
pub fn paint_plane(
    painter: &Painter,
    view: &ViewFrame,
    grid: &Grid,
    plane: &ClipPlane,
    colour: Color32,
) {
    let ((point, normal), corners) = (point_and_normal(plane), grid.corners_mm(&grid.bounds()));
    let crossings = box_edges().filter_map(|edge| {
        let [from, to] = edge.map(|corner| corners[corner]);
        let [before, after] = [from, to].map(|end| (end - point).dot(&normal));
        ((before < 0.0) != (after < 0.0)).then(|| from.lerp(&to, before / (before - after)))
    });
    let mut outline: Vec<Pos2> = crossings.filter_map(|at| view.project(at)).collect();
    let middle =
        outline.iter().fold(Vec2::ZERO, |sum, at| sum + at.to_vec2()) / outline.len() as f32;
    outline
        .sort_by(|a, b| (a.to_vec2() - middle).angle().total_cmp(&(b.to_vec2() - middle).angle()));
    for (index, &from) in outline.iter().enumerate() {
        painter
            .line_segment([from, outline[(index + 1) % outline.len()]], Stroke::new(1.0, colour));
    }
}

pub fn paint(painter: &Painter, view: &ViewFrame, workspace: &Workspace, hovered: Option<Handle>) {
    let (handles, canvas) = (Handle::all(view, workspace), &workspace.canvas);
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
