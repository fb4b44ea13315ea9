//! The list of steps, any of which can be gone back to.

use egui::{Button, RichText, ScrollArea, Ui, vec2};
use voxcarve_document::{Document, Step};

use crate::bindings::Command;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Notices;
use crate::ui::widgets;

#[derive(Default)]
pub struct HistoryList {
    /// The step that was last scrolled into sight, counted from the opening of the file.
    scrolled_to: usize,
    differences: Option<Differences>,
}

/// How many voxels differed from the opened files or the reference, at one revision of the document
/// and of its label layers.
#[derive(Clone, Copy)]
struct Differences {
    scan: u64,
    labels: u64,
    revision: u64,
    layers_revision: u64,
}

impl HistoryList {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Option<Request> {
        let request = self.differences(ui, scan, notices);
        let document = &scan.canvas.document;
        let history = document.history();
        let steps = history.steps();
        let done = history.steps_done();
        let dropped = history.dropped_steps();
        let row_height = ui.spacing().interact_size.y;
        let height = (ui.clip_rect().bottom() - ui.cursor().top() - 14.0).max(4.0 * row_height);
        let mut area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        if self.scrolled_to != done + dropped {
            self.scrolled_to = done + dropped;
            area = area.vertical_scroll_offset(((done + 2) as f32 * row_height - height).max(0.0));
        }
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink([false, true]).show_rows(ui, row_height, steps.len() + 1, |ui, rows| {
            for row in rows {
                let (name, voxels) = match row.checked_sub(1).map(|step| &steps[step]) {
                    Some(step) if !step.changes_voxels() => (title(step, document), String::new()),
                    Some(step) => (title(step, document), widgets::count(step.changed)),
                    None if dropped == 0 => ("As opened".to_owned(), String::new()),
                    None => (format!("After {dropped} older steps"), String::new()),
                };
                let name = RichText::new(name);
                let button =
                    Button::selectable(row == done, if row > done { name.weak() } else { name })
                        .right_text(RichText::new(voxels).small().weak())
                        .truncate()
                        .min_size(vec2(ui.available_width(), row_height));
                let tip = "Go to this step. The number is how many voxels it changed.";
                clicked = clicked.or(ui.add(button).on_hover_text(tip).clicked().then_some(row));
            }
        });
        if let Some(steps_done) = clicked
            && notices.report(scan.cancel_preview()).is_some()
        {
            notices.report(scan.canvas.document.go_to_step(steps_done));
        }
        request
    }

    fn differences(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        notices: &mut Notices,
    ) -> Option<Request> {
        let mut is_on = scan.canvas.highlights_differences();
        // A preview counts once it has come to rest. Counting during a drag would slow that down.
        let preview_rests = scan.preview.is_active()
            && !scan.preview.is_computing()
            && !ui.input(|input| input.pointer.any_down());
        let document = &mut scan.canvas.document;
        let revision = document.revision();
        let layers_revision = document.label_layers_revision();
        let is_stale = self.differences.is_none_or(|counted| {
            counted.revision != revision || counted.layers_revision != layers_revision
        });
        if is_on && is_stale && (preview_rests || !document.in_transaction()) {
            let scan = notices.report(document.changed_since_open()).unwrap_or(0);
            let from_reference = document.labels_differing_from_reference().transpose();
            let labels = from_reference.unwrap_or_else(|| document.labels_changed_since_open());
            let labels = notices.report(labels).unwrap_or(0);
            self.differences = Some(Differences { scan, labels, revision, layers_revision });
        }
        let counted = self.differences.filter(|_| is_on);
        let checkbox = ui.checkbox(&mut is_on, Command::Differences.binding().name);
        if let Some(Differences { scan, labels, .. }) = counted {
            let mut text = format!("{} voxels of the scan", widgets::count(scan));
            if document.has_labels() {
                text += &format!(", {} of the labels", widgets::count(labels));
            }
            let reference = document.reference_label_layer();
            if let Some(reference) = reference.and_then(|id| document.label_layer(id)) {
                text += &format!(" against {}", reference.name);
            }
            widgets::hint(ui, &text);
        }
        let checkbox = checkbox.on_hover_text("Mark what differs from the opened files (D)");
        checkbox.changed().then_some(Request::Command(Command::Differences))
    }
}

/// A step's name, with its layer if that is not the active one.
fn title(step: &Step, document: &Document) -> String {
    let layer = step.label_layer().and_then(|id| document.label_layer(id));
    match layer.filter(|layer| !layer.is_active) {
        Some(layer) => format!("{} ({})", step.name, layer.name),
        None => step.name.clone(),
    }
}
