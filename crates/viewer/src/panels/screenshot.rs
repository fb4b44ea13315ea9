//! A finished picture of one view, at any size.

use std::path::PathBuf;
use std::task::Poll;

use anyhow::Result;
use egui::{Key, Ui};
use voxcarve_canvas::{Backdrop, Exposure, ViewId};
use voxcarve_raycast::MAX_PICTURE_EDGE;

use super::response::DialogResponse;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::{Reply, Services};
use crate::tasks::WriteFile;
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;

pub(crate) struct Screenshot {
    view: ViewId,
    size: [u32; 2],
    transparent: bool,
    state: State,
}

enum State {
    Form,
    ChoosingFile(Reply<PathBuf>),
    Drawing { exposure: Box<Exposure>, path: PathBuf },
}

impl Screenshot {
    pub(super) fn new(scan: &OpenScan) -> Self {
        let view = scan.layout.maximised.unwrap_or(ViewId::Volume);
        let size = scan.canvas.size(view).map_or([1920, 1080], |size| size.map(|edge| edge * 2));
        Self { view, size, transparent: false, state: State::Form }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Result<DialogResponse> {
        if let State::ChoosingFile(reply) = &self.state {
            match reply.poll() {
                Poll::Ready(Ok(path)) => {
                    let backdrop =
                        if self.transparent { Backdrop::Transparent } else { Backdrop::AsShown };
                    let exposure =
                        Box::new(Exposure::new(&scan.canvas, self.view, self.size, backdrop)?);
                    self.state = State::Drawing { exposure, path };
                }
                Poll::Ready(Err(_)) => self.state = State::Form,
                Poll::Pending => {}
            }
        }
        let State::Drawing { exposure, path } = &mut self.state else {
            return Ok(DialogResponse::closing_if(self.form(ui, scan, services)));
        };
        ui.horizontal(|ui| {
            ui.spinner();
            ui.label(format!("Drawing {}", file_name(path)));
        });
        let Some(picture) = exposure.advance(&mut scan.canvas)? else {
            let cancelled = widgets::dialog_buttons(ui, |ui| ui.button("Cancel").clicked());
            return Ok(DialogResponse::closing_if(cancelled));
        };
        let write = WriteFile::start(path.clone(), &mut services.jobs, move |path, _| {
            voxcarve_io::write_atomically(path, |out| picture.write_png(out))?;
            Ok(String::new())
        });
        Ok(DialogResponse::closing_with(Request::start(write)))
    }

    /// Returns whether it was cancelled.
    fn form(&mut self, ui: &mut Ui, scan: &OpenScan, services: &mut Services) -> bool {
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
                let name = format!("{}_{}.png", scan.stem(), self.view.name().to_lowercase());
                let request = FileRequest::save("Save the screenshot", &[".png"], name);
                self.state = State::ChoosingFile(services.dialogs.choose_file(request));
            }
            ui.button("Cancel").clicked()
        })
    }
}
