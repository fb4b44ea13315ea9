//! Comparing the open labels with a file's.
//!
//! ```text
//! Settling -> ChoosingFile -> Comparing
//!                              |  ^
//!                              +-> ChoosingFit      the file is on another grid
//! ```

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::{Error, OpenedLabels, label_values};
use voxcarve_edit::Layer;
use voxcarve_io::{Header, LabelFit, LabelPair, scan_endings};
use voxcarve_stats::compare_labels;
use voxcarve_volume::{Progress, Volume};

use super::load_labels::RefusedLabels;
use super::settle::SettlePreview;
use super::task::{Advance, Comparison, Outcome, Task, TaskContext};
use crate::services::{Job, Reply};
use crate::ui::file_dialog::{FileRequest, file_name};

pub struct CompareLabels(State);

enum State {
    Settling(SettlePreview),
    ChoosingFile(Reply<PathBuf>),
    Comparing { path: PathBuf, job: Job<Result<Comparison, Error>> },
    ChoosingFit { path: PathBuf, reply: Reply<LabelFit> },
}

impl Default for CompareLabels {
    fn default() -> Self {
        Self(State::Settling(SettlePreview::default()))
    }
}

impl Task for CompareLabels {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.0 = match &mut self.0 {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    let request = FileRequest::open("Compare with labels", scan_endings());
                    State::ChoosingFile(context.services.dialogs.choose_file(request))
                }
                State::ChoosingFile(reply) => {
                    start_comparing(ready!(reply.poll())?, LabelFit::AsTheyLie, context)?
                }
                State::Comparing { path, job } => match ready!(job.poll())? {
                    Ok(mut comparison) => {
                        let own = context.scan.canvas.document.label_names();
                        let labels = comparison.rows.iter().map(|row| row.label);
                        let named = labels.filter_map(|at| Some((at, own.given_name(at)?)));
                        comparison.names.extend(named);
                        return Poll::Ready(Ok(Outcome::ShowComparison(comparison)));
                    }
                    Err(error) => {
                        let refused = RefusedLabels::new(path.clone(), error)?;
                        let reply = refused.ask(&mut context.services.dialogs);
                        State::ChoosingFit { path: refused.path, reply }
                    }
                },
                State::ChoosingFit { path, reply } => {
                    start_comparing(path.clone(), ready!(reply.poll())?, context)?
                }
            };
        }
    }
}

fn start_comparing(path: PathBuf, fit: LabelFit, context: &mut TaskContext) -> Result<State> {
    let document = &mut context.scan.canvas.document;
    let header = document.original()?.header().clone();
    let layer = document.copy_layer(Layer::Labels)?;
    let title = format!("Comparing with {}", file_name(&path));
    let file = path.clone();
    let work = move |progress: &_| compare(&header, &layer, &file, fit, progress);
    Ok(State::Comparing { path, job: context.services.jobs.spawn(title, work) })
}

/// The inner error is that the file could not be placed on the scan.
fn compare(
    scan: &Header,
    layer: &Volume,
    path: &Path,
    fit: LabelFit,
    progress: &Progress,
) -> Result<Result<Comparison, Error>> {
    let reference = OpenedLabels::read_alone(path, &progress.stage(0, 2))?;
    let voxels = label_values(&reference.layer);
    let pair = match LabelPair::place(&reference.file, voxels, scan, label_values(layer), fit) {
        Ok(pair) => pair,
        Err(error) => return Ok(Err(error.into())),
    };
    let rows = compare_labels(&pair.grid, &pair.fixed, &pair.placed, &progress.stage(1, 2))?;
    let mut notes = reference.notes();
    notes.extend(pair.notes.iter().map(|note| format!("{}: {note}", file_name(path))));
    Ok(Ok(Comparison { reference: path.to_owned(), rows, names: reference.given_names(), notes }))
}
