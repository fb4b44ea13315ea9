//! DICOM series.
