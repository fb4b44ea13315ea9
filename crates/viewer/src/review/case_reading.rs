//! Reading a case, which is done ahead of the key that asks for it.

use anyhow::{Result, anyhow};
use voxcarve_document::OpenRequest;
use voxcarve_edit::LabelExtent;
use voxcarve_io::ReadOptions;
use voxcarve_volume::Progress;

use super::folders::Case;
use crate::project::{Project, ReadProject};

pub struct ReadCase {
    /// Its place among the review's cases.
    pub index: usize,
    pub read: ReadProject,
    /// Where its labels are, for the crosshair.
    pub extents: Vec<LabelExtent>,
}

impl Case {
    /// The files to open, which are the results of an earlier visit if there are any.
    pub(super) fn project(&self) -> Project {
        let scan = if self.scan_out.exists() { &self.scan_out } else { &self.scan };
        let labels = if self.labels_out.exists() { &self.labels_out } else { &self.labels };
        let options = ReadOptions { voxel_size_mm: self.voxel_size_mm, ..ReadOptions::default() };
        OpenRequest { options, labels: Some(labels.clone()), ..OpenRequest::scan(scan) }.into()
    }
}

/// Reads the first of these cases that can be read, so that a bad one does not bar the way. Those
/// that were passed over are among its problems.
pub(super) fn read_first(cases: Vec<(usize, Case)>, progress: &Progress) -> Result<ReadCase> {
    let mut failures = Vec::new();
    for (index, case) in cases {
        match case.project().read(progress).and_then(ReadProject::whole) {
            Ok(mut read) => {
                read.problems = failures;
                let labels = read.label_layers.first().map(|(_, labels)| &labels.layer);
                let extents = labels.map(voxcarve_edit::label_extents).unwrap_or_default();
                return Ok(ReadCase { index, read, extents });
            }
            Err(error) => failures.push(error.context(format!("{} was passed over", case.name))),
        }
        progress.check()?;
    }
    Err(failures.into_iter().next().unwrap_or_else(|| anyhow!("there is no such case")))
}
