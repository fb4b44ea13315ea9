//! One scan's way from its file, through the recipe, to its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use voxcarve_document::{Destinations, Document, NumberedRecipe, OpenRequest};
use voxcarve_edit::{Backend, Editor, Options};
use voxcarve_io::{check_labels_savable, resolved_files};
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use super::Args;
use super::report::Report;
use super::volumes::Volumes;
use crate::commands::refusal::with_advice;

pub(super) struct Job<'a> {
    pub file: &'a Path,
    pub outputs: Destinations,
}

impl Job<'_> {
    fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.outputs.scan.iter().chain(&self.outputs.labels).map(PathBuf::as_path)
    }

    pub fn run(
        &self,
        args: &Args,
        recipe: &NumberedRecipe,
        volumes: &Volumes,
        progress: &Progress,
    ) -> Result<Report> {
        let backend = args.backend.backend;
        let options = Options::default().with_backend(backend).for_batch(&recipe.edits);
        let request = OpenRequest {
            options: args.read.options(),
            labels: args.labels.clone(),
            label_fit: args.label_fit.fit(),
            ..OpenRequest::scan(self.file)
        };
        let mut document = Document::open_in_place(&request, options, &progress.stage(0, 3))?;
        if args.clear_header {
            document.clear_header_text();
        }
        let layer_note = choose_layer(&mut document, args)?;
        // Only now is it known whether the format suits the scan, and whether the labels have names.
        if let Some(labels) = &self.outputs.labels {
            check_labels_savable(labels, document.scan_header_as_opened())?;
            document.names_to_carry(labels).check_beside(labels)?;
        }
        let mut report = (volumes.add_to(&mut document, self.file))
            .and_then(|()| edit(&mut document, args, recipe, &progress.stage(1, 3)))
            .with_context(|| self.file.display().to_string())?;
        report.notes = document.take_warnings();
        report.notes.extend(layer_note);
        report.notes.extend(document.save_and_close(&self.outputs, &progress.stage(2, 3))?);
        Ok(report)
    }
}

/// Activates the layer that `--layer` names. Returns a note if there was a choice and none was made.
fn choose_layer(document: &mut Document, args: &Args) -> Result<Option<String>> {
    let Some(file) = args.labels.as_deref().map(Path::display) else { return Ok(None) };
    let ids = Vec::from_iter(document.label_layers().iter().map(|layer| layer.id));
    let count = ids.len();
    let Some(number) = args.layer else {
        return Ok((count > 1).then(|| {
            format!(
                "{file}: the recipe works on the first of its {count} label layers; --layer takes \
                 another"
            )
        }));
    };
    let Some(&id) = ids.get(number) else {
        bail!("{file}: there is no layer {number}: counted from 0, the last is {}", count - 1);
    };
    document.activate_label_layer(id)?;
    Ok(None)
}

fn edit(
    document: &mut Document,
    args: &Args,
    recipe: &NumberedRecipe,
    progress: &Progress,
) -> Result<Report> {
    let recipe = document.adopt_recipe(recipe)?;
    let run = document.plan_recipe(&recipe, args.frame).map_err(with_advice)?;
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

/// Refuses, before any work, outputs that would replace an input or each other.
pub(super) fn check_outputs(args: &Args, jobs: &[Job]) -> Result<()> {
    let mut inputs: HashMap<PathBuf, &Path> = HashMap::new();
    // Labels that several scans start from must last until the last of them.
    let shared_labels = args.labels.as_deref().filter(|_| jobs.len() > 1);
    let volumes = Vec::from_iter(jobs.iter().flat_map(|job| args.volumes.files_for(job.file)));
    let shared_volumes = volumes.iter().map(PathBuf::as_path).filter(|_| jobs.len() > 1);
    for input in jobs.iter().map(|job| job.file).chain(shared_labels).chain(shared_volumes) {
        inputs.extend(resolved_files(input).into_iter().map(|file| (file, input)));
    }
    let mut written_by = HashMap::new();
    for job in jobs {
        args.force.check_layers_keep_apart(&job.outputs, Some(job.file), args.labels.as_deref())?;
        for out in job.outputs() {
            args.force.check_inputs_are_spared(out, [args.recipe.as_path()])?;
            let own_volumes = args.volumes.files_for(job.file);
            args.force.check_inputs_are_spared(out, own_volumes.iter().map(PathBuf::as_path))?;
            for file in resolved_files(out) {
                // Even --force must not let one scan's result replace another scan.
                if let Some(input) = inputs.get(&file).filter(|input| **input != job.file) {
                    let [out, input] = [out, input].map(Path::display);
                    bail!("{out}: this would replace another input, {input}");
                }
                if let Some(other) = written_by.insert(file, job.file) {
                    let [out, other, own] = [out, other, job.file].map(Path::display);
                    bail!(
                        "{out}: both {other} and {own} would be written here; give them separate \
                         folders"
                    );
                }
            }
        }
    }
    Ok(())
}
