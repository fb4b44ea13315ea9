//! DICOM.

mod file;
mod header;
mod pixels;

pub(crate) use self::file::{DataSet, DicomFile};
pub(crate) use self::header::{DicomHeader, SourceSlice};
pub(crate) use self::pixels::Pixels;
use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;

pub(super) struct Dicom;

impl Format for Dicom {
    fn name(&self) -> &'static str {
        "DICOM"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".dcm", ".ima"]
    }

    fn open(&self, files: &ScanFiles, _: &Opening) -> Result<Box<dyn VoxelReader>> {
        Err(Cause::UnknownFormat).at(&files.header)
    }
}
