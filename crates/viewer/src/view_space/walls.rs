//! Convex shapes as lists of walls whose normals point inward, and the lines where walls meet.

use egui::{Color32, Painter, Pos2, Stroke, vec2};
use voxcarve_raycast::{ClipPlane, CropBox};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use super::frame::ViewFrame;
use super::hidden::wall_tolerance_mm;
use super::planes::point_and_normal;

const TICK_SPACING: f32 = 12.0;
const TICK_LENGTH: f32 = 4.0;

pub type Segment = [Point3<f64>; 2];

/// The lesser and then the greater wall of each axis.
pub fn of_box(crop: &CropBox) -> [ClipPlane; 6] {
    std::array::from_fn(|wall| {
        let (corner, sign) = [(crop.min_mm, 1.0), (crop.max_mm, -1.0)][wall % 2];
        ClipPlane::new(corner, Vector3::ith(wall / 2, sign).into())
    })
}

pub fn of_scan(grid: &Grid) -> [ClipPlane; 6] {
    let [first, .., last] = grid.corners_mm(&grid.bounds());
    std::array::from_fn(|wall| {
        let (corner, sign) = [(first, 1.0), (last, -1.0)][wall % 2];
        let rising = grid.voxel_from_world().fixed_view::<1, 3>(wall / 2, 0).transpose();
        ClipPlane::new(corner.into(), (rising * sign).into())
    })
}

/// The four sides of a slice's view. The 3D view has none.
pub fn of_view(view: &ViewFrame) -> Vec<ClipPlane> {
    let [right, up, _] = view.axes();
    let top_left = view.rect.left_top();
    let bottom_right = view.rect.right_bottom();
    let sides = [(top_left, right), (top_left, -up), (bottom_right, -right), (bottom_right, up)];
    let wall = |(corner, inward): (Pos2, Vector3<f64>)| {
        Some(ClipPlane::new(view.on_plane(corner)?.into(), inward.into()))
    };
    sides.into_iter().filter_map(wall).collect()
}

/// The part of the line where two planes meet that is within a closed shape.
pub fn intersection(planes: [&ClipPlane; 2], shape: &[ClipPlane], grid: &Grid) -> Option<Segment> {
    let [(first_point, first), (second_point, second)] = planes.map(point_and_normal);
    let along = first.cross(&second).try_normalize(1e-6)?;
    let across = first.cross(&along);
    let origin =
        first_point + across * (second_point - first_point).dot(&second) / across.dot(&second);
    let mut start = f64::NEG_INFINITY;
    let mut end = f64::INFINITY;
    for (point, normal) in shape.iter().map(point_and_normal) {
        let inside_mm = (origin - point).dot(&normal) + wall_tolerance_mm(grid);
        let slope = along.dot(&normal);
        if slope > 1e-9 {
            start = start.max(-inside_mm / slope);
        } else if slope < -1e-9 {
            end = end.min(-inside_mm / slope);
        } else if inside_mm < 0.0 {
            return None;
        }
    }
    (start < end && (end - start).is_finite()).then(|| [start, end].map(|mm| origin + along * mm))
}

/// Where a slice cuts one wall of a shape, as far as that is in view.
pub fn on_slice(
    view: &ViewFrame,
    wall: &ClipPlane,
    shape: &[ClipPlane],
    grid: &Grid,
) -> Option<Segment> {
    let slice = view.plane()?;
    let slice = ClipPlane::new(slice.centre_mm.into(), slice.normal().into());
    intersection([&slice, wall], &[shape, &of_view(view)].concat(), grid)
}

/// Draws a wall's line on a slice, with ticks on the side that is hidden in 3D.
pub fn paint_ticked(
    painter: &Painter,
    view: &ViewFrame,
    segment: Segment,
    hidden_side: Vector3<f64>,
    colour: Color32,
) {
    let [Some(from), Some(to)] = segment.map(|end| view.project(end)) else { return };
    let [right, up, _] = view.axes().map(|axis| axis.dot(&hidden_side) as f32);
    let tick = vec2(right, -up).normalized() * TICK_LENGTH;
    let stroke = Stroke::new(1.0, colour);
    // A dark line under it lets it show on bright tissue.
    painter.line_segment([from, to], Stroke::new(3.0, Color32::from_black_alpha(110)));
    painter.line_segment([from, to], stroke);
    let length = from.distance(to).min(view.rect.size().length());
    let count = (length / TICK_SPACING) as usize;
    for index in 0..count {
        let foot = from.lerp(to, (index as f32 + 0.5) / count as f32);
        painter.line_segment([foot, foot + tick], stroke);
    }
}

/// Draws where a slice cuts the walls of a hidden part, within the scan.
pub fn paint_hidden_on_slice(
    painter: &Painter,
    view: &ViewFrame,
    walls: &[ClipPlane],
    grid: &Grid,
    colour: Color32,
) {
    let shape = [walls, &of_scan(grid)].concat();
    for wall in walls {
        if let Some(segment) = on_slice(view, wall, &shape, grid) {
            paint_ticked(painter, view, segment, point_and_normal(wall).1, colour);
        }
    }
}

/// Draws a line between two world points, unless one is behind the camera.
pub fn paint_line(painter: &Painter, view: &ViewFrame, segment: Segment, stroke: Stroke) {
    if let [Some(from), Some(to)] = segment.map(|end| view.project(end)) {
        painter.line_segment([from, to], stroke);
    }
}
