//! Byte-exact reading and writing of scans, label files and label tables, for the `voxcarve`
//! program. It has no stable API.
//!
//! Nothing public here belongs to one file format. Each format is a private module under
//! `formats`. Where the format allows it, a save is the bytes that were opened with the edited
//! voxels patched in, so the header, the byte order and every other voxel survive it.

#![doc(hidden)]

mod disk;
mod error;
mod formats;
mod frames;
mod header;
mod labels;
mod layout;
mod metadata;
mod names;
mod options;
mod placement;
mod reading;
mod saved;
mod saving;
mod scan;
mod series;
mod tables;
mod text;
mod time_step;

pub use disk::atomic::{check_writable, write_atomically};
pub use error::{Error, Result};
pub use formats::{label_endings, readable_endings, scan_endings};
pub use frames::ScanFrames;
pub use header::Header;
pub use labels::{
    HeaderLabel, LabelFile, LabelFit, LabelNumbers, LabelPair, LabelRuns, LabelStyle, LabelTable,
    LabelsToSave, Misfit, NotLabels, TooManyLabels, codes_in, holds_layers, round_to_labels,
    round_to_numbered_labels, save_label_layers,
};
pub use metadata::{Extension, FieldValue, HeaderField, HeaderText, Metadata};
pub use names::{
    copy_name, file_replaced_by, header_path, is_dicom_image, is_savable_name,
    is_segmentation_file, is_tiff_name, label_names_path, overwrites, resolved_files, scan_name,
    scan_stem,
};
pub use options::ReadOptions;
pub use reading::{read_grid, read_grid_with};
pub use saved::Saved;
pub use saving::{check_labels_savable, check_savable};
pub use scan::Scan;
pub use series::{SeriesSummary, Thumbnail, list_series};
pub use tables::{LabelDescription, LabelDescriptions, LabelTableError, TableFormat};
pub use text::{escape_formulas, printable, read_text, unescape_formulas};
