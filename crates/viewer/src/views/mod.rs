//! The four views in the window: their layout, their pictures and what is drawn over them.

mod arms;
mod dividers;
mod gestures;
mod handles;
mod header;

use anyhow::Result;
use egui::emath::GuiRounding;
use egui::{Align2, Color32, CursorIcon, Painter, Rect, TextureId, Ui, pos2, vec2};
use voxcarve_canvas::{Canvas, Redraw, ViewId};
use voxcarve_raycast::{Effort, SlabMode};

pub(crate) use self::gestures::Gestures;
use self::handles::Handle;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::settings::Settings;
use crate::tools::{Ruler, Tool, ToolContext};
use crate::ui::widgets;
use crate::view_space::{ViewFrame, annotations, measurements};

/// Places the views, shows their headers, and brings their pictures up to date.
pub(crate) fn draw(
    ui: &mut Ui,
    scan: &mut OpenScan,
    settings: &Settings,
    effort: Effort,
) -> Result<Redraw> {
    // A press on a panel's edge must not reach a view too.
    let area = ui.max_rect().shrink2(vec2(ui.style().interaction.resize_grab_radius_side, 0.0));
    let scale = ui.pixels_per_point();
    let cells = match scan.layout.maximised {
        None => dividers::cells(ui, area, &mut scan.layout).map(Some),
        Some(alone) => ViewId::ALL.map(|id| (alone == id).then_some(area)),
    };
    for (id, cell) in ViewId::ALL.into_iter().zip(cells) {
        let picture = cell.and_then(|cell| {
            let (strip, picture) = cell.split_top_bottom_at_y(cell.top() + header::HEIGHT);
            header::show(ui, strip.round_to_pixels(scale), id, scan);
            // One texel to one pixel, or the picture would blur.
            Some(picture.round_to_pixels(scale)).filter(|rect| rect.size().min_elem() >= 2.0)
        });
        let pixels =
            |rect: Rect| [rect.width(), rect.height()].map(|edge| (edge * scale).round() as u32);
        scan.canvas.set_size(id, picture.map(pixels));
        scan.layout.place(id, picture);
    }
    let canvas = &mut scan.canvas;
    canvas.slices.orient(settings.slice_axes, settings.convention);
    canvas.slice_style.sampling = settings.sampling;
    canvas.draw(effort)
}

/// Paints the pictures and everything over them.
pub(crate) fn paint(
    ui: &Ui,
    tool: &mut dyn Tool,
    gestures: &Gestures,
    scan: &mut OpenScan,
    services: &mut Services,
) -> Result<()> {
    let pointer = gestures.pointer(ui.ctx(), scan, services);
    let handle = (pointer.as_ref().filter(|_| !gestures.is_active()))
        .and_then(|pointer| Handle::under(pointer, scan));
    let can_turn = arms::can_be_dragged(tool, &services.settings);
    let is_on_arm = can_turn
        && handle.is_none()
        && !gestures.is_active()
        && pointer.as_ref().is_some_and(|pointer| arms::is_under(pointer, &scan.canvas));
    let mut outcome = Ok(());
    for id in ViewId::ALL {
        let Some(view) = scan.view(id) else { continue };
        // Taking the press makes a text field let go of the keyboard.
        let response = ui.interact(view.rect, ui.make_persistent_id(id), egui::Sense::DRAG);
        if response.is_pointer_button_down_on() {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        let painter = ui.painter_at(view.rect);
        let texture = TextureId::User(scan.canvas.texture_name(id).into());
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(texture, view.rect, whole, Color32::WHITE);
        if services.settings.crosshair
            && (view.plane().is_some() || scan.layout.maximised.is_none())
        {
            annotations::crosshair(&painter, &view, &scan.canvas);
            arms::paint_slab_faces(&painter, &view, &scan.canvas);
        }
        let is_pointed_at = pointer.as_ref().is_some_and(|pointer| pointer.view.id == id);
        let is_turning = gestures.turned_view() == Some(id);
        if is_turning || can_turn && is_pointed_at {
            arms::paint_grips(&painter, &view, &scan.canvas, is_turning || is_on_arm);
        }
        // The Ruler draws them itself, even while they are otherwise hidden.
        if scan.layout.shows_measurements && tool.info().name != Ruler::NAME {
            measurements::paint_all(&painter, &view, &scan.measurements, &scan.canvas);
        }
        let tool_pointer = pointer.as_ref().filter(|_| handle.is_none());
        let context = &mut ToolContext::new(scan, &mut services.notices);
        outcome = outcome.and(tool.overlay(&painter, &view, tool_pointer, context));
        if services.settings.annotations {
            annotations::paint(&painter, &view, &scan.canvas);
        }
        slab_tag(&painter, &view, &scan.canvas);
        handles::paint(&painter, &view, scan, handle.filter(|_| is_pointed_at));
    }
    if gestures.view(ui.ctx(), scan, services).is_some() {
        let grab = (handle.is_some() || is_on_arm).then_some(CursorIcon::Grab);
        ui.ctx().set_cursor_icon(gestures.cursor().or(grab).unwrap_or(tool.info().cursor));
    }
    outcome
}

/// Says in its corner that a slice is thick, so that nobody takes it for a thin one.
fn slab_tag(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(slab) = canvas.slice_style.slab.filter(|_| view.plane().is_some()) else { return };
    let mode = match slab.mode {
        SlabMode::Maximum => "Maximum",
        SlabMode::Minimum => "Minimum",
        SlabMode::Mean => "Mean",
    };
    let text = format!("{mode} of {} mm", widgets::rounded(slab.thickness_mm, 0.0));
    annotations::label(painter, view.rect.min + vec2(8.0, 4.0), Align2::LEFT_TOP, &text, 11.0);
}
