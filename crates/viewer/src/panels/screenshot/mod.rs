//! The dialog that makes a figure of the views, at any size.

mod form;
mod preview;
mod size;

use std::path::PathBuf;
use std::task::Poll;

use anyhow::Result;
use egui::{Key, Ui, vec2};
use voxcarve_canvas::figure::{Figure, Views};

use self::form::Form;
use self::preview::FigurePreview;
use super::response::DialogResponse;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::{Reply, Services};
use crate::settings::Settings;
use crate::tasks::TakeScreenshot;
use crate::ui::file_dialog::FileRequest;
use crate::ui::{theme, widgets};

pub(super) const WIDTH: f32 = 800.0;
const FORM_WIDTH: f32 = 340.0;

/// In a narrower space the preview is left out.
const LEAST_PREVIEW_WIDTH: f32 = 120.0;

pub(crate) struct Screenshot {
    form: Form,
    preview: FigurePreview,
    file: Option<Reply<PathBuf>>,
}

impl Screenshot {
    pub(super) fn new(scan: &OpenScan, settings: &Settings) -> Self {
        let form = Form::new(scan, settings.screenshot);
        Self { form, preview: FigurePreview::default(), file: None }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Result<DialogResponse> {
        let request = self.form.request(scan);
        let figure = Figure::compose(&request, &Views::of(&scan.canvas));
        match self.file.as_ref().map(Reply::poll) {
            Some(Poll::Ready(Ok(path))) => {
                services.settings.screenshot = self.form.choices();
                services.save_settings();
                let task =
                    TakeScreenshot::new(figure?, path, &mut scan.canvas, &mut services.jobs)?;
                return Ok(DialogResponse::closing_with(Request::start(task)));
            }
            Some(Poll::Ready(Err(_))) => self.file = None,
            Some(Poll::Pending) | None => {}
        }

        let entered = !ui.ctx().text_edit_focused() && widgets::take_key(ui.ctx(), Key::Enter);
        let previewed = ui.horizontal_top(|ui| {
            let form = ui.vertical(|ui| {
                ui.set_width(FORM_WIDTH.min(ui.available_width()));
                self.form.show(ui, scan);
            });
            ui.add_space(10.0);
            let room = vec2(ui.available_width(), form.response.rect.height());
            if room.x < LEAST_PREVIEW_WIDTH {
                return Ok(());
            }
            self.preview.show(ui, room, &request, &mut scan.canvas)
        });
        previewed.inner?;
        if self.form.request(scan) != request {
            ui.ctx().request_repaint();
        }
        show_remarks(ui, &figure);
        Ok(widgets::dialog_buttons(ui, |ui| {
            let save = ui.add_enabled_ui(figure.is_ok(), |ui| widgets::primary_button(ui, "Save…"));
            if figure.is_ok() && (save.inner.clicked() || entered) {
                let name = format!("{}_{}.png", scan.stem(), self.form.name().to_lowercase());
                let request = FileRequest::save("Save the screenshot", &[".png"], name);
                self.file = Some(services.dialogs.choose_file(request));
            }
            DialogResponse::closing_if(ui.button("Cancel").clicked())
        }))
    }
}

/// What the figure leaves out, or why there can be none.
fn show_remarks(ui: &mut Ui, figure: &Result<Figure>) {
    const MOST_NOTES: usize = 4;
    ui.vertical(|ui| {
        // Room is kept for the usual notes, so that the controls stay put as they come and go.
        ui.set_min_height(36.0);
        match figure {
            Ok(figure) => {
                for note in figure.notes().iter().take(MOST_NOTES) {
                    widgets::hint(ui, note);
                }
            }
            Err(error) => {
                ui.colored_label(theme::WARNING, format!("Cannot save, as {error}."));
            }
        }
    });
}
