//! The Voxcarve viewer's record of unsaved work, for recovery after a crash. It has no stable API.
//!
//! A journal names the last save of the scan and of each label layer, and holds the present
//! contents of each brick that has changed since. Replaying edits instead would tie old journals to
//! how edits are computed, and keeping old contents would keep what the user erased.

#![doc(hidden)]

mod abandoned;
mod error;
mod format;
mod journal;
mod last_labels;
mod notes;
mod preamble;
mod recovery;
mod store;
#[cfg(test)]
mod tests;

pub use abandoned::{Abandoned, find, list};
pub use error::Error;
pub use journal::{Bricks, Journal, Mark};
pub use notes::{LayerNotes, Notes};
pub use preamble::LastSave;
pub use recovery::{Recovered, RecoveredLabels};

/// Something that is saved to a file of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// All frames of the scan.
    Scan,
    /// The label layer with this number.
    Labels(u32),
}

/// One array of voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Plane {
    /// A frame of the scan.
    Frame(usize),
    /// The label layer with this number.
    Labels(u32),
}

impl Plane {
    fn layer(self) -> Layer {
        match self {
            Self::Frame(_) => Layer::Scan,
            Self::Labels(number) => Layer::Labels(number),
        }
    }
}
