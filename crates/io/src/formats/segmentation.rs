//! Formats that store segments: labels that each have a name and a colour, and may overlap.
//!
//! Such a file is read as a scan whose frames are its label layers, and whose header describes them
//! through [`FormatHeader::segment_layers`](super::FormatHeader::segment_layers).

use std::collections::BTreeMap;

use voxcarve_volume::Progress;

use crate::error::Cause;
use crate::names::ScanFiles;
use crate::{Header, HeaderLabel};

/// The segments of one layer of a file, by the number that their voxels have.
pub(crate) type SegmentLayer = BTreeMap<u32, HeaderLabel>;

/// The ability to write label layers with their names and colours.
pub(crate) trait WriteSegmentation {
    /// Says, before any work is done, if labels on this scan cannot be written.
    fn check_scan(&self, _scan: &Header) -> Result<(), Cause> {
        Ok(())
    }

    /// Whether layers are always on the scan's grid, and not on that of the opened file. Such a file
    /// refers to the scan's images, and so names their patient.
    fn needs_scans_grid(&self) -> bool {
        false
    }

    /// What a user should know of the file, such as that other programs will see other numbers.
    fn losses(&self, _segmentation: &Segmentation) -> Vec<String> {
        Vec::new()
    }

    /// Replaces `files` in one step or not at all, and returns the checksum that reading them gives.
    fn write_segmentation(
        &self,
        files: &ScanFiles,
        segmentation: &Segmentation,
        progress: &Progress,
    ) -> Result<u32, Cause>;
}

/// All that a segmentation file is to hold.
pub(crate) struct Segmentation<'a> {
    /// The scan that the labels lie on.
    pub scan: &'a Header,
    /// The label file that was opened, in any format, [reframed](Header::reframed) if its box had to
    /// grow. The layers are on its grid or, without it or if the format
    /// [needs that](WriteSegmentation::needs_scans_grid), on the scan's.
    pub opened: Option<&'a Header>,
    pub layers: Vec<LayerToWrite<'a>>,
}

/// One layer of a [`Segmentation`].
pub(crate) struct LayerToWrite<'a> {
    /// Which layer of the opened file this is, if any. Its segments keep the fields that they had.
    pub opened_layer: Option<usize>,
    /// The code of each voxel's segment, or 0.
    pub codes: &'a [u16],
    /// Every segment, with or without voxels, by rising number. A segment of the opened layer that
    /// is not here has been deleted.
    pub segments: Vec<Segment>,
}

/// One label of a [`LayerToWrite`].
pub(crate) struct Segment {
    pub code: u16,
    /// The number that files and users know it by.
    pub number: u32,
    pub name: String,
    pub rgb: [u8; 3],
}
