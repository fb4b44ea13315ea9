//! Keeps, clears or labels the voxels within a range of values.

use anyhow::Result;
use egui::{CursorIcon, Key, Rect, Stroke, Ui};
use voxcarve_edit::Edit;
use voxcarve_volume::Histogram;

use super::subject_controls::Setting;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{preview_controls, subject_controls};
use crate::request::Request;
use crate::scan::value_range;
use crate::ui::icons::{Icon, Mark::Line};
use crate::ui::plot::Plot;
use crate::ui::{theme, widgets};

const ICON: Icon = &[
    Line(&[[2., 20.], [5., 7.], [9., 16.], [13., 16.], [17., 11.], [22., 20.]]),
    Line(&[[11., 3.], [11., 21.]]),
];

pub(super) struct Threshold {
    ends: [f64; 2],
    /// Whether what is within the range goes, and not what is outside it.
    removes_range: bool,
    /// The end that is being dragged on the histogram.
    dragged: Option<usize>,
    was_label: bool,
}

impl Threshold {
    pub fn new() -> Self {
        Self { ends: widgets::OPEN_RANGE, removes_range: false, dragged: None, was_label: false }
    }

    /// Returns whether an end was moved.
    fn histogram(&mut self, ui: &mut Ui, histogram: &Histogram) -> bool {
        let plot = Plot::show(ui, histogram, 72.0);
        let response = plot.response.clone().accessible_name("Histogram");
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        let [least, greatest] = plot.range;
        let places = |ends: [f64; 2]| ends.map(|end| plot.x(end.clamp(least, greatest)));
        let before = self.ends;
        let [left, right] = places(self.ends);
        match response.interact_pointer_pos() {
            Some(pos) => {
                let end = *self.dragged.get_or_insert(usize::from(pos.x > left.midpoint(right)));
                widgets::move_end(&mut self.ends, end, plot.value(pos.x), plot.range);
            }
            None => self.dragged = None,
        }
        let [left, right] = places(self.ends);
        let band = Rect::from_x_y_ranges(left..=right, plot.rect.y_range());
        plot.painter.rect_filled(band, 0, theme::ACCENT.gamma_multiply(0.22));
        for x in [left, right] {
            plot.painter.vline(x, band.y_range(), Stroke::new(1.5, theme::ACCENT));
            plot.painter.circle_filled(egui::pos2(x, band.center().y), 4.0, theme::ACCENT);
        }
        self.ends != before
    }
}

impl Tool for Threshold {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Threshold",
            key: Some(Key::Num7),
            icon: ICON,
            hint: "Keeps or labels a range of values.",
            cursor: CursorIcon::Default,
            needs: Needs::Values,
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        subject_controls::active_label(ui, context)?;
        let histogram = context.canvas.histogram()?;
        let is_label = context.subject.is_label();
        let above_otsu = [histogram.otsu(), f64::INFINITY];
        let has_become_label = is_label && !self.was_label;
        self.was_label = is_label;
        // Keeping every value is a harmless start, but labelling every voxel is not.
        if has_become_label && self.ends == widgets::OPEN_RANGE {
            self.ends = above_otsu;
        }
        let mut touched = self.histogram(ui, &histogram);
        touched |= widgets::range_sliders(ui, ["From", "To"], &mut self.ends, histogram.range);
        ui.horizontal(|ui| {
            let tip = "Start the range where the histogram splits best in two";
            if ui.add_sized([70.0, 21.0], egui::Button::new("Otsu")).on_hover_text(tip).clicked() {
                self.ends = above_otsu;
                touched = true;
            }
            let names = if is_label { ["Label it", "Erase it"] } else { ["Keep it", "Clear it"] };
            let choices = [(false, names[0]), (true, names[1])];
            touched |= widgets::segments(ui, &mut self.removes_range, &choices);
        });
        touched |= subject_controls::settings(ui, context, &[Setting::ClearTo]);
        let edit = self.edit(context);
        Ok(preview_controls::show_after_controls(ui, context.preview, edit, touched))
    }

    fn edit(&self, context: &ToolContext) -> Option<Edit> {
        let range = value_range(self.ends);
        Some(if self.removes_range {
            context.subject.remove("Threshold", range)
        } else if context.subject.is_label() {
            context.subject.add("Threshold", range)
        } else {
            context.subject.remove("Threshold", !range)
        })
    }
}
