//! The menu bar. At most one item is clicked in a frame, and each menu returns what that asks for.

use egui::{Button, MenuBar, ScrollArea, Ui};
use voxcarve_canvas::ViewId;
use voxcarve_document::{OpenRequest, Step};

use super::review_bar;
use crate::bindings::Command;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::{Dialogs, Services};
use crate::tasks::measurements::ExportMeasurements;
use crate::tasks::overlays::AddOverlay;
use crate::tasks::review::StartReview;
use crate::tasks::{
    AddMasks, CompareLabels, Export, ExportRecipe, Exported, LoadLabels, MeasureLabels,
    OpenScanFile, RunRecipe, look_files,
};
use crate::tools::Mesh;
use crate::ui::file_dialog::file_name;
use crate::ui::icons;

pub fn show(
    ui: &mut Ui,
    shows_display: &mut bool,
    scan: &mut OpenScan,
    services: &mut Services,
) -> Option<Request> {
    let bar = MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        let menus = [
            ui.menu_button("File", |ui| {
                // It is taller than a small window.
                let height = ui.ctx().content_rect().height() - 48.0;
                let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                area.show(ui, |ui| file(ui, scan, services)).inner
            }),
            ui.menu_button("Edit", |ui| edit(ui, scan)),
            ui.menu_button("View", |ui| view(ui, shows_display, scan, services)),
            ui.menu_button("Recipes", |ui| recipes(ui, scan, services)),
            ui.menu_button("Help", |ui| commands(ui, &[Command::Help], scan)),
        ];
        ui.separator();
        let from_icons = icon_buttons(ui, scan);
        menus.into_iter().find_map(|menu| menu.inner.flatten()).or(from_icons)
    });
    let review = scan.review.as_mut();
    bar.inner.or(review.and_then(|review| review_bar::show(ui, review, &mut services.notices)))
}

fn icon_buttons(ui: &mut Ui, scan: &OpenScan) -> Option<Request> {
    let mut request = None;
    for (command, icon) in [
        (Command::Open, icons::OPEN),
        (Command::Save, icons::SAVE),
        (Command::Undo, icons::UNDO),
        (Command::Redo, icons::REDO),
    ] {
        let binding = command.binding();
        let name = format!("{} ({})", binding.name.trim_end_matches('…'), binding.shortcut());
        let enabled = is_enabled(command, scan);
        if ui.add_enabled_ui(enabled, |ui| icons::button(ui, icon, &name)).inner.clicked() {
            request = Some(Request::Command(command));
        }
    }
    request
}

fn is_enabled(command: Command, scan: &OpenScan) -> bool {
    let history = scan.canvas.document.history();
    match command {
        Command::Undo => {
            history.steps_done() > 0 || scan.preview.is_active() || !scan.seeds.is_empty()
        }
        Command::Redo => {
            history.steps_done() < history.steps().len() || scan.seeds.can_redo(history)
        }
        _ => true,
    }
}

fn commands(ui: &mut Ui, commands: &[Command], scan: &OpenScan) -> Option<Request> {
    ui.set_min_width(210.0);
    let mut request = None;
    for &command in commands {
        let binding = command.binding();
        let button = Button::new(binding.name).shortcut_text(binding.shortcut());
        if ui.add_enabled(is_enabled(command, scan), button).clicked() {
            request = Some(Request::Command(command));
        }
    }
    request
}

fn file(ui: &mut Ui, scan: &OpenScan, services: &mut Services) -> Option<Request> {
    let mut request = commands(ui, &[Command::Open], scan);
    request =
        request.or(ui.menu_button("Open recent", |ui| recent(ui, scan, services)).inner.flatten());
    let tip = "Go through the scans and labels of two folders, case by case";
    if ui.button("Review cases…").on_hover_text(tip).clicked() {
        request = Some(Request::start(StartReview::choose()));
    }
    if ui.button("Open the demo phantom").clicked() {
        request = Some(Request::start(OpenScanFile::new(OpenRequest::default())));
    }
    let tip = "See, recover or delete what crashes have left";
    if ui.button("Unsaved work…").on_hover_text(tip).clicked() {
        request = Some(Request::JournalsDialog);
    }
    ui.separator();
    request = request.or(additions(ui, &mut services.dialogs));
    ui.separator();
    request =
        request.or(commands(ui, &[Command::Save, Command::SaveAs, Command::SaveProject], scan));
    ui.separator();
    request = request.or(exports(ui, scan));
    request = request.or(commands(ui, &[Command::Screenshot], scan));
    ui.separator();
    request.or(commands(ui, &[Command::Quit], scan))
}

/// Files that join the open scan.
fn additions(ui: &mut Ui, dialogs: &mut Dialogs) -> Option<Request> {
    let mut request = None;
    if ui.button("Load labels…").clicked() {
        request = Some(Request::start(LoadLabels::choose(dialogs)));
    }
    if ui.button("Add a label layer…").clicked() {
        request = Some(Request::start(LoadLabels::choose_layer(dialogs)));
    }
    if ui.button("Add a mask as a label…").clicked() {
        request = Some(Request::start(AddMasks::choose_file(dialogs)));
    }
    if ui.button("Add an overlay…").clicked() {
        request = Some(Request::start(AddOverlay::choose(dialogs)));
    }
    request
}

fn recent(ui: &mut Ui, scan: &OpenScan, services: &mut Services) -> Option<Request> {
    // An undo may have changed the open scan's label files since they were last noted.
    scan.remember_files_in(&mut services.settings);
    let mut request = None;
    let Services { settings, notices, .. } = services;
    for path in &settings.recent_files {
        let mut name = file_name(path);
        let mut tip = path.display().to_string();
        for labels in settings.labels_of(path) {
            name += &format!(" + {}", file_name(&labels.file));
            tip += &format!("\n{}", labels.file.display());
        }
        if ui.button(name).on_hover_text(tip).clicked() {
            request = notices.report(OpenScanFile::recent(path, settings)).map(Request::start);
        }
    }
    if let Some(folders) = &settings.recent_review {
        let name = format!("The review in {}", file_name(&folders.out));
        if ui.button(name).on_hover_text(folders.out.to_string_lossy()).clicked() {
            request = Some(Request::start(StartReview::of(folders.clone())));
        }
    }
    let has_any = !settings.recent_files.is_empty() || settings.recent_review.is_some();
    if has_any {
        ui.separator();
    }
    if ui.add_enabled(has_any, Button::new("Forget these")).clicked() {
        services.settings.forget_recent();
        services.save_settings();
    }
    request
}

fn exports(ui: &mut Ui, scan: &OpenScan) -> Option<Request> {
    let has_labels = scan.canvas.document.has_labels();
    let mut request = None;
    if ui.button("Export a mesh…").clicked() {
        request = Some(Request::ChooseTool(Mesh::NAME));
    }
    if ui.button("Crop, pad or resample…").clicked() {
        request = Some(Request::CropDialog);
    }
    if ui.add_enabled(has_labels, Button::new("Export the label as a mask…")).clicked() {
        let mask = Exported::Mask { label: scan.subject.active_label() };
        request = Some(Request::start(Export::new(mask)));
    }
    if ui.add_enabled(has_labels, Button::new("Measure the labels…")).clicked() {
        request = Some(Request::start(MeasureLabels::default()));
    }
    if ui.add_enabled(has_labels, Button::new("Compare the labels with a file…")).clicked() {
        request = Some(Request::start(CompareLabels::default()));
    }
    let button = Button::new("Export lines, angles and points…");
    if ui.add_enabled(!scan.measurements.is_empty(), button).clicked() {
        request = Some(Request::start(ExportMeasurements::default()));
    }
    let tip = "See or clear what could name a person";
    if ui.button("Header text…").on_hover_text(tip).clicked() {
        request = Some(Request::HeaderTextDialog);
    }
    request
}

fn edit(ui: &mut Ui, scan: &OpenScan) -> Option<Request> {
    let mut request = commands(ui, &[Command::Undo, Command::Redo], scan);
    ui.separator();
    let labels_and_scan = [Command::NextLabel, Command::PreviousLabel, Command::LockScan];
    request = request.or(commands(ui, &labels_and_scan, scan));
    ui.separator();
    request.or(commands(ui, &[Command::Preferences], scan))
}

fn view(
    ui: &mut Ui,
    shows_display: &mut bool,
    scan: &mut OpenScan,
    services: &mut Services,
) -> Option<Request> {
    ui.radio_value(&mut scan.layout.maximised, None, "All four views");
    for id in ViewId::ALL {
        ui.radio_value(&mut scan.layout.maximised, Some(id), format!("{} alone", id.name()));
    }
    let mut request = commands(ui, &[Command::ResetViews, Command::HideLabels], scan);
    ui.separator();
    for (command, mut is_on) in [
        (Command::Crosshair, services.settings.crosshair),
        (Command::Differences, scan.canvas.highlights_differences()),
    ] {
        let checkbox = ui.checkbox(&mut is_on, command.binding().name);
        if checkbox.on_hover_text(command.binding().shortcut()).changed() {
            request = Some(Request::Command(command));
        }
    }
    ui.checkbox(&mut services.settings.annotations, "Letters and bars");
    ui.checkbox(shows_display, "Display panel");
    ui.separator();
    let tip = "The camera and look of the 3D view, which voxcarve render can load too";
    if ui.button("Save the 3D view…").on_hover_text(tip).clicked() {
        request = Some(Request::start(look_files::save_view(scan)));
    }
    if ui.button("Load a 3D view…").on_hover_text(tip).clicked() {
        request = Some(Request::start(look_files::load_view()));
    }
    request
}

fn recipes(ui: &mut Ui, scan: &OpenScan, services: &mut Services) -> Option<Request> {
    let mut request = None;
    for recipe in voxcarve_data::RECIPES {
        if ui.button(recipe.title).clicked() {
            let run = RunRecipe::built_in(recipe, scan, &mut services.dialogs);
            request = services.notices.report(run).map(Request::start);
        }
    }
    ui.separator();
    if ui.button("Run a recipe file…").clicked() {
        request = Some(Request::start(RunRecipe::choose(&mut services.dialogs)));
    }
    let steps = scan.canvas.document.history().all_steps_done();
    let has_steps = steps.iter().any(Step::changes_voxels);
    if ui.add_enabled(has_steps, Button::new("Export history as a recipe…")).clicked() {
        request = Some(Request::start(ExportRecipe::default()));
    }
    request
}
