//! Lines, angles and named points, each in the panels that show one of its points.

use vello_cpu::kurbo::{Circle, Line, Point, Rect, Stroke, Vec2};
use voxcarve_raycast::Subject;
use voxcarve_volume::Grid;

use super::marks::{Ink, Marks, stroked};
use super::panel::Panel;
use super::text::{Anchor, Text};
use crate::{MeasuredShape, Measurement};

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
            let mut texts = Vec::new();
            for (measurement, is_drawn) in measurements.iter().zip(&mut is_drawn) {
                let drawn = draw_shape(marks, measurement, panel, grid, em);
                if let Some(beside) = line_to_label(measurement, &drawn) {
                    texts.push((beside, Text::new(&measurement.text(), em)));
                    *is_drawn = true;
                }
                lines.extend(drawn);
            }
            let mut labels: Vec<Text> = Vec::new();
            for (beside, text) in texts {
                let is_free = |area: Rect| {
                    !labels.iter().any(|label| label.bounds.overlaps(area))
                        && !lines.iter().any(|&line| part_within(line, area).is_some())
                };
                labels.push(place_label(text, beside, panel.area, is_free));
            }
            for label in &labels {
                // It lies over tissue, and so needs a wider rim than text in a margin.
                marks.rim(&label.outline, INK, 1.6 * em);
                marks.text(label, INK);
            }
        });
    }
    for (measurement, _) in measurements.iter().zip(is_drawn).filter(|(_, is_drawn)| !is_drawn) {
        let what = match measurement.shape {
            MeasuredShape::Point(_) => format!("point {}", measurement.name),
            _ => format!("measurement of {}", measurement.text()),
        };
        notes.push(format!("The {} lies outside what the figure shows.", what.trim_end()));
    }
}

/// Returns the parts of its lines that show. A point is a line of no length.
fn draw_shape(
    marks: &mut Marks,
    measurement: &Measurement,
    panel: &Panel,
    grid: &Grid,
    em: f64,
) -> Vec<Line> {
    let slice = match &panel.subject {
        Subject::Slice(plane, style) => Some((plane, &**style)),
        Subject::Volume(_) => None,
    };
    let shown = measurement.shown_points(slice, grid);
    let points = measurement.shape.points_mm().into_iter().map(|point| panel.project(point));
    let Some(points) = points.collect::<Option<Vec<_>>>().filter(|_| shown.contains(&true)) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    let mut outlines = Vec::new();
    for (ends, shown) in points.windows(2).zip(shown.windows(2)) {
        let Some(line) = part_within(Line::new(ends[0], ends[1]), panel.area) else { continue };
        let mut stroke = Stroke::new((0.1 * em).max(1.0));
        if shown.contains(&false) {
            // A line that leaves the slice is longer than it looks.
            stroke = stroke.with_dashes(0.0, [0.35 * em, 0.35 * em]);
        }
        lines.push(line);
        outlines.push(stroked(&line, &stroke));
    }
    for outline in &outlines {
        marks.rim(outline, INK, 0.6 * em);
    }
    let is_lone = points.len() == 1;
    for (point, is_shown) in points.into_iter().zip(shown) {
        if is_shown && panel.area.contains(point) {
            let dot = Circle::new(point, if is_lone { 0.22 * em } else { 0.16 * em });
            marks.rim(&dot, INK, 0.6 * em);
            marks.fill(&dot, INK.colour);
            lines.extend(is_lone.then(|| Line::new(point, point)));
        }
    }
    for outline in &outlines {
        marks.fill(outline, INK.colour);
    }
    lines
}

/// The line that a measurement's text goes beside. For an angle, it is a short line through the
/// vertex, square to the bisector.
fn line_to_label(measurement: &Measurement, drawn: &[Line]) -> Option<Line> {
    match (measurement.shape, drawn) {
        (MeasuredShape::Angle(_), [first, second]) => {
            let outward = |along: Vec2| along / along.length().max(1e-6);
            let across = outward(second.p1 - second.p0) - outward(first.p0 - first.p1);
            Some(Line::new(first.p1 - across, first.p1 + across))
        }
        _ => drawn.first().copied(),
    }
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

/// Puts a text beside its line: at the middle, unless that place is not free.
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
