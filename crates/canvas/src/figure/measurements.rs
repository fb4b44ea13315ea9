//! The ruler's lines, each in the panels that show one of its ends.

use vello_cpu::kurbo::{Circle, Line, Point, Rect, Stroke, Vec2};
use voxcarve_volume::Grid;

use super::marks::{Ink, Marks, stroked};
use super::panel::Panel;
use super::text::{Anchor, Text};
use crate::Measurement;

/// Amber stands out from grey and from most tissue.
const INK: Ink = Ink { colour: [255, 208, 64, 255], rim: [0, 0, 0, 220] };

pub(super) fn draw(
    marks: &mut Marks,
    measurements: &[Measurement],
    panels: &[Panel],
    grid: &Grid,
    em: f64,
    notes: &mut Vec<String>,
) {
    let mut is_drawn = vec![false; measurements.len()];
    for panel in panels {
        let em = (0.9 * em).min(panel.area.width() / 10.0);
        marks.clipped(panel.area, |marks| {
            let mut lines = Vec::new();
            let mut lengths = Vec::new();
            for (measurement, is_drawn) in measurements.iter().zip(&mut is_drawn) {
                if let Some(line) = draw_line(marks, measurement, panel, grid, em) {
                    lines.push(line);
                    lengths.push(Text::new(&measurement.text(), em));
                    *is_drawn = true;
                }
            }
            let mut labels: Vec<Text> = Vec::new();
            for (&line, length) in lines.iter().zip(lengths) {
                let is_free = |area: Rect| {
                    !labels.iter().any(|label| label.bounds.overlaps(area))
                        && !lines.iter().any(|&line| part_within(line, area).is_some())
                };
                labels.push(place_label(length, line, panel.area, is_free));
            }
            for label in &labels {
                // It lies over tissue, and so needs a wider rim than text in a margin.
                marks.rim(&label.outline, INK, 1.6 * em);
                marks.text(label, INK);
            }
        });
    }
    for (measurement, _) in measurements.iter().zip(is_drawn).filter(|(_, is_drawn)| !is_drawn) {
        let length = measurement.text();
        notes.push(format!("The measurement of {length} lies outside what the figure shows."));
    }
}

/// Returns the part of the line that shows, if any does.
fn draw_line(
    marks: &mut Marks,
    measurement: &Measurement,
    panel: &Panel,
    grid: &Grid,
    em: f64,
) -> Option<Line> {
    let shown = measurement.shown_ends(panel.plane(), grid);
    if !shown.contains(&true) {
        return None;
    }
    let [from, to] = measurement.ends_mm;
    let ends = [panel.project(from)?, panel.project(to)?];
    let line = part_within(Line::new(ends[0], ends[1]), panel.area)?;
    let mut stroke = Stroke::new((0.1 * em).max(1.0));
    if shown.contains(&false) {
        // A line that leaves the slice is longer than it looks.
        stroke = stroke.with_dashes(0.0, [0.35 * em, 0.35 * em]);
    }
    let outline = stroked(&line, &stroke);
    let dots: Vec<_> = (ends.into_iter().zip(shown))
        .filter(|&(end, is_shown)| is_shown && panel.area.contains(end))
        .map(|(end, _)| Circle::new(end, 0.16 * em))
        .collect();
    marks.rim(&outline, INK, 0.6 * em);
    for dot in &dots {
        marks.rim(dot, INK, 0.6 * em);
        marks.fill(dot, INK.colour);
    }
    marks.fill(&outline, INK.colour);
    Some(line)
}

/// Liang and Barsky's clipping. An end near the camera's plane projects almost to infinity.
fn part_within(line: Line, area: Rect) -> Option<Line> {
    let Line { p0: start, p1: end } = line;
    let mut enters = 0.0_f64;
    let mut leaves = 1.0_f64;
    for (from, to, low, high) in
        [(start.x, end.x, area.x0, area.x1), (start.y, end.y, area.y0, area.y1)]
    {
        if from.max(to) < low || from.min(to) > high {
            return None;
        }
        if from != to {
            let [at_low, at_high] = [low, high].map(|edge| (edge - from) / (to - from));
            enters = enters.max(at_low.min(at_high));
            leaves = leaves.min(at_low.max(at_high));
        }
    }
    let part = Line::new(start.lerp(end, enters), start.lerp(end, leaves));
    let is_inside = |point| area.inset(1.0).contains(point);
    (enters <= leaves && is_inside(part.p0) && is_inside(part.p1)).then_some(part)
}

/// Puts a length beside its line: at the middle, unless that place is not free.
fn place_label(text: Text, line: Line, area: Rect, is_free: impl Fn(Rect) -> bool) -> Text {
    let em = text.em;
    let half = text.bounds.size().to_vec2() / 2.0;
    let along = line.p1 - line.p0;
    let across =
        if along.length() > 1e-6 { along.turn_90().normalize() } else { Vec2::new(0.0, 1.0) };
    // Above the line, or to the right of an upright one.
    let across = if across.y > 0.01 * across.x { -across } else { across };
    let clearance = half.x * across.x.abs() + half.y * across.y.abs() + 0.4 * em;
    let room = area.inflate(-half.x - 0.2 * em, -half.y - 0.2 * em);
    let place = |(fraction, side): (f64, f64)| {
        let Point { x, y } = line.p0.lerp(line.p1, fraction) + across * (side * clearance);
        Point::new(x.min(room.x1).max(room.x0), y.min(room.y1).max(room.y0))
    };
    let has_room = |&centre: &Point| {
        is_free(Rect::from_center_size(centre, text.bounds.size()).inset(0.2 * em))
    };
    let fractions = [0.5, 0.25, 0.75, 0.1, 0.9].into_iter();
    let mut places = fractions.flat_map(|fraction| [(fraction, 1.0), (fraction, -1.0)]).map(place);
    let centre = places.find(has_room).unwrap_or(place((0.5, 1.0)));
    text.at(centre, Anchor::Centre)
}
