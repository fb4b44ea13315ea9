//! What a file says of each segment.
//!
//! The standard numbers segments from 1 without gaps, has no layers, and limits names. So our own
//! files also have each label's number, layer and whole name in private elements. These have no
//! version: an element keeps its meaning for good, and anything new gets a new element.

use std::collections::{BTreeMap, BTreeSet};

use dicom_core::Tag;
use dicom_dictionary_std::tags;

use super::cielab;
use crate::HeaderLabel;
use crate::error::Cause;
use crate::formats::dicom::DataSet;

pub(super) const CREATOR: &str = "VOXCARVE";
pub(super) const CREATOR_TAG: Tag = Tag(0x0063, 0x0010);
pub(super) const LABEL_NUMBER: Tag = Tag(0x0063, 0x1001);
/// In a segment, its layer, counted from 0. In the file itself, how many layers it has.
pub(super) const LAYER: Tag = Tag(0x0063, 0x1002);
pub(super) const WHOLE_NAME: Tag = Tag(0x0063, 0x1003);

/// The standard counts characters, and many readers count bytes.
const MAX_LABEL_BYTES: usize = 64;

/// The file's segments by their `SegmentNumber`. In a label map, 0 is the background.
pub(super) fn by_number(file: &DataSet) -> Result<BTreeMap<u16, &DataSet>, Cause> {
    let mut segments = BTreeMap::new();
    for segment in file.items(tags::SEGMENT_SEQUENCE) {
        let number = segment.integer(tags::SEGMENT_NUMBER).and_then(|it| u16::try_from(it).ok());
        let number = number.ok_or_else(|| Cause::Header("a segment has no number".to_owned()))?;
        if segments.insert(number, segment).is_some() {
            return Err(Cause::Header(format!("two segments have the number {number}")));
        }
    }
    Ok(segments)
}

pub(super) fn described(segment: &DataSet) -> HeaderLabel {
    let label = segment.text(tags::SEGMENT_LABEL);
    // Another program may have renamed it since.
    let whole_name = is_ours(segment).then(|| segment.text(WHOLE_NAME)).flatten();
    let whole_name = whole_name.filter(|name| Some(segment_label(name)) == label);
    let kind =
        || segment.item(tags::SEGMENTED_PROPERTY_TYPE_CODE_SEQUENCE)?.text(tags::CODE_MEANING);
    HeaderLabel { name: whole_name.or(label).or_else(kind), rgb: colour(segment) }
}

pub(super) fn colour(segment: &DataSet) -> Option<[u8; 3]> {
    segment.array(tags::RECOMMENDED_DISPLAY_CIE_LAB_VALUE).map(cielab::to_rgb)
}

/// As much of a name as a `SegmentLabel` can hold. A backslash would make it two values.
pub(super) fn segment_label(name: &str) -> String {
    let allowed = name.trim().chars().map(|character| match character {
        '\\' => '/',
        control if control.is_control() => ' ',
        other => other,
    });
    let mut label = String::from_iter(allowed.take(MAX_LABEL_BYTES));
    while label.len() > MAX_LABEL_BYTES {
        label.pop();
    }
    label.trim().to_owned()
}

/// Which label of which layer a segment is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub layer: usize,
    pub label: u32,
}

/// The layers of a file that we wrote.
pub(super) struct SavedLayers {
    pub count: usize,
    /// By `SegmentNumber`.
    pub places: BTreeMap<u16, Place>,
}

impl SavedLayers {
    /// `None` unless every segment has a place of its own.
    pub fn of(file: &DataSet, segments: &BTreeMap<u16, &DataSet>) -> Option<Self> {
        let count = own_number(file, LAYER)? as usize;
        let place = |(&number, segment): (&u16, &&DataSet)| {
            let layer = Some(own_number(segment, LAYER)? as usize).filter(|&it| it < count)?;
            let label = own_number(segment, LABEL_NUMBER).filter(|&label| label > 0)?;
            Some((number, Place { layer, label }))
        };
        let places: BTreeMap<_, _> = segments.iter().map(place).collect::<Option<_>>()?;
        let are_distinct = BTreeSet::from_iter(places.values()).len() == places.len();
        are_distinct.then_some(Self { count, places })
    }
}

fn is_ours(item: &DataSet) -> bool {
    item.text(CREATOR_TAG).as_deref() == Some(CREATOR)
}

fn own_number(item: &DataSet, tag: Tag) -> Option<u32> {
    item.text(tag).filter(|_| is_ours(item))?.parse().ok()
}
