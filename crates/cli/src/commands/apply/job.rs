//! One scan's way from its file, through the recipe, to its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use voxcarve_document::{Destinations, Document};
use voxcarve_edit::{Backend, Editor, Options, Recipe};
use voxcarve_io::{check_savable, resolved_files};
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use super::Args;
use super::report::Report;
use crate::commands::refusal::with_advice;

pub(super) struct Job<'a> {
    pub file: &'a Path,
    pub outputs: Destinations,
}

impl Job<'_> {
    fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.outputs.scan.iter().chain(&self.outputs.labels).map(PathBuf::as_path)
    }

    pub fn run(&self, args: &Args, recipe: &Recipe, progress: &Progress) -> Result<Report> {
        self.outputs().try_for_each(check_savable)?;
        let backend = args.backend.backend;
        let options = Options::default().with_backend(backend).for_batch(&recipe.edits);
        let labels = args.labels.as_deref();
        let mut document =
            Document::open_in_place(self.file, labels, options, &progress.stage(0, 3))?;
        let report = edit(&mut document, args, recipe, &progress.stage(1, 3))
            .with_context(|| self.file.display().to_string())?;
        if args.clear_header {
            document.clear_header_text();
        }
        document.save_and_close(&self.outputs, &progress.stage(2, 3))?;
        Ok(report)
    }
}

fn edit(
    document: &mut Document,
    args: &Args,
    recipe: &Recipe,
    progress: &Progress,
) -> Result<Report> {
    let run = document.plan_recipe(recipe, args.frame).map_err(with_advice)?;
    let edits = document.run_recipe(run, progress)?;
    let is_cuda = match document.started_editor() {
        Some(editor) => editor.path().is_cuda(),
        None if args.backend.backend == Backend::Cuda => {
            // Asking for CUDA fails without it, even when there is nothing to do.
            check_cuda()?;
            true
        }
        None => false,
    };
    Ok(Report::new(if is_cuda { Backend::Cuda } else { Backend::Cpu }, edits))
}

fn check_cuda() -> Result<()> {
    let one_voxel = Volume::from_fn(Grid::with_spacing([1; 3], [1.0; 3])?, Encoding::U8, |_| 0.0);
    Editor::from_volume(one_voxel, Options::default().with_backend(Backend::Cuda))?;
    Ok(())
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
