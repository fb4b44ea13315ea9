//! Saves, which write the same bytes as the command's.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use voxcarve_document::Destinations;
use voxcarve_edit::Layer;
use voxcarve_io::overwrites;

use super::Document;
use crate::error::{document_error, value_error};
use crate::pool::OnProgress;

/// Returns notes on what the format could not hold.
#[pyfunction]
pub fn save_scan(
    py: Python<'_>,
    document: &Document,
    path: PathBuf,
    clears_header: bool,
    label_files: Vec<PathBuf>,
    on_progress: OnProgress,
) -> PyResult<Vec<String>> {
    document.watching(py, &on_progress, |document, progress| {
        check_spares(document, Layer::Labels, &label_files, &path)?;
        if clears_header {
            document.clear_header_text();
        }
        let destinations = Destinations { scan: Some(path), labels: None };
        document.save_layers(&destinations, progress).map_err(document_error)
    })
}

#[pyfunction]
pub fn save_labels(
    py: Python<'_>,
    document: &Document,
    path: PathBuf,
    scan_files: Vec<PathBuf>,
    on_progress: OnProgress,
) -> PyResult<Vec<String>> {
    document.watching(py, &on_progress, |document, progress| {
        check_spares(document, Layer::Scan, &scan_files, &path)?;
        if !document.has_labels() {
            return Err(document_error(voxcarve_document::Error::NoLabels));
        }
        let names = document.names_to_carry(&path);
        names.check_beside(&path).map_err(document_error)?;
        let destinations = Destinations { scan: None, labels: Some(path.clone()) };
        let mut notes = document.save_layers(&destinations, progress).map_err(document_error)?;
        notes.extend(names.save_beside(&path).map_err(document_error)?);
        Ok(notes)
    })
}

/// Refuses to write one layer over a file that the other was opened from, or has been `saved` to.
fn check_spares(
    document: &voxcarve_document::Document,
    other: Layer,
    saved: &[PathBuf],
    out: &Path,
) -> PyResult<()> {
    let mut files = saved.iter().map(PathBuf::as_path).chain(document.opened_path(other));
    let Some(file) = files.find(|file| overwrites(out, file)) else {
        return Ok(());
    };
    let what = if other == Layer::Scan { "the scan" } else { "the labels" };
    Err(value_error(format!("{} holds {what}; choose another name", file.display())))
}
