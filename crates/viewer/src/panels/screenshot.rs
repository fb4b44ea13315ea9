//! A finished picture of one view, at any size.

use egui::{DragValue, Key, Ui};
use voxcarve_raycast::MAX_PICTURE_EDGE;

use crate::canvas::ViewId;
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;
use crate::workspace::Workspace;

pub(crate) struct Screenshot {
    view: ViewId,
    size: [u32; 2],
    transparent: bool,
}

impl Screenshot {
    pub(super) fn new(workspace: &Workspace) -> Self {
        let view = workspace.maximised.unwrap_or(ViewId::Volume);
        let size =
            workspace.canvas.size(view).map_or([1920, 1080], |size| size.map(|edge| edge * 2));
        Self { view, size, transparent: false }
    }

    /// Returns whether the dialog is done with.
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        let entered = !ui.ctx().text_edit_focused() && widgets::take_key(ui.ctx(), Key::Enter);
        widgets::row(ui, "View", "The view to take", |ui| {
            widgets::segments(ui, &mut self.view, &ViewId::ALL.map(|view| (view, view.name())))
        });
        for (name, edge) in ["Width", "Height"].into_iter().zip(&mut self.size) {
            let pixels = DragValue::new(edge).range(1..=MAX_PICTURE_EDGE).speed(8).suffix(" px");
            widgets::row(ui, name, "In pixels", |ui| ui.add(pixels));
        }
        widgets::row(ui, "", "", |ui| ui.checkbox(&mut self.transparent, "Transparent background"));
        widgets::dialog_buttons(ui, |ui| {
            let accepted = widgets::primary_button(ui, "Save…").clicked() || entered;
            if accepted {
                self.save(workspace);
            }
            accepted | ui.button("Cancel").clicked()
        })
    }

    fn save(&self, workspace: &mut Workspace) {
        let Self { view, size, transparent } = *self;
        let name = format!("{}_{}.png", workspace.scan_stem(), view.name().to_lowercase());
        let request = FileRequest::save("Save the screenshot", &[".png"], name);
        workspace.request_file(request, move |workspace, path| {
            let canvas = &mut workspace.canvas;
            let backgrounds = (canvas.view.background, canvas.slice_style.background);
            if transparent {
                (canvas.view.background, canvas.slice_style.background) = Default::default();
            }
            let picture = canvas.picture(view, size);
            (canvas.view.background, canvas.slice_style.background) = backgrounds;
            let (picture, name) = (picture?, file_name(&path));
            workspace.spawn(
                format!("Saving {name}"),
                move |_| crate::commands::render::save_png(&path, &picture),
                move |workspace, ()| {
                    workspace.notices.info(format!("Saved {name}"));
                    Ok(())
                },
            );
            Ok(())
        });
    }
}
