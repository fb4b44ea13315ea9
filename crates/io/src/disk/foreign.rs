//! Recognises what people open by mistake, to say how to convert it.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::error::Cause;

const DICOM_MARK: std::ops::Range<usize> = 128..132;
const WITH_DCM2NIIX: &str = "dcm2niix: `dcm2niix -z y FOLDER`";
const WITH_C3D: &str = "3D Slicer (Save, as .nii.gz) or ITK-SNAP's c3d: `c3d FILE -o scan.nii.gz`";

/// Why a file that starts with these bytes cannot be opened.
pub(super) fn explain_file(start: &[u8]) -> Cause {
    let (what, how) = match start {
        [] => return Cause::Empty,
        _ if is_dicom(start) => ("a DICOM file", WITH_DCM2NIIX),
        _ if start.starts_with(b"NRRD") => ("a NRRD file", WITH_C3D),
        _ if start.starts_with(b"ObjectType") => ("a MetaImage file", WITH_C3D),
        _ => return Cause::NotNifti,
    };
    Cause::Foreign { what, how }
}

/// Why a folder cannot be opened.
pub(super) fn explain_folder(folder: &Path) -> Cause {
    let holds_dicom = |entry: fs::DirEntry| {
        let (path, mut start) = (entry.path(), [0; DICOM_MARK.end]);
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
