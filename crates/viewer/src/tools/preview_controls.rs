//! The end of the options of every tool that previews.

use egui::Ui;
use voxcarve_edit::Edit;

use crate::bindings::Command;
use crate::ui::widgets;
use crate::workspace::Workspace;

/// Apply, Cancel and the count of voxels. The preview starts when `touched`, which is whether a
/// control has just changed, or when the user asks for it; while it shows, it follows `edit`.
pub fn show(ui: &mut Ui, workspace: &mut Workspace, touched: bool, edit: Edit) {
    let previewing = workspace.is_previewing();
    ui.horizontal(|ui| {
        let apply = widgets::primary_button(ui, "Apply").on_hover_text("Enter").clicked()
            || workspace.wants_apply;
        let second = ui.button(if previewing { "Cancel" } else { "Preview" });
        let second = if previewing { second.on_hover_text("Esc") } else { second }.clicked();
        if previewing || touched || second || apply {
            workspace.preview(edit);
        }
        if apply {
            workspace.apply_preview();
        } else if second && previewing {
            workspace.command(Command::Cancel);
        }
        if let Some(changed) = workspace.preview_changed() {
            widgets::hint(ui, &format!("{} voxels", widgets::count(changed)));
        }
    });
}
