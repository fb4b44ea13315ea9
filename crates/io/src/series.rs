//! The scans that one folder or file holds, for a user to choose from.

use std::io;
use std::path::Path;

use serde::Serialize;
use voxcarve_volume::{Progress, start_threads};

use crate::error::{At, Result};
use crate::formats::dicom::{self, Slice};

/// One of the scans in a DICOM folder or file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SeriesSummary {
    /// What chooses it, counted from 1.
    pub series: usize,
    /// The scanner's number for it.
    pub series_number: Option<i64>,
    /// Such as `CT` or `MR`.
    pub modality: String,
    /// Its description, and what tells it from other parts of the same series.
    pub description: String,
    /// Columns, rows, slices and, if there are several, frames.
    pub shape: Vec<usize>,
    /// How many files hold it.
    pub files: usize,
    /// Why it cannot be opened as it is, if that is so.
    pub problem: Option<String>,
    #[serde(skip)]
    pub(crate) middle_slice: Option<Slice>,
}

/// A small grey picture, with square pixels, row by row from the top.
#[derive(Clone, Debug)]
pub struct Thumbnail {
    /// Its width and height.
    pub size: [usize; 2],
    /// One byte for each pixel.
    pub pixels: Vec<u8>,
}

impl SeriesSummary {
    /// What to call it in a list, such as `Head 1.0 (CT, series number 4)`.
    pub fn title(&self) -> String {
        let number = self.series_number.map(|number| format!("series number {number}"));
        let modality = Some(self.modality.clone()).filter(|modality| !modality.is_empty());
        let kind = Vec::from_iter(modality.into_iter().chain(number)).join(", ");
        match self.description.as_str() {
            "" => kind,
            description => format!("{description} ({kind})"),
        }
    }

    /// Its shape and how many files it has, in words.
    pub fn size(&self) -> String {
        let shape = Vec::from_iter(self.shape.iter().map(usize::to_string)).join(" x ");
        let plural = if self.files == 1 { "" } else { "s" };
        format!("{shape} voxels in {} file{plural}", self.files)
    }

    /// Decodes its middle slice, to at most `edge` pixels a side.
    pub fn thumbnail(&self, edge: usize) -> Option<Thumbnail> {
        dicom::thumbnail(self.middle_slice.as_ref()?, edge)
    }
}

/// The series of a DICOM folder or file, from their headers alone. Other formats have none.
pub fn list_series(path: &Path, progress: &Progress) -> Result<Vec<SeriesSummary>> {
    start_threads().map_err(io::Error::other).at(path)?;
    match dicom::list_series(path, progress) {
        Err(error) if error.is_other_format() => Ok(Vec::new()),
        listed => listed,
    }
}
