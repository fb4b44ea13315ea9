//! Icons as lines on a 24-unit square, which stay sharp at any scale and need no font.

use egui::{Color32, Painter, Rect, Shape, Stroke, pos2};

use super::theme;

/// One piece of an icon; y runs down.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Line(&'static [[f32; 2]]),
    /// A closed line.
    Loop(&'static [[f32; 2]]),
    /// Centre and radius.
    Circle([f32; 2], f32),
    /// Centre and radius, filled.
    Dot([f32; 2], f32),
    /// Centre, radius, and the first and last angle in degrees, clockwise from the right.
    Arc([f32; 2], f32, [f32; 2]),
}

pub type Icon = &'static [Mark];

use Mark::{Arc, Line, Loop};

pub const OPEN: Icon = &[Loop(&[[3., 5.], [9., 5.], [11., 8.], [21., 8.], [21., 19.], [3., 19.]])];
pub const SAVE: Icon = &[
    Line(&[[4., 15.], [4., 20.], [20., 20.], [20., 15.]]),
    Line(&[[12., 3.], [12., 15.]]),
    Line(&[[7., 10.], [12., 15.], [17., 10.]]),
];
pub const UNDO: Icon = &[
    Line(&[[8., 4.], [3., 9.], [8., 14.]]),
    Line(&[[3., 9.], [15., 9.]]),
    Arc([15., 14.5], 5.5, [-90., 90.]),
    Line(&[[15., 20.], [9., 20.]]),
];
pub const REDO: Icon = &[
    Line(&[[16., 4.], [21., 9.], [16., 14.]]),
    Line(&[[21., 9.], [9., 9.]]),
    Arc([9., 14.5], 5.5, [90., 270.]),
    Line(&[[9., 20.], [15., 20.]]),
];
pub const MAXIMISE: Icon = &[Loop(&[[4., 4.], [20., 4.], [20., 20.], [4., 20.]])];
pub const QUAD: Icon = &[
    Loop(&[[4., 4.], [20., 4.], [20., 20.], [4., 20.]]),
    Line(&[[12., 4.], [12., 20.]]),
    Line(&[[4., 12.], [20., 12.]]),
];
pub const FIT: Icon = &[
    Line(&[[4., 9.], [4., 4.], [9., 4.]]),
    Line(&[[15., 4.], [20., 4.], [20., 9.]]),
    Line(&[[20., 15.], [20., 20.], [15., 20.]]),
    Line(&[[9., 20.], [4., 20.], [4., 15.]]),
    Mark::Dot([12., 12.], 2.5),
];

pub const SQUARE_TO: Icon = &[
    Line(&[[3., 20.], [21., 20.]]),
    Line(&[[10., 4.], [10., 20.]]),
    Line(&[[10., 14.], [16., 14.], [16., 20.]]),
];
pub const REMOVE: Icon = &[Line(&[[6., 6.], [18., 18.]]), Line(&[[18., 6.], [6., 18.]])];

pub const MENU: Icon =
    &[Mark::Dot([12., 5.], 2.), Mark::Dot([12., 12.], 2.), Mark::Dot([12., 19.], 2.)];
pub const LOCKED: Icon = &[
    Loop(&[[5., 11.], [19., 11.], [19., 21.], [5., 21.]]),
    Arc([12., 8.], 4.5, [140., 400.]),
    Mark::Dot([12., 16.], 2.),
];
pub const UNLOCKED: Icon =
    &[Loop(&[[5., 11.], [19., 11.], [19., 21.], [5., 21.]]), Arc([12., 7.], 4.5, [120., 330.])];

pub fn paint(painter: &Painter, icon: Icon, square: Rect, colour: Color32) {
    let scale = square.width() / 24.0;
    let place = |&[x, y]: &[f32; 2]| pos2(square.left() + x * scale, square.top() + y * scale);
    let stroke = Stroke::new((1.6 * scale).max(1.1), colour);
    painter.extend(icon.iter().map(|mark| match *mark {
        Line(points) => Shape::line(points.iter().map(place).collect(), stroke),
        Loop(points) => Shape::closed_line(points.iter().map(place).collect(), stroke),
        Mark::Circle(centre, radius) => {
            Shape::circle_stroke(place(&centre), radius * scale, stroke)
        }
        Mark::Dot(centre, radius) => Shape::circle_filled(place(&centre), radius * scale, colour),
        Arc(centre, radius, [first, last]) => {
            let points = (0..=20).map(|step| {
                let angle = egui::lerp(first..=last, step as f32 / 20.0).to_radians();
                place(&centre) + egui::Vec2::angled(angle) * radius * scale
            });
            Shape::line(points.collect(), stroke)
        }
    }));
}

/// A square button that shows only an icon. `name` is its tooltip and its accessible name.
pub fn button(ui: &mut egui::Ui, icon: Icon, name: &str) -> egui::Response {
    tinted_button(ui, icon, name, None)
}

/// A [`button`] that stands out while it is on, and is faint while it is off.
pub fn toggle(ui: &mut egui::Ui, icon: Icon, name: &str, is_on: bool) -> egui::Response {
    let colour = if is_on { theme::WARNING } else { theme::MUTED.gamma_multiply(0.6) };
    let response = tinted_button(ui, icon, name, Some(colour));
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_toggled(is_on.into()));
    response
}

fn tinted_button(
    ui: &mut egui::Ui,
    icon: Icon,
    name: &str,
    tint: Option<Color32>,
) -> egui::Response {
    let edge = ui.spacing().interact_size.y;
    let button = egui::Button::new("").frame_when_inactive(false).min_size(egui::Vec2::splat(edge));
    let response = ui.add(button).accessible_name(name);
    let colour = tint.unwrap_or_else(|| ui.style().interact(&response).text_color());
    let square = Rect::from_center_size(response.rect.center(), egui::Vec2::splat(edge - 5.0));
    paint(ui.painter(), icon, square, colour);
    response.on_hover_text(name)
}
