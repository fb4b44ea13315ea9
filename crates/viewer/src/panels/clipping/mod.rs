//! The controls of what hides voxels in the 3D view and changes none, and of the faces it leaves.

mod crop_box;
mod cut_out;
mod plane;

use egui::Ui;
use voxcarve_canvas::Canvas;
use voxcarve_raycast::{CropBox, FaceStyle};

use crate::scan::OpenScan;
use crate::ui::widgets;

const GROUP_GAP: f32 = 7.0;

pub fn show(ui: &mut Ui, scan: &mut OpenScan) {
    let canvas = &mut scan.canvas;
    ui.horizontal(|ui| switches(ui, canvas));
    for controls in [plane::show, crop_box::show, cut_out::show] {
        let top = ui.cursor().top();
        controls(ui, canvas);
        if ui.cursor().top() > top {
            ui.add_space(GROUP_GAP);
        }
    }
    faces(ui, canvas);
    if !canvas.view.hiding().is_empty() {
        ui.checkbox(&mut scan.layout.shows_handles, "Handles")
            .on_hover_text("Drag them in the 3D view or on a slice");
    }
}

fn switches(ui: &mut Ui, canvas: &mut Canvas) {
    let mut switch = |name: &str, mut is_on: bool, hidden: &str| {
        let tip = format!("Hides {hidden}. No voxel changes.");
        ui.checkbox(&mut is_on, name).on_hover_text(tip).changed().then_some(is_on)
    };
    let view = &canvas.view;
    let clips = switch("Plane", view.clip.is_some(), "one side of a plane through the crosshair");
    let crops = switch("Box", view.crop.is_some(), "what is outside a box, or inside it");
    let cuts_out = switch("Cut-out", view.cut_out.is_some(), "a corner or a wedge");
    if let Some(is_on) = clips {
        canvas.view.clip = is_on.then(|| plane::first(canvas));
    }
    if let Some(is_on) = crops {
        canvas.view.crop = is_on.then(|| CropBox::around(canvas.document.grid()));
    }
    if let Some(is_on) = cuts_out {
        canvas.view.cut_out = is_on.then(|| cut_out::first(canvas));
    }
}

fn faces(ui: &mut Ui, canvas: &mut Canvas) {
    let name = |is_like_slices| if is_like_slices { "Like the slices" } else { "Tissue colours" };
    let shown = name(canvas.view.faces.is_some());
    let tip = "The look of the faces that hiding and carving leave";
    widgets::drop_down(ui, "Cut faces", tip, shown, |ui| {
        for faces in [Some(FaceStyle::like(&canvas.slice_style)), None] {
            let name = name(faces.is_some());
            if ui.selectable_label(name == shown, name).clicked() {
                canvas.view.faces = faces;
            }
        }
    });
}
