//! DICOM segmentations.
