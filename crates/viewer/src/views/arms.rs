//! The arms of the crosshair, where the other two slices cross a view: the grips that turn them,
//! and the faces of their slabs.

use egui::{Color32, Painter, Pos2, Stroke, Vec2, vec2};
use voxcarve_canvas::{Canvas, SLICE_AXES, ViewId};
use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Vector3;

use crate::settings::Settings;
use crate::tools::Tool;
use crate::ui::theme;
use crate::view_space::measurements::paint_dashes;
use crate::view_space::{Pointer, ViewFrame};

/// How far the grips are from the crosshair, as a share of the view's shorter side.
const GRIP_SHARE: f32 = 0.36;
const GRAB_RADIUS: f32 = 7.0;
/// Nearer the crosshair than this, the least movement would spin the slices.
const DEAD_RADIUS: f32 = 10.0;

struct Arm {
    /// The slice that it stands for.
    axis: WorldAxis,
    /// A unit vector.
    along: Vec2,
    /// How far it moves in the view as its slice moves by a millimetre.
    shift_per_mm: Vec2,
}

/// The crosshair's place in a slice's view, and the two lines through it.
fn arms(view: &ViewFrame, canvas: &Canvas) -> Option<(Pos2, Vec<Arm>)> {
    let plane = view.plane()?;
    let centre = view.project(canvas.slices.crosshair_mm())?;
    let seen = |it: Vector3<f64>| vec2(it.dot(&plane.right) as f32, -it.dot(&plane.up) as f32);
    let others = SLICE_AXES.into_iter().filter(|&axis| ViewId::Slice(axis) != view.id);
    let arm = |axis| {
        let normal = seen(canvas.slices.plane(axis).normal());
        let mm_per_point = view.mm_per_point(plane.centre_mm) as f32;
        let shift_per_mm = normal / (normal.length_sq() * mm_per_point);
        Arm { axis, along: normal.normalized().rot90(), shift_per_mm }
    };
    Some((centre, others.map(arm).collect()))
}

fn grip_distance(view: &ViewFrame) -> f32 {
    GRIP_SHARE * view.rect.size().min_elem()
}

/// The arms cannot be dragged while a tool uses the pointer, or a stroke could turn the slices by
/// accident.
pub fn can_be_dragged(tool: &dyn Tool, settings: &Settings) -> bool {
    settings.crosshair && !tool.takes_pointer()
}

/// Whether the pointer is on an arm, from its grip outward. Further in, a drag moves the crosshair.
pub fn is_under(pointer: &Pointer, canvas: &Canvas) -> bool {
    let Some((centre, arms)) = arms(&pointer.view, canvas) else { return false };
    let offset = pointer.pos - centre;
    offset.length() >= grip_distance(&pointer.view) - GRAB_RADIUS
        && arms.iter().any(|arm| offset.dot(arm.along.rot90()).abs() <= GRAB_RADIUS)
}

/// Turns the arms as far as the pointer has just gone around the crosshair.
pub fn drag(movement: Vec2, pointer: &Pointer, canvas: &mut Canvas) {
    let ViewId::Slice(axis) = pointer.view.id else { return };
    let Some(centre) = pointer.view.project(canvas.slices.crosshair_mm()) else { return };
    let now = pointer.pos - centre;
    let before = now - movement;
    if now.length().min(before.length()) > DEAD_RADIUS {
        // The window's y runs down, so its angles run clockwise.
        let [now, before] = [now, before].map(|arm| f64::from(arm.y).atan2(arm.x.into()));
        canvas.slices.turn_within(axis, (before - now).to_degrees());
    }
}

pub fn paint_grips(painter: &Painter, view: &ViewFrame, canvas: &Canvas, is_grabbed: bool) {
    let Some((centre, arms)) = arms(view, canvas) else { return };
    for Arm { axis, along, .. } in arms {
        let colour = theme::SLICE_COLOURS[axis as usize];
        for direction in [along, -along] {
            let grip = centre + direction * grip_distance(view);
            if is_grabbed {
                let beyond_view = view.rect.size().length() + grip.distance(view.rect.center());
                painter
                    .line_segment([grip, grip + direction * beyond_view], Stroke::new(1.5, colour));
            }
            let fill = if is_grabbed { Color32::WHITE } else { colour };
            painter.circle(grip, 4.0, fill, Stroke::new(1.0, Color32::BLACK));
        }
    }
}

/// Dashes where the slabs of the other two slices end.
pub fn paint_slab_faces(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(slab) = canvas.slice_style.slab else { return };
    let Some((centre, arms)) = arms(view, canvas) else { return };
    let reach = view.rect.size().length() + centre.distance(view.rect.center());
    for Arm { axis, along, shift_per_mm } in arms {
        let stroke = Stroke::new(1.0, theme::SLICE_COLOURS[axis as usize].gamma_multiply(0.55));
        for side in [-0.5, 0.5] {
            let middle = centre + shift_per_mm * side * slab.thickness_mm as f32;
            paint_dashes(painter, [middle - along * reach, middle + along * reach], stroke);
        }
    }
}
