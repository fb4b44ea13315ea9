//! Controls for choosing a label.

mod search;

use anyhow::Result;
use egui::text::LayoutJob;
use egui::{Button, Color32, Key, ScrollArea, TextFormat, TextStyle, Ui, vec2};
use voxcarve_document::{Document, LabelNames};
use voxcarve_io::LabelStyle;

pub use self::search::LabelSearch;
use crate::scan::Subject;
use crate::ui::{theme, widgets};

/// A longer list scrolls, and can be searched.
const ROWS_SHOWN: usize = 10;

/// A drop-down list may be wider than its button, as names often differ only at their ends.
const LEAST_WIDTH: f32 = 230.0;

/// A label's title after a square of its colour.
pub fn entry(ui: &Ui, labels: &LabelNames, label: u16) -> LayoutJob {
    titled_entry(ui, labels.style(label).rgb, &labels.title(label), theme::TEXT)
}

/// The colour of the label with a number, which the layer need not have.
pub fn colour_of(number: u32, labels: &LabelNames) -> [u8; 3] {
    labels.code(number).map_or_else(|| LabelStyle::default_for(number), |it| labels.style(it)).rgb
}

/// Any text after a square of a colour.
pub fn titled_entry(ui: &Ui, [red, green, blue]: [u8; 3], title: &str, ink: Color32) -> LayoutJob {
    let font = TextStyle::Button.resolve(ui.style());
    let mut job = LayoutJob::default();
    job.append("■ ", 0.0, TextFormat::simple(font.clone(), Color32::from_rgb(red, green, blue)));
    job.append(title, 0.0, TextFormat::simple(font, ink));
    job
}

/// What a list remembers for as long as it shows.
#[derive(Clone, Default)]
struct ListState {
    search: LabelSearch,
    /// Whether a label has been picked since the text last changed. If so, Enter goes to the dialog
    /// around the list.
    has_picked: bool,
    last_pass: u64,
}

/// One line for each label, in a drop-down list or a dialog. Returns the one that was clicked, or
/// that Enter took from a search.
pub fn list(ui: &mut Ui, labels: &LabelNames, chosen: Option<u16>) -> Option<u16> {
    ui.set_min_width(LEAST_WIDTH);
    let id = ui.make_persistent_id("label list");
    let pass = ui.ctx().cumulative_pass_nr();
    let kept = ui.data_mut(|data| data.remove_temp::<ListState>(id));
    let kept = kept.filter(|state| state.last_pass + 1 >= pass);
    let is_opening = kept.is_none();
    let ListState { mut search, mut has_picked, .. } = kept.unwrap_or_default();
    let listed = labels.listed().take(ROWS_SHOWN + 1).count();
    let mut is_entered = false;
    if listed > ROWS_SHOWN {
        let field = search.field(ui, "Find a label");
        has_picked &= !field.changed();
        let can_pick = field.lost_focus() && !has_picked && !search.text.is_empty();
        is_entered = can_pick && widgets::take_key(ui.ctx(), Key::Enter);
        let is_keyboard_free = ui.memory(|memory| memory.focused().is_none());
        if is_keyboard_free && !has_picked && !field.lost_focus() {
            field.request_focus();
        }
    }
    search.refresh(labels);
    let found = search.found();
    let mut clicked = found.first().copied().filter(|_| is_entered);
    if clicked.is_some() {
        ui.close();
    }

    let row_height = ui.spacing().interact_size.y;
    let height = row_height * listed.min(ROWS_SHOWN) as f32;
    let mut area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    if is_opening {
        let row = chosen.and_then(|label| found.iter().position(|&it| it == label)).unwrap_or(0);
        area = area.vertical_scroll_offset((row as f32 * row_height - height / 2.0).max(0.0));
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, row_height, found.len(), |ui, shown| {
            for &label in &found[shown] {
                let line = Button::selectable(chosen == Some(label), entry(ui, labels, label));
                let line = line.right_text("").truncate();
                let line = ui.add(line.min_size(vec2(ui.available_width(), row_height)));
                if line.accessible_name(labels.title(label)).clicked() {
                    clicked = Some(label);
                }
            }
        });
    });
    has_picked |= clicked.is_some();
    ui.data_mut(|data| data.insert_temp(id, ListState { search, has_picked, last_pass: pass }));
    clicked
}

/// The row that chooses the active label, or makes a new one.
pub fn active(ui: &mut Ui, subject: &mut Subject, document: &mut Document) -> Result<()> {
    let active = subject.active_label();
    let mut outcome = Ok(());
    let shown = entry(ui, document.label_names(), active);
    widgets::drop_down(ui, "Active", "The label that tools paint and change", shown, |ui| {
        if ui.button("New label").clicked() {
            outcome = subject.new_label(document);
        }
        if let Some(label) = list(ui, document.label_names(), Some(active)) {
            subject.choose_label(label, document);
        }
    });
    if document.label_names().is_locked(active) {
        ui.colored_label(theme::WARNING, "This label is locked.");
    } else if document.label_names().is_hidden(active) {
        ui.colored_label(theme::WARNING, "This label is hidden.");
    }
    outcome
}
