//! Measurements of a scan and of its labels, for the `voxcarve` program. It has no stable API.

#![doc(hidden)]

mod labels;
mod scan;
mod table;

pub use labels::{LabelStats, label_stats};
pub use scan::Statistics;
pub use table::label_stats_csv;
