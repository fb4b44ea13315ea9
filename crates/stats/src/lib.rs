//! Measurements of a scan and of its labels, for the `voxcarve` program. It has no stable API.

#![doc(hidden)]

mod compare;
mod labels;
mod rows;
mod scan;
mod table;

pub use compare::{CompareError, LabelComparison, compare_labels};
pub use labels::frame_label_stats;
pub use rows::{ComparisonRow, LabelRow, SizeAndValues, StatsRow, comparison_rows, stats_rows};
pub use scan::Statistics;
pub use table::{comparison_csv, label_stats_csv};
pub use voxcarve_edit::{LabelStats, label_stats};
pub use voxcarve_io::escape_formulas;
