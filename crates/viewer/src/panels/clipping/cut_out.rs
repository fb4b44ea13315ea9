//! The controls of the corner or wedge that is cut out of the 3D view.

use std::ops::RangeInclusive;

use egui::{Slider, SliderClamping, Ui};
use voxcarve_canvas::{Canvas, SLICE_AXES, lengths};
use voxcarve_raycast::{Camera, CropBox, CutOut, CutOutShape};
use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Point3;

use crate::ui::widgets;
use crate::view_space::{AXIS_NAMES, wedge};

const SIDES: [[&str; 2]; 3] =
    [["Right", "Left"], ["anterior", "posterior"], ["superior", "inferior"]];

/// The cut-out that its checkbox turns on.
pub fn first(canvas: &Canvas) -> CutOut {
    facing_eye(canvas.slices.crosshair_mm().into(), CutOutShape::Corner, &canvas.view.camera)
}

/// A cut-out that opens toward the eye. Where that leaves a choice, it opens up and to the right.
fn facing_eye(point_mm: [f64; 3], shape: CutOutShape, camera: &Camera) -> CutOut {
    let [right, up, toward_eye] = camera.axes();
    let towards = match shape {
        CutOutShape::Corner => (toward_eye + (right + up) * 1e-3).map(f64::signum),
        CutOutShape::Wedge { edge, .. } => {
            let looks_along_edge = toward_eye[edge as usize].abs() > 0.999;
            let wanted = if looks_along_edge { up } else { toward_eye };
            wedge::direction(edge, wedge::bearing(edge, wanted))
        }
    };
    CutOut { point_mm, towards: towards.into(), shape }
}

pub fn show(ui: &mut Ui, canvas: &mut Canvas) {
    let camera = canvas.view.camera;
    let Some(cut_out) = &mut canvas.view.cut_out else { return };
    let mut is_wedge = cut_out.shape != CutOutShape::Corner;
    let shape_changed = widgets::row(ui, "Cut out a", "A wedge is like a slice of cake", |ui| {
        widgets::segments(ui, &mut is_wedge, &[(false, "Corner"), (true, "Wedge")])
    });
    if shape_changed {
        let upright = SLICE_AXES[camera.axes()[1].iamax()];
        let wedge = CutOutShape::Wedge { edge: upright, degrees: 90.0 };
        let shape = if is_wedge { wedge } else { CutOutShape::Corner };
        *cut_out = facing_eye(cut_out.point_mm, shape, &camera);
    }
    match cut_out.shape {
        CutOutShape::Corner => corner_choice(ui, &mut cut_out.towards),
        CutOutShape::Wedge { edge, degrees } => wedge_controls(ui, cut_out, edge, degrees, &camera),
    }

    let grid = canvas.document.grid();
    let span_mm = widgets::position_span(lengths::finest_mm(grid));
    let mut point = Point3::from(cut_out.point_mm);
    let tip = "The corner's tip, or a point of the wedge's edge, in RAS mm";
    if widgets::coordinates(ui, "At", tip, &mut point, span_mm) {
        let whole = CropBox::around(grid);
        cut_out.point_mm = point.sup(&whole.min_mm.into()).inf(&whole.max_mm.into()).into();
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Move to crosshair").clicked() {
            cut_out.point_mm = canvas.slices.crosshair_mm().into();
        }
        if ui.button("Face the eye").clicked() {
            *cut_out = facing_eye(cut_out.point_mm, cut_out.shape, &camera);
        }
    });
}

fn corner_name(towards: [f64; 3]) -> String {
    [0, 1, 2].map(|axis| SIDES[axis][usize::from(towards[axis].is_sign_negative())]).join(" ")
}

fn corner_choice(ui: &mut Ui, towards: &mut [f64; 3]) {
    let shown = corner_name(*towards);
    widgets::drop_down(ui, "Which", "The corner that is hidden", &shown, |ui| {
        for bits in 0..8 {
            let corner = [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { 1.0 } else { -1.0 });
            let name = corner_name(corner);
            if ui.selectable_label(name == shown, name).clicked() {
                *towards = corner;
            }
        }
    });
}

fn wedge_controls(
    ui: &mut Ui,
    cut_out: &mut CutOut,
    mut edge: WorldAxis,
    mut degrees: f64,
    camera: &Camera,
) {
    let edges = SLICE_AXES.map(|axis| (axis, AXIS_NAMES[axis as usize]));
    let edge_changed = widgets::row(ui, "Edge", "The axis that its edge runs along", |ui| {
        widgets::segments(ui, &mut edge, &edges)
    });
    let opening = angle(&mut degrees, wedge::DEGREES);
    widgets::slider(ui, "Angle", "Between the wedge's two walls", opening);
    cut_out.shape = CutOutShape::Wedge { edge, degrees };
    if edge_changed {
        *cut_out = facing_eye(cut_out.point_mm, cut_out.shape, camera);
    }
    let mut bearing = wedge::bearing(edge, cut_out.towards.into());
    let turn = angle(&mut bearing, -180.0..=180.0);
    if widgets::slider(ui, "Turn", "Which way it opens, around its edge", turn) {
        cut_out.towards = wedge::direction(edge, bearing).into();
    }
}

fn angle(degrees: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    Slider::new(degrees, range)
        .clamping(SliderClamping::Edits)
        .custom_formatter(|degrees, _| widgets::rounded(degrees, 180.0) + "°")
        .custom_parser(|text| widgets::finite(text.trim_end_matches(['°', ' '])))
}
