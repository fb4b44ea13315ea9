//! Label files and the tables that name their labels.

mod axis_order;
mod file;
mod table;
mod values;

pub use self::file::LabelFile;
pub use self::table::{LabelStyle, LabelTable, LabelTableError};
