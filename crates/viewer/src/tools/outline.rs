//! The outline of the brush's ball.

use std::f32::consts::TAU;

use anyhow::Result;
use egui::{Color32, Painter, Shape, Stroke, Vec2};
use voxcarve_raycast::FrozenDepth;
use voxcarve_volume::nalgebra::Point3;

use crate::view_space::{Pointer, ViewFrame};

const SPOKES: usize = 48;

/// A dark line under a bright one shows on any picture.
pub fn strokes(colour: Color32) -> [Stroke; 2] {
    [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.3, colour)]
}

/// Where a slice cuts the ball, if the view is a slice and it does.
pub fn on_slice(
    painter: &Painter,
    view: &ViewFrame,
    centre_mm: Point3<f64>,
    radius_mm: f64,
    colour: Color32,
) {
    let Some((plane, centre)) = view.plane().zip(view.project(centre_mm)) else { return };
    let off_plane_mm = (centre_mm - plane.centre_mm).dot(&plane.normal());
    if off_plane_mm.abs() < radius_mm {
        let cut_mm = (radius_mm.powi(2) - off_plane_mm.powi(2)).sqrt();
        for stroke in strokes(colour) {
            painter.circle_stroke(centre, (cut_mm / view.mm_per_point(centre_mm)) as f32, stroke);
        }
    }
}

/// Where the visible surface leaves the ball, found by bisection along spokes from the pointer,
/// inside a faint circle of the ball's whole reach.
pub fn on_surface(
    painter: &Painter,
    pointer: &Pointer,
    surface: &FrozenDepth,
    centre_mm: Point3<f64>,
    radius_mm: f64,
    colour: Color32,
) -> Result<()> {
    let reach = (radius_mm / pointer.view.mm_per_point(centre_mm)) as f32;
    let direction = |spoke: usize| Vec2::angled(TAU * spoke as f32 / SPOKES as f32);
    let mut lengths = [0.0; SPOKES];
    for (spoke, length) in lengths.iter_mut().enumerate() {
        for halving in 1..=6 {
            let tried = *length + reach / (1 << halving) as f32;
            let hit = surface.pick(pointer.view.pixel(pointer.pos + direction(spoke) * tried))?;
            if hit.is_some_and(|hit| (hit.position_mm - centre_mm).norm() <= radius_mm) {
                *length = tried;
            }
        }
    }
    let smoothed = (0..SPOKES).map(|spoke| {
        let near = [SPOKES - 1, 0, 0, 1].map(|offset| lengths[(spoke + offset) % SPOKES]);
        pointer.pos + direction(spoke) * near.iter().sum::<f32>() / 4.0
    });
    let ring: Vec<_> = smoothed.collect();
    painter.circle_stroke(pointer.pos, reach, Stroke::new(1.0, colour.gamma_multiply(0.3)));
    painter.extend(strokes(colour).map(|stroke| Shape::closed_line(ring.clone(), stroke)));
    Ok(())
}
