//! The rows of labels: those with voxels, and then the empty ones.
//!
//! A frame lays out only the rows in sight. Their order is kept until the names, the search or the
//! counts change.

use egui::{Align, Button, Checkbox, Layout, Popup, RichText, ScrollArea, Ui, vec2};
use voxcarve_document::LabelNames;

use super::menu;
use super::volumes::LabelVolumes;
use crate::label_picker::{self, LabelSearch};
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::ui::{icons, theme, widgets};

const LEAST_ROWS: f32 = 4.0;

/// A longer number, such as an atlas has, would leave no room for the name after it.
const GREATEST_LEADING_NUMBER: u32 = 99_999;

#[derive(Clone, Copy, PartialEq)]
enum Row {
    Label(u16),
    /// The heading over this many empty labels.
    Empty(usize),
}

#[derive(Default)]
pub struct LabelList {
    search: LabelSearch,
    volumes: LabelVolumes,
    rows: Vec<Row>,
    scrolled_to: Option<ScrollTarget>,
}

/// A label to keep in sight. Its row moves when it gains its first voxel or loses its last.
#[derive(Clone, Copy, PartialEq)]
struct ScrollTarget {
    label: u16,
    is_empty: bool,
}

impl LabelList {
    pub fn clear_search(&mut self) {
        self.search.text.clear();
    }

    /// Takes all the height that there is, but for `reserved`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        reserved: f32,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let is_searched = self.search.field(ui, "Search the labels").changed();
        let is_recounted = services.notices.report(self.volumes.refresh(scan)).unwrap_or(true);
        if self.search.refresh(scan.canvas.document.label_names()) || is_recounted {
            self.arrange_rows();
        }
        let row_height = ui.spacing().interact_size.y;
        let height = (ui.available_height() - reserved).floor().max(LEAST_ROWS * row_height);
        let mut area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        if is_searched {
            area = area.vertical_scroll_offset(0.0);
        }
        let active = self.scroll_target(scan.subject.active_label());
        if self.scrolled_to.replace(active) != Some(active)
            && let Some(row) = self.rows.iter().position(|&row| row == Row::Label(active.label))
        {
            area = area.vertical_scroll_offset((row as f32 * row_height - height / 2.0).max(0.0));
        }
        let mut request = None;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = vec2(1.0, 0.0);
            // A floating bar would cover the rows' buttons.
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            area.auto_shrink(false).show_rows(ui, row_height, self.rows.len(), |ui, shown| {
                for index in shown {
                    let from_row = self.show_row(ui, self.rows[index], scan, services);
                    request = request.take().or(from_row);
                }
                if self.rows.is_empty() {
                    ui.weak("No label has that name or number.");
                }
            });
        });
        request
    }

    fn scroll_target(&self, label: u16) -> ScrollTarget {
        ScrollTarget { label, is_empty: self.volumes.is_empty(label) }
    }

    fn arrange_rows(&mut self) {
        let (empty, filled): (Vec<u16>, Vec<u16>) =
            self.search.found().iter().partition(|&&label| self.volumes.is_empty(label));
        self.rows = filled.into_iter().map(Row::Label).collect();
        if !empty.is_empty() {
            self.rows.push(Row::Empty(empty.len()));
            self.rows.extend(empty.into_iter().map(Row::Label));
        }
    }

    fn show_row(
        &mut self,
        ui: &mut Ui,
        row: Row,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        match row {
            Row::Empty(count) => {
                let heading = format!("Empty ({})", widgets::count(count as u64));
                ui.horizontal(|ui| ui.label(RichText::new(heading).small().weak()));
                None
            }
            // An open menu stays with its label when the rows move.
            Row::Label(label) => {
                let builder =
                    egui::UiBuilder::new().scope_id(egui::Id::unique(("label row", label)));
                let row = |ui: &mut Ui| self.label_row(ui, label, scan, services);
                ui.scope_builder(builder, |ui| ui.horizontal(row).inner).inner
            }
        }
    }

    fn label_row(
        &mut self,
        ui: &mut Ui,
        label: u16,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let document = &mut scan.canvas.document;
        let mut style = document.label_names().style(label);
        let title = document.label_names().title(label);
        let ink = if self.volumes.is_empty(label) { theme::MUTED } else { theme::TEXT };
        let entry = label_picker::titled_entry(
            ui,
            style.rgb,
            &row_text(label, document.label_names()),
            ink,
        );
        let shows = ui.add(Checkbox::without_text(&mut style.visible));
        if shows.accessible_name(format!("Show {title}")).on_hover_text("Show or hide").changed() {
            services.notices.report(document.restyle_label(label, style));
        }
        let from_right = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            let opener = icons::button(ui, icons::MENU, &format!("Menu of {title}"));
            let is_locked = document.label_names().is_locked(label);
            let lock = if is_locked { icons::LOCKED } else { icons::UNLOCKED };
            if icons::toggle(ui, lock, &format!("Lock {title}"), is_locked).clicked() {
                document.lock_label(label, !is_locked);
            }
            let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
            let volume = self.volumes.text(label, document.grid());
            let button = Button::selectable(label == scan.subject.active_label(), entry)
                .right_text(RichText::new(&volume).small().weak())
                .truncate();
            let name = ui.add_sized(size, button).accessible_name(format!("{title} {volume}"));
            (opener, name.on_hover_text(&title))
        });
        let (opener, name) = from_right.inner;
        if name.clicked() {
            self.scrolled_to = Some(self.scroll_target(label));
            scan.subject.choose_label(label, document);
        }
        let mut request = None;
        if name.double_clicked() {
            request = menu::go_to(label, scan, services);
        }
        for popup in [Popup::menu(&opener), Popup::context_menu(&name)] {
            let shown = popup.show(|ui| menu::show(ui, label, scan, services));
            request = request.or(shown.and_then(|shown| shown.inner));
        }
        request
    }
}

fn row_text(label: u16, names: &LabelNames) -> String {
    let number = names.number(label);
    match names.given_name(label) {
        Some(name) if number > GREATEST_LEADING_NUMBER => format!("{name}  {number}"),
        _ => names.title(label),
    }
}
