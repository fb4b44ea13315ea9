//! What a folder's reader remembers of each image file.

use std::path::{Path, PathBuf};

use dicom_dictionary_std::tags;

use super::super::{DataSet, DicomFile, Pixels};
use crate::error::{At, Cause, Result};
use crate::metadata::readable_text;

/// A file whose pixels can be read.
#[derive(Debug)]
pub(crate) struct Instance {
    pub series: SeriesName,
    pub sop_class_uid: String,
    pub sop_instance_uid: String,
    pub pixels: Pixels,
    /// Whether it is of a kind that can have several frames.
    pub numbers_frames: bool,
    /// Whether its lowest value is meant to be shown as white.
    pub is_inverted: bool,
    /// Notes for the user on what the file asks for and we do not apply.
    pub notes: Vec<&'static str>,
}

/// The series that a file says it is in.
#[derive(Clone, Debug, Default)]
pub(crate) struct SeriesName {
    pub uid: String,
    pub number: Option<i64>,
    pub study_date: String,
    pub modality: String,
    pub description: String,
}

/// Why a series cannot be read.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// The file that is at fault, if one is.
    pub file: Option<PathBuf>,
    pub cause: String,
}

impl Instance {
    pub fn of(file: &DicomFile) -> Result<Self, Cause> {
        let data_set = &file.data_set;
        let pixels = file.pixels()?;
        let photometric = data_set.text(tags::PHOTOMETRIC_INTERPRETATION).unwrap_or_default();
        let is_inverted = photometric == "MONOCHROME1";
        let mut notes = Vec::new();
        if is_inverted {
            notes.push(
                "it is MONOCHROME1, which other programs show with low values white; the values are \
                 unchanged, and low ones are shown black",
            );
        }
        if photometric == "PALETTE COLOR" {
            notes.push("its palette is not applied, so the values are indices of colours");
        }
        if data_set.item(tags::MODALITY_LUT_SEQUENCE).is_some() {
            notes.push("its modality lookup table is not applied, so the values are as stored");
        }
        let has_groups = data_set.item(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE).is_some();
        Ok(Self {
            series: SeriesName::of(data_set),
            sop_class_uid: file.sop_class().unwrap_or_default(),
            sop_instance_uid: data_set.text(tags::SOP_INSTANCE_UID).unwrap_or_default(),
            numbers_frames: has_groups || pixels.format.frame_count > 1,
            pixels,
            is_inverted,
            notes,
        })
    }
}

impl SeriesName {
    pub fn of(data_set: &DataSet) -> Self {
        let text = |tag| data_set.text(tag).map(|text| readable_text(text.as_bytes()));
        let description = text(tags::SERIES_DESCRIPTION).or_else(|| text(tags::PROTOCOL_NAME));
        Self {
            uid: text(tags::SERIES_INSTANCE_UID).unwrap_or_default(),
            number: data_set.integer(tags::SERIES_NUMBER),
            study_date: text(tags::STUDY_DATE).unwrap_or_default(),
            modality: text(tags::MODALITY).unwrap_or_default(),
            description: description.unwrap_or_default(),
        }
    }
}

impl Problem {
    /// Fails with this problem. `opened` is the folder or file that was asked for.
    pub fn refuse<T>(&self, opened: &Path) -> Result<T> {
        Err(Cause::Unsupported(self.cause.clone())).at(self.file.as_deref().unwrap_or(opened))
    }
}
