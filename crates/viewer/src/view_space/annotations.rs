//! What is drawn over a picture to say where it is: crosshair, letters, bars and the marker.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};
use voxcarve_canvas::numbers::round_number_at_most;
use voxcarve_canvas::{Canvas, OverlayBar, ViewId};
use voxcarve_raycast::{ColourMap, Window};
use voxcarve_volume::nalgebra::Vector3;

use super::frame::ViewFrame;
use crate::ui::{theme, widgets};

const INK: Color32 = Color32::from_rgb(214, 218, 226);
const MARGIN: f32 = 8.0;
const BAR_WIDTH: f32 = 6.0;

/// The height of a line of small text.
const TEXT_HEIGHT: f32 = 15.0;

/// Text that stays legible on any picture.
pub fn label(painter: &Painter, pos: Pos2, anchor: Align2, text: &str, size: f32) {
    let text = painter.layout_no_wrap(text.to_owned(), FontId::proportional(size), INK);
    let rect = anchor.anchor_size(pos, text.size());
    painter.rect_filled(rect.expand2(vec2(3.0, 0.0)), 3, Color32::from_black_alpha(170));
    painter.galley(rect.min, text, INK);
}

pub fn paint(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    if let Some(plane) = view.plane() {
        let inner = view.rect.shrink2(vec2(MARGIN, 3.0));
        let edges =
            [Align2::LEFT_CENTER, Align2::RIGHT_CENTER, Align2::CENTER_TOP, Align2::CENTER_BOTTOM];
        for (side, edge) in plane.sides().into_iter().zip(edges) {
            label(painter, edge.pos_in_rect(&inner), edge, &side, 14.0);
        }
        scale_bar(painter, view.rect, view.mm_per_point(plane.centre_mm));
        let style = &canvas.slice_style;
        let has_bar = !canvas.document.is_colour() && !style.colours_by_number;
        colour_bars(
            painter,
            view.rect,
            has_bar.then_some((style.window, style.colour_map)),
            canvas,
        );
        return;
    }
    marker(painter, view);
    if canvas.view.camera.orthographic {
        scale_bar(painter, view.rect, view.mm_per_point(canvas.view.camera.target_mm.into()));
    }
    let scan_bar = canvas.view.window().map(|window| (window, canvas.view.projection.colour_map));
    colour_bars(painter, view.rect, scan_bar, canvas);
}

/// On a slice, where the other two cross it, each in its view's colour. In 3D, a small cross.
pub fn crosshair(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(centre) = view.project(canvas.slices.crosshair_mm()) else { return };
    let [right, up, toward] = view.axes();
    for other in ViewId::ALL {
        let ViewId::Slice(axis) = other else { continue };
        let normal = canvas.slices.plane(axis).normal();
        let (along, reach) = match view.id {
            ViewId::Volume => (normal, 16.0),
            _ if other == view.id => continue,
            _ => (
                normal.cross(&toward),
                view.rect.size().length() + centre.distance(view.rect.center()),
            ),
        };
        let direction = vec2(along.dot(&right) as f32, -along.dot(&up) as f32);
        let stroke = Stroke::new(1.0, theme::SLICE_COLOURS[other.index()].gamma_multiply(0.55));
        // The gap leaves the voxel that is pointed at in plain sight.
        for direction in [direction, -direction] {
            painter.line_segment([centre + direction * 7.0, centre + direction * reach], stroke);
        }
    }
}

fn scale_bar(painter: &Painter, rect: Rect, mm_per_point: f64) {
    let length_mm = round_number_at_most(f64::from(rect.width() / 4.0).min(120.0) * mm_per_point);
    let end = rect.right_bottom() - vec2(MARGIN + 2.0, MARGIN + 2.0);
    let start = end - vec2((length_mm / mm_per_point) as f32, 0.0);
    let line = vec![start - vec2(0.0, 4.0), start, end, end - vec2(0.0, 4.0)];
    painter.line(line.clone(), Stroke::new(3.0, Color32::from_black_alpha(140)));
    painter.line(line, Stroke::new(1.0, INK));
    let text = format!("{} mm", length_mm as f32);
    label(painter, start.lerp(end, 0.5) - vec2(0.0, 3.0), Align2::CENTER_BOTTOM, &text, 11.0);
}

/// The scan's bar in the top right corner, and those of the overlays down the left edge from the
/// top, as many as there is room for above the letter.
fn colour_bars(painter: &Painter, rect: Rect, scan: Option<(Window, ColourMap)>, canvas: &Canvas) {
    if let Some((window, map)) = scan {
        let size = vec2(BAR_WIDTH, (rect.height() / 4.0).min(120.0));
        let bar =
            Rect::from_min_size(rect.right_top() + vec2(-MARGIN - size.x, MARGIN + 4.0), size);
        ramp(painter, bar, [bar.left_bottom(), bar.left_top()], vec2(size.x, 0.0), |at| {
            map.colour(at)
        });
        for (value, y) in window.ends().into_iter().zip([bar.bottom() - 3.0, bar.top() + 3.0]) {
            let text = widgets::rounded(value, window.width * 2.0);
            label(painter, pos2(bar.left() - 6.0, y), Align2::RIGHT_CENTER, &text, 11.0);
        }
    }
    let mut corner = rect.left_top() + vec2(MARGIN, 4.0);
    let width = (rect.width() / 5.0).min(110.0);
    for overlay in canvas.overlays().iter().rev() {
        let bars: Vec<_> = overlay.colour_bars().collect();
        let height = TEXT_HEIGHT + bars.len() as f32 * (BAR_WIDTH + TEXT_HEIGHT + 3.0);
        if bars.is_empty() || corner.y + height > rect.center().y - 10.0 {
            continue;
        }
        label(painter, corner, Align2::LEFT_TOP, &overlay.short_name(), 11.0);
        corner.y += TEXT_HEIGHT;
        for colours in bars {
            overlay_bar(painter, Rect::from_min_size(corner, vec2(width, BAR_WIDTH)), colours);
            corner.y += BAR_WIDTH + TEXT_HEIGHT + 3.0;
        }
    }
}

/// A horizontal bar, with the threshold under its left end.
fn overlay_bar(painter: &Painter, bar: Rect, colours: OverlayBar) {
    let ends = colours.ends;
    ramp(painter, bar, [bar.left_top(), bar.right_top()], vec2(0.0, bar.height()), |at| {
        colours.colour(at)
    });
    let places = [(bar.left_bottom(), Align2::LEFT_TOP), (bar.right_bottom(), Align2::RIGHT_TOP)];
    let width = (ends[1] - ends[0]).abs();
    // A mask has one value, which is usually a whole number.
    let count = if width == 0.0 { 1 } else { 2 };
    let span = if width == 0.0 && ends[0].fract() == 0.0 { 1e3 } else { 10.0 * width };
    for (value, (corner, anchor)) in ends.into_iter().zip(places).take(count) {
        let text = widgets::rounded(value, span);
        label(painter, corner + vec2(0.0, 2.0), anchor, &text, 11.0);
    }
}

/// Fills a bar with colours, which run along one of its edges.
fn ramp(
    painter: &Painter,
    bar: Rect,
    [from, to]: [Pos2; 2],
    across: Vec2,
    colour: impl Fn(f32) -> [u8; 3],
) {
    let mut mesh = egui::Mesh::default();
    for step in 0..=32 {
        let share = step as f32 / 32.0;
        let [red, green, blue] = colour(share);
        let edge = from.lerp(to, share);
        for at in [edge, edge + across] {
            mesh.colored_vertex(at, Color32::from_rgb(red, green, blue));
        }
        if step > 0 {
            mesh.add_triangle(2 * step - 2, 2 * step - 1, 2 * step);
            mesh.add_triangle(2 * step - 1, 2 * step, 2 * step + 1);
        }
    }
    painter.add(mesh);
    painter.rect_stroke(
        bar,
        0,
        Stroke::new(1.0, Color32::from_gray(80)),
        egui::StrokeKind::Outside,
    );
}

/// The patient's six directions as the camera sees them.
fn marker(painter: &Painter, view: &ViewFrame) {
    const REACH: f32 = 24.0;
    let centre = view.rect.left_bottom() + vec2(1.0, -1.0) * (REACH + MARGIN + 8.0);
    let mut ends: Vec<_> = (["R", "L", "A", "P", "S", "I"].into_iter().enumerate())
        .map(|(index, letter)| {
            let direction = Vector3::ith(index / 2, if index % 2 == 0 { 1.0 } else { -1.0 });
            let [right, up, toward] = view.axes().map(|axis| axis.dot(&direction) as f32);
            (toward, centre + vec2(right, -up) * REACH, letter, theme::SLICE_COLOURS[index / 2])
        })
        .collect();
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (toward, pos, letter, colour) in ends {
        let colour = theme::GUTTER.lerp_to_gamma(colour, 0.7 + 0.3 * toward);
        painter.line_segment([centre, pos], Stroke::new(1.2, colour));
        // Letters at the far ends would only crowd the near ones.
        if toward < -0.25 {
            painter.circle_filled(pos, 2.5, colour);
            continue;
        }
        painter.circle(pos, 8.0, theme::GUTTER, Stroke::new(1.2, colour));
        let ink = theme::GUTTER.lerp_to_gamma(Color32::WHITE, 0.85 + 0.15 * toward);
        painter.text(pos, Align2::CENTER_CENTER, letter, FontId::proportional(11.0), ink);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn scale_bars_have_round_lengths() {
        assert_eq!(
            [73.0, 20.0, 19.9, 0.3].map(super::round_number_at_most),
            [50.0, 20.0, 10.0, 0.2]
        );
    }
}
