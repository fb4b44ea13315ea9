//! The formats besides NIfTI. `tests/readers` checks them against other programs.

mod conversions;
pub mod dicom;
mod dicom_seg;
mod label_numbers;
mod label_tables;
mod metaimage;
mod mgh;
mod nrrd;
mod samples;
mod segment_layers;
mod tiff;
