//! `--out-dir`: many scans, one after another, carrying on past those that fail.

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
use super::job::{Job, check_outputs};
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
    let volumes = args.volumes.read_shared(recipe, &Progress::default())?;
    // The user hears of these at once, and not hours into the batch.
    let check = |job: &Job| check_layers_are_savable(&job.outputs).inspect_err(report);
    let checks: Vec<Result<()>> = jobs.iter().map(check).collect();

    let style = ProgressStyle::with_template("{pos}/{len} {bar:30} {eta} left  {wide_msg}")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    let mut outcomes = Vec::new();
    for (job, checked) in jobs.iter().zip(checks) {
        let file = job.file.display().to_string();
        bar.set_message(printable(&file));
        let result = checked.and_then(|()| {
            let done = job.run(args, recipe, &volumes, &Progress::default());
            done.inspect_err(|error| bar.suspend(|| report(error)))
        });
        if let Ok(done) = &result {
            bar.suspend(|| done.notes.iter().for_each(note));
            if !args.json {
                bar.suspend(|| print(format!("{file}: {} voxels changed", done.changed())))?;
            }
        }
        let error = result.as_ref().err().map(describe);
        outcomes.push(Outcome { file, report: result.ok(), error });
        bar.inc(1);
    }
    bar.finish_and_clear();

    if args.json {
        print_json(&outcomes)?;
    }
    let failed = outcomes.iter().filter(|outcome| outcome.error.is_some()).count();
    ensure!(failed == 0, "{failed} of {} files failed", jobs.len());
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
    // `scans/*` names each pair twice.
    let identity = |job: &Job| (resolved_files(job.file), scan_stem(job.file));
    jobs.filter(|job| seen.insert(identity(job))).collect()
}
