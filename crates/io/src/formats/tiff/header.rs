//! All that is kept of an opened stack but its voxels.

use std::sync::Arc;

use voxcarve_volume::Progress;

use super::description::Description;
use super::order::PlaneOrder;
use super::original::Original;
use super::plan::is_named_ome;
use super::spacing::{Resolution, Spacing, grid_of};
use super::tags::Tags;
use super::{Tiff, tag, write};
use crate::error::Cause;
use crate::formats::{Format, FormatHeader, Patch, WriteNew};
use crate::layout::Layout;
use crate::metadata::readable_text;
use crate::names::ScanFiles;
use crate::placement::{Placement, Reading};
use crate::saving::VoxelsToSave;
use crate::{FieldValue, Header, HeaderField, HeaderText, Metadata};

#[derive(Clone, Debug)]
pub(super) struct TiffHeader {
    pub layout: Layout,
    /// The number of channels. There is a frame for each channel at each time point.
    pub channels: usize,
    pub spacing: Spacing,
    pub resolution: Resolution,
    pub description: Description,
    /// The order of the pages by tifffile's description, as long as that is true of the stack.
    pub shaped_order: Option<PlaneOrder>,
    pub tags: Arc<Tags>,
    pub is_compressed: bool,
    /// Whether its files hold thumbnails, a pyramid or further images, which no save keeps.
    pub has_other_images: bool,
    pub file_count: usize,
    pub notes: Vec<String>,
    /// `None` unless the file can be written back as it was.
    pub original: Option<Arc<Original>>,
}

impl TiffHeader {
    /// For a scan from another format. As in NIfTI, the fourth dimension is time.
    pub fn new(layout: Layout) -> Self {
        Self {
            channels: layout.shape.iter().skip(4).product(),
            spacing: Spacing::new(layout.grid.spacing_mm()),
            layout,
            resolution: Resolution::default(),
            description: Description::default(),
            shaped_order: None,
            tags: Arc::default(),
            is_compressed: false,
            has_other_images: false,
            file_count: 1,
            notes: Vec::new(),
            original: None,
        }
    }

    /// Slices, times and channels.
    pub fn lengths(&self) -> [usize; 3] {
        [self.layout.grid.dims()[2], self.layout.frame_count() / self.channels, self.channels]
    }

    /// This header for other voxels, which are written anew.
    fn derived(&self, layout: Layout) -> Self {
        let mut header = Self { layout, original: None, ..self.clone() };
        let old = &self.layout;
        let new = &header.layout;
        if new.shape != old.shape || new.grid != old.grid {
            header.shaped_order = None;
            header.tags = Arc::new(header.tags.of_first_slice());
        }
        if new.format.voxel_type != old.format.voxel_type {
            header.tags = Arc::new(header.tags.without_look());
        }
        if let Some(imagej) = &mut header.description.imagej {
            if new.grid != old.grid {
                imagej.forget_origin();
            }
            if new.format.voxel_type != old.format.voxel_type || new.scaling != old.scaling {
                imagej.forget_values();
            }
        }
        header
    }

    fn cleared(mut self) -> Self {
        self.description = self.description.without_text();
        self.tags = Arc::new(self.tags.without_text());
        self.original = None;
        self
    }

    /// The opened bytes, if a save under this name patches them.
    fn original_for(&self, files: &ScanFiles) -> Option<&Original> {
        let becomes_ome = is_named_ome(&files.header) && self.description.ome.is_none();
        self.original.as_deref().filter(|_| !becomes_ome)
    }

    fn into_header(self) -> Header {
        Header::with_original(self.layout.clone(), self)
    }
}

impl FormatHeader for TiffHeader {
    fn metadata(&self) -> Metadata {
        let format_name = match (&self.description.ome, &self.description.imagej) {
            (Some(_), _) => "OME-TIFF",
            (None, Some(_)) => "ImageJ TIFF",
            (None, None) => "TIFF",
        };
        let [_, times, channels] = self.lengths();
        let count = |count: usize| FieldValue::Integer(count as i64);
        let time_step = self.description.time_step_s().map_or(FieldValue::Absent, FieldValue::Real);
        let fields = [
            ("files", count(self.file_count)),
            ("channels", count(channels)),
            ("time_points", count(times)),
            ("time_step_s", time_step),
        ];
        let fields = fields.map(|(name, value)| HeaderField { name, value }).into();
        Metadata { fields, ..Metadata::of_layout(format_name, &self.layout) }
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    fn placement(&self) -> Placement {
        let itks = grid_of(self.layout.grid.dims(), self.resolution.itks_sizes());
        let description =
            "ITK and 3D Slicer put the stack, without the voxel size that it has here";
        let reading = itks.ok().map(|grid| Reading { grid, description, is_itks: true });
        let other_readings = reading.into_iter().collect();
        Placement { is_stated: false, other_readings, ..Placement::default() }
    }

    fn texts(&self) -> Vec<HeaderText> {
        let in_ome = self
            .description
            .ome
            .iter()
            .map(|ome| ("OME-XML".into(), readable_text(ome.text.as_bytes())));
        let others = self.description.texts_besides_omes().into_iter();
        let others = others.map(|text| (tag::name(tag::DESCRIPTION).into(), readable_text(&text)));
        let described = in_ome.chain(others).filter(|(_, text)| !text.is_empty());
        described.map(|(field, text)| HeaderText { field, text }).chain(self.tags.texts()).collect()
    }

    fn lacks_spacing(&self) -> bool {
        self.spacing.is_lacking(self.layout.grid.dims()[2])
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}

impl Patch for TiffHeader {
    fn format(&self) -> &'static dyn Format {
        &Tiff
    }

    fn losses(&self, files: &ScanFiles) -> Vec<String> {
        let mut losses = Tiff.losses(&self.layout);
        if self.has_other_images {
            losses.push(
                "it has only the stack, and not the thumbnails, pyramid or other images that were \
                 opened with it"
                    .to_owned(),
            );
        }
        let names = self.tags.names_left_behind();
        if !names.is_empty() && self.original_for(files).is_none() {
            losses.push(format!("it is written anew, without {}", names.join(", ")));
        }
        losses
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        match self.original_for(files) {
            Some(original) => original.write(files, voxels, progress),
            None => write::write(files, self, voxels, progress),
        }
    }

    fn without_text(&self) -> Header {
        self.clone().cleared().into_header()
    }

    fn reframed(&self, layout: Layout, _: [isize; 3]) -> Header {
        self.derived(layout).into_header()
    }

    fn regridded(&self, layout: Layout) -> Header {
        let mut header = self.derived(layout);
        if header.layout.grid.spacing_mm() != self.layout.grid.spacing_mm() {
            header.spacing = Spacing::new(header.layout.grid.spacing_mm());
        }
        header.into_header()
    }

    fn retyped(&self, layout: Layout) -> Header {
        self.derived(layout).into_header()
    }

    fn for_labels(&self, layout: Layout) -> Header {
        let mut header = self.derived(layout).cleared();
        header.channels = 1;
        header.has_other_images = false;
        header.tags = Arc::new(header.tags.without_look());
        header.notes.clear();
        header.description.imagej.iter_mut().for_each(|imagej| imagej.forget_values());
        // Labels shrink to almost nothing.
        header.is_compressed = true;
        header.into_header()
    }
}
