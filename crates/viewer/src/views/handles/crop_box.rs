//! The box's outline and handles, whether it hides its outside or its inside.

use egui::{Painter, Shape, Stroke, Vec2};
use voxcarve_canvas::Canvas;
use voxcarve_raycast::{ClipPlane, CropBox};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use crate::ui::theme::CROP_BOX;
use crate::view_space::planes::box_edges;
use crate::view_space::{ViewFrame, walls};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoxHandle {
    Move,
    Face { axis: usize, greater: bool },
}

fn centre(crop: &CropBox) -> Point3<f64> {
    Point3::from(crop.min_mm).lerp(&crop.max_mm.into(), 0.5)
}

fn face_centre(crop: &CropBox, axis: usize, greater: bool) -> Point3<f64> {
    let mut centre = centre(crop);
    centre[axis] = if greater { crop.max_mm[axis] } else { crop.min_mm[axis] };
    centre
}

/// The least and the greatest shift along an axis that keep the box within the scan.
fn room(crop: &CropBox, grid: &Grid, axis: usize) -> [f64; 2] {
    let whole = CropBox::around(grid);
    let below = whole.min_mm[axis] - crop.min_mm[axis];
    let above = whole.max_mm[axis] - crop.max_mm[axis];
    [below.min(0.0), above.max(0.0)]
}

/// In 3D, one in the middle of each face and one at the centre. On a slice, one on each side.
pub fn handles(view: &ViewFrame, canvas: &Canvas) -> Vec<(BoxHandle, Point3<f64>)> {
    let Some(crop) = &canvas.view.crop else { return Vec::new() };
    let grid = canvas.document.grid();
    let faces = walls::of_box(crop);
    let mut handles = Vec::new();
    for (index, face) in faces.iter().enumerate() {
        let axis = index / 2;
        let greater = index % 2 == 1;
        let at_mm = match view.plane() {
            Some(_) => walls::on_slice(view, face, &faces, grid).map(|[a, b]| a.lerp(&b, 0.5)),
            None => Some(face_centre(crop, axis, greater)),
        };
        handles.extend(at_mm.map(|at_mm| (BoxHandle::Face { axis, greater }, at_mm)));
    }
    let can_move = (0..3).any(|axis| room(crop, grid, axis) != [0.0; 2]);
    if can_move && view.plane().is_none() {
        handles.push((BoxHandle::Move, centre(crop)));
    }
    handles
}

impl BoxHandle {
    pub fn drag(self, movement: Vec2, view: &ViewFrame, canvas: &mut Canvas) {
        let Some(crop) = &mut canvas.view.crop else { return };
        let grid = canvas.document.grid();
        match self {
            Self::Move => {
                let wanted = view.drag_across(centre(crop), movement);
                for (axis, wanted_mm) in wanted.iter().enumerate() {
                    let [least, greatest] = room(crop, grid, axis);
                    let shift_mm = wanted_mm.max(least).min(greatest);
                    crop.min_mm[axis] += shift_mm;
                    crop.max_mm[axis] += shift_mm;
                }
            }
            Self::Face { axis, greater } => {
                let whole = CropBox::around(grid);
                let at = face_centre(crop, axis, greater);
                let wanted = at[axis] + view.drag_wall(at, Vector3::ith(axis, 1.0), movement);
                if greater {
                    crop.max_mm[axis] = wanted.min(whole.max_mm[axis]).max(crop.min_mm[axis]);
                } else {
                    crop.min_mm[axis] = wanted.max(whole.min_mm[axis]).min(crop.max_mm[axis]);
                }
            }
        }
    }
}

pub fn paint_in_3d(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(crop) = &canvas.view.crop else { return };
    let corner = |bits: usize| {
        Point3::from([0, 1, 2].map(|axis| [crop.min_mm, crop.max_mm][bits >> axis & 1][axis]))
    };
    let stroke = Stroke::new(1.0, CROP_BOX.gamma_multiply(0.6));
    for edge in box_edges() {
        walls::paint_line(painter, view, edge.map(corner), stroke);
    }
}

pub fn paint_on_slice(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(crop) = &canvas.view.crop else { return };
    let faces = walls::of_box(crop);
    let mut is_cut = false;
    for face in &faces {
        if let Some(segment) = walls::on_slice(view, face, &faces, canvas.document.grid()) {
            let inward = Vector3::from(face.normal);
            let hidden_side = if crop.inverted { inward } else { -inward };
            walls::paint_ticked(painter, view, segment, hidden_side, CROP_BOX);
            is_cut = true;
        }
    }
    if !is_cut {
        paint_off_slice(painter, view, crop, canvas.document.grid());
    }
}

/// Dashes where the box is, in front of the slice or behind it.
fn paint_off_slice(painter: &Painter, view: &ViewFrame, crop: &CropBox, grid: &Grid) {
    let faces = walls::of_box(crop);
    let middle = ClipPlane::new(centre(crop).into(), view.axes()[2].into());
    let shape = [&faces[..], &walls::of_view(view)].concat();
    let stroke = Stroke::new(1.0, CROP_BOX.gamma_multiply(0.5));
    for segment in
        faces.iter().filter_map(|face| walls::intersection([&middle, face], &shape, grid))
    {
        if let [Some(from), Some(to)] = segment.map(|end| view.project(end)) {
            painter.extend(Shape::dashed_line(&[from, to], stroke, 4.0, 4.0));
        }
    }
}
