//! One scan's way from its file, through the recipe, to its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use voxcarve_edit::Recipe;
use voxcarve_io::{LabelFile, NiftiFrames, check_savable, resolved_files};
use voxcarve_volume::{Progress, Volume, try_zeros};

use super::edits::{self, Report};
use super::{Args, uses_labels};

pub(super) struct Job<'a> {
    pub file: &'a Path,
    pub out: Option<PathBuf>,
    pub labels_out: Option<PathBuf>,
}

impl Job<'_> {
    fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.out.iter().chain(&self.labels_out).map(PathBuf::as_path)
    }

    pub fn run(&self, args: &Args, recipe: &Recipe, progress: &Progress) -> Result<Report> {
        let stage = |index| progress.stage(index, 5);
        let name = || self.file.display().to_string();
        self.outputs().try_for_each(check_savable)?;
        let mut scan = NiftiFrames::open(self.file, &stage(0))?;
        let grid = *scan.header().grid();
        let (mut label_file, mut labels) = match &args.labels {
            Some(path) => {
                let (file, labels) = LabelFile::open(path, &grid, &stage(1))?;
                (file, Some(labels))
            }
            None => {
                let is_needed = uses_labels(recipe) || self.labels_out.is_some();
                let blank = is_needed.then(|| try_zeros(grid.voxel_count())).transpose();
                (LabelFile::new(scan.header()), blank.with_context(name)?)
            }
        };

        let report =
            edits::run(args, recipe, &mut scan, &mut labels, &stage(2)).with_context(name)?;

        if args.clear_header {
            scan.clear_header_text();
            label_file = label_file.without_header_text();
        }
        if let Some(out) = &self.out {
            scan.save(out, &stage(3))?;
        }
        if let (Some(out), Some(labels)) = (&self.labels_out, labels) {
            label_file.save(out, &Volume::from_labels(grid, labels)?, &stage(4))?;
        }
        Ok(report)
    }
}

/// Refuses, before anything is written, outputs that would replace an input or each other.
pub(super) fn check_outputs(args: &Args, jobs: &[Job]) -> Result<()> {
    let shared_inputs = || args.labels.iter().chain([&args.recipe]).map(PathBuf::as_path);
    let inputs: HashMap<PathBuf, &Path> = (jobs.iter())
        .flat_map(|job| resolved_files(job.file).into_iter().map(|file| (file, job.file)))
        .collect();
    let mut written_by = HashMap::new();
    for job in jobs {
        for out in job.outputs() {
            args.force.check(out, shared_inputs().chain([job.file]))?;
            for file in resolved_files(out) {
                // Even --force must not let one scan's result replace another scan.
                if let Some(input) = inputs.get(&file).filter(|input| **input != job.file) {
                    bail!(
                        "{}: this would replace another input, {}",
                        out.display(),
                        input.display()
                    );
                }
                match written_by.insert(file, job.file) {
                    Some(other) if other == job.file => {
                        bail!(
                            "{}: the scan and the labels cannot both be written here",
                            out.display()
                        )
                    }
                    Some(other) => bail!(
                        "{}: both {} and {} would be written here; give them separate folders",
                        out.display(),
                        other.display(),
                        job.file.display()
                    ),
                    None => {}
                }
            }
        }
    }
    Ok(())
}
