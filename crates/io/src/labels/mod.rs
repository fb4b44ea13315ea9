//! Label files, the tables that name their labels, and measurements of them.

mod axis_order;
mod csv;
mod embedded;
mod file;
mod spelling;
mod stats;
mod table;

pub use self::csv::label_stats_csv;
pub use self::file::LabelFile;
pub use self::stats::{LabelStats, label_stats};
pub use self::table::{LabelStyle, LabelTable, LabelTableError};
