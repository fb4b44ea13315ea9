//! The outlines of the clip plane, the box and the cut-out, and the handles that move them.

mod crop_box;
mod cut_out;
mod plane;

use egui::{Color32, Painter, Pos2, Stroke, Vec2};
use voxcarve_canvas::Canvas;

use self::crop_box::BoxHandle;
use self::cut_out::CutOutHandle;
use self::plane::PlaneHandle;
use crate::scan::OpenScan;
use crate::ui::theme;
use crate::view_space::{Pointer, ViewFrame};

const GRAB_RADIUS: f32 = 9.0;
const EDGE_MARGIN: Vec2 = Vec2::splat(5.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Plane(PlaneHandle),
    Box(BoxHandle),
    CutOut(CutOutHandle),
}

/// A handle where a view shows it.
struct Placed {
    handle: Handle,
    pos: Pos2,
    /// How far it is toward the eye.
    height_mm: f64,
}

/// Every handle that shows in a view. Each is drawn over those after it, and is taken before them:
/// first those that move a whole shape, and then from front to back.
fn placed(view: &ViewFrame, scan: &OpenScan) -> Vec<Placed> {
    if !scan.layout.shows_handles {
        return Vec::new();
    }
    let canvas = &scan.canvas;
    let mut all = Vec::new();
    let mut place = |handle, at_mm| {
        let Some(mut pos) = view.project(at_mm) else { return };
        // A new box has its sides on the very edges of a fitted slice.
        if view.rect.expand(1.0).contains(pos) {
            pos = pos.min(view.rect.max - EDGE_MARGIN).max(view.rect.min + EDGE_MARGIN);
        }
        all.push(Placed { handle, pos, height_mm: view.axes()[2].dot(&at_mm.coords) });
    };
    for (handle, at_mm) in plane::handles(view, canvas) {
        place(Handle::Plane(handle), at_mm);
    }
    for (handle, at_mm) in crop_box::handles(view, canvas) {
        place(Handle::Box(handle), at_mm);
    }
    for (handle, at_mm) in cut_out::handles(view, canvas) {
        place(Handle::CutOut(handle), at_mm);
    }
    all.sort_by(|a, b| b.height_mm.total_cmp(&a.height_mm));
    all.sort_by_key(|placed| !placed.handle.moves_whole());
    all
}

impl Handle {
    /// The handle that a press would take: the nearest, and of two that coincide, the one on top.
    pub fn under(pointer: &Pointer, scan: &OpenScan) -> Option<Self> {
        let distance = |placed: &Placed| placed.pos.distance(pointer.pos);
        let all = placed(&pointer.view, scan);
        let nearest = all.iter().map(distance).fold(f32::INFINITY, f32::min);
        let reach = GRAB_RADIUS.min(nearest + 2.0);
        all.iter().find(|placed| distance(placed) <= reach).map(|placed| placed.handle)
    }

    /// Follows the pointer, which has just made a movement.
    pub fn drag(self, movement: Vec2, pointer: &Pointer, canvas: &mut Canvas) {
        match self {
            Self::Plane(handle) => handle.drag(movement, &pointer.view, canvas),
            Self::Box(handle) => handle.drag(movement, &pointer.view, canvas),
            Self::CutOut(handle) => handle.drag(movement, pointer, canvas),
        }
    }

    fn moves_whole(self) -> bool {
        matches!(
            self,
            Self::Plane(PlaneHandle::Move)
                | Self::Box(BoxHandle::Move)
                | Self::CutOut(CutOutHandle::Move)
        )
    }

    fn colour(self) -> Color32 {
        match self {
            Self::Plane(_) => theme::CLIP_PLANE,
            Self::Box(_) => theme::CROP_BOX,
            Self::CutOut(_) => theme::CUT_OUT,
        }
    }
}

pub fn paint(painter: &Painter, view: &ViewFrame, scan: &OpenScan, hovered: Option<Handle>) {
    let canvas = &scan.canvas;
    if view.plane().is_some() {
        // Nothing else on a slice tells what is hidden, so these stay when the handles are off.
        plane::paint_on_slice(painter, view, canvas);
        crop_box::paint_on_slice(painter, view, canvas);
        cut_out::paint_on_slice(painter, view, canvas);
    } else if scan.layout.shows_handles {
        plane::paint_in_3d(painter, view, canvas);
        crop_box::paint_in_3d(painter, view, canvas);
        cut_out::paint_in_3d(painter, view, canvas);
    }
    for Placed { handle, pos, .. } in placed(view, scan).into_iter().rev() {
        let radius = if handle.moves_whole() { 6.5 } else { 4.5 };
        let fill = if hovered == Some(handle) { Color32::WHITE } else { handle.colour() };
        painter.circle(pos, radius, fill, Stroke::new(1.0, Color32::BLACK));
    }
}
