//! Which views show, and where.

use egui::{Rect, Vec2};
use voxcarve_canvas::ViewId;

#[derive(Clone)]
pub struct ViewLayout {
    /// The view that fills the window, if one does.
    pub maximised: Option<ViewId>,
    /// Whether the clip plane, the box and the cut-out show their handles.
    pub shows_handles: bool,
    /// Whether lines, angles and named points show while the Ruler is not the tool.
    pub shows_measurements: bool,
    /// The share of the width that the left views have, and of the height that the upper ones have.
    pub split: Vec2,
    rects: [Option<Rect>; 4],
}

impl Default for ViewLayout {
    fn default() -> Self {
        Self {
            maximised: None,
            shows_handles: true,
            shows_measurements: true,
            split: Vec2::splat(0.5),
            rects: [None; 4],
        }
    }
}

impl ViewLayout {
    /// Where a view's picture is, unless it is hidden.
    pub fn rect(&self, view: ViewId) -> Option<Rect> {
        self.rects[view.index()]
    }

    pub fn place(&mut self, view: ViewId, rect: Option<Rect>) {
        self.rects[view.index()] = rect;
    }
}
