//! The gaps between the four views, which can be dragged.

use egui::{CursorIcon, Rangef, Rect, Sense, Ui, Vec2, vec2};

use crate::scan::ViewLayout;
use crate::ui::theme;

const GAP: f32 = 5.0;

/// A view keeps room for its header's controls, unless the window is too small for that.
const LEAST_VIEW_SIZE: Vec2 = vec2(240.0, 110.0);

/// Acts on drags of the gaps, and returns the cells in reading order.
pub fn cells(ui: &Ui, area: Rect, layout: &mut ViewLayout) -> [Rect; 4] {
    let [columns, rows] = ranges(area, layout.split);
    let upright = Rect::from_x_y_ranges(columns[0].max..=columns[1].min, area.y_range());
    let level = Rect::from_x_y_ranges(area.x_range(), rows[0].max..=rows[1].min);
    let crossing = upright.intersect(level);
    for (name, rect, axes, cursor) in [
        ("Divider of the columns", upright, &[0][..], CursorIcon::ResizeHorizontal),
        ("Divider of the rows", level, &[1], CursorIcon::ResizeVertical),
        ("Middle of the views", crossing, &[0, 1], CursorIcon::Move),
    ] {
        let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click_and_drag());
        let response = response.accessible_name(name).on_hover_and_drag_cursor(cursor);
        if response.hovered() || response.dragged() {
            ui.painter().rect_filled(rect, 0, theme::SELECTED);
        }
        for &axis in axes {
            if response.double_clicked() {
                layout.split[axis] = ViewLayout::default().split[axis];
            } else if let Some(pos) = response.interact_pointer_pos().filter(|_| response.dragged())
            {
                layout.split[axis] = (pos[axis] - area.min[axis]) / area.size()[axis].max(1.0);
            }
        }
    }
    let [columns, rows] = ranges(area, layout.split);
    [0, 1, 2, 3].map(|place| Rect::from_x_y_ranges(columns[place % 2], rows[place / 2]))
}

/// Where the two columns are, and the two rows.
fn ranges(area: Rect, split: Vec2) -> [[Rangef; 2]; 2] {
    [0, 1].map(|axis| {
        let length = area.size()[axis].max(0.0);
        let least = (LEAST_VIEW_SIZE[axis] + GAP / 2.0).min(length / 2.0);
        let middle = area.min[axis] + (split[axis] * length).clamp(least, length - least);
        [
            Rangef::new(area.min[axis], middle - GAP / 2.0),
            Rangef::new(middle + GAP / 2.0, area.max[axis]),
        ]
    })
}
