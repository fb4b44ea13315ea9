//! What a SEG takes from the series that it is written for.

use std::collections::BTreeSet;

use dicom_core::Tag;
use dicom_dictionary_std::tags;
use voxcarve_volume::Grid;

use super::super::flip_lps_and_ras;
use super::item::{Characters, Item};
use super::new_uid;
use crate::Header;
use crate::error::Cause;
use crate::formats::dicom::{DicomHeader, SourceSlice};

/// These must be there, if only empty.
const REQUIRED: &[Tag] = &[
    tags::PATIENT_NAME,
    tags::PATIENT_ID,
    tags::PATIENT_BIRTH_DATE,
    tags::PATIENT_SEX,
    tags::STUDY_INSTANCE_UID,
    tags::STUDY_DATE,
    tags::STUDY_TIME,
    tags::STUDY_ID,
    tags::ACCESSION_NUMBER,
    tags::REFERRING_PHYSICIAN_NAME,
    tags::POSITION_REFERENCE_INDICATOR,
];

const OPTIONAL: &[Tag] = &[
    tags::SPECIFIC_CHARACTER_SET,
    tags::FRAME_OF_REFERENCE_UID,
    tags::ISSUER_OF_PATIENT_ID,
    tags::PATIENT_AGE,
    tags::PATIENT_SIZE,
    tags::PATIENT_WEIGHT,
    tags::PATIENT_IDENTITY_REMOVED,
    tags::DEIDENTIFICATION_METHOD,
    tags::DEIDENTIFICATION_METHOD_CODE_SEQUENCE,
    tags::STUDY_DESCRIPTION,
    tags::LOSSY_IMAGE_COMPRESSION,
    tags::LOSSY_IMAGE_COMPRESSION_RATIO,
    tags::LOSSY_IMAGE_COMPRESSION_METHOD,
];

const MAX_UID_CHARACTERS: usize = 64;

/// A scan whose slices are those of its DICOM files.
pub(super) struct Series<'a> {
    header: &'a DicomHeader,
    pub grid: &'a Grid,
    uid: String,
}

impl<'a> Series<'a> {
    pub fn of(scan: &'a Header) -> Result<Self, Cause> {
        let refuse = |reason: &str, advice: &str| {
            Err(Cause::Unsupported(format!(
                "a DICOM SEG refers to the slices of a DICOM series, and {reason}; {advice}save the \
                 labels as .seg.nrrd or .nii.gz"
            )))
        };
        let Some(header) = scan.original_as::<DicomHeader>() else {
            return refuse(
                "this scan is none, or was cropped or resampled",
                "open the series, or ",
            );
        };
        let slices = &header.slices;
        let uid = |tag| header.data_set.text(tag).filter(|uid| is_uid(uid));
        let has_uids =
            |slice: &SourceSlice| is_uid(&slice.sop_class_uid) && is_uid(&slice.sop_instance_uid);
        if header.is_resampled {
            return refuse("this one's were resampled", "");
        }
        if header.is_mosaic {
            return refuse("this one's are tiles of a mosaic", "");
        }
        if scan.lacks_spacing() || slices.iter().any(|slice| slice.position_lps_mm.is_none()) {
            return refuse("this one does not say where they lie", "");
        }
        if !header.has_distinct_uids() {
            return refuse("this one's have no UIDs of their own", "");
        }
        match (uid(tags::SERIES_INSTANCE_UID), uid(tags::STUDY_INSTANCE_UID)) {
            (Some(uid), Some(_)) if slices.iter().all(has_uids) => {
                Ok(Self { header, grid: scan.grid(), uid })
            }
            _ => refuse("this one lacks their UIDs", ""),
        }
    }

    /// The patient, the study and the frame of reference, byte for byte.
    pub fn shared_identity(&self) -> Item {
        let blank = REQUIRED.iter().fold(Item::default(), |item, &tag| item.text(tag, ""));
        let wanted = [REQUIRED, OPTIONAL].concat();
        let mut identity = blank.copied(&self.header.data_set, &wanted, Characters::AsTheyAre);
        if !identity.has(tags::LOSSY_IMAGE_COMPRESSION) {
            identity = identity.text(tags::LOSSY_IMAGE_COMPRESSION, "00");
        }
        // Anonymisers remove it, and without one readers take no notice of the frames' positions.
        if !identity.has(tags::FRAME_OF_REFERENCE_UID) {
            identity = identity.text(tags::FRAME_OF_REFERENCE_UID, new_uid());
        }
        identity
    }

    /// An item of `ReferencedSeriesSequence`.
    pub fn reference(&self) -> Item {
        let mut seen = BTreeSet::new();
        let images = self.header.slices.iter().filter(|slice| seen.insert(&slice.sop_instance_uid));
        Item::default()
            .text(tags::SERIES_INSTANCE_UID, &self.uid)
            .sequence(tags::REFERENCED_INSTANCE_SEQUENCE, images.map(image_reference))
    }

    /// The functional groups that all frames share.
    pub fn shared_groups(&self) -> Item {
        let [between_columns, between_rows, _] = self.grid.spacing_mm();
        let between_slices = self.grid.slice_spacing_mm()[2];
        let axes = self.grid.axes_mm();
        let direction = |axis: usize| flip_lps_and_ras(axes.column(axis).normalize());
        let cosines = [direction(0).as_slice(), direction(1).as_slice()].concat();
        let orientation = Item::default().decimals(tags::IMAGE_ORIENTATION_PATIENT, &cosines);
        let measures = Item::default()
            .decimals(tags::PIXEL_SPACING, &[between_rows, between_columns])
            .decimals(tags::SLICE_THICKNESS, &[between_slices])
            .decimals(tags::SPACING_BETWEEN_SLICES, &[between_slices]);
        Item::default()
            .item(tags::PLANE_ORIENTATION_SEQUENCE, orientation)
            .item(tags::PIXEL_MEASURES_SEQUENCE, measures)
    }

    /// The functional groups of a frame that lies on this slice. Of a 4D series it refers to the
    /// first volume.
    pub fn slice_groups(&self, slice: usize) -> Item {
        let slice = &self.header.slices[slice];
        let purpose = Item::code("121322", "DCM", "Source image for image processing operation");
        let mut source = image_reference(slice)
            .text(tags::SPATIAL_LOCATIONS_PRESERVED, "YES")
            .item(tags::PURPOSE_OF_REFERENCE_CODE_SEQUENCE, purpose);
        if let Some(number) = slice.frame_number {
            source = source.text(tags::REFERENCED_FRAME_NUMBER, number);
        }
        let derivation = Item::default()
            .item(tags::SOURCE_IMAGE_SEQUENCE, source)
            .item(tags::DERIVATION_CODE_SEQUENCE, Item::code("113076", "DCM", "Segmentation"));
        let position_mm = slice.position_lps_mm.expect("a series has positions");
        let position = Item::default().decimals(tags::IMAGE_POSITION_PATIENT, &position_mm);
        Item::default()
            .item(tags::DERIVATION_IMAGE_SEQUENCE, derivation)
            .item(tags::PLANE_POSITION_SEQUENCE, position)
    }
}

fn image_reference(slice: &SourceSlice) -> Item {
    Item::default()
        .text(tags::REFERENCED_SOP_CLASS_UID, &slice.sop_class_uid)
        .text(tags::REFERENCED_SOP_INSTANCE_UID, &slice.sop_instance_uid)
}

/// Anonymisers write UIDs that are too long, and a SEG must still repeat them.
fn is_uid(text: &str) -> bool {
    (1..=4 * MAX_UID_CHARACTERS).contains(&text.len())
}
