//! Measurements of a scan and of its labels, for the `voxcarve` program. It has no stable API.

#![doc(hidden)]

mod scan;
mod table;

pub use scan::Statistics;
pub use table::label_stats_csv;
pub use voxcarve_edit::{LabelStats, label_stats};
