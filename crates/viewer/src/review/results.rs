//! Making sure that a folder holds the results of this review, and of nothing else.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::folders::Case;
use super::table::Table;
use crate::settings::ReviewFolders;

const FILE_NAME: &str = ".review.json";
/// The version of the whole folder of results. The table has none of its own, as users edit it.
const VERSION: u32 = 1;

/// What the hidden file in a folder of results holds.
#[derive(Serialize, Deserialize)]
struct Origin {
    #[serde(default = "first_version")]
    version: u32,
    /// The folder of the labels that were reviewed, relative to the folder of results.
    labels: PathBuf,
}

fn first_version() -> u32 {
    1
}

impl Origin {
    fn from_json(text: &str) -> Result<Self> {
        let origin: Self = serde_json::from_str(text)?;
        let version = origin.version;
        ensure!(
            version == VERSION,
            "this Voxcarve resumes reviews of version {VERSION}, not version {version}"
        );
        Ok(origin)
    }
}

/// Marks the folder of results as this review's. Fails if it belongs to another review, or if it is
/// no review's and holds a file that a result would replace.
pub(super) fn claim_results(folders: &ReviewFolders, cases: &[Case]) -> Result<()> {
    let advice = "choose another folder for the results";
    let mut results = cases.iter().flat_map(|case| [&case.labels_out, &case.scan_out]);
    if !Table::path_in(&folders.out).exists()
        && let Some(file) = results.find(|file| file.exists())
    {
        let cause = "is not from a review, as its folder has no review.csv";
        bail!("{} would be replaced, and {cause}; {advice}", file.display());
    }
    let out = folders.out.canonicalize()?;
    let labels = folders.labels.canonicalize()?;
    let path = out.join(FILE_NAME);
    if path.exists() {
        let origin = Origin::from_json(&voxcarve_io::read_text(&path)?)
            .with_context(|| path.display().to_string())?;
        // Labels that are no longer there have moved, perhaps to where these are.
        if let Ok(earlier) = out.join(origin.labels).canonicalize()
            && earlier != labels
        {
            let out = folders.out.display();
            bail!("{out} holds a review of the labels in {}; {advice}", earlier.display());
        }
    }
    let relative = pathdiff::diff_paths(&labels, &out).unwrap_or(labels);
    let origin = Origin { version: VERSION, labels: relative.to_string_lossy().as_ref().into() };
    let text = serde_json::to_string(&origin)?;
    Ok(voxcarve_io::write_atomically(&path, |out| writeln!(out, "{text}"))?)
}
