//! The pictures of the scan within a figure.

use vello_cpu::kurbo::{Point, Rect};
use voxcarve_raycast::{SlicePlane, Subject};
use voxcarve_volume::nalgebra::Point3;
use voxcarve_volume::{Grid, WorldAxis};

use super::marks::{Colour, Ink, colour_bytes};

/// One picture of the scan.
#[derive(Clone)]
pub(crate) struct Panel {
    /// Where it is in the figure, in whole pixels.
    pub area: Rect,
    pub subject: Subject,
    /// Where it lies in the scan, if it is a slice.
    pub position: Option<SlicePosition>,
}

#[derive(Clone, Copy)]
pub(crate) struct SlicePosition {
    pub axis: WorldAxis,
    /// Its world coordinate or, if it is turned, its distance from the world's origin.
    pub mm: f64,
    pub tilt_degrees: Option<f64>,
    /// The part of the figure that this is written in.
    pub caption: Rect,
}

/// Panels of one scale and direction, which share their letters and their scale bar.
pub(super) struct Group {
    /// The panels with their margin.
    pub area: Rect,
    pub first: Panel,
    pub grid: Grid,
}

impl Panel {
    pub fn origin(&self) -> [u32; 2] {
        [self.area.x0 as u32, self.area.y0 as u32]
    }

    pub fn size(&self) -> [u32; 2] {
        pixel_size(self.area)
    }

    pub(super) fn plane(&self) -> Option<&SlicePlane> {
        match &self.subject {
            Subject::Slice(plane, _) => Some(plane),
            Subject::Volume(_) => None,
        }
    }

    /// Where a point of the world shows in the figure. It is `None` behind the camera.
    pub(super) fn project(&self, world_mm: Point3<f64>) -> Option<Point> {
        let [x, y] = match &self.subject {
            Subject::Volume(settings) => settings.camera.project(world_mm, self.size())?,
            Subject::Slice(plane, _) => plane.pixel(world_mm, self.size()),
        };
        Some(Point::new(self.area.x0 + x, self.area.y0 + y))
    }

    pub(super) fn background(&self) -> Colour {
        colour_bytes(match &self.subject {
            Subject::Volume(settings) => settings.background,
            Subject::Slice(_, style) => style.background,
        })
    }

    /// The ink that stands out from the empty space at a point of the figure. Where a slice shows
    /// the scan, empty space has the colour map's first colour.
    pub(super) fn ink_at(&self, point: Point, grid: &Grid) -> Ink {
        if let Subject::Slice(plane, style) = &self.subject
            && self.area.contains(point)
        {
            let pixel = [point.x - self.area.x0, point.y - self.area.y0];
            if grid.nearest_voxel(plane.world_mm(pixel, self.size())).is_some() {
                let [red, green, blue] =
                    if style.colours_by_number { [0; 3] } else { style.colour_map.colour(0.0) };
                return Ink::on([red, green, blue, u8::MAX]);
            }
        }
        Ink::on(self.background())
    }
}

impl Group {
    pub fn ink_at(&self, point: Point) -> Ink {
        self.first.ink_at(point, &self.grid)
    }
}

pub(super) fn pixel_size(area: Rect) -> [u32; 2] {
    [area.width() as u32, area.height() as u32]
}
