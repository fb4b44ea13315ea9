//! The dialog that asks which of a folder's series to open.

use egui::{
    Button, ColorImage, Image, Key, Label, RichText, ScrollArea, Sense, TextureHandle,
    TextureOptions, Ui, UiBuilder, Vec2,
};
use voxcarve_io::{SeriesSummary, Thumbnail};
use voxcarve_volume::Cancelled;

use super::{theme, widgets};

/// The pixels along a picture's longer side. It is drawn at half that, for dense screens.
pub const THUMBNAIL_EDGE: usize = 160;

struct Row {
    series: SeriesSummary,
    thumbnail: Option<Thumbnail>,
    texture: Option<TextureHandle>,
}

pub struct SeriesChooser {
    title: String,
    rows: Vec<Row>,
    chosen: usize,
    scrolls_to_chosen: bool,
}

impl SeriesChooser {
    pub fn new(name: &str, series: Vec<(SeriesSummary, Option<Thumbnail>)>) -> Self {
        let row = |(series, thumbnail)| Row { series, thumbnail, texture: None };
        let rows = Vec::from_iter(series.into_iter().map(row));
        // The largest series is chosen at first, as that is seldom a scout image.
        let voxels = |index: &usize| rows[*index].series.shape.iter().product::<usize>();
        let chosen = (0..rows.len()).rev().max_by_key(voxels).unwrap_or(0);
        let title = format!("{name} holds {} series", rows.len());
        Self { title, rows, chosen, scrolls_to_chosen: true }
    }

    /// The answer is what `--series` would be.
    pub fn show(&mut self, ctx: &egui::Context) -> Option<Result<usize, Cancelled>> {
        self.follow_arrow_keys(ctx);
        let (opens, cancels) = widgets::modal(ctx, &self.title.clone(), 560.0, |ui| {
            let area = ScrollArea::vertical().max_height(ctx.content_rect().height() - 220.0);
            let is_double_clicked = area.show(ui, |ui| self.list(ui)).inner;
            widgets::dialog_buttons(ui, |ui| {
                let opens = widgets::primary_button(ui, "Open").clicked();
                (opens || is_double_clicked, ui.add(Button::new("Cancel")).clicked())
            })
        });
        if cancels || widgets::take_key(ctx, Key::Escape) {
            return Some(Err(Cancelled));
        }
        let opens = opens || widgets::take_key(ctx, Key::Enter);
        opens.then(|| self.rows.get(self.chosen).map(|row| row.series.series).ok_or(Cancelled))
    }

    fn follow_arrow_keys(&mut self, ctx: &egui::Context) {
        for (key, step) in [(Key::ArrowUp, -1), (Key::ArrowDown, 1)] {
            if ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key)) {
                let last = self.rows.len().saturating_sub(1);
                self.chosen = self.chosen.saturating_add_signed(step).min(last);
                self.scrolls_to_chosen = true;
            }
        }
    }

    /// Returns whether a row was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let mut is_double_clicked = false;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let is_chosen = index == self.chosen;
            let builder = UiBuilder::new().id_salt(index).sense(Sense::click());
            let response = ui.scope_builder(builder, |ui| row.show(ui, is_chosen)).response;
            if is_chosen && self.scrolls_to_chosen && !ui.is_sizing_pass() {
                self.scrolls_to_chosen = false;
                response.scroll_to_me(None);
            }
            if response.clicked() {
                is_double_clicked = response.double_clicked() && is_chosen;
                self.chosen = index;
            }
        }
        is_double_clicked
    }
}

impl Row {
    fn show(&mut self, ui: &mut Ui, is_chosen: bool) {
        let mut frame = egui::Frame::NONE.inner_margin(6).corner_radius(4);
        if is_chosen {
            frame = frame.fill(ui.visuals().selection.bg_fill.gamma_multiply(0.5));
        }
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.horizontal(|ui| {
                self.picture(ui);
                ui.vertical(|ui| self.text(ui));
            });
        });
    }

    fn picture(&mut self, ui: &mut Ui) {
        if let Some(Thumbnail { size, pixels }) = self.thumbnail.take() {
            let image = ColorImage::from_gray(size, &pixels);
            self.texture = Some(ui.ctx().load_texture("series", image, TextureOptions::LINEAR));
        }
        let (_, square) = ui.allocate_space(Vec2::splat(THUMBNAIL_EDGE as f32 / 2.0));
        ui.painter().rect_filled(square, 0, egui::Color32::BLACK);
        if let Some(texture) = &self.texture {
            let size =
                texture.resolution_vec2() * square.width() / texture.resolution_vec2().max_elem();
            Image::new(texture).paint_at(ui, egui::Rect::from_center_size(square.center(), size));
        }
    }

    fn text(&self, ui: &mut Ui) {
        let series = &self.series;
        let mut line = |text: RichText| ui.add(Label::new(text).wrap().selectable(false));
        line(RichText::new(format!("{}  {}", series.series, series.title())).strong());
        line(RichText::new(series.size()));
        if let Some(problem) = &series.problem {
            line(RichText::new(problem).color(theme::WARNING));
        }
    }
}
