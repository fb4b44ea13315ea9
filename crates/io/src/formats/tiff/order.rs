//! The order in which a file keeps its slices, times and channels. A scan has z fastest, then time
//! and then the channel, as NIfTI does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Z,
    Time,
    Channel,
}

impl Axis {
    /// In the scan's order.
    pub const ALL: [Self; 3] = [Self::Z, Self::Time, Self::Channel];
    pub const IMAGEJ: [Self; 3] = [Self::Channel, Self::Z, Self::Time];
}

/// Axes with their lengths, fastest first. A kind of axis may occur more than once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PlaneOrder(pub Vec<(Axis, usize)>);

impl PlaneOrder {
    pub fn of_slices(count: usize) -> Self {
        Self(vec![(Axis::Z, count)])
    }

    /// `lengths` is in the scan's order.
    pub fn new(axes: [Axis; 3], lengths: [usize; 3]) -> Self {
        Self(axes.map(|axis| (axis, lengths[axis as usize])).into())
    }

    /// Saturates, so that a header's numbers can be checked against it.
    pub fn count(&self) -> usize {
        self.0.iter().fold(1, |count, &(_, length)| count.saturating_mul(length))
    }

    /// In the scan's order.
    pub fn lengths(&self) -> [usize; 3] {
        let mut lengths = [1_usize; 3];
        for &(axis, length) in &self.0 {
            lengths[axis as usize] = lengths[axis as usize].saturating_mul(length);
        }
        lengths
    }

    /// The file's plane that holds a slice, counted over all the scan's frames.
    pub fn plane_of(&self, slice: usize) -> usize {
        let [slices, times, _] = self.lengths();
        self.plane_at([slice % slices, slice / slices % times, slice / slices / times])
    }

    /// The file's plane at a z, a time and a channel.
    pub fn plane_at(&self, mut position: [usize; 3]) -> usize {
        let mut plane = 0;
        let mut stride = 1;
        for &(axis, length) in &self.0 {
            plane += position[axis as usize] % length * stride;
            position[axis as usize] /= length;
            stride *= length;
        }
        plane
    }
}
