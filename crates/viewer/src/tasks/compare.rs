//! Comparing the open labels with a file's, or with another layer's.
//!
//! ```text
//! Settling -> ChoosingFile -> Comparing
//!    |                         |  ^
//!    |                         +-> ChoosingFit      the file is on another grid
//!    +-> ComparingLayers
//! ```

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Error, LabelLayerId, OpenedLabels, label_values};
use voxcarve_edit::Layer;
use voxcarve_io::{Header, LabelFit, LabelNumbers, LabelPair, readable_endings};
use voxcarve_stats::{compare_labels, comparison_rows};
use voxcarve_volume::{Progress, Volume};

use super::read_labels::RefusedLabels;
use super::settle::SettlePreview;
use super::task::{Advance, Comparison, Outcome, Task, TaskContext};
use crate::services::{Job, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct CompareLabels {
    /// The reference, unless a file is to be asked for.
    layer: Option<LabelLayerId>,
    state: State,
}

enum State {
    Settling(SettlePreview),
    ChoosingFile(Reply<PathBuf>),
    Comparing { path: PathBuf, job: Job<Result<Comparison, Error>> },
    ChoosingFit { path: PathBuf, reply: Reply<LabelFit> },
    ComparingLayers(Job<Comparison>),
}

impl Default for CompareLabels {
    fn default() -> Self {
        Self { layer: None, state: State::Settling(SettlePreview::default()) }
    }
}

impl CompareLabels {
    /// Also makes that layer the reference, and marks the differences from it on the views.
    pub fn with_layer(layer: LabelLayerId) -> Self {
        Self { layer: Some(layer), ..Self::default() }
    }
}

impl Task for CompareLabels {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    match self.layer {
                        Some(layer) => start_comparing_layers(layer, context)?,
                        None => {
                            let request =
                                FileRequest::open("Compare with labels", readable_endings());
                            State::ChoosingFile(context.services.dialogs.choose_file(request))
                        }
                    }
                }
                State::ChoosingFile(reply) => {
                    start_comparing(ready!(reply.poll())?, LabelFit::AsTheyLie, context)?
                }
                State::Comparing { path, job } => match ready!(job.poll())? {
                    Ok(comparison) => return Poll::Ready(Ok(with_own_names(comparison, context))),
                    Err(error) => {
                        let refused = RefusedLabels::new(path.clone(), error)?;
                        let reply = refused.ask(&mut context.services.dialogs);
                        State::ChoosingFit { path: refused.path, reply }
                    }
                },
                State::ComparingLayers(job) => {
                    return Poll::Ready(Ok(with_own_names(ready!(job.poll())?, context)));
                }
                State::ChoosingFit { path, reply } => {
                    start_comparing(path.clone(), ready!(reply.poll())?, context)?
                }
            };
        }
    }
}

fn with_own_names(mut comparison: Comparison, context: &TaskContext) -> Outcome {
    let own = context.scan.canvas.document.label_names();
    for row in &mut comparison.rows {
        row.name = own.code(row.label).and_then(|label| own.given_name(label)).or(row.name.take());
    }
    Outcome::ShowComparison(comparison)
}

fn start_comparing_layers(id: LabelLayerId, context: &mut TaskContext) -> Result<State> {
    let canvas = &mut context.scan.canvas;
    let own = canvas.document.copy_layer(Layer::Labels)?;
    let other = canvas.document.copy_label_layer(id)?;
    let layer = canvas.document.label_layer(id).ok_or(Error::NoSuchLabelLayer)?;
    let title = format!("Comparing with {}", layer.name);
    let reference = layer.name.to_owned();
    let numbers = layer.names.numbers().clone();
    let named = |(label, _)| Some((numbers.number(label), layer.names.given_name(label)?));
    let names = BTreeMap::from_iter(layer.names.listed().filter_map(named));

    canvas.document.set_reference_label_layer(Some(id));
    if !canvas.highlights_differences() {
        // The table is worth having even if the GPU has no room for the marks.
        context.services.notices.report(canvas.toggle_differences());
    }
    let work = move |progress: &_| {
        let rows = compare_labels(own.grid(), label_values(&own), label_values(&other), progress)?;
        let rows = comparison_rows(&rows, |it| numbers.number(it), |it| names.get(&it).cloned());
        Ok(Comparison { reference, rows, notes: Vec::new() })
    };
    Ok(State::ComparingLayers(context.services.jobs.spawn(title, work)))
}

fn start_comparing(path: PathBuf, fit: LabelFit, context: &mut TaskContext) -> Result<State> {
    let document = &mut context.scan.canvas.document;
    let active = document.active_label_layer().and_then(|id| document.label_layer(id));
    let open = OpenLabels {
        layer_in_file: active.map_or(0, |layer| layer.layer_in_file),
        scan: document.original()?.header().clone(),
        numbers: document.label_numbers().clone(),
        voxels: document.copy_layer(Layer::Labels)?,
    };
    let title = format!("Comparing with {}", file_name(&path));
    let file = path.clone();
    let work = move |progress: &_| compare(&open, &file, fit, progress);
    Ok(State::Comparing { path, job: context.services.jobs.spawn(title, work) })
}

/// A copy of the active layer, for another thread.
struct OpenLabels {
    scan: Header,
    voxels: Volume,
    numbers: LabelNumbers,
    layer_in_file: usize,
}

/// Of a file with several layers, it takes the one in the active layer's place. The inner error is
/// that the file could not be placed on the scan.
fn compare(
    open: &OpenLabels,
    path: &Path,
    fit: LabelFit,
    progress: &Progress,
) -> Result<Result<Comparison, Error>> {
    let file = OpenedLabels::read_alone(path, &progress.stage(0, 2))?;
    let mut notes = file.notes();
    let layers = file.into_layers();
    let index = if open.layer_in_file < layers.len() { open.layer_in_file } else { 0 };
    let reference = &layers[index];
    let [own, other] = [&open.voxels, &reference.layer].map(label_values);
    let pair =
        match LabelPair::place_on(&reference.file, other, &open.scan, own, &open.numbers, fit) {
            Ok(pair) => pair,
            Err(error) => return Ok(Err(error.into())),
        };
    let rows = compare_labels(&pair.grid, &pair.fixed, &pair.placed, &progress.stage(1, 2))?;
    let names = reference.given_names();
    let name = |number| names.get(&reference.numbers().code(number)?).cloned();
    let rows = comparison_rows(&rows, |code| pair.numbers.number(code), name);
    let reference = file_name(path);
    notes.extend(pair.notes.iter().map(|note| format!("{reference}: {note}")));
    if layers.len() > 1 {
        notes.push(format!(
            "{reference} has {} layers, and this is with layer {index}. To compare with another, \
             add the file as layers.",
            layers.len()
        ));
    }
    Ok(Ok(Comparison { reference, rows, notes }))
}
