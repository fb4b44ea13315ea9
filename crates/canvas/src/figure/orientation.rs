//! Which way round a view is, and where a slice lies.

use vello_cpu::kurbo::{Circle, Line, Point, Vec2};
use voxcarve_raycast::{Camera, SlicePlane, Subject};
use voxcarve_volume::Grid;

use super::layout::MARGIN;
use super::marks::Marks;
use super::panel::{Group, Panel, SlicePosition};
use super::text::{Anchor, Text};
use crate::numbers::rounded;

/// The two ends of each world axis, the positive one first.
const SIDES: [[&str; 2]; 3] = [["R", "L"], ["A", "P"], ["S", "I"]];

/// The width and height of the 3D view's marker with its margin, in ems.
pub(super) const MARKER_EDGE: f64 = 5.6;

pub(super) fn draw_letters(marks: &mut Marks, group: &Group, em: f64) {
    match &group.first.subject {
        Subject::Slice(plane, _) => draw_edge_letters(marks, group, plane, em),
        Subject::Volume(settings) => draw_marker(marks, group, &settings.camera, em),
    }
}

fn draw_edge_letters(marks: &mut Marks, group: &Group, plane: &SlicePlane, em: f64) {
    let edges = group.area.inset(-MARGIN * em / 2.0);
    let Point { x, y } = edges.center();
    let places = [(edges.x0, y), (edges.x1, y), (x, edges.y0), (x, edges.y1)].map(Point::from);
    for (side, place) in plane.sides().into_iter().zip(places) {
        let text = Text::new(&side, 1.1 * em).at(place, Anchor::Centre);
        marks.text(&text, group.ink_at(place));
    }
}

/// The patient's six directions as the camera sees them.
fn draw_marker(marks: &mut Marks, group: &Group, camera: &Camera, em: f64) {
    let half_edge = MARKER_EDGE * em / 2.0;
    let centre = Point::new(group.area.x0 + half_edge, group.area.y1 - half_edge);
    let ink = group.ink_at(centre);
    let [red, green, blue, _] = ink.rim;
    let line_width = 0.06 * em;
    let [right, up, towards_eye] = camera.axes();
    let mut ends = Vec::new();
    for (axis, letters) in SIDES.into_iter().enumerate() {
        for (letter, sign) in letters.into_iter().zip([1.0, -1.0]) {
            let end = centre + Vec2::new(right[axis], -up[axis]) * (sign * 1.75 * em);
            ends.push((towards_eye[axis] * sign, end, letter));
        }
    }
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    for &(_, end, _) in &ends {
        marks.stroke(&Line::new(centre, end), line_width, ink.colour);
    }
    for (nearness, end, letter) in ends {
        // Letters at the far ends would only crowd the near ones.
        if nearness < -0.25 {
            marks.fill(&Circle::new(end, 0.14 * em), ink.colour);
            continue;
        }
        let disc = Circle::new(end, 0.58 * em);
        marks.fill(&disc, [red, green, blue, u8::MAX]);
        marks.stroke(&disc, line_width, ink.colour);
        marks.text(&Text::new(letter, 0.8 * em).at(end, Anchor::Centre), ink);
    }
}

/// Writes a slice's world coordinate. The window's "I 61.3 mm" could be taken for 161.3 in print.
pub(super) fn draw_position(marks: &mut Marks, panel: &Panel, grid: &Grid, em: f64) {
    let Some((position, plane)) = panel.position.zip(panel.plane()) else { return };
    let SlicePosition { axis, mm, tilt_degrees, caption } = position;
    let name = ["x", "y", "z"][axis as usize];
    let number = rounded(mm, plane.spacing_mm(grid) * 30.0).replace('-', "−");
    let (words, width_ems) = match tilt_degrees {
        Some(degrees) => (format!("{number} mm, turned {degrees:.1}°"), 11.5),
        None => (format!("{name} = {number} mm"), 7.5),
    };
    // All the captions of a mosaic get one size, which a long one fits in.
    let em = (0.85 * em).min(caption.height() / 1.4).min(caption.width() / width_ems);
    let (place, anchor) = if panel.area.contains(caption.center()) {
        (Point::new(caption.x0 + 0.6 * em, caption.center().y), Anchor::Left)
    } else {
        (caption.center(), Anchor::Centre)
    };
    let text = Text::new(&words, em).at(place, anchor);
    let ink = panel.ink_at(text.bounds.center(), grid);
    marks.clipped(caption, |marks| marks.text(&text, ink));
}
