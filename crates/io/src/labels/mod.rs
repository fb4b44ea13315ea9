//! Label files, and the tables that name their labels.

mod axis_order;
mod embedded;
mod file;
mod table;

pub use file::LabelFile;
pub use table::{LabelStyle, LabelTable, LabelTableError};
