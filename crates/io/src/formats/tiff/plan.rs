//! Chooses how a stack that is written anew describes itself.

use std::path::Path;

use voxcarve_volume::Scaling;

use super::header::TiffHeader;
use super::ome::{Ome, SavedStack};
use super::order::{Axis, PlaneOrder};
use super::pixels::Pixels;
use super::shaped::Shaped;
use super::spacing::{CENTIMETRE_MM, Resolution};
use crate::error::Cause;

pub(super) struct Plan {
    pub order: PlaneOrder,
    pub descriptions: Vec<Vec<u8>>,
    pub resolution: Resolution,
}

pub(super) fn is_named_ome(path: &Path) -> bool {
    let stem = Path::new(path.file_stem().unwrap_or_default());
    stem.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ome"))
}

impl Plan {
    /// Keeps the kind of description that was opened if it can describe this stack, and otherwise
    /// takes ImageJ's.
    pub fn new(header: &TiffHeader, pixels: Pixels, path: &Path) -> Result<Self, Cause> {
        let description = &header.description;
        if description.ome.is_some() || is_named_ome(path) {
            return Self::ome(header, pixels);
        }
        let order = match &description.shaped {
            Some(_) => header.shaped_order.clone(),
            None if header.layout.frame_count() > 1 => None,
            None => Some(PlaneOrder::new(Axis::ALL, header.lengths())),
        };
        let needs_imagej = description.imagej.is_some() || header.spacing.is_new;
        let Some(order) = order.filter(|_| !needs_imagej) else { return Ok(Self::imagej(header)) };
        let shaped = description.shaped.iter().map(|shaped| &shaped.bytes);
        let descriptions = description.remarks.iter().chain(shaped).cloned().collect();
        Ok(Self { order, descriptions, resolution: header.resolution.clone() })
    }

    fn imagej(header: &TiffHeader) -> Self {
        let mut others = header.description.clone();
        let opened = others.imagej.take();
        let keeps_spacing = opened.is_some() && !header.spacing.is_new;
        let mut imagej = opened.unwrap_or_default();
        imagej.set_lengths(header.lengths());
        let resolution = match keeps_spacing {
            true => header.resolution.clone(),
            false => imagej.set_sizes(header.spacing.known),
        };
        if let (None, Some(seconds)) = (imagej.time_step_s(), header.layout.time_step_s) {
            imagej.set_time_step_s(seconds);
        }
        for remark in others.texts_besides_omes() {
            imagej.add_remark(&remark);
        }
        let order = PlaneOrder::new(Axis::IMAGEJ, header.lengths());
        Self { order, descriptions: vec![imagej.to_bytes()], resolution }
    }

    fn ome(header: &TiffHeader, pixels: Pixels) -> Result<Self, Cause> {
        if header.layout.scaling != Scaling::IDENTITY {
            return Err(Cause::Unsupported(
                "OME-TIFF cannot hold ImageJ's calibration of the values; leave .ome out of the name"
                    .to_owned(),
            ));
        }
        let description = &header.description;
        let bare = Ome::bare(Axis::IMAGEJ, description.time_step_s().or(header.layout.time_step_s));
        let ome = description.ome.as_ref().unwrap_or(&bare);
        let lengths = header.lengths();
        let sizes = header.spacing.known;
        let byte_order = header.layout.format.byte_order;
        let mut descriptions =
            vec![ome.rewritten(&SavedStack { pixels, byte_order, lengths, sizes })?];
        for text in description.texts_besides_omes() {
            // tifffile would go by an old shape, and not by the XML.
            let start: &[u8] = if Shaped::parse(&text).is_some() { b"description=" } else { b"" };
            descriptions.push([start, &text].concat());
        }
        let resolution = Resolution::stating(sizes, CENTIMETRE_MM);
        Ok(Self { order: PlaneOrder::new(ome.axes()?, lengths), descriptions, resolution })
    }
}
