//! What a figure is asked to show, and the views that it is made from.

use std::ops::RangeInclusive;

use voxcarve_raycast::{ScanProfile, SliceStyle, ViewSettings};
use voxcarve_volume::WorldAxis;

use crate::{Canvas, Measurement, Overlay, Slices, ViewId};

pub const MAX_MOSAIC_SLICES: u32 = 256;

/// The sizes that text can have, as percentages of the size that suits the picture.
pub const TEXT_PERCENTS: RangeInclusive<u32> = 25..=300;

#[derive(Clone, Debug, PartialEq)]
pub struct FigureRequest {
    pub content: Content,
    /// The width and height of the whole figure in pixels.
    pub size: [u32; 2],
    /// Red, green, blue and opacity from 0 to 1, in place of the views' own backgrounds.
    pub background: Option<[f32; 4]>,
    pub annotations: Annotations,
    pub measurements: Vec<Measurement>,
    /// One of [`TEXT_PERCENTS`].
    pub text_percent: u32,
}

impl FigureRequest {
    /// Whether it is the 3D view and nothing more.
    pub fn is_bare_volume(&self) -> bool {
        !self.content.has_slices()
            && self.annotations == Annotations::default()
            && self.measurements.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    View(ViewId),
    /// Three slices and the 3D view, placed as in the window.
    FourViews,
    Mosaic(Mosaic),
}

impl Content {
    pub fn has_volume(self) -> bool {
        matches!(self, Self::View(ViewId::Volume) | Self::FourViews)
    }

    pub fn has_slices(self) -> bool {
        self != Self::View(ViewId::Volume)
    }
}

/// Evenly spaced slices in rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mosaic {
    pub axis: WorldAxis,
    /// From 1 to [`MAX_MOSAIC_SLICES`].
    pub count: u32,
    /// With `None`, as many as make the slices largest.
    pub columns: Option<u32>,
    /// Where the first and the last slice lie on the axis. With `None` they spread over the scan.
    pub between_mm: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Annotations {
    /// The sides of the patient: L, R, A, P, S and I.
    pub letters: bool,
    pub scale_bar: bool,
    pub colour_bar: bool,
    /// Where each slice lies, such as "z = 12.0 mm".
    pub positions: bool,
}

/// The state of the four views.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub volume: &'a ViewSettings,
    pub slices: &'a Slices,
    pub slice_style: &'a SliceStyle,
    pub overlays: &'a [Overlay],
    pub profile: &'a ScanProfile,
    /// Whether the voxels are red, green and blue, and so have no colour map.
    pub is_colour: bool,
    /// Whether edits have cut the scan, so that the 3D view may show cut faces.
    pub is_cut: bool,
}

impl<'a> Views<'a> {
    pub fn of(canvas: &'a Canvas) -> Self {
        Self {
            volume: &canvas.view,
            is_cut: !canvas.document.cut_bounds().is_empty(),
            slices: &canvas.slices,
            slice_style: &canvas.slice_style,
            overlays: canvas.overlays(),
            profile: &canvas.profile,
            is_colour: canvas.document.is_colour(),
        }
    }
}
