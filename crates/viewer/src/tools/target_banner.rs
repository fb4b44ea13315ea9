//! The line under the toolbox that says what the chosen tool will change, and what stops it.
//!
//! It is amber for the scan and blue for labels. A label's own colour could pass for the scan's.

use egui::{Frame, Label, Margin, RichText, Stroke, Ui};
use voxcarve_edit::Layer;

use super::tool::{Target, ToolContext};
use crate::scan::{check_scan, label_refusal};
use crate::services::{Blocked, Remedy};
use crate::ui::theme;

/// Returns the remedy whose button was clicked.
pub(super) fn show(ui: &mut Ui, target: Target, context: &ToolContext) -> Option<Remedy> {
    let names = context.label_names();
    let label = context.subject.active_label();
    let (text, colour, blocked) = match target.layer(context.subject) {
        None => ("Changes nothing".to_owned(), theme::MUTED, None),
        Some(Layer::Scan) => {
            let blocked = check_scan(&context.canvas.document).err();
            ("Changes the scan's values".to_owned(), theme::WARNING, blocked)
        }
        Some(Layer::Labels) if target.has_every_label() => {
            ("Changes all labels".to_owned(), theme::ACCENT, None)
        }
        Some(Layer::Labels) => {
            let name = names.given_name(label).unwrap_or_else(|| names.number(label).to_string());
            let is_protected = context.scope.protection(names).contains(label);
            let blocked = is_protected.then(|| label_refusal(label, names));
            (format!("Changes label {name}"), theme::ACCENT, blocked)
        }
    };
    let frame = Frame::NONE
        .fill(theme::PANEL.lerp_to_gamma(colour, 0.14))
        .stroke(Stroke::new(1.0, colour.gamma_multiply(0.7)))
        .corner_radius(3)
        .inner_margin(Margin::symmetric(6, 2));
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(RichText::new(text).strong()).truncate());
        show_obstacle(ui, &blocked?)
    });
    shown.inner
}

fn show_obstacle(ui: &mut Ui, blocked: &Blocked) -> Option<Remedy> {
    let row = ui.horizontal_wrapped(|ui| {
        ui.colored_label(theme::WARNING, blocked.to_string());
        ui.button(blocked.remedy.button()).clicked()
    });
    row.inner.then_some(blocked.remedy)
}
