//! Recognises common formats that cannot be opened, to say how to convert them.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::error::Cause;

const DICOM_MARK: std::ops::Range<usize> = 128..132;
const WITH_DCM2NIIX: &str = "dcm2niix: `dcm2niix -z y FOLDER`";
const WITH_C3D: &str = "3D Slicer (Save, as .nii.gz) or ITK-SNAP's c3d: `c3d FILE -o scan.nii.gz`";

/// Why a file that starts with these bytes cannot be opened.
pub(super) fn explain_file(start: &[u8]) -> Cause {
    if start.is_empty() {
        Cause::Empty
    } else if is_dicom(start) {
        Cause::Foreign { what: "a DICOM file", how: WITH_DCM2NIIX }
    } else if start.starts_with(b"NRRD") {
        Cause::Foreign { what: "a NRRD file", how: WITH_C3D }
    } else if start.starts_with(b"ObjectType") {
        Cause::Foreign { what: "a MetaImage file", how: WITH_C3D }
    } else {
        Cause::UnknownFormat
    }
}

/// Why a folder cannot be opened.
pub(super) fn explain_folder(folder: &Path) -> Cause {
    let holds_dicom = |entry: fs::DirEntry| {
        let path = entry.path();
        let mut start = [0; DICOM_MARK.end];
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && is_dicom(&start)
    };
    if fs::read_dir(folder).into_iter().flatten().flatten().take(16).any(holds_dicom) {
        Cause::Foreign { what: "a folder of DICOM files", how: WITH_DCM2NIIX }
    } else {
        Cause::Folder
    }
}

fn is_dicom(start: &[u8]) -> bool {
    // Older files have no preamble, and start with an element of group 2 or 8.
    start.get(DICOM_MARK) == Some(b"DICM") || matches!(start, [2 | 8, 0, _, 0, ..])
}
