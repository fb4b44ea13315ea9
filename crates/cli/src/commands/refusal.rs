//! What to do, on the command line, about a recipe or labels that a scan does not take.

use anyhow::anyhow;
use voxcarve_document::{Error, Refusal};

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

/// A failure and its causes, with the flags that would load labels that were refused.
pub(crate) fn describe(error: &anyhow::Error) -> String {
    let mut text = format!("{error:#}");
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
