//! The last picture of a side panel, which stands in for it while a brush moves.
//!
//! Laying out the side panels takes longer than a brush's edit and its rays together, and nothing
//! in them changes until the stroke ends.

use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, Mesh, Primitive};
use egui::{Rect, Shape, Ui};

/// A number that was still being typed at the press takes this many frames to be entered.
const LIVE_FRAMES: u32 = 3;

/// Whether anything can happen to the side panels in a frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Activity {
    Any,
    /// A brush has moved, and there is no other input.
    BrushOnly,
}

#[derive(Default)]
pub(super) struct Still {
    quiet_frames: u32,
    picture: Option<Picture>,
}

struct Picture {
    rect: Rect,
    /// Each with its clip rectangle.
    meshes: Vec<(Rect, Arc<Mesh>)>,
}

impl Still {
    /// Runs `body`, or paints what it painted last.
    pub fn show<R>(
        &mut self,
        ui: &mut Ui,
        activity: Activity,
        body: impl FnOnce(&mut Ui) -> Option<R>,
    ) -> Option<R> {
        if activity == Activity::Any {
            *self = Self::default();
            return body(ui);
        }
        let rect = ui.max_rect();
        if let Some(picture) = self.picture.as_ref().filter(|picture| picture.rect == rect) {
            for (clip, mesh) in &picture.meshes {
                ui.painter().with_clip_rect(*clip).add(Shape::Mesh(mesh.clone()));
            }
            return None;
        }
        let first_shape = ui.graphics_mut(|layers| layers.entry(ui.layer_id()).next_idx().0);
        let result = body(ui);
        self.quiet_frames += 1;
        if self.quiet_frames >= LIVE_FRAMES {
            self.picture = Some(Picture { rect, meshes: meshes_painted_since(ui, first_shape) });
        }
        result
    }
}

fn meshes_painted_since(ui: &Ui, first_shape: usize) -> Vec<(Rect, Arc<Mesh>)> {
    let shapes = ui.graphics_mut(|layers| {
        layers.entry(ui.layer_id()).all_entries().skip(first_shape).cloned().collect()
    });
    let mesh_of = |ClippedPrimitive { clip_rect, primitive }| match primitive {
        Primitive::Mesh(mesh) => Some((clip_rect, Arc::new(mesh))),
        _ => None,
    };
    ui.ctx().tessellate(shapes, ui.pixels_per_point()).into_iter().filter_map(mesh_of).collect()
}
