//! Planes through a scan, and their outlines in a view.

use egui::{Color32, Painter, Pos2, Stroke, Vec2};
use voxcarve_raycast::ClipPlane;
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use super::frame::ViewFrame;

/// The normal has unit length.
pub fn point_and_normal(clip: &ClipPlane) -> (Point3<f64>, Vector3<f64>) {
    (clip.point_mm.into(), Vector3::from(clip.normal).try_normalize(0.0).unwrap_or(Vector3::y()))
}

/// The same plane, facing the other way.
pub fn reversed(plane: &ClipPlane) -> ClipPlane {
    ClipPlane::new(plane.point_mm, plane.normal.map(|part| -part))
}

/// Each edge of a box, as indices of corners whose bits are x, y and z.
pub fn box_edges() -> impl Iterator<Item = [usize; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|bit| [corner, corner | bit]));
    pairs.filter(|[from, to]| from != to)
}

/// Draws the line along which a plane leaves the scan.
pub fn paint_plane(
    painter: &Painter,
    view: &ViewFrame,
    grid: &Grid,
    plane: &ClipPlane,
    colour: Color32,
) {
    let (point, normal) = point_and_normal(plane);
    let corners = grid.corners_mm(&grid.bounds());
    let crossings = box_edges().filter_map(|edge| {
        let [from, to] = edge.map(|corner| corners[corner]);
        let [before, after] = [from, to].map(|end| (end - point).dot(&normal));
        ((before < 0.0) != (after < 0.0)).then(|| from.lerp(&to, before / (before - after)))
    });
    let mut outline: Vec<Pos2> = crossings.filter_map(|at| view.project(at)).collect();
    let middle =
        outline.iter().fold(Vec2::ZERO, |sum, at| sum + at.to_vec2()) / outline.len() as f32;
    outline
        .sort_by(|a, b| (a.to_vec2() - middle).angle().total_cmp(&(b.to_vec2() - middle).angle()));
    for (index, &from) in outline.iter().enumerate() {
        painter
            .line_segment([from, outline[(index + 1) % outline.len()]], Stroke::new(1.0, colour));
    }
}
