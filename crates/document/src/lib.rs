//! An open scan: its voxels and labels, one history, recipes, the crash journal and saving.
//!
//! The viewer, the commands and Python are clients of [`Document`]. It has no window and parses no
//! arguments, and it needs GL only if it is asked to keep its voxels in textures. The crate has no
//! stable API.

#![doc(hidden)]

mod backend_choice;
mod cuts;
mod differences;
mod document;
mod error;
mod history;
mod journal;
mod label_layer;
mod label_layers;
mod label_names;
mod layers;
mod names_file;
mod open;
mod opened_labels;
mod origin;
mod recipe;
pub mod regrid;
mod saved_files;
mod shared_file;
mod snapshot;
mod volumes;
mod voxels;

pub use backend_choice::{BatchChooser, CallChooser, Estimate, ScanSize};
pub use document::{Document, NamesFile, Recovery};
pub use error::{Error, Result};
pub use history::{History, Step};
pub use label_layer::{LabelLayerId, LabelLayerInfo};
pub use label_names::LabelNames;
pub use layers::{Destinations, DocumentLayer, PerLayer, label_values};
pub use names_file::NamesToCarry;
pub use open::{OpenRequest, Opened, OpenedToMeasure};
pub use opened_labels::OpenedLabels;
pub use recipe::*;
pub use snapshot::{SaveFiles, Snapshot, Written};
pub use volumes::{LoadedVolume, OpenedVolume, VolumeId};
pub use voxcarve_journal::{Abandoned, list as abandoned_journals};
pub use voxels::Textures;
