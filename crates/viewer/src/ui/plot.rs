//! A histogram to draw controls over.

use egui::{Color32, Mesh, Painter, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use voxcarve_volume::Histogram;

use super::{theme, widgets};

/// A box in the window whose width spans a range of the scan's values.
pub struct Plot {
    pub rect: Rect,
    pub range: [f64; 2],
    pub painter: Painter,
    pub response: Response,
}

impl Plot {
    /// Fills the row with a histogram, on a logarithmic scale so that air does not hide the rest.
    pub fn show(ui: &mut Ui, histogram: &Histogram, height: f32) -> Self {
        let size = vec2(ui.available_width(), height);
        let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Histogram"));
        painter.rect_filled(response.rect, 4, ui.visuals().extreme_bg_color);
        let range = widgets::spread(histogram.range);
        let rect = Rect::from_min_max(
            response.rect.min + vec2(7.0, 7.0),
            response.rect.max - vec2(7.0, 19.0),
        );
        let plot = Self { rect, range, painter, response };
        let height_of = |count: u64| (count as f32).ln_1p();
        let tallest = height_of(histogram.counts.iter().copied().max().unwrap_or(0).max(1));
        let mut bars = Mesh::default();
        for (bin, &count) in histogram.counts.iter().enumerate() {
            let [left, right] = [bin, bin + 1].map(|edge| plot.x(histogram.edge(edge as f64)));
            // A bar narrower than a pixel could fall between two.
            let right = right.max(left + 1.0);
            let top = plot.y(height_of(count) / tallest);
            let bar =
                Rect::from_min_max(pos2(left, top), pos2(right, rect.bottom())).intersect(rect);
            if bar.is_positive() {
                bars.add_colored_rect(bar, Color32::from_rgb(68, 73, 86));
            }
        }
        plot.painter.add(bars);
        let bottom = plot.response.rect.bottom() - 2.0;
        for (end, anchor) in
            range.into_iter().zip([egui::Align2::LEFT_BOTTOM, egui::Align2::RIGHT_BOTTOM])
        {
            let text = widgets::rounded(end, range[1] - range[0]);
            let font = egui::FontId::proportional(10.5);
            plot.painter.text(pos2(plot.x(end), bottom), anchor, text, font, theme::MUTED);
        }
        plot
    }

    pub fn x(&self, value: f64) -> f32 {
        let share = (value - self.range[0]) / (self.range[1] - self.range[0]);
        self.rect.left() + self.rect.width() * share as f32
    }

    /// The height of a share from 0 to 1.
    pub fn y(&self, share: f32) -> f32 {
        self.rect.bottom() - self.rect.height() * share
    }

    /// The value at a place, kept within the range.
    pub fn value(&self, x: f32) -> f64 {
        let share = ((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        self.range[0] + (self.range[1] - self.range[0]) * f64::from(share)
    }

    pub fn share(&self, y: f32) -> f32 {
        ((self.rect.bottom() - y) / self.rect.height()).clamp(0.0, 1.0)
    }
}
