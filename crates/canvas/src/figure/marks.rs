//! The shapes that are drawn over a figure's views, and their anti-aliased painting.

use vello_cpu::color::AlphaColor;
use vello_cpu::kurbo::{self, Affine, BezPath, Rect, Shape, Stroke, StrokeOpts};
use vello_cpu::{Pixmap, RenderContext, Resources};
use voxcarve_raycast::Picture;

use super::text::Text;

/// How far, in pixels, a curve may stray when it is made of pieces.
const TOLERANCE: f64 = 0.02;

/// A shape is painted in squares of this size, so that a long line needs little memory.
const SQUARE_EDGE: usize = 512;

/// The font is a light one. This much more on each stem, in ems, makes it regular.
const EXTRA_WEIGHT: f64 = 0.03;

/// Red, green, blue and opacity, not premultiplied.
pub(super) type Colour = [u8; 4];

pub(super) fn colour_bytes(colour: [f32; 4]) -> Colour {
    colour.map(|part| (part * 255.0).round() as u8)
}

/// A colour to draw in, and that of the rim which keeps it legible over the scan.
#[derive(Clone, Copy)]
pub(super) struct Ink {
    pub colour: Colour,
    pub rim: Colour,
}

impl Ink {
    /// Black or white, whichever stands out from a background. A transparent one is taken for paper.
    pub fn on(background: Colour) -> Self {
        let [red, green, blue, _] = if background[3] < 128 { [u8::MAX; 4] } else { background };
        let luma = 0.299 * f32::from(red) + 0.587 * f32::from(green) + 0.114 * f32::from(blue);
        let shade = if luma < 140.0 { u8::MAX } else { 0 };
        Self { colour: [shade, shade, shade, u8::MAX], rim: [red, green, blue, 200] }
    }
}

enum Mark {
    Shape {
        outline: BezPath,
        colour: Colour,
        within: Rect,
    },
    /// One colour for each row of pixels.
    Ramp {
        area: Rect,
        rows: Vec<Colour>,
    },
}

/// Marks in the order that they are painted.
pub(super) struct Marks {
    marks: Vec<Mark>,
    within: Rect,
}

const EVERYWHERE: Rect = Rect::new(0.0, 0.0, f64::MAX, f64::MAX);

impl Default for Marks {
    fn default() -> Self {
        Self { marks: Vec::new(), within: EVERYWHERE }
    }
}

/// The area that a line of some width covers.
pub(super) fn stroked(line: &impl Shape, stroke: &Stroke) -> BezPath {
    kurbo::stroke(line.path_elements(TOLERANCE), stroke, &StrokeOpts::default(), TOLERANCE)
}

impl Marks {
    /// Adds marks that are cut off at the edges of an area.
    pub fn clipped(&mut self, area: Rect, add: impl FnOnce(&mut Self)) {
        self.within = area;
        add(self);
        self.within = EVERYWHERE;
    }

    pub fn fill(&mut self, shape: &impl Shape, colour: Colour) {
        let outline = shape.to_path(TOLERANCE);
        self.marks.push(Mark::Shape { outline, colour, within: self.within });
    }

    pub fn stroke(&mut self, line: &impl Shape, width: f64, colour: Colour) {
        self.fill(&stroked(line, &Stroke::new(width)), colour);
    }

    /// The rim of a shape that is filled afterwards, beside text of size `em`.
    pub fn rim(&mut self, shape: &impl Shape, ink: Ink, em: f64) {
        self.stroke(shape, 0.16 * em, ink.rim);
    }

    pub fn text(&mut self, text: &Text, ink: Ink) {
        self.rim(&text.outline, ink, text.em);
        self.fill(&text.outline, ink.colour);
        self.stroke(&text.outline, EXTRA_WEIGHT * text.em, ink.colour);
    }

    /// Fills an area of whole pixels. `colour_at` takes a height from 0 at the bottom to 1 at the top.
    pub fn ramp(&mut self, area: Rect, colour_at: impl Fn(f64) -> Colour) {
        let row_colour = |row| colour_at(1.0 - (f64::from(row) + 0.5) / area.height());
        let rows = (0..area.height() as u32).map(row_colour).collect();
        self.marks.push(Mark::Ramp { area, rows });
    }

    pub fn paint(&self, picture: &mut Picture) {
        let whole = Rect::new(0.0, 0.0, picture.size[0].into(), picture.size[1].into());
        for mark in &self.marks {
            match mark {
                Mark::Shape { outline, colour, within } => {
                    let area = outline.control_box().expand().intersect(*within).intersect(whole);
                    paint_shape(picture, outline, *colour, area);
                }
                Mark::Ramp { area, rows } => {
                    let shown = area.intersect(whole);
                    for y in shown.y0 as usize..shown.y1 as usize {
                        let colour = rows[(y as f64 - area.y0) as usize];
                        for pixel in &mut row(picture, y)[shown.x0 as usize..shown.x1 as usize] {
                            blend(pixel, colour, u8::MAX);
                        }
                    }
                }
            }
        }
    }
}

fn row(picture: &mut Picture, y: usize) -> &mut [Colour] {
    let width = picture.size[0] as usize;
    &mut picture.rgba.as_chunks_mut().0[y * width..][..width]
}

fn paint_shape(picture: &mut Picture, outline: &BezPath, colour: Colour, area: Rect) {
    let [left, top, right, bottom] = [area.x0, area.y0, area.x1, area.y1].map(|edge| edge as usize);
    for y in (top..bottom).step_by(SQUARE_EDGE) {
        for x in (left..right).step_by(SQUARE_EDGE) {
            let size = [right - x, bottom - y].map(|rest| rest.min(SQUARE_EDGE));
            let coverage = coverage(outline, [x, y], size);
            for (down, covered) in coverage.data().chunks(size[0]).enumerate() {
                for (pixel, covered) in row(picture, y + down)[x..].iter_mut().zip(covered) {
                    blend(pixel, colour, covered.a);
                }
            }
        }
    }
}

/// How much of each pixel of a square a shape covers, as opacity.
fn coverage(outline: &BezPath, [x, y]: [usize; 2], size: [usize; 2]) -> Pixmap {
    let [width, height] = size.map(|edge| edge as u16);
    let mut context = RenderContext::new(width, height);
    context.set_transform(Affine::translate((-(x as f64), -(y as f64))));
    context.set_paint(AlphaColor::from_rgb8(u8::MAX, u8::MAX, u8::MAX));
    context.fill_path(outline);
    context.flush();
    let mut pixmap = Pixmap::new(width, height);
    context.render(&mut pixmap, &mut Resources::new());
    pixmap
}

fn blend(pixel: &mut Colour, colour: Colour, coverage: u8) {
    if coverage == 0 || colour[3] == 0 {
        return;
    }
    let over = f32::from(colour[3]) * f32::from(coverage) / (255.0 * 255.0);
    let under = f32::from(pixel[3]) / 255.0 * (1.0 - over);
    for (below, above) in pixel[..3].iter_mut().zip(colour) {
        let mixed = (f32::from(above) * over + f32::from(*below) * under) / (over + under);
        *below = mixed.round() as u8;
    }
    pixel[3] = ((over + under) * 255.0).round() as u8;
}
