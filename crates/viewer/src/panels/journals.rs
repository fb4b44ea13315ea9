//! The unsaved work that crashes have left, to recover or to delete.

use egui::{Align, Button, Label, Layout, ScrollArea, Ui};
use indicatif::{DecimalBytes, HumanDuration};
use voxcarve_document::{Abandoned, OpenRequest, abandoned_journals};

use super::response::DialogResponse;
use crate::request::Request;
use crate::services::Notices;
use crate::settings::Places;
use crate::tasks::OpenScanFile;
use crate::ui::{theme, widgets};

pub(crate) struct JournalList {
    journals: Vec<Abandoned>,
    /// The row whose Delete has been clicked once.
    to_confirm: Option<usize>,
}

#[derive(Clone, Copy)]
enum Click {
    Open,
    Delete,
}

impl JournalList {
    pub fn read(places: &Places) -> Self {
        let journals = places.journal_folder.as_deref().map(abandoned_journals);
        Self { journals: journals.unwrap_or_default(), to_confirm: None }
    }

    pub fn show(&mut self, ui: &mut Ui, notices: &mut Notices) -> DialogResponse {
        ui.label(if self.journals.is_empty() {
            "No unsaved work is waiting."
        } else {
            "Crashes left these edits. They hold parts of the scans, and stay on this computer \
             until you recover or delete them. A scan that has moved can be opened where it is now."
        });
        let mut clicked = None;
        let height = ui.ctx().content_rect().height() - 260.0;
        ScrollArea::vertical().max_height(height).show(ui, |ui| {
            for (index, journal) in self.journals.iter().enumerate() {
                ui.separator();
                if let Some(click) = row(ui, journal, self.to_confirm == Some(index)) {
                    clicked = Some((index, click));
                }
            }
        });
        match clicked {
            Some((index, Click::Open)) => {
                let scan = self.journals[index].scan().map(Into::into);
                let options = self.journals[index].scan_options();
                let open =
                    OpenScanFile::new(OpenRequest { scan, options, ..OpenRequest::default() });
                return DialogResponse::closing_with(Request::start(open));
            }
            Some((index, Click::Delete)) if self.to_confirm == Some(index) => {
                self.to_confirm = None;
                notices.report(self.journals.remove(index).discard());
            }
            Some((index, Click::Delete)) => self.to_confirm = Some(index),
            None => {}
        }
        DialogResponse::closing_if(widgets::close_button(ui))
    }
}

fn row(ui: &mut Ui, journal: &Abandoned, is_confirming: bool) -> Option<Click> {
    let mut click = None;
    ui.add(Label::new(journal.title()).wrap());
    ui.horizontal(|ui| {
        let age = HumanDuration(journal.modified().elapsed().unwrap_or_default());
        ui.weak(format!("Edited {age} ago, {}", DecimalBytes(journal.bytes())));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button(if is_confirming { "Delete for good" } else { "Delete" }).clicked() {
                click = Some(Click::Delete);
            }
            if ui.add_enabled(journal.is_readable(), Button::new("Open the scan")).clicked() {
                click = Some(Click::Open);
            }
            if is_confirming {
                ui.colored_label(theme::WARNING, "These edits will be lost.");
            }
        });
    });
    click
}
