//! Shares the picture out among the panels, their margins and the colour bars.

use anyhow::{Result, ensure};
use vello_cpu::kurbo::Rect;
use voxcarve_raycast::{Camera, SlicePlane, Subject};
use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Point3;

use super::marks::Colour;
use super::mosaic::{self, CellShape};
use super::panel::{Group, Panel, SlicePosition, pixel_size};
use super::request::{Annotations, Content, FigureRequest, Mosaic, Views};
use crate::ViewId;

/// The band around a view that holds its letters and its scale bar, in ems.
pub(super) const MARGIN: f64 = 1.7;

/// The band above each slice of a mosaic that holds its position, in ems.
const CAPTION_HEIGHT: f64 = 1.0;

/// Smaller text could not be read.
const SMALLEST_TEXT_PIXELS: f64 = 7.0;

/// The size of a figure's text in pixels. At 100 %, a figure of 4:3 that is printed 120 mm wide
/// has text of 8 points.
pub(super) fn text_size(request: &FigureRequest) -> f64 {
    let [width, height] = request.size.map(f64::from);
    let usual = ((width * height).sqrt() / 36.0).min(width.min(height) / 16.0);
    let share = if request.content == Content::FourViews { 0.8 } else { 1.0 };
    (usual * share * f64::from(request.text_percent) / 100.0).max(SMALLEST_TEXT_PIXELS)
}

pub(super) struct Layout {
    /// In reading order.
    pub panels: Vec<Panel>,
    pub groups: Vec<Group>,
    /// The room for colour bars, to the right of the panels.
    pub bar_strip: Rect,
    pub background: Colour,
}

impl Layout {
    pub fn new(
        request: &FigureRequest,
        views: &Views,
        em: f64,
        strip_width: f64,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let [width, height] = request.size.map(f64::from);
        let area = Rect::new(0.0, 0.0, width - strip_width.ceil(), height);
        let arranger = Arranger { request, views, em };
        let (panels, groups) = match request.content {
            Content::View(id) => arranger.views(&[(id, area)])?,
            Content::FourViews => arranger.views(&quarters(area, arranger.gap()))?,
            Content::Mosaic(mosaic) => arranger.mosaic(mosaic, area, notes)?,
        };
        // A mosaic may be narrower than its area, and its bar stays beside it.
        let left = groups.iter().map(|group| group.area.x1).fold(0.0, f64::max);
        let bar_strip = Rect::new(left, 0.0, width, height);
        Ok(Self { background: panels[0].background(), panels, groups, bar_strip })
    }
}

fn quarters(area: Rect, gap: f64) -> [(ViewId, Rect); 4] {
    let width = ((area.width() - gap) / 2.0).floor();
    let height = ((area.height() - gap) / 2.0).floor();
    std::array::from_fn(|place| {
        let left = (place % 2) as f64 * (area.width() - width);
        let top = (place / 2) as f64 * (area.height() - height);
        (ViewId::ALL[place], Rect::new(left, top, left + width, top + height))
    })
}

/// Shows more around a picture. The eye stays where it is, so the perspective does not change.
fn widen(camera: &mut Camera, factor: f64) {
    const WIDEST_DEGREES: f64 = 150.0;
    let half_tangent = (camera.field_of_view_degrees / 2.0).to_radians().tan() * factor;
    camera.field_of_view_degrees = (2.0 * half_tangent.atan().to_degrees()).min(WIDEST_DEGREES);
}

struct Arranger<'a> {
    request: &'a FigureRequest,
    views: &'a Views<'a>,
    em: f64,
}

impl Arranger<'_> {
    fn gap(&self) -> f64 {
        (0.1 * self.em).ceil()
    }

    fn margin(&self) -> f64 {
        (MARGIN * self.em).ceil()
    }

    fn require_room(&self, has_room: bool) -> Result<()> {
        let [width, height] = self.request.size;
        ensure!(
            has_room,
            "a picture of {width} x {height} pixels has no room for all that it is to show; \
             make it larger, make the text smaller, or leave something out"
        );
        Ok(())
    }

    fn check_room(&self, area: Rect) -> Result<()> {
        let is_plain = self.request.annotations == Annotations::default();
        let least = if is_plain { 1.0 } else { 6.0 * self.em };
        self.require_room(area.width() >= least && area.height() >= least)
    }

    fn views(&self, places: &[(ViewId, Rect)]) -> Result<(Vec<Panel>, Vec<Group>)> {
        let mut panels = Vec::new();
        let mut groups = Vec::new();
        for &(id, area) in places {
            self.check_room(area)?;
            let panel = self.view(id, area);
            groups.push(Group { area, first: panel.clone(), grid: *self.views.slices.grid() });
            panels.push(panel);
        }
        Ok((panels, groups))
    }

    fn view(&self, id: ViewId, area: Rect) -> Panel {
        // The scan is fitted inside the margin. A view that is zoomed in covers the margin too.
        let Annotations { letters, scale_bar, positions, .. } = self.request.annotations;
        let ViewId::Slice(axis) = id else {
            let mut settings = self.views.volume.clone();
            if letters || scale_bar {
                let edge = area.size().min_side();
                widen(&mut settings.camera, edge / (edge - 2.0 * self.margin()));
            }
            settings.background = self.request.background.unwrap_or(settings.background);
            return Panel { area, subject: Subject::Volume(Box::new(settings)), position: None };
        };
        let margin = if letters || scale_bar || positions { self.margin() } else { 0.0 };
        let inner = area.inset(-margin);
        let slices = self.views.slices;
        let caption = area.with_size((area.width() / 2.0 - self.em, MARGIN * self.em)).round();
        let position = self.position(axis, slices.crosshair_mm(), caption);
        self.slice(area, slices.plane_at_size(axis, pixel_size(inner)), position)
    }

    fn position(&self, axis: WorldAxis, point_mm: Point3<f64>, caption: Rect) -> SlicePosition {
        let slices = self.views.slices;
        let mm = slices.place_mm(axis, point_mm);
        SlicePosition { axis, mm, tilt_degrees: slices.tilt_degrees(axis), caption }
    }

    fn slice(&self, area: Rect, plane: SlicePlane, position: SlicePosition) -> Panel {
        let mut style = *self.views.slice_style;
        style.background = self.request.background.unwrap_or(style.background);
        Panel { area, subject: Subject::Slice(plane, Box::new(style)), position: Some(position) }
    }

    fn mosaic(
        &self,
        mosaic: Mosaic,
        area: Rect,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<Panel>, Vec<Group>)> {
        self.check_room(area)?;
        let Mosaic { axis, columns, .. } = mosaic;
        let slices = self.views.slices;
        let points_mm = mosaic::slice_points_mm(mosaic, slices, notes)?;
        let Annotations { letters, scale_bar, positions, .. } = self.request.annotations;
        let margin = if letters || scale_bar { self.margin() } else { 0.0 };
        let inner = area.inset(-margin);
        // Many slices leave less room for each caption.
        let cell_edge = (inner.area() / points_mm.len() as f64).sqrt();
        let caption_height =
            if positions { (CAPTION_HEIGHT * self.em).min(cell_edge / 7.0).ceil() } else { 0.0 };
        let extent_mm = mosaic::extent_mm(slices, axis);
        let shape = CellShape { extent_mm, caption_height, gap: self.gap() };
        let cells = mosaic::cells(inner, points_mm.len(), columns, shape);
        self.require_room(cells[0].width() >= 1.0 && cells[0].height() > caption_height)?;

        let mut panels = Vec::new();
        for (&cell, point_mm) in cells.iter().zip(points_mm) {
            let caption = Rect { y1: cell.y0 + caption_height, ..cell };
            let picture = Rect { y0: caption.y1, ..cell };
            let mut plane = slices.fitted(axis, pixel_size(picture));
            plane.move_to(point_mm);
            let position = self.position(axis, point_mm, caption);
            panels.push(self.slice(picture, plane, position));
        }
        let block = cells.iter().fold(cells[0], |block, &cell| block.union(cell));
        let group =
            Group { area: block.inset(margin), first: panels[0].clone(), grid: *slices.grid() };
        Ok((panels, vec![group]))
    }
}
