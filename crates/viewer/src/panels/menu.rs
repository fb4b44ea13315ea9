//! The menu bar.

use egui::{Button, MenuBar, Ui};

use super::{exports, look_files};
use crate::bindings::Command;
use crate::canvas::ViewId;
use crate::document::Source;
use crate::ui::file_dialog::file_name;
use crate::ui::icons;
use crate::workspace::Workspace;

pub fn show(ui: &mut Ui, shows_display: &mut bool, workspace: &mut Workspace) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.menu_button("File", |ui| file(ui, workspace));
        ui.menu_button("Edit", |ui| {
            items(ui, &[Command::Undo, Command::Redo], workspace);
            ui.separator();
            items(ui, &[Command::Preferences], workspace);
        });
        ui.menu_button("View", |ui| view(ui, shows_display, workspace));
        ui.menu_button("Recipes", |ui| exports::recipe_items(ui, workspace));
        ui.menu_button("Help", |ui| items(ui, &[Command::Help], workspace));
        ui.separator();
        for (command, icon) in [
            (Command::Open, icons::OPEN),
            (Command::Save, icons::SAVE),
            (Command::Undo, icons::UNDO),
            (Command::Redo, icons::REDO),
        ] {
            let binding = command.binding();
            let name = format!("{} ({})", binding.name.trim_end_matches('…'), binding.shortcut());
            let enabled = is_enabled(command, workspace);
            if ui.add_enabled_ui(enabled, |ui| icons::button(ui, icon, &name)).inner.clicked() {
                workspace.command(command);
            }
        }
    });
}

fn is_enabled(command: Command, workspace: &Workspace) -> bool {
    let document = &workspace.canvas.document;
    match command {
        Command::Undo => document.steps_done() > 0 || workspace.is_previewing(),
        Command::Redo => document.steps_done() < document.history().len(),
        _ => true,
    }
}

fn items(ui: &mut Ui, commands: &[Command], workspace: &mut Workspace) {
    ui.set_min_width(210.0);
    for &command in commands {
        let button =
            Button::new(command.binding().name).shortcut_text(command.binding().shortcut());
        if ui.add_enabled(is_enabled(command, workspace), button).clicked() {
            workspace.command(command);
        }
    }
}

fn file(ui: &mut Ui, workspace: &mut Workspace) {
    items(ui, &[Command::Open], workspace);
    ui.menu_button("Open recent", |ui| {
        for path in workspace.settings.recent_files.clone() {
            if ui.button(file_name(&path)).on_hover_text(path.to_string_lossy()).clicked() {
                workspace.open(Source::scan(path));
            }
        }
        let any = !workspace.settings.recent_files.is_empty();
        if any {
            ui.separator();
        }
        if ui.add_enabled(any, Button::new("Forget these")).clicked() {
            workspace.settings.recent_files.clear();
            workspace.save_settings();
        }
    });
    if ui.button("Open the demo phantom").clicked() {
        workspace.open(Source::default());
    }
    if ui.button("Load labels…").clicked() {
        workspace.choose_labels();
    }
    ui.separator();
    items(ui, &[Command::Save, Command::SaveAs], workspace);
    ui.separator();
    exports::file_items(ui, workspace);
    items(ui, &[Command::Screenshot], workspace);
    ui.separator();
    items(ui, &[Command::Quit], workspace);
}

fn view(ui: &mut Ui, shows_display: &mut bool, workspace: &mut Workspace) {
    ui.radio_value(&mut workspace.maximised, None, "All four views");
    for id in ViewId::ALL {
        ui.radio_value(&mut workspace.maximised, Some(id), format!("{} alone", id.name()));
    }
    items(ui, &[Command::ResetViews], workspace);
    ui.separator();
    for (command, mut on) in [
        (Command::Crosshair, workspace.settings.crosshair),
        (Command::Differences, workspace.canvas.highlights_differences()),
    ] {
        let checkbox = ui.checkbox(&mut on, command.binding().name);
        if checkbox.on_hover_text(command.binding().shortcut()).changed() {
            workspace.command(command);
        }
    }
    ui.checkbox(&mut workspace.settings.annotations, "Letters and bars");
    ui.checkbox(shows_display, "Display panel");
    ui.separator();
    let tip = "The camera and look of the 3D view, which voxcarve render can load too";
    if ui.button("Save the 3D view…").on_hover_text(tip).clicked() {
        look_files::save_view(workspace);
    }
    if ui.button("Load a 3D view…").on_hover_text(tip).clicked() {
        look_files::load_view(workspace);
    }
}
