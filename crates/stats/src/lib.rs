//! Measurements of a scan and of its labels, for the `voxcarve` program. It has no stable API.

#![doc(hidden)]

mod compare;
mod scan;
mod table;

pub use compare::{CompareError, LabelComparison, compare_labels};
pub use scan::Statistics;
pub use table::{comparison_csv, escape_formulas, label_stats_csv};
pub use voxcarve_edit::{LabelStats, label_stats};
