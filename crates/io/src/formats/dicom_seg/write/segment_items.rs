//! The description of each segment.

use dicom_core::VR;
use dicom_dictionary_std::tags;

use super::super::cielab;
use super::super::header::SegHeader;
use super::super::segments::{self, CREATOR, CREATOR_TAG, LABEL_NUMBER, LAYER, Place, WHOLE_NAME};
use super::item::{Characters, Item};
use crate::formats::dicom::DataSet;
use crate::formats::segmentation::{Segment, Segmentation};

/// A label with the number that the standard gives it.
pub(super) struct Numbered<'a> {
    /// Its `SegmentNumber`.
    pub number: u16,
    pub layer: usize,
    pub label: &'a Segment,
    /// The segment that it was opened from.
    opened: Option<&'a DataSet>,
}

/// Numbers the labels from 1, as far as 16 bits go. Those of an opened SEG come first and in its
/// order, so that they keep their numbers if none was deleted.
pub(super) fn numbered<'a>(segmentation: &'a Segmentation) -> Vec<Numbered<'a>> {
    let header = segmentation.opened.and_then(|header| header.original_as::<SegHeader>());
    let mut labels = Vec::new();
    for (layer, contents) in segmentation.layers.iter().enumerate() {
        for label in &contents.segments {
            let place = contents.opened_layer.map(|layer| Place { layer, label: label.number });
            let opened = header.zip(place).and_then(|(header, place)| header.segments.get(&place));
            labels.push(Numbered { number: 0, layer, label, opened });
        }
    }
    labels.sort_by_cached_key(|own| {
        let opened_number = own.opened.and_then(|segment| segment.integer(tags::SEGMENT_NUMBER));
        (opened_number.unwrap_or(i64::MAX), own.label.number, own.layer)
    });
    labels.into_iter().zip(1..=u16::MAX).map(|(own, number)| Numbered { number, ..own }).collect()
}

impl Numbered<'_> {
    /// Its `SegmentLabel`, which cannot be empty.
    pub fn name(&self) -> String {
        let name = segments::segment_label(&self.label.name);
        if name.is_empty() { format!("Label {}", self.label.number) } else { name }
    }

    /// Its item of `SegmentSequence`, with text in UTF-8.
    pub fn item(&self) -> Item {
        let Segment { number: label_number, name, rgb, .. } = self.label;
        let kept = self.opened.map(|segment| Item::copy_of(segment, Characters::Utf8));
        let mut item = kept
            .unwrap_or_default()
            .shorts(tags::SEGMENT_NUMBER, &[self.number])
            .text(tags::SEGMENT_LABEL, self.name())
            .text(CREATOR_TAG, CREATOR)
            .text(LABEL_NUMBER, label_number)
            .text(LAYER, self.layer);
        if self.name() != *name {
            item = item.bytes(WHOLE_NAME, VR::UT, name.clone().into_bytes());
        }
        if self.opened.and_then(segments::colour) != Some(*rgb) {
            item = item.shorts(tags::RECOMMENDED_DISPLAY_CIE_LAB_VALUE, &cielab::from_rgb(*rgb));
        }
        // A name says nothing certain of what a segment is, so this is as vague as a code can be.
        for tag in [
            tags::SEGMENTED_PROPERTY_CATEGORY_CODE_SEQUENCE,
            tags::SEGMENTED_PROPERTY_TYPE_CODE_SEQUENCE,
        ] {
            if !item.has(tag) {
                item = item.item(tag, Item::code("85756007", "SCT", "Tissue"));
            }
        }
        if !item.has(tags::SEGMENT_ALGORITHM_TYPE) {
            item = item.text(tags::SEGMENT_ALGORITHM_TYPE, "SEMIAUTOMATIC");
            item = item.text(tags::SEGMENT_ALGORITHM_NAME, "Voxcarve");
        }
        item
    }
}
