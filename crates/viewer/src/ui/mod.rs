//! Pieces of interface that know nothing of scans.

pub mod file_dialog;
pub mod icons;
pub mod label_picker;
pub mod notices;
pub mod plot;
pub mod theme;
pub mod widgets;
