//! The F1 page, made from the tables that the input is handled by.

use egui::{Grid, RichText, ScrollArea, Ui};

use crate::bindings::{KEYS, POINTER};
use crate::tools::Toolbox;
use crate::ui::theme;

pub fn show(ui: &mut Ui, toolbox: &Toolbox) {
    let height = ui.ctx().content_rect().height() - 150.0;
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = 16.0;
        Grid::new("pointer").spacing([28.0, 3.0]).show(ui, |ui| {
            for heading in ["Mouse", "3D view", "Slices"] {
                ui.weak(heading);
            }
            ui.end_row();
            for [input, actions @ ..] in POINTER {
                row(ui, input, actions);
            }
        });
        ui.separator();
        let tools = toolbox
            .infos()
            .filter_map(|tool| Some((tool.key?.symbol_or_name().to_owned(), tool.name)));
        let commands = KEYS.iter().map(|binding| {
            (binding.shortcuts().collect::<Vec<_>>().join(", "), binding.name.trim_end_matches('…'))
        });
        let tools: Vec<_> = tools.collect();
        let commands: Vec<_> = commands.collect();
        let (first, second) = commands.split_at(commands.len().div_ceil(2));
        ui.horizontal_top(|ui| {
            for (index, column) in [&tools, first, second].into_iter().enumerate() {
                Grid::new(index).spacing([10.0, 3.0]).min_col_width(0.0).show(ui, |ui| {
                    column.iter().for_each(|(keys, name)| row(ui, keys, &[name]));
                });
                ui.add_space(16.0);
            }
        });
    });
}

fn row(ui: &mut Ui, input: &str, actions: &[&str]) {
    ui.label(RichText::new(input).color(theme::ACCENT));
    for action in actions {
        ui.label(*action);
    }
    ui.end_row();
}
