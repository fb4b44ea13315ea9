//! The time between the frames of a series in time, such as an fMRI's repetition time.

use crate::layout::Layout;

impl Layout {
    /// This layout with the time step that its file states. The step is dropped if the fourth
    /// dimension has one frame, or if it is not a positive number: writers leave an unset field 0.
    pub fn with_time_step_s(self, seconds: Option<f64>) -> Self {
        let has_times = self.shape.get(3).is_some_and(|&length| length > 1);
        let is_duration = |&seconds: &f64| seconds > 0.0 && (seconds as f32).is_normal();
        Self { time_step_s: seconds.filter(is_duration).filter(|_| has_times), ..self }
    }

    /// The step for a format that joins dimensions 4 and up into one, which may then not be time.
    pub fn step_between_frames_s(&self) -> Option<f64> {
        self.time_step_s.filter(|_| self.shape.get(3) == Some(&self.frame_count()))
    }
}

/// The length of a unit of time, as ImageJ, OME or NRRD spells it.
pub(crate) fn unit_seconds(name: &str) -> Option<f64> {
    Some(match name.trim().to_lowercase().as_str() {
        "us" | "\u{b5}s" | "\\u00b5s" => 1e-6,
        "ms" | "msec" => 1e-3,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "min" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hour" | "hours" => 3600.0,
        _ => return None,
    })
}
