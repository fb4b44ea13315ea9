//! One scan's way from its file, through the recipe, to its outputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use voxcarve_document::{Destinations, Document, NumberedRecipe, OpenRequest};
use voxcarve_edit::{Layer, Options};
use voxcarve_io::{check_labels_savable, resolved_files};
use voxcarve_volume::Progress;

use super::Args;
use super::backends::Backends;
use super::report::Report;
use super::volumes::Volumes;
use crate::commands::refusal::with_advice;

pub(super) struct Job<'a> {
    pub file: &'a Path,
    pub outputs: Destinations,
}

/// A job whose files have been read.
pub(super) struct OpenedJob<'a> {
    job: &'a Job<'a>,
    document: Document,
    layer_note: Option<String>,
}

/// A job whose edits have been made.
pub(super) struct EditedJob<'a> {
    job: &'a Job<'a>,
    document: Document,
    report: Report,
}

impl Job<'_> {
    pub fn outputs(&self) -> impl Iterator<Item = &Path> {
        self.outputs.scan.iter().chain(&self.outputs.labels).map(PathBuf::as_path)
    }

    pub fn read(
        &self,
        args: &Args,
        recipe: &NumberedRecipe,
        volumes: &Volumes,
        progress: &Progress,
    ) -> Result<OpenedJob<'_>> {
        let backend = args.backend.backend;
        let options = Options::default().with_backend(backend).for_batch(&recipe.edits);
        let request = OpenRequest {
            options: args.read.options(),
            labels: args.labels.clone(),
            label_fit: args.label_fit.fit(),
            ..OpenRequest::scan(self.file)
        };
        let mut document = Document::open_in_place(&request, options, progress)?;
        if args.clear_header {
            document.clear_header_text();
        }
        let layer_note = choose_layer(&mut document, args)?;
        // Only now is it known whether the format suits the scan, and whether the labels have names.
        if let Some(labels) = &self.outputs.labels {
            check_labels_savable(labels, document.scan_header_as_opened())?;
            document.names_to_carry(labels).check_beside(labels)?;
        }
        let added = volumes.add_to(&mut document, self.file);
        added.with_context(|| self.file.display().to_string())?;
        Ok(OpenedJob { job: self, document, layer_note })
    }
}

impl<'a> OpenedJob<'a> {
    /// About the memory that its voxels take until they are written, with labels yet to be painted.
    pub fn bytes(&self) -> usize {
        let document = &self.document;
        let header = document.header(Layer::Scan);
        let voxel_bytes = header.map_or(0, |header| header.format().voxel_type.bytes());
        let paints = self.job.outputs.labels.is_some();
        let label_layers = document.label_layers().len().max(paints.into());
        let layer_bytes = document.frame_count() * voxel_bytes + label_layers * size_of::<u16>();
        let volumes = document.volumes().iter().map(|volume| volume.opened.voxels.texels());
        let volume_bytes: usize = volumes.map(|texels| texels.as_bytes().len()).sum();
        document.grid().voxel_count() * layer_bytes + volume_bytes
    }

    /// `scans_left` includes this one.
    pub fn edit(
        self,
        args: &Args,
        recipe: &NumberedRecipe,
        backends: &mut Backends,
        scans_left: usize,
        progress: &Progress,
    ) -> Result<EditedJob<'a>> {
        let Self { job, mut document, layer_note } = self;
        let mut edit = || {
            let recipe = document.adopt_recipe(recipe)?;
            let run = document.plan_recipe(&recipe, args.frame).map_err(with_advice)?;
            backends.edit(&mut document, run, scans_left, progress)
        };
        let (ran_on, edits) = edit().with_context(|| job.file.display().to_string())?;
        let mut report = Report::new(ran_on, edits);
        report.notes = document.take_warnings();
        report.notes.extend(layer_note);
        Ok(EditedJob { job, document, report })
    }
}

impl EditedJob<'_> {
    pub fn write(self, progress: &Progress) -> Result<Report> {
        let Self { job, document, mut report } = self;
        report.notes.extend(document.save_and_close(&job.outputs, progress)?);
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
