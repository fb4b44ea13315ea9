//! A picture's width and height, which can keep their ratio.

use egui::Ui;
use voxcarve_raycast::MAX_PICTURE_EDGE;

use crate::ui::widgets;

pub(super) struct PictureSize {
    pixels: [u32; 2],
    /// The size whose ratio is kept. Taking it from the last size would let rounding add up.
    linked_to: Option<[u32; 2]>,
}

impl PictureSize {
    pub fn new(pixels: [u32; 2]) -> Self {
        Self { pixels, linked_to: None }
    }

    pub fn pixels(&self) -> [u32; 2] {
        self.pixels
    }

    pub fn is_linked(&self) -> bool {
        self.linked_to.is_some()
    }

    pub fn link(&mut self, is_linked: bool) {
        self.linked_to = is_linked.then_some(self.pixels);
    }

    /// Sets both edges. If they are linked, the new ratio is the one that is kept.
    pub fn replace(&mut self, pixels: [u32; 2]) {
        self.pixels = pixels;
        self.link(self.is_linked());
    }

    fn set_edge(&mut self, axis: usize, edge: u32) {
        let Some(shape) = self.linked_to.map(|shape| shape.map(f64::from)) else {
            self.pixels[axis] = edge;
            return;
        };
        let greatest_scale = f64::from(MAX_PICTURE_EDGE) / shape[0].max(shape[1]);
        let scale = (f64::from(edge) / shape[axis]).min(greatest_scale);
        self.pixels = shape.map(|edge| ((edge * scale).round() as u32).max(1));
    }

    /// Returns whether the user changed the size.
    pub fn show(&mut self, ui: &mut Ui) -> bool {
        let before = self.pixels;
        for (axis, name) in ["Width", "Height"].into_iter().enumerate() {
            widgets::row(ui, name, "Of the whole picture, in pixels", |ui| {
                let mut edge = self.pixels[axis];
                let field =
                    widgets::bounded(&mut edge, 1..=MAX_PICTURE_EDGE).speed(8).suffix(" px");
                // A half-typed number would show in the other field and in the preview.
                ui.add(field.update_while_editing(false));
                if edge != self.pixels[axis] {
                    self.set_edge(axis, edge);
                }
            });
        }
        self.pixels != before
    }
}
