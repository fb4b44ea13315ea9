//! What is kept of a SEG once its voxels are read.

use std::collections::BTreeMap;

use super::segments::Place;
use crate::formats::FormatHeader;
use crate::formats::dicom::DataSet;
use crate::formats::segmentation::SegmentLayer;
use crate::{HeaderLabel, HeaderText, Metadata};

#[derive(Debug)]
pub(super) struct SegHeader {
    /// The file's elements, but for those of single frames and segments.
    pub data_set: DataSet,
    /// The elements of the segment that each label was read from.
    pub segments: BTreeMap<Place, DataSet>,
    pub layers: Vec<SegmentLayer>,
    pub metadata: Metadata,
    pub notes: Vec<String>,
}

impl FormatHeader for SegHeader {
    fn metadata(&self) -> Metadata {
        self.metadata.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    fn texts(&self) -> Vec<HeaderText> {
        self.data_set.identifying_texts()
    }

    fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        self.layers.first().cloned().unwrap_or_default()
    }

    fn segment_layers(&self) -> Option<Vec<SegmentLayer>> {
        Some(self.layers.clone())
    }
}
