//! A NRRD header that is a segmentation's, and what keeps its keys true when it changes.

use std::collections::BTreeMap;
use std::path::Path;

use voxcarve_volume::{Progress, VoxelBox};

use super::segments::{self, StoredSegment, split_key};
use super::{SegNrrd, clearing, keys};
use crate::disk::data::Voxels;
use crate::error::Cause;
use crate::formats::nrrd::{Nrrd, NrrdHeader};
use crate::formats::segmentation::SegmentLayer;
use crate::formats::{Format, FormatHeader, Patch};
use crate::layout::Layout;
use crate::names::{ScanFiles, format_named_by};
use crate::placement::Placement;
use crate::saving::VoxelsToSave;
use crate::{FieldValue, Header, HeaderField, HeaderLabel, HeaderText, Metadata};

#[derive(Clone, Debug)]
pub(crate) struct SegHeader {
    pub(super) nrrd: NrrdHeader,
    /// The CRC of the voxels that its segments' extents were written for. `None` if the header is
    /// new, or its grid or type has changed.
    pub(super) voxels_crc: Option<u32>,
}

impl SegHeader {
    /// Whether a file is a segmentation, by its keys or by its name.
    pub fn describes(path: &Path, header: &NrrdHeader) -> bool {
        let mut keys = header.lines.all.iter().filter_map(|line| line.key());
        keys.any(|key| key.starts_with(keys::PREFIX) || split_key(&key) == Some((0, "ID")))
            || format_named_by(path).is_some_and(|format| format.name() == SegNrrd.name())
    }

    /// Slicer saves a segmentation with no voxels as one voxel, which may lie anywhere. Here it
    /// becomes the scan's first, so that the box can grow from there.
    pub fn move_if_empty(header: &mut NrrdHeader, scan: Option<&Header>) {
        let is_empty = |segment: &StoredSegment| {
            segment.extent_within([0; 3], [1; 3]).is_some_and(|extent| extent.is_empty())
        };
        if header.layout.grid.dims() == [1; 3]
            && keys::has_any(&header.lines)
            && segments::read(&header.lines).iter().all(is_empty)
            && let Some(Ok(first_voxel)) = scan.map(|scan| scan.layout().reframed([0; 3], [1; 3]))
        {
            header.layout.grid = first_voxel.grid;
        }
    }

    pub fn opened(nrrd: NrrdHeader, voxels_crc: u32) -> Self {
        Self { nrrd, voxels_crc: Some(voxels_crc) }
    }

    pub fn into_header(self) -> Header {
        Header::with_original(self.nrrd.layout.clone(), self)
    }

    fn changed(nrrd: NrrdHeader) -> Header {
        Self { nrrd, voxels_crc: None }.into_header()
    }

    /// The layer and the label value of a segment's voxels. `None` if either is invalid.
    pub(super) fn place_of(&self, segment: &StoredSegment) -> Option<(usize, u32)> {
        let layer = segment.layer.filter(|&layer| layer < self.nrrd.layout.frame_count())?;
        Some((layer, segment.number()?))
    }
}

/// Widens each segment's extent to hold all its layer's voxels. Slicer cuts a whole layer to the
/// extent of its first segment.
pub(super) fn widen_extents(segments: &mut [StoredSegment], layout: &Layout, voxels: &[u8]) {
    let dims = layout.grid.dims();
    let layers = voxels.chunks(layout.frame_bytes());
    let needed = Vec::from_iter(layers.map(|layer| labelled_box(layer, layout)));
    for segment in segments {
        if let Some(needed) = segment.layer.and_then(|layer| needed.get(layer))
            && let Some(extent) = segment.extent_within([0; 3], dims)
            && !extent.encloses(needed)
        {
            segment.set_extent(&extent.union(needed));
        }
    }
}

fn labelled_box(layer: &[u8], layout: &Layout) -> VoxelBox {
    let voxel_bytes = layout.bytes_per_voxel();
    let rows = layer.chunks(layout.grid.dims()[0] * voxel_bytes).zip(layout.grid.bounds().rows());
    let boxes = rows.filter_map(|(row, (y, z))| {
        let first = row.iter().position(|&byte| byte != 0)? / voxel_bytes;
        let last = row.iter().rposition(|&byte| byte != 0)? / voxel_bytes;
        Some(VoxelBox { min: [first, y, z], end: [last + 1, y + 1, z + 1] })
    });
    boxes.fold(VoxelBox::EMPTY, |all, row| all.union(&row))
}

impl FormatHeader for SegHeader {
    fn metadata(&self) -> Metadata {
        let count = FieldValue::Integer(segments::read(&self.nrrd.lines).len() as i64);
        Metadata {
            format_name: SegNrrd.name(),
            fields: vec![HeaderField { name: "segments", value: count }],
            ..self.nrrd.metadata()
        }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.nrrd.notes();
        let segments = segments::read(&self.nrrd.lines);
        let described: usize = self.segment_layers().iter().flatten().map(BTreeMap::len).sum();
        if described < segments.len() {
            notes.push(format!(
                "{} of its {} segments are not listed, as they have no layer and value of their own",
                segments.len() - described,
                segments.len(),
            ));
        }
        notes
    }

    fn placement(&self) -> Placement {
        self.nrrd.placement()
    }

    fn texts(&self) -> Vec<HeaderText> {
        self.nrrd.find_texts(clearing::is_needed)
    }

    fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        self.segment_layers().into_iter().flatten().next().unwrap_or_default()
    }

    fn segment_layers(&self) -> Option<Vec<SegmentLayer>> {
        let mut layers = vec![SegmentLayer::new(); self.nrrd.layout.frame_count()];
        for segment in segments::read(&self.nrrd.lines) {
            if let Some((layer, number)) = self.place_of(&segment) {
                layers[layer].entry(number).or_insert_with(|| segment.label());
            }
        }
        Some(layers)
    }

    fn lacks_spacing(&self) -> bool {
        self.nrrd.lacks_spacing()
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}

impl Patch for SegHeader {
    fn format(&self) -> &'static dyn Format {
        &SegNrrd
    }

    fn fits(&self, format: &dyn Format) -> bool {
        [SegNrrd.name(), Nrrd.name()].contains(&format.name())
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let voxels = voxels.into_bytes(&progress.stage(0, 8))?;
        let mut nrrd = self.nrrd.clone();
        if self.voxels_crc != Some(crc32fast::hash(&voxels)) {
            let mut segments = segments::read(&nrrd.lines);
            widen_extents(&mut segments, &nrrd.layout, &voxels);
            segments::write(&mut nrrd.lines, segments);
        }
        nrrd.write(&files.header, Voxels::InMemory(voxels), progress)
    }

    fn without_text(&self) -> Header {
        let mut cleared = self.clone();
        clearing::make_plain(&mut cleared.nrrd.lines);
        cleared.nrrd.clear_text(clearing::is_needed);
        cleared.into_header()
    }

    fn reframed(&self, layout: Layout, first: [isize; 3]) -> Header {
        let mut nrrd = self.nrrd.placed(&layout);
        keys::move_box(&mut nrrd.lines, first);
        let mut segments = segments::read(&nrrd.lines);
        for segment in &mut segments {
            if let Some(extent) = segment.extent_within(first, layout.grid.dims()) {
                segment.set_extent(&extent);
            }
        }
        segments::write(&mut nrrd.lines, segments);
        Self::changed(nrrd)
    }

    fn regridded(&self, layout: Layout) -> Header {
        let mut nrrd = self.nrrd.placed(&layout);
        let unit_mm = nrrd.placement().unit_mm;
        keys::set_grid(&mut nrrd.lines, &layout.grid, unit_mm);
        // A save widens them to the voxels that it has.
        let mut segments = segments::read(&nrrd.lines);
        segments.iter_mut().for_each(|segment| segment.set_extent(&VoxelBox::EMPTY));
        segments::write(&mut nrrd.lines, segments);
        Self::changed(nrrd)
    }

    fn retyped(&self, layout: Layout) -> Header {
        Self::changed(self.nrrd.with_type(&layout))
    }

    fn for_labels(&self, layout: Layout) -> Header {
        self.nrrd.for_labels(layout)
    }
}
