//! A finished picture of one view, at any size.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use egui::{Key, Ui};
use voxcarve_raycast::MAX_PICTURE_EDGE;

use crate::canvas::{Exposure, ViewId};
use crate::commands::render::save_png;
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;
use crate::workspace::Workspace;

pub(crate) struct Screenshot {
    view: ViewId,
    size: [u32; 2],
    transparent: bool,
    /// The picture that is being drawn and where it goes. The file dialog's answer puts it here.
    drawing: Rc<Cell<Option<(Exposure, PathBuf)>>>,
}

impl Screenshot {
    pub(super) fn new(workspace: &Workspace) -> Self {
        let view = workspace.maximised.unwrap_or(ViewId::Volume);
        let size =
            workspace.canvas.size(view).map_or([1920, 1080], |size| size.map(|edge| edge * 2));
        Self { view, size, transparent: false, drawing: Rc::default() }
    }

    /// Returns whether the dialog is done with.
    pub(super) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        let Some((mut exposure, path)) = self.drawing.take() else {
            return self.form(ui, workspace);
        };
        let name = file_name(&path);
        ui.horizontal(|ui| {
            ui.spinner();
            ui.label(format!("Drawing {name}"));
        });
        let picture = exposure.advance(&mut workspace.canvas);
        match workspace.notices.report(picture) {
            Some(None) => self.drawing.set(Some((exposure, path))),
            Some(Some(picture)) => {
                let title = format!("Saving {name}");
                workspace.spawn(
                    title,
                    move |_| save_png(&path, &picture),
                    move |workspace, ()| {
                        workspace.notices.info(format!("Saved {name}"));
                        Ok(())
                    },
                );
                return true;
            }
            None => return true,
        }
        widgets::dialog_buttons(ui, |ui| ui.button("Cancel").clicked())
    }

    fn form(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> bool {
        let entered = !ui.ctx().text_edit_focused() && widgets::take_key(ui.ctx(), Key::Enter);
        widgets::row(ui, "View", "The view to take", |ui| {
            widgets::segments(ui, &mut self.view, &ViewId::ALL.map(|view| (view, view.name())))
        });
        for (name, edge) in ["Width", "Height"].into_iter().zip(&mut self.size) {
            let pixels = widgets::bounded(edge, 1..=MAX_PICTURE_EDGE).speed(8).suffix(" px");
            widgets::row(ui, name, "In pixels", |ui| ui.add(pixels));
        }
        widgets::row(ui, "", "", |ui| ui.checkbox(&mut self.transparent, "Transparent background"));
        widgets::dialog_buttons(ui, |ui| {
            if widgets::primary_button(ui, "Save…").clicked() || entered {
                self.choose_file(workspace);
            }
            ui.button("Cancel").clicked()
        })
    }

    fn choose_file(&self, workspace: &mut Workspace) {
        let Self { view, size, transparent, .. } = *self;
        let drawing = self.drawing.clone();
        let name = format!("{}_{}.png", workspace.scan_stem(), view.name().to_lowercase());
        let request = FileRequest::save("Save the screenshot", &[".png"], name);
        workspace.request_file(request, move |workspace, path| {
            drawing.set(Some((Exposure::new(&workspace.canvas, view, size, transparent)?, path)));
            Ok(())
        });
    }
}
