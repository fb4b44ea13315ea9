//! Label operations that look at a whole box at once.

mod fill;
mod grow;
#[cfg(test)]
mod test_shapes;

pub(crate) use fill::{Filling, Stack, fill_between};
pub(crate) use grow::{GrowthPlan, MAX_CELLS, grow_seeds};

/// Why labels could not be grown or filled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SegmentError {
    /// No voxel has a label.
    #[error("there are no seeds: paint a label inside the structure and another around it")]
    NoSeeds,
    /// Every seed has the same label.
    #[error(
        "only label {0} has seeds, so it would fill everything: paint another label around the \
         structure"
    )]
    OneLabel(u16),
    /// No voxel has the label to fill, or any label.
    #[error("{} no painted voxels: draw on two slices with a gap between them", subject(*.0))]
    NothingDrawn(Option<u16>),
    /// There is nothing to fill.
    #[error(
        "{} no empty slices between drawn ones: draw on parallel slices with a gap between them, \
         or name the slices to fill across",
        subject(*.0)
    )]
    NoGaps(Option<u16>),
    /// The work was stopped.
    #[error("cancelled")]
    Cancelled,
    /// The host has too little memory.
    #[error(transparent)]
    Memory(#[from] voxcarve_volume::OutOfMemory),
}

fn subject(label: Option<u16>) -> String {
    label.map_or("the label layer has".into(), |label| format!("label {label} has"))
}

impl From<voxcarve_volume::Cancelled> for SegmentError {
    fn from(_: voxcarve_volume::Cancelled) -> Self {
        Self::Cancelled
    }
}
