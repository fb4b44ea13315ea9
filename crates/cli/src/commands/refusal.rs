//! What to do, on the command line, about a scan, a recipe or labels that are refused.

use anyhow::anyhow;
use voxcarve_document::{Error, Refusal};

use super::series_list::series_lines;

const SERIES_ADVICE: &str = "Add --series N (an overlay or a volume must be converted first)";
const RESAMPLING_ADVICE: &str = "Add --resample-slices to interpolate them to an even spacing";

pub(super) fn with_advice(refusal: Refusal) -> anyhow::Error {
    match refusal {
        Refusal::NoLabelsToSelect => anyhow!("{refusal}; give them with --labels"),
        Refusal::NoSuchVolume { .. } => anyhow!("{refusal}; apply takes it as --volume NAME=FILE"),
        Refusal::FramesNotChosen { .. } => {
            anyhow!("{refusal}; add --frame all or --frame N, or give the edit \"frames\"")
        }
        _ => refusal.into(),
    }
}

/// A failure and its causes, with the flags that would read what was refused.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let mut text = format!("{error:#}");
    let file_error = match error.downcast_ref() {
        Some(Error::File(cause)) => Some(cause),
        _ => error.downcast_ref(),
    };
    if let Some(series) = file_error.and_then(voxcarve_io::Error::several_series) {
        let list = series_lines(series).join("\n  ");
        return format!("{text}. {SERIES_ADVICE}:\n  {list}");
    }
    if file_error.is_some_and(voxcarve_io::Error::has_uneven_slices) {
        return format!("{text}. {RESAMPLING_ADVICE}");
    }
    let Some(misfit) = error.downcast_ref().and_then(Error::misfit) else { return text };
    text += ". Check that they belong to this scan.";
    if misfit.can_resample() {
        text += " If their position is right, add --resample-labels.";
    }
    if misfit.has_scans_shape() {
        text += " If they match it voxel for voxel, add --labels-by-index.";
    }
    text
}
