//! The names that are suggested for files made from others. They come from the names of files and
//! folders alone, since a header's text may name a person.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use voxcarve_document::Document;
use voxcarve_edit::Layer;
use voxcarve_io::{FieldValue, holds_layers, is_dicom_image, is_savable_name, scan_name};

/// The ending for a copy of a file whose own format cannot be written.
const USUAL_ENDING: &str = ".nii.gz";

/// A file's name in its parts, with an ending that can be written.
pub struct FileName {
    folder: PathBuf,
    stem: OsString,
    ending: String,
}

impl FileName {
    /// The name of any file or folder.
    pub fn of(path: &Path) -> Self {
        let name = Self::with_own_ending(path);
        if is_savable_name(path) { name } else { name.with_ending(USUAL_ENDING) }
    }

    /// A series is named after its folder and beside it, so that nothing is put among its slices.
    pub fn of_scan(document: &Document) -> Self {
        let Some(path) = document.opened_path(Layer::Scan) else {
            return Self::of("phantom.nii.gz".as_ref());
        };
        let Some(folder) = series_folder(document) else { return Self::of(path) };
        let format = document.scan_header_as_opened().map(|header| header.metadata().format_name);
        let is_tiff = format.is_some_and(|format| format.contains("TIFF"));
        Self::of(&folder).with_ending(if is_tiff { ".tif" } else { USUAL_ENDING })
    }

    /// The name of one of the open scan's label files. A segmentation keeps a segmentation's
    /// ending.
    pub fn of_labels(path: &Path, document: &Document) -> Self {
        let mut name = Self::with_own_ending(path);
        if !is_savable_name(path) && !holds_layers(path) {
            // A DICOM SEG seldom has the ending that we give it, or any.
            name.ending = if is_dicom_image(path) { ".seg.dcm" } else { USUAL_ENDING }.to_owned();
        }
        if series_folder(document).is_some_and(|series| name.folder.starts_with(series)) {
            name.folder = Self::of_scan(document).folder;
        }
        name
    }

    fn with_own_ending(path: &Path) -> Self {
        let stem = scan_name(path);
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let ending = String::from_utf8_lossy(name.get(stem.len()..).unwrap_or_default()).into();
        Self { folder: path.parent().unwrap_or(path).to_owned(), stem, ending }
    }

    #[must_use]
    pub fn with_ending(self, ending: &str) -> Self {
        Self { ending: ending.to_owned(), ..self }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn stem(&self) -> String {
        self.stem.display().to_string()
    }

    /// `head_labels.nii.gz` for `scans/head.nii.gz`.
    pub fn name_with(&self, suffix: &str) -> PathBuf {
        let mut name = self.stem.clone();
        name.push(suffix);
        name.push(&self.ending);
        name.into()
    }

    /// The same in the file's folder.
    pub fn path_with(&self, suffix: &str) -> PathBuf {
        self.folder.join(self.name_with(suffix))
    }
}

/// The folder of slices that a scan was opened by, or by one slice of.
fn series_folder(document: &Document) -> Option<PathBuf> {
    let scan = document.opened_path(Layer::Scan)?;
    if scan.is_dir() {
        // The name is kept as the user knows it, unless it ends in `..`.
        return if scan.file_name().is_some() {
            Some(scan.to_owned())
        } else {
            scan.canonicalize().ok()
        };
    }
    let fields = document.scan_header_as_opened()?.metadata().fields;
    let files = fields.iter().find(|field| field.name == "files")?;
    scan.parent().filter(|_| files.value != FieldValue::Integer(1)).map(Path::to_owned)
}
