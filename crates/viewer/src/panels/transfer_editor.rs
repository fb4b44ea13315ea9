//! The transfer function as a curve over the scan's histogram.

use std::rc::Rc;
use std::time::{Duration, Instant};
use voxcarve_canvas::Canvas;

use egui::{Button, Color32, CursorIcon, Mesh, PointerButton, Pos2, Stroke, Ui, pos2};
use voxcarve_raycast::{MAX_TRANSFER_POINTS, TransferFunction, TransferPoint};
use voxcarve_volume::Histogram;

use crate::services::Notices;
use crate::ui::plot::Plot;
use crate::ui::{theme, widgets};

const GRAB_RADIUS: f32 = 8.0;

/// Counting a large scan on the CPU takes long enough to be felt, so it waits for a pause.
const PAUSE: Duration = Duration::from_millis(400);

const HELP: &str = "Drag a point to move it, or the background to move them all. \
    Double-click to add a point, and right-click one to remove it.";

#[derive(Default)]
pub struct TransferEditor {
    histogram: Option<Rc<Histogram>>,
    /// The latest revision of the document that was seen.
    revision: u64,
    /// When the voxels last changed, if they have not been counted since.
    changed_at: Option<Instant>,
    selected: Option<usize>,
    /// Whether the drag that is under way began on the selected point.
    holds_point: bool,
}

impl TransferEditor {
    pub fn show(&mut self, ui: &mut Ui, canvas: &mut Canvas, notices: &mut Notices) {
        self.refresh_histogram(ui.ctx(), canvas, notices);
        let Some(histogram) = self.histogram.clone() else { return };
        let transfer = &mut canvas.view.transfer;
        let plot = Plot::show(ui, &histogram, 128.0);
        self.interact(&plot, transfer);
        self.paint(&plot, transfer);
        plot.response.clone().accessible_name("Transfer function").on_hover_text(HELP);
        self.point_controls(ui, transfer, plot.range[1] - plot.range[0]);
    }

    fn refresh_histogram(
        &mut self,
        ctx: &egui::Context,
        canvas: &mut Canvas,
        notices: &mut Notices,
    ) {
        if self.revision != canvas.document.revision() {
            self.revision = canvas.document.revision();
            self.changed_at = Some(Instant::now());
        }
        if self.histogram.is_some() {
            let Some(changed_at) = self.changed_at else { return };
            if canvas.document.in_transaction() {
                return;
            }
            if changed_at.elapsed() < PAUSE {
                ctx.request_repaint_after(PAUSE.saturating_sub(changed_at.elapsed()));
                return;
            }
            self.changed_at = None;
        }
        self.histogram = notices.report(canvas.histogram()).or(self.histogram.take());
    }

    fn interact(&mut self, plot: &Plot, transfer: &mut TransferFunction) {
        let response = &plot.response;
        let points = &mut transfer.points;
        self.selected = self.selected.filter(|&index| index < points.len());
        let Some(pos) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let under = |pos: Pos2| {
            let distances = points.iter().map(|point| place(plot, point).distance(pos)).enumerate();
            let near = distances.filter(|(_, distance)| *distance <= GRAB_RADIUS);
            near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        };
        let hovered = under(pos);
        if response.drag_started_by(PointerButton::Primary) {
            let grabbed = response.ctx.input(|input| input.pointer.press_origin()).and_then(under);
            self.selected = grabbed.or(self.selected);
            self.holds_point = grabbed.is_some();
        }
        let value = plot.value(pos.x);
        let opacity = plot.share(pos.y).powi(2);
        if response.dragged_by(PointerButton::Primary) {
            match self.selected.filter(|_| self.holds_point) {
                Some(index) => {
                    points[index].value = value;
                    points[index].opacity = opacity;
                }
                None => {
                    let share = f64::from(response.drag_delta().x / plot.rect.width());
                    transfer.shift(share * (plot.range[1] - plot.range[0]));
                }
            }
        } else if let Some(index) =
            hovered.filter(|_| response.secondary_clicked() && points.len() > 1)
        {
            points.remove(index);
            self.selected = None;
        } else if response.double_clicked()
            && hovered.is_none()
            && points.len() < MAX_TRANSFER_POINTS
        {
            self.selected = Some(points.len());
            let point = TransferPoint::new(value, transfer.at(value).colour, opacity);
            transfer.points.push(point);
        } else if response.clicked() {
            self.selected = hovered;
        }
        let cursor =
            if hovered.is_some() { CursorIcon::Grab } else { CursorIcon::ResizeHorizontal };
        response.ctx.set_cursor_icon(cursor);
    }

    fn paint(&self, plot: &Plot, transfer: &TransferFunction) {
        let mut fill = Mesh::default();
        let mut curve = Vec::new();
        for column in 0..=plot.rect.width() as u32 {
            let x = plot.rect.left() + column as f32;
            let point = transfer.at(plot.value(x));
            let top = pos2(x, plot.y(point.opacity.sqrt()));
            fill.colored_vertex(top, colour_of(&point).gamma_multiply(0.55));
            fill.colored_vertex(
                pos2(x, plot.rect.bottom()),
                colour_of(&point).gamma_multiply(0.08),
            );
            if column > 0 {
                fill.add_triangle(2 * column - 2, 2 * column - 1, 2 * column);
                fill.add_triangle(2 * column - 1, 2 * column, 2 * column + 1);
            }
            curve.push(top);
        }
        plot.painter.add(fill);
        plot.painter.line(curve, Stroke::new(1.2, theme::TEXT));
        for (index, point) in transfer.points.iter().enumerate() {
            let (radius, ring) = match self.selected == Some(index) {
                true => (5.5, Stroke::new(2.0, theme::ACCENT)),
                false => (4.0, Stroke::new(1.0, Color32::WHITE)),
            };
            plot.painter.circle(place(plot, point), radius, colour_of(point), ring);
        }
    }

    fn point_controls(&mut self, ui: &mut Ui, transfer: &mut TransferFunction, span: f64) {
        let removable = transfer.points.len() > 1;
        ui.horizontal_wrapped(|ui| {
            let Some(index) = self.selected else {
                return widgets::hint(ui, "Click a point to colour it; double-click to add.");
            };
            let point = &mut transfer.points[index];
            ui.spacing_mut().interact_size.x = 52.0;
            ui.name_inputs("Point colour", |ui| widgets::colour(ui, &mut point.colour));
            let value = ui.add(widgets::number(&mut point.value, span));
            value.accessible_name("Point value").on_hover_text("Value");
            let opacity = widgets::bounded(&mut point.opacity, 0.0..=1.0).speed(0.003);
            let opacity = ui.add(opacity.custom_formatter(|opacity, _| format!("{opacity:.3}")));
            opacity.accessible_name("Point opacity").on_hover_text("Opacity");
            if ui.add_enabled(removable, Button::new("Remove")).clicked() {
                transfer.points.remove(index);
                self.selected = None;
            }
        });
    }
}

/// Height is the square root of opacity, as faint layers matter most. A point beyond the scan's
/// values waits at the edge.
fn place(plot: &Plot, point: &TransferPoint) -> Pos2 {
    plot.rect.clamp(pos2(plot.x(point.value), plot.y(point.opacity.sqrt())))
}

fn colour_of(point: &TransferPoint) -> Color32 {
    let [red, green, blue] = point.colour.map(|part| (part * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}
