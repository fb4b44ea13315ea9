//! The controls of what tools work on.

use anyhow::Result;
use egui::Ui;

use super::tool::ToolContext;
use crate::label_picker;
use crate::ui::widgets;

/// One of the scan's values that a tool depends on.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    Level,
    ClearTo,
    FillWith,
}

/// The choice of the active label, if a label is the subject.
pub(super) fn active_label(ui: &mut Ui, context: &mut ToolContext) -> Result<()> {
    if context.subject.is_label() {
        label_picker::active(ui, context.subject, &mut context.canvas.document)?;
    }
    Ok(())
}

/// Sliders for values of the scan, if that is the subject. Returns whether one moved.
pub(super) fn settings(ui: &mut Ui, context: &mut ToolContext, shown: &[Setting]) -> bool {
    let subject = &mut *context.subject;
    if subject.is_label() {
        return false;
    }
    let range = context.canvas.profile.range();
    let mut slider = |name, tip, value: &mut f64| {
        widgets::slider(ui, name, tip, widgets::scan_value(value, range))
    };
    let mut moved = false;
    for setting in shown {
        moved |= match setting {
            Setting::Level => slider(
                "Material",
                "Voxels with at least this value count as solid",
                &mut subject.level,
            ),
            Setting::ClearTo => {
                slider("Clear to", "What removed voxels become", &mut subject.clear_to)
            }
            Setting::FillWith => {
                slider("Fill with", "What added voxels become", &mut subject.fill_with)
            }
        };
    }
    moved
}
