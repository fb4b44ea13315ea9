//! Draws seed strokes over the views, as wide as the brush that made them.
//!
//! A stroke is a row of opaque discs, since translucent ones would show where they overlap.

use egui::{Color32, Painter, Pos2, Shape, Stroke};
use voxcarve_document::Document;
use voxcarve_raycast::SlicePlane;
use voxcarve_volume::nalgebra::Point3;

use crate::scan::SeedStroke;
use crate::view_space::ViewFrame;

const RIM_WIDTH: f32 = 1.2;
/// A thinner stroke would be lost in a view of the whole scan.
const LEAST_RADIUS: f32 = 2.0;
const OUTSIDE_FILL: Color32 = Color32::from_rgb(16, 18, 24);
pub(super) const OUTSIDE_RIM: Color32 = Color32::from_rgb(255, 96, 86);

/// What a view shows of the brush at one point of a stroke.
enum Dab {
    Disc {
        centre: Pos2,
        radius: f32,
    },
    /// A flat brush, where another slice cuts it.
    Bar {
        ends: [Pos2; 2],
        width: f32,
    },
}

/// An inside stroke has its label's colour and a white rim. An outside one is black with a red rim.
pub(super) fn paint(painter: &Painter, view: &ViewFrame, stroke: &SeedStroke, document: &Document) {
    let [rim, fill] = match stroke.label {
        Some(label) => {
            let [red, green, blue] = document.label_names().style(label).rgb;
            [Color32::WHITE, Color32::from_rgb(red, green, blue)]
        }
        None => [OUTSIDE_RIM, OUTSIDE_FILL],
    };
    let dabs = dabs(view, stroke, document);
    painter.extend(dabs.iter().map(|dab| dab.shape(0.0, rim)));
    painter.extend(dabs.iter().map(|dab| dab.shape(RIM_WIDTH, fill)));
}

fn dabs(view: &ViewFrame, stroke: &SeedStroke, document: &Document) -> Vec<Dab> {
    let radius_mm = stroke.line.radius_mm;
    let flat_in = stroke.slice.as_ref().map(|slice| (slice, slice.spacing_mm(document.grid())));
    let points = &stroke.line.points_mm;
    let mut dabs = Vec::new();
    let mut last_mm: Option<Point3<f64>> = None;
    for (index, point) in points.iter().enumerate() {
        let Some(centre_mm) = point.map(Point3::from) else {
            last_mm = None;
            continue;
        };
        // A line that goes to and fro through a slanted slice may have no point near it.
        let before_mm = index.checked_sub(1).and_then(|before| points[before]).map(Point3::from);
        let slanted = view.plane().filter(|plane| plane.layer_axis(document.grid()).is_none());
        if let Some((plane, before_mm)) = slanted.zip(before_mm)
            && let Some(crossing_mm) = plane.crossing([before_mm, centre_mm])
        {
            dabs.extend(Dab::new(view, crossing_mm, radius_mm, flat_in));
        }
        let is_end = points.get(index + 1).is_none_or(Option::is_none);
        // Discs a third of their radius apart already make a smooth edge.
        if !is_end && last_mm.is_some_and(|last| (centre_mm - last).norm() < radius_mm / 3.0) {
            continue;
        }
        last_mm = Some(centre_mm);
        dabs.extend(Dab::new(view, centre_mm, radius_mm, flat_in));
    }
    dabs
}

impl Dab {
    /// `flat_in` is the slice that a flat brush lies in, and its thickness.
    fn new(
        view: &ViewFrame,
        centre_mm: Point3<f64>,
        radius_mm: f64,
        flat_in: Option<(&SlicePlane, f64)>,
    ) -> Option<Self> {
        let centre = view.project(centre_mm)?;
        let points = |mm: f64| (mm / view.mm_per_point(centre_mm)) as f32;
        let Some(plane) = view.plane() else {
            return Some(Self::Disc { centre, radius: points(radius_mm).max(LEAST_RADIUS) });
        };
        let height_mm =
            |point_mm: Point3<f64>, of: &SlicePlane| (point_mm - of.centre_mm).dot(&of.normal());
        let half_chord_mm = |off_mm: f64| {
            (off_mm.abs() < radius_mm).then(|| (radius_mm.powi(2) - off_mm.powi(2)).sqrt())
        };
        let Some((slice, thickness_mm)) = flat_in else {
            let cut_mm = half_chord_mm(height_mm(centre_mm, plane))?;
            return Some(Self::Disc { centre, radius: points(cut_mm).max(LEAST_RADIUS) });
        };
        // On a slanted slice the line goes to and fro through it.
        let centre_mm = centre_mm - slice.normal() * height_mm(centre_mm, slice);
        let off_plane_mm = height_mm(centre_mm, plane);
        let Some(along) = slice.normal().cross(&plane.normal()).try_normalize(1e-3) else {
            let radius = points(radius_mm).max(LEAST_RADIUS);
            return (off_plane_mm.abs() < thickness_mm / 2.0)
                .then_some(Self::Disc { centre, radius });
        };
        // The slices may have been turned since the stroke, so the two can meet at any angle.
        let across = along.cross(&slice.normal());
        let to_cut_mm = -off_plane_mm / across.dot(&plane.normal());
        let middle_mm = centre_mm + across * to_cut_mm;
        let reach = along * half_chord_mm(to_cut_mm)?;
        let ends = [view.project(middle_mm - reach)?, view.project(middle_mm + reach)?];
        Some(Self::Bar { ends, width: points(thickness_mm).max(2.0 * LEAST_RADIUS) })
    }

    fn shape(&self, inset: f32, colour: Color32) -> Shape {
        match *self {
            Self::Disc { centre, radius } => Shape::circle_filled(centre, radius - inset, colour),
            Self::Bar { ends, width } => {
                Shape::line_segment(ends, Stroke::new(width - 2.0 * inset, colour))
            }
        }
    }
}
