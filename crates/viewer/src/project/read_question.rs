//! Asking what a scan's files leave open: which series, whether to resample, how large a voxel is.

use std::path::Path;
use std::task::{Poll, ready};

use anyhow::Result;
use rayon::prelude::*;
use voxcarve_io::{ReadOptions, Scan, SeriesSummary, Thumbnail};

use crate::services::{Dialogs, Job, JobStatus, Reply, Services};
use crate::ui::file_dialog::file_name;
use crate::ui::series_chooser::{SeriesChooser, THUMBNAIL_EDGE};
use crate::ui::spacing_form::SpacingForm;

/// A question whose answer is the options to read the files with next.
pub struct ReadQuestion {
    options: ReadOptions,
    state: State,
}

enum State {
    MakingPictures { name: String, job: Job<Vec<(SeriesSummary, Option<Thumbnail>)>> },
    ChoosingSeries(Reply<usize>),
    OfferingResampling(Reply<()>),
    AskingSpacing(Reply<Option<[f64; 3]>>),
}

impl ReadQuestion {
    /// `None` unless an answer would let the file be read.
    pub fn about_failure(
        error: &anyhow::Error,
        path: &Path,
        options: ReadOptions,
        Services { dialogs, jobs, .. }: &mut Services,
    ) -> Option<Self> {
        let Some(voxcarve_document::Error::File(error)) = error.downcast_ref() else { return None };
        let state = if let Some(series) = error.several_series() {
            let series = series.to_vec();
            let job = jobs.spawn("Looking at each series", move |progress| {
                let with_picture = |series: SeriesSummary| {
                    progress.check()?;
                    let picture = series.thumbnail(THUMBNAIL_EDGE);
                    Ok((series, picture))
                };
                series.into_par_iter().map(with_picture).collect()
            });
            State::MakingPictures { name: file_name(path), job }
        } else if error.has_uneven_slices() && !options.resample_slices {
            let text = format!(
                "{error}.\n\nResampling interpolates them to an even spacing. The files are not \
                 changed."
            );
            State::OfferingResampling(dialogs.confirm("The slices are uneven", text, "Resample"))
        } else {
            return None;
        };
        Some(Self { options, state })
    }

    /// `None` unless the scan was read with a voxel size that nobody gave.
    pub fn about_spacing(scan: &Scan, dialogs: &mut Dialogs) -> Option<Self> {
        let file = scan.on_disk().filter(|_| scan.header().lacks_spacing())?;
        let form = SpacingForm::new(file_name(file.path()), scan.grid().spacing_mm());
        Some(Self { options: file.options(), state: State::AskingSpacing(dialogs.enqueue(form)) })
    }

    /// What is being done before the question can be put, if anything.
    pub fn status(&self) -> Option<&JobStatus> {
        match &self.state {
            State::MakingPictures { job, .. } => Some(job.status()),
            _ => None,
        }
    }

    pub fn advance(&mut self, dialogs: &mut Dialogs) -> Poll<Result<ReadOptions>> {
        let options = self.options;
        Poll::Ready(Ok(match &mut self.state {
            State::MakingPictures { name, job } => {
                let chooser = SeriesChooser::new(name, ready!(job.poll())?);
                self.state = State::ChoosingSeries(dialogs.enqueue(chooser));
                return Poll::Pending;
            }
            State::ChoosingSeries(reply) => {
                ReadOptions { series: Some(ready!(reply.poll())?), series_key: None, ..options }
            }
            State::OfferingResampling(reply) => {
                ready!(reply.poll())?;
                ReadOptions { resample_slices: true, ..options }
            }
            State::AskingSpacing(reply) => {
                ReadOptions { voxel_size_mm: ready!(reply.poll())?, ..options }
            }
        }))
    }
}
