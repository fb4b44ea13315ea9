//! What is kept of a series' headers once its voxels are read.

use std::collections::HashSet;

use dicom_core::Tag;
use dicom_core::dictionary::{DataDictionary, DataDictionaryEntry};
use dicom_dictionary_std::{StandardDataDictionary, tags};

use super::DataSet;
use crate::formats::FormatHeader;
use crate::metadata::readable_text;
use crate::placement::Placement;
use crate::{HeaderText, Metadata};

/// The elements that name or date a patient, a member of staff, a place or a visit.
const IDENTIFYING: &[Tag] = &[
    tags::PATIENT_NAME,
    tags::PATIENT_ID,
    tags::OTHER_PATIENT_NAMES,
    tags::PATIENT_BIRTH_DATE,
    tags::PATIENT_SEX,
    tags::PATIENT_AGE,
    tags::PATIENT_ADDRESS,
    tags::PATIENT_TELEPHONE_NUMBERS,
    tags::PATIENT_COMMENTS,
    tags::ADDITIONAL_PATIENT_HISTORY,
    tags::ACCESSION_NUMBER,
    tags::STUDY_ID,
    tags::STUDY_DATE,
    tags::STUDY_TIME,
    tags::SERIES_DATE,
    tags::ACQUISITION_DATE,
    tags::ACQUISITION_DATE_TIME,
    tags::CONTENT_DATE,
    tags::INSTITUTION_NAME,
    tags::INSTITUTION_ADDRESS,
    tags::INSTITUTIONAL_DEPARTMENT_NAME,
    tags::STATION_NAME,
    tags::DEVICE_SERIAL_NUMBER,
    tags::REFERRING_PHYSICIAN_NAME,
    tags::PERFORMING_PHYSICIAN_NAME,
    tags::OPERATORS_NAME,
    tags::STUDY_DESCRIPTION,
    tags::SERIES_DESCRIPTION,
    tags::PROTOCOL_NAME,
    tags::IMAGE_COMMENTS,
    tags::CONTENT_CREATOR_NAME,
    tags::CONTENT_DESCRIPTION,
];

impl DataSet {
    pub fn identifying_texts(&self) -> Vec<HeaderText> {
        let text_of = |&tag: &Tag| {
            let text = readable_text(self.text(tag)?.as_bytes());
            let field = StandardDataDictionary.by_tag(tag)?.alias().to_owned().into();
            Some(HeaderText { field, text })
        };
        IDENTIFYING.iter().filter_map(text_of).collect()
    }
}

#[derive(Debug)]
pub(crate) struct DicomHeader {
    /// The elements of the first slice's file, but for those of single frames.
    pub data_set: DataSet,
    /// In the order of the voxels, over all frames.
    pub slices: Vec<SourceSlice>,
    /// Whether the grid's slices were interpolated between `slices`.
    pub is_resampled: bool,
    /// Whether the slices are tiles of Siemens mosaics, so that many come from one image.
    pub is_mosaic: bool,
    pub(super) metadata: Metadata,
    pub(super) notes: Vec<String>,
    pub(super) lacks_spacing: bool,
}

/// The image that a slice was read from.
#[derive(Clone, Debug)]
pub(crate) struct SourceSlice {
    pub sop_class_uid: String,
    pub sop_instance_uid: String,
    /// Counted from 1, in a file that numbers its frames.
    pub frame_number: Option<usize>,
    /// The centre of its first pixel, if the file states that.
    pub position_lps_mm: Option<[f64; 3]>,
}

impl DicomHeader {
    /// Whether a reference can name one slice. Some anonymisers give every file the same UID.
    pub fn has_distinct_uids(&self) -> bool {
        let mut seen = HashSet::new();
        self.slices.iter().all(|slice| seen.insert((&slice.sop_instance_uid, slice.frame_number)))
    }
}

impl FormatHeader for DicomHeader {
    fn metadata(&self) -> Metadata {
        self.metadata.clone()
    }

    fn notes(&self) -> Vec<String> {
        self.notes.clone()
    }

    fn placement(&self) -> Placement {
        let is_stated = self.slices.iter().all(|slice| slice.position_lps_mm.is_some());
        Placement { is_stated, ..Placement::default() }
    }

    fn texts(&self) -> Vec<HeaderText> {
        self.data_set.identifying_texts()
    }

    fn lacks_spacing(&self) -> bool {
        self.lacks_spacing
    }
}
