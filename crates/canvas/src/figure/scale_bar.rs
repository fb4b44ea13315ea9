//! A bar of a round length, in the bottom right corner of a view.

use vello_cpu::kurbo::{Point, Rect};
use voxcarve_raycast::Subject;

use super::layout::MARGIN;
use super::marks::Marks;
use super::orientation::MARKER_EDGE;
use super::panel::Group;
use super::text::{Anchor, Text};
use crate::numbers::round_number_at_most;

/// Room for the longest usual length, "500 mm", and the space around it, in ems.
const LABEL_WIDTH: f64 = 5.0;

pub(super) fn draw(marks: &mut Marks, group: &Group, em: f64, notes: &mut Vec<String>) {
    let area = group.area;
    // The bar shares the bottom edge with a slice's letter, or with the 3D view's marker.
    let (mm_per_pixel, room, has_perspective) = match &group.first.subject {
        Subject::Slice(plane, _) => (plane.mm_per_pixel, area.width() / 2.0 - em, false),
        Subject::Volume(settings) => {
            let camera = &settings.camera;
            let mm_per_pixel = camera.mm_per_pixel(group.grid.centre_mm(), group.first.size());
            (mm_per_pixel, area.width() - MARKER_EDGE * em, !camera.orthographic)
        }
    };
    if !mm_per_pixel.is_normal() {
        let note = "There is no scale bar, as the scan's centre is behind the camera.";
        return notes.push(note.to_owned());
    }
    // In a narrow view the text shrinks, so that the bar keeps a useful length.
    let text_em = (0.9 * em).min(room / (1.6 * LABEL_WIDTH)).max(0.3 * em);
    let suitable = (area.width() / 4.0).min(group.first.area.width());
    let longest = suitable.min(room - LABEL_WIDTH * text_em).max(em);
    let length_mm = round_number_at_most(longest * mm_per_pixel);

    let right = (area.x1 - 0.6 * em).round();
    let middle = area.y1 - MARGIN * em / 2.0;
    let thickness = (0.22 * em).round();
    let top = (middle - thickness / 2.0).round();
    let bar = Rect::new(right - length_mm / mm_per_pixel, top, right, top + thickness);
    let ink = group.ink_at(bar.center());
    marks.rim(&bar, ink, em);
    marks.fill(&bar, ink.colour);
    let beside = Point::new(bar.x0 - 0.45 * text_em, bar.center().y);
    marks.text(&Text::new(&length_text(length_mm), text_em).at(beside, Anchor::Right), ink);

    if has_perspective {
        let above = Point::new(right, middle - 1.15 * text_em);
        let depth = Text::new("at the depth of the scan’s centre", 0.7 * text_em);
        marks.clipped(area, |marks| marks.text(&depth.at(above, Anchor::Right), ink));
        let note = "Under perspective the scale bar holds only at the depth of the scan's centre. \
                    With parallel rays it holds everywhere.";
        notes.push(note.to_owned());
    }
}

fn length_text(length_mm: f64) -> String {
    let (number, unit) = match length_mm {
        ..0.99e-3 => (length_mm * 1e6, "nm"),
        ..0.99 => (length_mm * 1e3, "µm"),
        ..990.0 => (length_mm, "mm"),
        _ => (length_mm / 1e3, "m"),
    };
    // Single precision drops the last digits, which are only rounding.
    format!("{} {unit}", number as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_round_and_in_a_unit_that_suits_it() {
        let texts =
            [73.0, 1.0, 0.3, 0.0007, 2600.0].map(|mm| length_text(round_number_at_most(mm)));
        assert_eq!(texts, ["50 mm", "1 mm", "200 µm", "500 nm", "2 m"]);
    }
}
