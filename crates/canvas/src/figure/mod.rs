//! Figures: views laid out on one picture, with letters, bars and measurements.
//!
//! [`Figure::compose`] decides where everything goes and touches no GL. The result is a plain value
//! that no later change to the views affects, and a [`FigureRender`](crate::FigureRender) draws it.
//! The viewer's screenshots and `voxcarve render` both go this way.
//!
//! Lengths in the layout are multiples of `em`, the size of the text in pixels, which grows with
//! the picture. Letters and bars get margins of their own, so that they hide nothing of a slice.

mod colour_bar;
mod layout;
mod marks;
mod measurements;
mod mosaic;
mod orientation;
mod panel;
mod request;
mod scale_bar;
mod text;

use anyhow::Result;
use vello_cpu::kurbo::Rect;
use voxcarve_raycast::Picture;

use self::layout::Layout;
use self::marks::{Colour, Ink, Marks};
pub(crate) use self::panel::Panel;
pub use self::request::{
    Annotations, Content, FigureRequest, MAX_MOSAIC_SLICES, Mosaic, TEXT_PERCENTS, Views,
};

pub struct Figure {
    size: [u32; 2],
    /// The colour between and around the panels.
    background: Colour,
    panels: Vec<Panel>,
    marks: Marks,
    notes: Vec<String>,
}

impl Figure {
    /// Fails if the picture has no room for what is asked, or a mosaic has no slices.
    pub fn compose(request: &FigureRequest, views: &Views) -> Result<Self> {
        let FigureRequest { annotations, size, .. } = *request;
        let mut notes = Vec::new();
        let bars = if annotations.colour_bar {
            colour_bar::choose(request.content, views, &mut notes)
        } else {
            Vec::new()
        };
        let em = layout::text_size(request);
        let Layout { panels, groups, bar_strip, background } =
            Layout::new(request, views, em, colour_bar::strip_width(&bars, em), &mut notes)?;

        let grid = views.slices.grid();
        let mut marks = Marks::default();
        if let (Content::FourViews, [first, .., last]) = (request.content, &panels[..]) {
            draw_dividers(&mut marks, first.area, last.area);
        }
        measurements::draw(&mut marks, &request.measurements, &panels, grid, em, &mut notes);
        for group in &groups {
            if annotations.letters {
                orientation::draw_letters(&mut marks, group, em);
            }
            if annotations.scale_bar {
                scale_bar::draw(&mut marks, group, em, &mut notes);
            }
        }
        if annotations.positions {
            for panel in &panels {
                orientation::draw_position(&mut marks, panel, grid, em);
            }
        }
        colour_bar::draw(&mut marks, &bars, bar_strip, Ink::on(background), em);
        Ok(Self { size, background, panels, marks, notes })
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// What the user should know: what was asked for and left out, and at what depth a scale bar is
    /// true.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// Completes a picture in which the panels are drawn.
    pub(crate) fn paint_around_views(&self, picture: &mut Picture) {
        let rows = picture.rgba.as_chunks_mut::<4>().0.chunks_mut(self.size[0] as usize);
        for (y, row) in rows.enumerate() {
            // Panels are in reading order, so those in one row go from left to right.
            let in_row = |panel: &&Panel| (panel.area.y0..panel.area.y1).contains(&(y as f64));
            let mut gap_start = 0;
            for panel in self.panels.iter().filter(in_row) {
                row[gap_start..panel.area.x0 as usize].fill(self.background);
                gap_start = panel.area.x1 as usize;
            }
            row[gap_start..].fill(self.background);
        }
        self.marks.paint(picture);
    }
}

/// Fills the gaps between four views, so that each letter plainly belongs to one of them.
fn draw_dividers(marks: &mut Marks, top_left: Rect, bottom_right: Rect) {
    const GREY: Colour = [110, 110, 110, u8::MAX];
    let all = top_left.union(bottom_right);
    marks.fill(&Rect { x0: top_left.x1, x1: bottom_right.x0, ..all }, GREY);
    marks.fill(&Rect { y0: top_left.y1, y1: bottom_right.y0, ..all }, GREY);
}
