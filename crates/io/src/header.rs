//! Everything about a scan but its voxels, whatever its format.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use voxcarve_volume::{Grid, Scaling, VoxelBox, VoxelFormat, VoxelType};

use crate::HeaderLabel;
use crate::error::Cause;
use crate::formats::segmentation::SegmentLayer;
use crate::formats::{FormatHeader, Patch};
use crate::layout::{Layout, whole_from_box};
use crate::placement::Placement;
use crate::{Extension, HeaderText, Metadata};

/// A scan's size, type, place and metadata. It also keeps whatever else its file held, so that a
/// save can write that back.
#[derive(Clone, Debug)]
pub struct Header {
    layout: Layout,
    /// `None` if the scan does not come from a file, or has nothing left of it.
    original: Option<Arc<dyn FormatHeader>>,
    /// Whether `original` lacks the voxel type of `layout`, so that a save must choose another.
    awaits_conversion: bool,
}

impl Header {
    /// The header of a scan that has no format until it is saved.
    pub(crate) fn new(layout: Layout) -> Self {
        Self { layout, original: None, awaits_conversion: false }
    }

    /// The header of a file.
    pub(crate) fn with_original(layout: Layout, original: impl FormatHeader + 'static) -> Self {
        Self { layout, original: Some(Arc::new(original)), awaits_conversion: false }
    }

    /// The length of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The number of 3D arrays, over dimensions 4 and up.
    pub fn frame_count(&self) -> usize {
        self.layout.frame_count()
    }

    /// The size and place of each frame, in millimetres.
    pub fn grid(&self) -> &Grid {
        &self.layout.grid
    }

    /// The voxels' type and byte order.
    pub fn format(&self) -> VoxelFormat {
        self.layout.format
    }

    /// How stored values become the scan's units.
    pub fn scaling(&self) -> Scaling {
        self.layout.scaling
    }

    /// What the file states, for showing to a user.
    pub fn metadata(&self) -> Metadata {
        match &self.original {
            Some(original) => original.metadata(),
            None => Metadata::of_layout("not saved", &self.layout),
        }
    }

    /// What the user should know: what had to be chosen in reading it, and what other programs read
    /// differently. Each can follow the file's name and a colon.
    pub fn notes(&self) -> Vec<String> {
        self.original.as_ref().map(|original| original.notes()).unwrap_or_default()
    }

    pub(crate) fn placement(&self) -> Placement {
        self.original.as_ref().map(|original| original.placement()).unwrap_or_default()
    }

    /// The text fields that are not empty, and any text hidden in padding.
    pub fn texts(&self) -> Vec<HeaderText> {
        self.original.as_ref().map(|original| original.texts()).unwrap_or_default()
    }

    /// Its extensions, up to the first that is malformed.
    pub fn extensions(&self) -> Vec<Extension<'_>> {
        self.original.as_ref().map(|original| original.extensions()).unwrap_or_default()
    }

    /// Whether it holds text or an extension.
    pub fn has_text(&self) -> bool {
        !self.texts().is_empty() || !self.extensions().is_empty()
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        self.original.as_ref().map(|original| original.described_labels()).unwrap_or_default()
    }

    pub(crate) fn segment_layers(&self) -> Option<Vec<SegmentLayer>> {
        self.original.as_ref()?.segment_layers()
    }

    /// Whether it gives names or colours to labels.
    pub fn describes_labels(&self) -> bool {
        !self.described_labels().is_empty()
    }

    /// Whether its frames are label layers, and it names their labels.
    pub fn has_segments(&self) -> bool {
        self.segment_layers().is_some()
    }

    /// Whether the voxels were given a size of 1 mm because neither the file nor the user gave one.
    pub fn lacks_spacing(&self) -> bool {
        self.original.as_ref().is_some_and(|original| original.lacks_spacing())
    }

    /// The file's own header, if it is of this kind.
    pub(crate) fn original_as<H: FormatHeader>(&self) -> Option<&H> {
        (self.original.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether a save in its own format keeps this header. That of a DICOM scan is never written.
    pub fn can_be_saved(&self) -> bool {
        self.original.is_none() || self.patchable().is_some()
    }

    pub(crate) fn awaits_conversion(&self) -> bool {
        self.awaits_conversion
    }

    /// The file's own header, if its format can write that back.
    pub(crate) fn patchable(&self) -> Option<&dyn Patch> {
        self.original.as_ref()?.as_patchable()
    }

    /// This header with no text, extension or padding.
    pub(crate) fn without_text(&self) -> Self {
        match self.patchable() {
            Some(original) => original.without_text(),
            None => Self::new(self.layout.clone()),
        }
    }

    /// The header of one box of every frame.
    pub(crate) fn cropped(&self, bounds: &VoxelBox) -> Result<Self, Cause> {
        self.reframed(bounds.min.map(|index| index as isize), bounds.size())
    }

    /// The header of a box that starts at voxel `first`, and may reach beyond this one's grid.
    pub(crate) fn reframed(&self, first: [isize; 3], size: [usize; 3]) -> Result<Self, Cause> {
        let layout = self.layout.reframed(first, size)?;
        Ok(match self.patchable() {
            Some(original) => original.reframed(layout, first),
            None => Self::new(layout),
        })
    }

    /// The header of the same frames on another grid.
    pub(crate) fn regridded(&self, grid: &Grid) -> Result<Self, Cause> {
        let old_from_new = self.grid().voxel_from_world() * grid.world_from_voxel();
        let first = [0, 1, 2].map(|axis| old_from_new[(axis, 3)].round() as isize);
        if (old_from_new - whole_from_box(first)).amax() < 1e-9 {
            let is_whole = first == [0; 3] && grid.dims() == self.grid().dims();
            return if is_whole { Ok(self.clone()) } else { self.reframed(first, grid.dims()) };
        }
        let layout = self.layout.on_grid(*grid);
        Ok(match self.patchable() {
            Some(original) => original.regridded(layout),
            None => Self::new(layout),
        })
    }

    /// This header for unscaled voxels of another type. It is the last change before a save.
    pub(crate) fn retyped(&self, voxel_type: VoxelType) -> Self {
        let layout = self.layout.retyped(voxel_type);
        match self.patchable() {
            Some(original) if can_hold(original, voxel_type) => original.retyped(layout),
            Some(_) => Self { layout, original: self.original.clone(), awaits_conversion: true },
            None => Self::new(layout),
        }
    }

    /// The header of one unscaled frame of labels in the same place, with none of this one's text.
    pub(crate) fn for_labels(&self, voxel_type: VoxelType) -> Self {
        let layout = self.layout.for_labels(voxel_type);
        match self.patchable() {
            Some(original) if can_hold(original, voxel_type) => original.for_labels(layout),
            Some(original) => {
                original.for_labels(layout.retyped(VoxelType::U8)).retyped(voxel_type)
            }
            None => Self::new(layout),
        }
    }
}

fn can_hold(header: &dyn Patch, voxel_type: VoxelType) -> bool {
    header.format().writer().is_some_and(|writer| writer.capacity().has_type(voxel_type))
}
