//! A dialog's table with a line of numbers for each label. Only the lines in sight are laid out.

use egui::{Align, Label, Layout, RichText, ScrollArea, Ui, WidgetText, vec2};

pub const WIDTH: f32 = 720.0;
const ROW_HEIGHT: f32 = 18.0;

/// The share of the width that the names take.
const NAME_SHARE: f32 = 0.28;

/// `row` gives the name and the numbers of each of `count` lines.
pub fn show<const COLUMNS: usize>(
    ui: &mut Ui,
    headings: [&str; COLUMNS],
    count: usize,
    row: impl Fn(&Ui, usize) -> (WidgetText, [String; COLUMNS]),
) {
    let width = ui.available_width() - ui.spacing().scroll.bar_width;
    let weak = |text| RichText::new(text).weak();
    line(ui, width, weak("Label").into(), headings.map(weak));
    let height = (ui.ctx().content_rect().height() - 260.0).max(3.0 * ROW_HEIGHT);
    let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    area.auto_shrink([false, true]).show_rows(ui, ROW_HEIGHT, count, |ui, shown| {
        for index in shown {
            let (name, numbers) = row(ui, index);
            line(ui, width, name, numbers.map(RichText::new));
        }
    });
}

fn line<const COLUMNS: usize>(
    ui: &mut Ui,
    width: f32,
    name: WidgetText,
    numbers: [RichText; COLUMNS],
) {
    let cell = |ui: &mut Ui, width, layout, text: WidgetText| {
        ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), layout, |ui| {
            ui.set_min_size(vec2(width, ROW_HEIGHT));
            ui.add(Label::new(text).truncate());
        });
    };
    let number_width = width * (1.0 - NAME_SHARE) / COLUMNS as f32 - ui.spacing().item_spacing.x;
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.horizontal(|ui| {
            cell(ui, width * NAME_SHARE, Layout::left_to_right(Align::Center), name);
            for number in numbers {
                cell(ui, number_width, Layout::right_to_left(Align::Center), number.into());
            }
        });
    });
}
