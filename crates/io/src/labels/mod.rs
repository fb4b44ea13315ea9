//! Label files and the tables that name their labels.

mod file;
mod fit;
mod lattice;
mod misfit;
mod pair;
mod rounding;
mod table;
mod values;

pub use self::file::LabelFile;
pub use self::fit::LabelFit;
pub use self::misfit::Misfit;
pub use self::pair::LabelPair;
pub use self::rounding::{NotLabels, round_to_labels};
pub use self::table::{HeaderLabel, LabelStyle, LabelTable};
