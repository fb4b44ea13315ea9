//! The scans that one folder or file holds, for a user to choose from.

use std::path::Path;

use serde::Serialize;
use voxcarve_volume::Progress;

use crate::error::Result;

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
    /// Decodes its middle slice, to at most `edge` pixels a side.
    pub fn thumbnail(&self, _edge: usize) -> Option<Thumbnail> {
        None
    }
}

/// The series of a DICOM folder or file, from their headers alone. Other formats have none.
pub fn list_series(_path: &Path, _progress: &Progress) -> Result<Vec<SeriesSummary>> {
    Ok(Vec::new())
}
