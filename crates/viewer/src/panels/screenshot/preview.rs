//! A small draft of the figure, beside its controls.

use anyhow::Result;
use egui::{Color32, ColorImage, Rect, Sense, TextureHandle, TextureOptions, Ui, Vec2, pos2, vec2};
use voxcarve_canvas::Canvas;
use voxcarve_canvas::figure::{Figure, FigureRequest, Views};
use voxcarve_raycast::TileRenderer;

use crate::ui::theme;

const CHEQUER_EDGE: f32 = 8.0;

#[derive(Default)]
pub(super) struct FigurePreview {
    renderer: Option<TileRenderer>,
    /// What the picture is of: the request at the preview's size, and the document's revision.
    drawn: Option<(FigureRequest, u64)>,
    /// There is none if the figure has no room at this size.
    picture: Option<TextureHandle>,
}

impl FigurePreview {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        room: Vec2,
        request: &FigureRequest,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let (frame, _) = ui.allocate_exact_size(room, Sense::hover());
        let scale = ui.pixels_per_point();
        let size = vec2(request.size[0] as f32, request.size[1] as f32);
        let size = size * (room * scale / size).min_elem().min(1.0);
        let size = [size.x, size.y].map(|edge| (edge as u32).max(1));
        let wanted = (FigureRequest { size, ..request.clone() }, canvas.document.revision());
        if self.drawn.as_ref() != Some(&wanted) {
            self.picture = self.draw(ui.ctx(), &wanted.0, canvas)?;
            self.drawn = Some(wanted);
        }

        let painter = ui.painter_at(frame);
        painter.rect_filled(frame, 0, theme::PANEL);
        let Some(picture) = &self.picture else { return Ok(()) };
        let rect = Rect::from_center_size(frame.center(), picture.resolution_vec2() / scale);
        let rect = Rect::from_min_size((rect.min * scale).round() / scale, rect.size());
        paint_chequers(&ui.painter_at(rect), rect);
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(picture.id(), rect, whole, Color32::WHITE);
        Ok(())
    }

    fn draw(
        &mut self,
        ctx: &egui::Context,
        request: &FigureRequest,
        canvas: &mut Canvas,
    ) -> Result<Option<TextureHandle>> {
        let Ok(figure) = Figure::compose(request, &Views::of(canvas)) else { return Ok(None) };
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            None => self.renderer.insert(TileRenderer::new(canvas.gl())?),
        };
        let picture = figure.draft(renderer, canvas)?;
        let size = picture.size.map(|edge| edge as usize);
        let image = ColorImage::from_rgba_unmultiplied(size, &picture.rgba);
        Ok(Some(ctx.load_texture("screenshot preview", image, TextureOptions::LINEAR)))
    }
}

/// The usual sign of transparency.
fn paint_chequers(painter: &egui::Painter, rect: Rect) {
    painter.rect_filled(rect, 0, Color32::WHITE);
    let counts = (rect.size() / CHEQUER_EDGE).ceil();
    for row in 0..counts.y as u32 {
        for column in (row % 2..counts.x as u32).step_by(2) {
            let corner = rect.min + vec2(column as f32, row as f32) * CHEQUER_EDGE;
            let square = Rect::from_min_size(corner, Vec2::splat(CHEQUER_EDGE));
            painter.rect_filled(square, 0, Color32::from_gray(220));
        }
    }
}
