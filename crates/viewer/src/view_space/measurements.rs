//! Lines, angles and named points as a view shows them, and which part of one is under the pointer.

use std::f32::consts::{PI, TAU};

use egui::{Align2, Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};
use voxcarve_canvas::{Canvas, MeasuredShape, Measurement};

use super::annotations;
use super::frame::ViewFrame;
use crate::ui::theme;

const POINT_GRAB_RADIUS: f32 = 8.0;
const LINE_GRAB_RADIUS: f32 = 5.0;
const ARC_RADIUS: f32 = 16.0;
const DASH_LENGTH: f32 = 5.0;
const SHADOW: Color32 = Color32::from_black_alpha(130);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The point with this index.
    Point(usize),
    Whole,
}

/// A measurement's points in a view that shows at least one of them.
struct Projected {
    positions: Vec<Pos2>,
    is_shown: Vec<bool>,
}

impl Projected {
    fn new(measurement: &Measurement, view: &ViewFrame, canvas: &Canvas) -> Option<Self> {
        let slice = view.plane().map(|plane| (plane, &canvas.slice_style));
        let is_shown = measurement.shown_points(slice, canvas.document.grid());
        let points_mm = measurement.shape.points_mm().into_iter();
        let positions = points_mm.map(|point| view.project(point)).collect::<Option<_>>()?;
        is_shown.contains(&true).then_some(Self { positions, is_shown })
    }

    fn point_at(&self, pos: Pos2) -> Option<Part> {
        let distance = |&index: &usize| self.positions[index].distance(pos);
        let shown = (0..self.positions.len()).filter(|&index| self.is_shown[index]);
        let nearest = shown.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        (distance(&nearest) < POINT_GRAB_RADIUS).then_some(Part::Point(nearest))
    }

    fn line_at(&self, pos: Pos2) -> Option<Part> {
        let is_near = |ends: &[Pos2]| {
            let along = ends[1] - ends[0];
            let share = (pos - ends[0]).dot(along) / along.length_sq().max(1e-6);
            pos.distance(ends[0] + along * share.clamp(0.0, 1.0)) < LINE_GRAB_RADIUS
        };
        self.positions.windows(2).any(is_near).then_some(Part::Whole)
    }
}

/// The index of the measurement that a press would take, and its part. Points come before lines,
/// and later measurements before earlier ones.
pub fn under(
    pos: Pos2,
    view: &ViewFrame,
    measurements: &[Measurement],
    canvas: &Canvas,
) -> Option<(usize, Part)> {
    [Projected::point_at, Projected::line_at].into_iter().find_map(|part_at| {
        measurements.iter().enumerate().rev().find_map(|(index, measurement)| {
            Some((index, part_at(&Projected::new(measurement, view, canvas)?, pos)?))
        })
    })
}

pub fn paint_all(
    painter: &Painter,
    view: &ViewFrame,
    measurements: &[Measurement],
    canvas: &Canvas,
) {
    for measurement in measurements {
        paint(painter, view, measurement, canvas, theme::WARNING);
    }
}

pub fn paint(
    painter: &Painter,
    view: &ViewFrame,
    measurement: &Measurement,
    canvas: &Canvas,
    colour: Color32,
) {
    let Some(Projected { positions, is_shown }) = Projected::new(measurement, view, canvas) else {
        return paint_crossings(painter, view, &measurement.shape, colour);
    };
    for stroke in [Stroke::new(3.0, SHADOW), Stroke::new(1.3, colour)] {
        for (ends, is_shown) in positions.windows(2).zip(is_shown.windows(2)) {
            // A line that leaves the slice is longer than it looks.
            if is_shown.contains(&false) {
                paint_dashes(painter, [ends[0], ends[1]], stroke);
            } else {
                painter.line_segment([ends[0], ends[1]], stroke);
            }
        }
        if let [from, vertex, to] = positions[..] {
            painter.line(arc(vertex, [from - vertex, to - vertex]), stroke);
        }
    }
    let radius = if positions.len() == 1 { 4.0 } else { 3.0 };
    for (&pos, _) in positions.iter().zip(is_shown).filter(|(_, is_shown)| *is_shown) {
        painter.circle(pos, radius, colour, Stroke::new(1.0, SHADOW));
    }
    let text = measurement.text();
    if !text.is_empty() {
        let (foot, outward) = place_of_text(&positions);
        let anchor = Align2([outward.x, outward.y].map(|part| match part {
            ..-0.3 => egui::Align::Max,
            0.3.. => egui::Align::Min,
            _ => egui::Align::Center,
        }));
        annotations::label(painter, foot + outward * 10.0, anchor, &text, 13.0);
    }
}

/// A point of the measurement, and the direction from there in which its text covers none of it.
fn place_of_text(positions: &[Pos2]) -> (Pos2, Vec2) {
    let (foot, outward) = match *positions {
        [from, to] => {
            let across = (to - from).rot90();
            (from.lerp(to, 0.5), if across.y > 0.01 * across.x { -across } else { across })
        }
        [from, vertex, to] => (vertex, (vertex - from).normalized() + (vertex - to).normalized()),
        _ => (positions[0], Vec2::ZERO),
    };
    (foot, if outward.length() > 1e-3 { outward } else { vec2(1.0, -1.0) }.normalized())
}

/// The shorter way around a vertex from one arm to the other.
fn arc(vertex: Pos2, [first, second]: [Vec2; 2]) -> Vec<Pos2> {
    let radius = ARC_RADIUS.min(first.length().min(second.length()) / 2.0);
    let sweep = (second.angle() - first.angle() + PI).rem_euclid(TAU) - PI;
    let angles = (0..=16).map(|step| first.angle() + sweep * step as f32 / 16.0);
    angles.map(|angle| vertex + Vec2::angled(angle) * radius).collect()
}

/// Only the part near the view is dashed, since a far end would take millions of dashes.
pub fn paint_dashes(painter: &Painter, [from, to]: [Pos2; 2], stroke: Stroke) {
    let area = painter.clip_rect();
    let direction = (to - from).normalized();
    let middle = (area.center() - from).dot(direction);
    let reach = area.size().length() / 2.0;
    let ends = [(middle - reach).max(0.0), (middle + reach).min(from.distance(to))];
    let path = ends.map(|distance| from + direction * distance);
    if ends[0] < ends[1] && path[0].distance(path[1]) <= 4.0 * reach {
        painter.extend(Shape::dashed_line(&path, stroke, DASH_LENGTH, DASH_LENGTH));
    }
}

/// Rings where lines pass through a slice that holds none of their points.
fn paint_crossings(painter: &Painter, view: &ViewFrame, shape: &MeasuredShape, colour: Color32) {
    let Some(plane) = view.plane() else { return };
    for ends in shape.points_mm().windows(2) {
        if let Some(pos) = plane.crossing([ends[0], ends[1]]).and_then(|at| view.project(at)) {
            painter.circle_stroke(pos, 3.5, Stroke::new(3.0, SHADOW));
            painter.circle_stroke(pos, 3.5, Stroke::new(1.0, colour));
        }
    }
}
