//! `--out-dir`: many scans, in order, carrying on past those that fail.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use voxcarve_document::{Destinations, NumberedRecipe, writes};
use voxcarve_edit::Layer;
use voxcarve_io::{
    copy_name, is_segmentation_file, printable, resolved_files, scan_name, scan_stem,
};
use voxcarve_volume::Progress;

use super::Args;
use super::backends::Backends;
use super::job::{EditedJob, Job, OpenedJob, check_outputs};
use super::overlap::Overlap;
use super::pipeline::Stages;
use super::report::Report;
use crate::cli::{note, print, print_json, report};
use crate::commands::refusal::describe;
use crate::outputs::check_layers_are_savable;

#[derive(Serialize)]
struct Outcome {
    file: String,
    #[serde(flatten)]
    report: Option<Report>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub(super) fn run(args: &Args, recipe: &NumberedRecipe, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)
        .with_context(|| format!("{}: cannot make this folder", folder.display()))?;
    let jobs = jobs(args, recipe, folder);
    check_outputs(args, &jobs)?;
    let overlap = Overlap::of(args, &jobs);
    let mut backends = Backends::prepare(args, recipe, jobs[0].file, jobs.len());
    let progress = &Progress::default();
    let volumes = args.volumes.read_shared(recipe, progress)?;
    // The user hears of these at once, and not hours into the batch.
    let refusal_of = |job: &Job| check_layers_are_savable(&job.outputs).inspect_err(report).err();
    let mut refusals = Vec::from_iter(jobs.iter().map(refusal_of));
    let is_refused = Vec::from_iter(refusals.iter().map(Option::is_some));

    let style = ProgressStyle::with_template("{pos}/{len} {bar:30} {eta} left  {wide_msg}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    let name_unfinished_file = |index: usize| {
        if let Some(job) = jobs.get(index) {
            bar.set_message(printable(job.file.display()));
        }
    };
    name_unfinished_file(0);
    let mut outcomes = Vec::new();
    // A file's failure passes through the later stages, so that it is reported in its turn.
    let stages = Stages {
        read: |index: usize| {
            let opened = match refusals[index].take() {
                Some(refusal) => Err(refusal),
                None => jobs[index].read(args, recipe, &volumes, progress),
            };
            let bytes = opened.as_ref().map_or(0, OpenedJob::bytes);
            (opened, overlap.after(bytes))
        },
        edit: |index: usize, opened| {
            OpenedJob::edit(opened?, args, recipe, &mut backends, jobs.len() - index, progress)
        },
        write: |index: usize, edited: Result<EditedJob>| {
            let result = edited.and_then(|edited| edited.write(progress));
            let file = jobs[index].file.display().to_string();
            if !is_refused[index] {
                bar.suspend(|| announce(args, &file, &result))?;
            }
            let error = result.as_ref().err().map(describe);
            outcomes.push(Outcome { file, report: result.ok(), error });
            bar.inc(1);
            name_unfinished_file(index + 1);
            Ok(())
        },
    };
    stages.run(jobs.len(), overlap.thread_count())?;
    bar.finish_and_clear();

    if args.json {
        print_json(&outcomes)?;
    }
    let failed = outcomes.iter().filter(|outcome| outcome.error.is_some()).count();
    ensure!(failed == 0, "{failed} of {} files failed", jobs.len());
    Ok(())
}

/// Prints how one file has fared.
fn announce(args: &Args, file: &str, result: &Result<Report>) -> Result<()> {
    match result {
        Ok(done) => {
            done.notes.iter().for_each(note);
            if !args.json {
                print(format!("{file}: {} voxels changed", done.changed()))?;
            }
        }
        Err(error) => report(error),
    }
    Ok(())
}

fn jobs<'a>(args: &'a Args, recipe: &NumberedRecipe, folder: &Path) -> Vec<Job<'a>> {
    let paints = writes(recipe, Layer::Labels);
    let is_segmentation = args.labels.as_deref().is_some_and(is_segmentation_file);
    let labels_ending = if is_segmentation { "_labels.seg.nrrd" } else { "_labels.nii.gz" };
    let mut seen = HashSet::new();
    let jobs = args.files.iter().map(|file| {
        let out = folder.join(copy_name(file));
        let mut labels_name = scan_name(file);
        labels_name.push(labels_ending);
        let labels_out = paints.then(|| folder.join(labels_name));
        Job { file, outputs: Destinations { scan: Some(out), labels: labels_out } }
    });
    // `scans/*` lists both the header and the data file of a two-file scan. Keep one job.
    let identity = |job: &Job| (resolved_files(job.file), scan_stem(job.file));
    jobs.filter(|job| seen.insert(identity(job))).collect()
}
