//! DICOM series. `tests/readers/test_dicom.py` has the cases that pydicom can write.

mod codecs;
mod damage;
pub mod files;
mod series;

use std::path::Path;

use voxcarve_io::Scan;
use voxcarve_volume::Progress;

fn open(path: &Path) -> voxcarve_io::Result<Scan> {
    Scan::open(path, &Progress::default())
}

fn refusal(path: &Path) -> String {
    open(path).unwrap_err().to_string()
}

fn values(scan: &Scan) -> Vec<i16> {
    scan.stored_voxels().as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes)).collect()
}
