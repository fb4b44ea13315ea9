//! The dialog that asks for the size of a voxel, when a file states none.

use egui::{Key, TextEdit};
use voxcarve_volume::Cancelled;

use super::{theme, widgets};

const UNITS: [(f64, &str); 3] = [(1.0, "mm"), (1e-3, "µm"), (1e-6, "nm")];

/// A grid takes no voxel outside this range.
const EDGES_MM: std::ops::RangeInclusive<f64> = 1e-9..=1e9;

pub struct SpacingForm {
    name: String,
    typed: [String; 3],
    unit_mm: f64,
    selects_first: bool,
}

impl SpacingForm {
    pub fn new(name: String, assumed_mm: [f64; 3]) -> Self {
        let is_microscopic = assumed_mm.iter().all(|&mm| mm < 0.1);
        let unit_mm = if is_microscopic { 1e-3 } else { 1.0 };
        let typed = assumed_mm.map(|mm| ((mm / unit_mm) as f32).to_string());
        Self { name, typed, unit_mm, selects_first: true }
    }

    /// The answer is the size in millimetres, or `None` to go on without one.
    pub fn show(&mut self, ctx: &egui::Context) -> Option<Result<Option<[f64; 3]>, Cancelled>> {
        let clicked = widgets::modal(ctx, "How large is a voxel?", 460.0, |ui| {
            ui.label(format!(
                "{} does not say. Its proportions, the brushes' sizes and all measurements depend \
                 on it.",
                self.name
            ));
            ui.add_space(6.0);
            ui.horizontal(|ui| self.fields(ui));
            widgets::segments(ui, &mut self.unit_mm, &UNITS);
            if self.size_mm().is_none() {
                ui.colored_label(theme::ERROR, "Give three numbers above 0.");
            }
            widgets::dialog_buttons(ui, |ui| {
                let open = widgets::primary_button(ui, "Open").clicked();
                let without = ui.button("Open without a size").clicked();
                let cancel = ui.button("Cancel").clicked();
                (self.size_mm().filter(|_| open).map(|size| Ok(Some(size))))
                    .or(without.then_some(Ok(None)))
                    .or(cancel.then_some(Err(Cancelled)))
            })
        });
        let entered = self.size_mm().filter(|_| widgets::take_key(ctx, Key::Enter));
        let escaped = widgets::take_key(ctx, Key::Escape).then_some(Err(Cancelled));
        clicked.or(entered.map(|size| Ok(Some(size)))).or(escaped)
    }

    fn fields(&mut self, ui: &mut egui::Ui) {
        for (axis, name) in ["Width", "Height", "Between slices"].into_iter().enumerate() {
            let label = ui.label(name);
            let before = self.typed[axis].clone();
            let output = TextEdit::singleline(&mut self.typed[axis]).desired_width(64.0).show(ui);
            let response = output.response.response.clone().labelled_by(label.id);
            if axis == 0 && self.selects_first && !ui.is_sizing_pass() {
                self.selects_first = false;
                response.request_focus();
                widgets::select_all(ui, &output);
            }
            // Voxels are mostly cubes, so later sizes that were the same follow this one.
            if response.changed() {
                let typed = self.typed[axis].clone();
                let followers = self.typed[axis + 1..].iter_mut().filter(|text| **text == before);
                followers.for_each(|text| text.clone_from(&typed));
            }
        }
    }

    fn size_mm(&self) -> Option<[f64; 3]> {
        let edge_mm = |text: &String| {
            Some(widgets::finite(text)? * self.unit_mm).filter(|mm| EDGES_MM.contains(mm))
        };
        let [x, y, z] = self.typed.each_ref().map(edge_mm);
        Some([x?, y?, z?])
    }
}
