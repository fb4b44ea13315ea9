//! The time between the frames of an echo-planar MR series, such as an fMRI.
//!
//! In other series the repetition time is that of one line or one shot, and says nothing of how long
//! a volume takes.

use dicom_dictionary_std::tags;

use super::{Frame, Slice};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timing {
    repetition_ms: f64,
    /// Frames with different echoes were taken within one repetition.
    echo_ms: Option<f64>,
}

impl Timing {
    pub(super) fn of(frame: Frame) -> Option<Self> {
        let text = |tag| frame.data_set.text(tag).unwrap_or_default();
        let is_echo_planar = text(tags::ECHO_PLANAR_PULSE_SEQUENCE) == "YES"
            || text(tags::SCANNING_SEQUENCE).split('\\').any(|part| part.trim() == "EP");
        if !is_echo_planar || text(tags::MR_ACQUISITION_TYPE) == "3D" {
            return None;
        }
        let group = tags::MR_TIMING_AND_RELATED_PARAMETERS_SEQUENCE;
        let effective_echo_ms = frame.number(tags::MR_ECHO_SEQUENCE, tags::EFFECTIVE_ECHO_TIME);
        Some(Self {
            repetition_ms: frame.number(group, tags::REPETITION_TIME)?,
            echo_ms: effective_echo_ms.or(frame.data_set.number(tags::ECHO_TIME)),
        })
    }

    /// The repetition time, if all these slices were timed alike.
    pub fn step_s(slices: &[Slice]) -> Option<f64> {
        let first = slices.first()?.timing?;
        let are_alike = slices.iter().all(|slice| slice.timing == Some(first));
        are_alike.then_some(first.repetition_ms / 1e3)
    }
}
