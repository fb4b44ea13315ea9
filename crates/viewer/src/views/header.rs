//! The strip over each view: its name, its own controls, and the button that maximises it.

use egui::{Align, Button, Label, Layout, Rect, RichText, Slider, Ui, UiBuilder, vec2};
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_raycast::StandardView;
use voxcarve_volume::WorldAxis;

use crate::scan::OpenScan;
use crate::ui::{icons, theme, widgets};

pub const HEIGHT: f32 = 25.0;

pub fn show(ui: &mut Ui, rect: Rect, id: ViewId, scan: &mut OpenScan) {
    ui.painter().rect_filled(rect, 0, theme::PANEL);
    let colour = theme::SLICE_COLOURS.get(id.index()).unwrap_or(&theme::ACCENT);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 0, *colour);
    let strip = ui.interact(rect, ui.make_persistent_id(("header", id)), egui::Sense::CLICK);
    let inner = Rect::from_min_max(rect.min + vec2(10.0, 0.0), rect.max - vec2(3.0, 0.0));
    let builder = UiBuilder::new().id_salt(id).max_rect(inner);
    let ui = &mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    ui.shrink_clip_rect(rect);
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.label(RichText::new(id.name()).strong());
    ui.add_space((inner.left() + 54.0 - ui.cursor().left()).max(0.0));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let maximised = scan.layout.maximised == Some(id);
        let toggle = match maximised {
            true => icons::button(ui, icons::QUAD, "Show all four views (M)"),
            false => icons::button(ui, icons::MAXIMISE, &format!("Maximise {} (M)", id.name())),
        };
        if toggle.clicked() || strip.double_clicked() {
            scan.layout.maximised = (!maximised).then_some(id);
            ui.ctx().request_repaint();
        }
        let canvas = &mut scan.canvas;
        if icons::button(ui, icons::FIT, &format!("Fit {} to the scan", id.name())).clicked() {
            canvas.fit(id);
        }
        match id {
            ViewId::Slice(axis) => slice_controls(ui, axis, canvas),
            ViewId::Volume => standard_views(ui, canvas),
        }
    });
}

fn slice_controls(ui: &mut Ui, axis: WorldAxis, canvas: &mut Canvas) {
    let (shown, count) = canvas.slices.position(axis);
    let mm = canvas.slices.place_mm(axis, canvas.slices.crosshair_mm());
    let letter = [["R", "L"], ["A", "P"], ["S", "I"]][axis as usize][usize::from(mm < 0.0)];
    let span = canvas.slices.plane(axis).spacing_mm(canvas.document.grid()) * 30.0;
    let tilt_degrees = canvas.slices.tilt_degrees(axis);
    let place = match tilt_degrees {
        // A turned slice has no one place on the patient's axes.
        Some(_) => format!("{} mm", widgets::rounded(mm, span)),
        None => format!("{letter} {} mm", widgets::rounded(mm.abs(), span)),
    };
    ui.add_sized([74.0, 20.0], Label::new(RichText::new(place).small().weak()).truncate());
    if let Some(degrees) = tilt_degrees {
        turn_button(ui, axis, degrees, canvas);
    }
    ui.spacing_mut().slider_width = (ui.available_width() - 6.0).max(10.0);
    ui.spacing_mut().interact_size.y = 14.0;
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.visuals_mut().slider_trailing_fill = false;
    let mut wanted = shown;
    let slider = Slider::new(&mut wanted, 0..=count - 1).show_value(false).smart_aim(false);
    let response = ui.add(slider).accessible_name(format!("{} slice", ViewId::Slice(axis).name()));
    if response.on_hover_text(format!("Slice {} of {count}", shown + 1)).changed() {
        canvas.slices.step(axis, wanted - shown);
    }
}

/// Says that a slice is turned, and straightens it.
fn turn_button(ui: &mut Ui, axis: WorldAxis, degrees: f64, canvas: &mut Canvas) {
    let angle = if degrees < 9.95 { format!("{degrees:.1}°") } else { format!("{degrees:.0}°") };
    let name = format!("{} is turned by {angle}", ViewId::Slice(axis).name());
    let (text, width) = if ui.available_width() > 130.0 {
        (format!("turned {angle}"), 70.0)
    } else {
        (angle, 32.0)
    };
    ui.spacing_mut().button_padding = vec2(1.0, 0.0);
    ui.spacing_mut().interact_size.y = 18.0;
    let button = Button::new(RichText::new(text).small().color(theme::WARNING)).truncate();
    let button = ui.add_sized([width, 18.0], button).accessible_name(&name);
    if button.on_hover_text(format!("{name}. Click to straighten the slices")).clicked() {
        canvas.slices.straighten();
    }
}

fn standard_views(ui: &mut Ui, canvas: &mut Canvas) {
    ui.add_space(6.0);
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding.x = 0.0;
    for &side in StandardView::ALL.iter().rev() {
        let letter = side.name()[..1].to_uppercase();
        let button = ui.add_sized([21.0, 21.0], Button::new(letter).frame_when_inactive(false));
        let name = format!("Look from {}", side.name());
        if button.accessible_name(&name).on_hover_text(name).clicked() {
            canvas.view.camera.look_from(side);
        }
    }
}
