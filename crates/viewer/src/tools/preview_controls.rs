//! The end of the options of every tool that previews.

use egui::Ui;
use voxcarve_edit::Edit;

use crate::bindings::Command;
use crate::request::Request;
use crate::scan::Preview;
use crate::ui::widgets;

/// Apply, Preview or Cancel, and the count of voxels. A preview that shows follows `edit`. With no
/// edit there is nothing to show.
pub fn show(ui: &mut Ui, preview: &mut Preview, edit: Option<Edit>) -> Option<Request> {
    let edit = edit?;
    let mut request = None;
    ui.horizontal(|ui| {
        if widgets::primary_button(ui, "Apply").on_hover_text("Enter").clicked() {
            preview.run(edit.clone());
        }
        if preview.is_active() {
            preview.show(edit);
            if ui.button("Cancel").on_hover_text("Esc").clicked() {
                request = Some(Request::Command(Command::Cancel));
            }
        } else if ui.button("Preview").clicked() {
            preview.show(edit);
        }
        if let Some(changed) = preview.changed() {
            widgets::hint(ui, &format!("{} voxels", widgets::count(changed)));
        }
    });
    request
}

/// As [`show`], and starts the preview if a control has just been touched.
pub fn show_after_controls(
    ui: &mut Ui,
    preview: &mut Preview,
    edit: Option<Edit>,
    touched: bool,
) -> Option<Request> {
    if let Some(edit) = edit.clone().filter(|_| touched) {
        preview.show(edit);
    }
    show(ui, preview, edit)
}
