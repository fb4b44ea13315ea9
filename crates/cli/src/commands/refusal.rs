//! What to do, on the command line, about a recipe that a scan does not take.

use anyhow::anyhow;
use voxcarve_document::Refusal;

pub(super) fn with_advice(refusal: Refusal) -> anyhow::Error {
    match refusal {
        Refusal::NoLabelsToSelect => anyhow!("{refusal}; give them with --labels"),
        Refusal::FramesNotChosen { .. } => {
            anyhow!("{refusal}; add --frame all or --frame N, or give the edit \"frames\"")
        }
        _ => refusal.into(),
    }
}
