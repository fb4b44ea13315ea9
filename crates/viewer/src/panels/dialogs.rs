//! The dialogs that menus open.

use egui::{Key, Popup, Ui};
use voxcarve_stats::LabelStats;

use super::crop::GridForm;
use super::journals::JournalList;
use super::labels::LabelForm;
use super::response::DialogResponse;
use super::screenshot::{self, Screenshot};
use super::{header_text, help, label_stats, label_table};
use crate::request::LabelDialog;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::settings::{Places, Settings};
use crate::tasks::Comparison;
use crate::tools::Toolbox;
use crate::ui::widgets::{self, close_button};

pub(crate) enum Dialog {
    Help,
    Preferences,
    Screenshot(Box<Screenshot>),
    Crop(Box<GridForm>),
    HeaderText,
    Journals(JournalList),
    LabelStats(Vec<LabelStats>),
    Comparison(Comparison),
    Label(LabelForm),
}

impl Dialog {
    pub fn screenshot(scan: &OpenScan, settings: &Settings) -> Self {
        Self::Screenshot(Box::new(Screenshot::new(scan, settings)))
    }

    pub fn crop(scan: &OpenScan) -> Self {
        Self::Crop(Box::new(GridForm::new(scan)))
    }

    pub fn label(label: u16, dialog: LabelDialog, scan: &OpenScan) -> Self {
        Self::Label(LabelForm::new(label, dialog, scan))
    }

    pub fn journals(places: &Places) -> Self {
        Self::Journals(JournalList::read(places))
    }

    pub fn show(
        &mut self,
        ctx: &egui::Context,
        toolbox: &Toolbox,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> DialogResponse {
        // With a drop-down list open, Esc is for that.
        let escaped = !Popup::is_any_open(ctx) && widgets::take_key(ctx, Key::Escape);
        let mut response = match self {
            Self::Help => widgets::modal(ctx, "Keys and mouse", 720.0, |ui| {
                help::show(ui, toolbox);
                DialogResponse::closing_if(close_button(ui) || widgets::take_key(ctx, Key::F1))
            }),
            Self::Preferences => widgets::modal(ctx, "Preferences", 360.0, |ui| {
                preferences(ui, &mut services.settings);
                DialogResponse::closing_if(close_button(ui))
            }),
            Self::Crop(crop) => widgets::modal(ctx, "Crop, pad or resample", 420.0, |ui| {
                crop.show(ui, scan, services)
            }),
            Self::HeaderText => widgets::modal(ctx, "Header text", 560.0, |ui| {
                let document = &mut scan.canvas.document;
                DialogResponse::closing_if(header_text::show(ui, document, &mut services.notices))
            }),
            Self::Journals(list) => widgets::modal(ctx, "Unsaved work", 620.0, |ui| {
                list.show(ui, &mut services.notices)
            }),
            Self::LabelStats(rows) => {
                widgets::modal(ctx, "Measurements", label_table::WIDTH, |ui| {
                    label_stats::show(ui, rows, scan)
                })
            }
            Self::Comparison(comparison) => {
                widgets::modal(ctx, "Comparison", label_table::WIDTH, |ui| {
                    label_stats::show_comparison(ui, comparison, scan)
                })
            }
            Self::Label(form) => widgets::modal(ctx, form.title(), 380.0, |ui| form.show(ui, scan)),
            Self::Screenshot(dialog) => {
                widgets::modal(ctx, "Screenshot", screenshot::WIDTH, |ui| {
                    let response = dialog.show(ui, scan, services);
                    services.notices.report(response).unwrap_or(DialogResponse::closing())
                })
            }
        };
        response.closes |= escaped;
        // A budget takes effect only now, since one that is half typed would drop steps for good.
        if response.closes && matches!(self, Self::Preferences) {
            let budget = services.settings.history_budget();
            services.notices.report(scan.canvas.document.set_history_budget(budget));
            services.save_settings();
        }
        response
    }
}

fn preferences(ui: &mut Ui, settings: &mut Settings) {
    widgets::row(ui, "Text size", "The size of all text and controls", |ui| {
        let sizes = [(0.85, "85 %"), (1.0, "100 %"), (1.25, "125 %"), (1.5, "150 %")];
        if widgets::segments(ui, &mut settings.interface_scale, &sizes) {
            ui.ctx().set_zoom_factor(settings.interface_scale);
        }
    });
    ui.separator();
    ui.strong("Memory for undo");
    for (name, tip, mib) in [
        (
            "GPU",
            "Recent steps stay on the GPU, where undoing is quickest",
            &mut settings.history_gpu_mib,
        ),
        ("Host", "Older steps are kept here, compressed", &mut settings.history_host_mib),
    ] {
        let budget = widgets::bounded(mib, 0..=1 << 20).speed(16).suffix(" MiB");
        widgets::row(ui, name, tip, |ui| ui.add(budget).accessible_name(name).on_hover_text(tip));
    }
    widgets::hint(ui, "When both are full, the oldest steps can no longer be undone.");
}
