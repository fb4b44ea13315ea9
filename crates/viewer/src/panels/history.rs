//! The list of steps, any of which can be gone back to.

use egui::{Button, RichText, ScrollArea, Ui, vec2};

use crate::bindings::Command;
use crate::ui::widgets;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct HistoryList {
    /// The step that was last scrolled into sight, counted from the opening of the file.
    followed: usize,
    /// The count of voxels that differ from the opened file, and the revision that it is of.
    differing: Option<(u64, u64)>,
}

impl HistoryList {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        self.differences(ui, workspace);
        let document = &workspace.canvas.document;
        let (steps, done, dropped) =
            (document.history(), document.steps_done(), document.dropped_steps());
        let row_height = ui.spacing().interact_size.y;
        let height = (ui.clip_rect().bottom() - ui.cursor().top() - 14.0).max(4.0 * row_height);
        let mut area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        if std::mem::replace(&mut self.followed, done + dropped) != done + dropped {
            area = area.vertical_scroll_offset(((done + 2) as f32 * row_height - height).max(0.0));
        }
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink([false, true]).show_rows(ui, row_height, steps.len() + 1, |ui, rows| {
            for row in rows {
                let (name, voxels) = match row.checked_sub(1).map(|step| &steps[step]) {
                    Some(step) => (step.name.clone(), widgets::count(step.changed)),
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
        if let Some(steps_done) = clicked {
            workspace.attempt(|workspace| {
                workspace.cancel_preview()?;
                workspace.canvas.go_to_step(steps_done)
            });
        }
    }

    fn differences(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let mut on = workspace.canvas.highlights_differences();
        ui.horizontal(|ui| {
            let checkbox = ui.checkbox(&mut on, Command::Differences.binding().name);
            if checkbox.on_hover_text("Mark what differs from the opened file (D)").changed() {
                workspace.command(Command::Differences);
            }
            let canvas = &mut workspace.canvas;
            let revision = canvas.revision();
            let stale = self.differing.is_none_or(|(_, of)| of != revision);
            if on
                && stale
                && canvas.document.attached().is_some()
                && !canvas.document.in_transaction()
            {
                let count =
                    canvas.document.editor().and_then(|editor| Ok(editor.changed_since_open()?));
                self.differing = Some((workspace.notices.report(count).unwrap_or(0), revision));
            }
            if let Some((count, _)) = self.differing.filter(|_| on) {
                let text = RichText::new(format!("{} voxels", widgets::count(count)));
                ui.add(egui::Label::new(text.small().weak()).truncate());
            }
        });
    }
}
