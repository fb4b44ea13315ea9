//! The number after red, green and blue. FreeSurfer's tables and Slicer's look alike, but 0 is opaque
//! in the one and clear in the other.

use std::cmp::Ordering;

use super::words::Lines;

/// How Slicer's tables start, in lower case.
pub(super) const SLICER_COMMENT: &str = "color table file";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FourthNumber {
    Opacity,
    Transparency,
}

impl FourthNumber {
    /// Goes by the comments, and else takes the reading in which most labels are opaque. `values`
    /// leaves out label 0.
    pub fn of(lines: &Lines, values: &[u8]) -> Option<Self> {
        if lines.mention(SLICER_COMMENT) {
            return Some(Self::Opacity);
        }
        // 1 is opaque too, for those who write opacity from 0 to 1.
        let low = values.iter().filter(|&&value| value <= 1).count();
        let high = values.iter().filter(|&&value| value == 255).count();
        // Tables for other programs often keep FreeSurfer's heading.
        if high == values.len() {
            return Some(Self::Opacity);
        }
        if lines.mention("no. label name") {
            return Some(Self::Transparency);
        }
        match low.cmp(&high) {
            Ordering::Greater => Some(Self::Transparency),
            Ordering::Less => Some(Self::Opacity),
            Ordering::Equal if lines.mention("slicer") => Some(Self::Opacity),
            Ordering::Equal if lines.mention("freesurfer") => Some(Self::Transparency),
            Ordering::Equal => None,
        }
    }

    pub fn opacity(self, value: u8) -> f32 {
        match self {
            Self::Opacity => f32::from(value) / 255.0,
            Self::Transparency => f32::from(255 - value) / 255.0,
        }
    }
}

/// What to tell the user when [`FourthNumber::of`] cannot tell.
pub(super) const AMBIGUOUS: &str = "the number after the colour may be an opacity, as in 3D Slicer, \
    or a transparency, as in FreeSurfer; start the file with the line \"# Color table file\" for \
    opacity, or \"#No. Label Name: R G B A\" for transparency";
