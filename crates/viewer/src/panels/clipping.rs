//! The controls of the clip plane and the crop box. Both hide voxels and change none.

use egui::{RangeSlider, Ui};
use voxcarve_raycast::{ClipPlane, CropBox, StandardView};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::Vector3;

use crate::scan::OpenScan;
use crate::ui::widgets;
use crate::view_space::planes::{extent_along, point_and_normal};

pub fn show(ui: &mut Ui, scan: &mut OpenScan) {
    let canvas = &mut scan.canvas;
    let view = &mut canvas.view;
    let grid = canvas.document.grid();
    let facing = view.camera.axes()[2];
    ui.horizontal(|ui| {
        let mut clips = view.clip.is_some();
        let mut crops = view.crop.is_some();
        let tip = "Hides one side of a plane through the crosshair. No voxel changes.";
        if ui.checkbox(&mut clips, "Plane").on_hover_text(tip).changed() {
            let crosshair = canvas.slices.crosshair_mm();
            view.clip = clips.then(|| ClipPlane::new(crosshair.into(), facing.into()));
        }
        let tip = "Hides what is outside a box. No voxel changes.";
        if ui.checkbox(&mut crops, "Box").on_hover_text(tip).changed() {
            view.crop = crops.then(|| CropBox::around(grid));
        }
        if clips || crops {
            ui.checkbox(&mut scan.layout.shows_handles, "Handles")
                .on_hover_text("Drag them in the 3D view");
        }
    });
    if let Some(clip) = &mut view.clip {
        plane_controls(ui, clip, grid, facing);
    }
    if let Some(crop) = &mut view.crop {
        let whole = CropBox::around(grid);
        for (axis, name) in ["L to R", "P to A", "I to S"].into_iter().enumerate() {
            widgets::row(ui, name, "The part of the scan that shows", |ui| {
                ui.spacing_mut().slider_width = ui.available_width();
                let range = whole.min_mm[axis]..=whole.max_mm[axis];
                let slider =
                    RangeSlider::new(&mut crop.min_mm[axis], &mut crop.max_mm[axis], range);
                ui.add(slider.show_value(false).smart_aim(false));
            });
        }
    }
}

fn plane_controls(ui: &mut Ui, clip: &mut ClipPlane, grid: &Grid, facing: Vector3<f64>) {
    let (point, normal) = point_and_normal(clip);
    let side = |&side: &StandardView| (side.name(), side.direction());
    let sides: Vec<_> = StandardView::ALL.iter().map(side).collect();
    let is_chosen = |direction: &Vector3<f64>| direction.dot(&normal) > 0.9999;
    let shown =
        sides.iter().find(|(_, direction)| is_chosen(direction)).map_or("oblique", |side| side.0);
    widgets::drop_down(
        ui,
        "Hide",
        "The side of the plane that is hidden",
        &widgets::title(shown),
        |ui| {
            for (name, direction) in
                sides.into_iter().chain([("the near side", facing), ("the other side", -normal)])
            {
                if ui.selectable_label(name == shown, widgets::title(name)).clicked() {
                    clip.normal = direction.into();
                }
            }
        },
    );
    let [least, greatest] = extent_along(grid, normal);
    let before = (greatest - point.coords.dot(&normal)) / (greatest - least);
    let mut depth = before;
    let slider = widgets::percent(&mut depth).smart_aim(false);
    if widgets::slider(ui, "Depth", "How far into the scan the plane is", slider) {
        clip.point_mm = (point - normal * (depth - before) * (greatest - least)).into();
    }
}
