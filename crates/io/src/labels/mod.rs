//! Label files, the numbers in them and the names of their labels.

mod file;
mod file_box;
mod fit;
mod lattice;
mod misfit;
mod numbers;
mod opening;
mod pair;
mod rounding;
mod runs;
mod saving;
mod scans;
mod segments;
mod table;
mod values;
mod wide;

pub use self::file::LabelFile;
pub use self::fit::LabelFit;
pub use self::misfit::Misfit;
pub use self::numbers::{LabelNumbers, TooManyLabels, codes_in};
pub use self::pair::LabelPair;
pub use self::rounding::{NotLabels, round_to_labels};
pub use self::runs::LabelRuns;
pub use self::saving::{LabelsToSave, save_label_layers};
pub use self::segments::holds_layers;
pub use self::table::{HeaderLabel, LabelStyle, LabelTable};
pub use self::wide::round_to_numbered_labels;
