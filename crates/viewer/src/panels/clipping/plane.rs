//! The controls of the clip plane.

use egui::Ui;
use voxcarve_canvas::Canvas;
use voxcarve_canvas::lengths::extent_along;
use voxcarve_raycast::{ClipPlane, StandardView};
use voxcarve_volume::nalgebra::Vector3;

use crate::ui::widgets;
use crate::view_space::planes::point_and_normal;

/// The plane that its checkbox turns on.
pub fn first(canvas: &Canvas) -> ClipPlane {
    ClipPlane::new(canvas.slices.crosshair_mm().into(), canvas.view.camera.axes()[2].into())
}

pub fn show(ui: &mut Ui, canvas: &mut Canvas) {
    let facing = canvas.view.camera.axes()[2];
    let Some(clip) = &mut canvas.view.clip else { return };
    let (point, normal) = point_and_normal(clip);
    let side = |&side: &StandardView| (side.name(), side.direction());
    let sides: Vec<_> = StandardView::ALL.iter().map(side).collect();
    let is_chosen = |direction: &Vector3<f64>| direction.dot(&normal) > 0.9999;
    let shown =
        sides.iter().find(|(_, direction)| is_chosen(direction)).map_or("oblique", |side| side.0);
    widgets::drop_down(
        ui,
        "Plane hides",
        "The side of the plane that is hidden",
        widgets::title(shown),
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
    let [least, greatest] = extent_along(canvas.document.grid(), normal);
    let before = (greatest - point.coords.dot(&normal)) / (greatest - least);
    let mut depth = before;
    let slider = widgets::percent(&mut depth).smart_aim(false);
    if widgets::slider(ui, "Depth", "How far into the scan the plane is", slider) {
        clip.point_mm = (point - normal * (depth - before) * (greatest - least)).into();
    }
}
