//! The row under the menus while a review is open: which case this is, its mark and its note.

use egui::{Button, ComboBox, RichText, ScrollArea, TextEdit, Ui};

use crate::bindings::Command;
use crate::request::Request;
use crate::review::{Case, Destination, Mark, Record, Review};
use crate::services::Notices;
use crate::tasks::review::GoToCase;
use crate::ui::{theme, widgets};

const MARKS: [(Mark, Command); 3] = [
    (Mark::Good, Command::MarkGood),
    (Mark::Unsure, Command::MarkUnsure),
    (Mark::Bad, Command::MarkBad),
];

pub fn show(ui: &mut Ui, review: &mut Review, notices: &mut Notices) -> Option<Request> {
    let row = ui.horizontal(|ui| {
        ui.add_space(4.0);
        let back = command_button(ui, Button::new("Back"), Command::PreviousCase);
        let jump = case_list(ui, review);
        let go_on = Button::new(RichText::new("Save and go on").strong()).fill(theme::SELECTED);
        let go_on = command_button(ui, go_on, Command::NextCase);
        ui.separator();
        let mut request = back.or(jump).or(go_on);
        for (mark, command) in MARKS {
            let has_mark = review.record().has_mark(mark);
            let button = Button::new(widgets::title(mark.name())).selected(has_mark);
            request = request.or(command_button(ui, button, command));
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add_space(4.0);
            unpaired_files(ui, review.unpaired());
            ui.weak(review.summary());
            note_field(ui, review, notices);
        });
        request
    });
    row.inner
}

fn command_button(ui: &mut Ui, button: Button, command: Command) -> Option<Request> {
    let button = button.shortcut_text(command.binding().shortcut());
    ui.add(button).clicked().then_some(Request::Command(command))
}

fn case_list(ui: &mut Ui, review: &Review) -> Option<Request> {
    let shown = format!("{}  {}", review.current() + 1, review.case().name);
    let mut chosen = review.current();
    let list = ComboBox::from_id_salt("cases").width(220.0).height(420.0).truncate();
    let list = ui.allocate_ui([220.0, ui.available_height()].into(), |ui| {
        list.selected_text(shown).show_ui(ui, |ui| {
            for (index, (case, record)) in review.cases().enumerate() {
                ui.selectable_value(&mut chosen, index, case_line(index, case, record));
            }
        })
    });
    list.inner.response.accessible_name("Case").on_hover_text(&review.case().name);
    let is_another = chosen != review.current();
    is_another.then(|| Request::start(GoToCase::new(Destination::Case(chosen))))
}

fn case_line(index: usize, case: &Case, record: &Record) -> String {
    let mut parts = vec![format!("{}  {}", index + 1, case.name)];
    match record.voxels_changed {
        _ if !record.is_reviewed => {}
        None => parts.push("reviewed".to_owned()),
        Some(0) => parts.push("unchanged".to_owned()),
        Some(count) => parts.push(format!("{} voxels changed", widgets::count(count))),
    }
    if !record.mark.is_empty() {
        parts.push(record.mark.clone());
    }
    parts.join("  ·  ")
}

fn unpaired_files(ui: &mut Ui, unpaired: &[String]) {
    if unpaired.is_empty() {
        return;
    }
    let title = RichText::new(format!("{} unpaired", unpaired.len())).color(theme::WARNING);
    ui.menu_button(title, |ui| {
        ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
            for sentence in unpaired {
                ui.add(egui::Label::new(sentence).extend());
            }
        });
    });
}

fn note_field(ui: &mut Ui, review: &mut Review, notices: &mut Notices) {
    // Each case has its own field, so that Ctrl+Z in it brings back no other case's note.
    let case = review.current();
    let field = TextEdit::singleline(&mut review.note).id_salt(("note", case)).hint_text("Note");
    if ui.add(field.desired_width(f32::INFINITY)).accessible_name("Note").lost_focus() {
        notices.report(review.store_note());
    }
}
