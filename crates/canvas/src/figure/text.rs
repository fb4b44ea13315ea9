//! A line of text as outlines, which are sharp at any size.

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, MetadataProvider};
use vello_cpu::kurbo::{Affine, BezPath, Point, Rect};

/// The height of a capital or a digit, in ems.
const CAPITAL_HEIGHT: f64 = 0.7;

/// Which point of a text is put at a given place. Each is halfway up its capitals.
#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Left,
    Centre,
    Right,
}

pub(super) struct Text {
    pub outline: BezPath,
    pub em: f64,
    /// Its width, and the height of its capitals.
    pub bounds: Rect,
}

impl Text {
    /// The font is built in, so that a figure is the same on every machine.
    pub fn new(text: &str, em: f64) -> Self {
        let font = FontRef::new(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is built in");
        let size = Size::new(em as f32);
        let metrics = font.glyph_metrics(size, LocationRef::default());
        let mut pen = Pen::default();
        for letter in text.chars() {
            let glyph = font.charmap().map(letter).unwrap_or_default();
            if let Some(outline) = font.outline_glyphs().get(glyph) {
                let settings = DrawSettings::unhinted(size, LocationRef::default());
                outline.draw(settings, &mut pen).expect("the built-in font is sound");
            }
            pen.left += f64::from(metrics.advance_width(glyph).unwrap_or_default());
        }
        Self { outline: pen.path, em, bounds: Rect::new(0.0, -CAPITAL_HEIGHT * em, pen.left, 0.0) }
    }

    pub fn width(&self) -> f64 {
        self.bounds.width()
    }

    /// Moves it to a place, with its baseline between two rows of pixels so that it stays sharp.
    pub fn at(self, place: Point, anchor: Anchor) -> Self {
        let anchor_x = match anchor {
            Anchor::Left => self.bounds.x0,
            Anchor::Centre => self.bounds.center().x,
            Anchor::Right => self.bounds.x1,
        };
        let shift = (place.x - anchor_x, (place.y - self.bounds.center().y).round());
        self.transformed(Affine::translate(shift))
    }

    /// Turns it to read upwards.
    pub fn upright(self) -> Self {
        self.transformed(Affine::rotate(-std::f64::consts::FRAC_PI_2))
    }

    fn transformed(self, transform: Affine) -> Self {
        let bounds = transform.transform_rect_bbox(self.bounds);
        Self { outline: transform * self.outline, bounds, em: self.em }
    }
}

/// Collects outlines side by side, and turns the font's upward y downwards.
#[derive(Default)]
struct Pen {
    path: BezPath,
    left: f64,
}

impl Pen {
    fn point(&self, x: f32, y: f32) -> Point {
        Point::new(self.left + f64::from(x), -f64::from(y))
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.point(x, y));
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.path.quad_to(self.point(control_x, control_y), self.point(x, y));
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.curve_to(self.point(x0, y0), self.point(x1, y1), self.point(x, y));
    }

    fn close(&mut self) {
        self.path.close_path();
    }
}
