//! Starting a review, and going from one of its cases to another.

use std::path::PathBuf;
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use voxcarve_io::readable_endings;

use super::leave::LeaveScan;
use super::save_work::SaveWork;
use super::task::{Advance, LoadedScan, Outcome, Task, TaskContext};
use crate::review::{Destination, ReadCase, Review};
use crate::services::{Job, Jobs, Reply};
use crate::settings::ReviewFolders;
use crate::ui::file_dialog::FileRequest;

pub const NO_REVIEW: &str = "no review is open; File > Review cases starts one";

/// Asks for the three folders unless it has them, and opens the first case that is not reviewed.
pub struct StartReview {
    folders: Vec<PathBuf>,
    review: Option<Review>,
    state: Starting,
}

enum Starting {
    NextFolder,
    Choosing(Reply<PathBuf>),
    Waiting,
    Reading(Job<ReadCase>),
    Leaving(Box<LeaveScan>, Option<Box<ReadCase>>),
}

impl StartReview {
    pub fn choose() -> Self {
        Self { folders: Vec::new(), review: None, state: Starting::NextFolder }
    }

    pub fn of(ReviewFolders { scans, labels, out }: ReviewFolders) -> Self {
        Self { folders: vec![scans, labels, out], ..Self::choose() }
    }

    fn open_review(&self) -> Result<Review> {
        let [scans, labels, out] = [0, 1, 2].map(|index| self.folders[index].clone());
        Review::open(ReviewFolders { scans, labels, out })
    }
}

fn folder_request(chosen_so_far: usize) -> Option<FileRequest> {
    let endings = readable_endings();
    match chosen_so_far {
        0 => Some(FileRequest::folder("Review: the folder of scans", endings)),
        1 => Some(FileRequest::folder("Review: the folder of labels", endings)),
        2 => Some(FileRequest::folder_to_write("Review: a folder for the results", endings)),
        _ => None,
    }
}

/// Starts or takes over the reading of a case, and shows it in the status bar.
fn read(review: &mut Review, destination: Destination, jobs: &mut Jobs) -> Option<Job<ReadCase>> {
    review.read(destination).inspect(|job| jobs.list(job))
}

impl Task for StartReview {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                Starting::NextFolder => match folder_request(self.folders.len()) {
                    Some(request) => {
                        Starting::Choosing(context.services.dialogs.choose_file(request))
                    }
                    None => Starting::Waiting,
                },
                Starting::Choosing(reply) => {
                    self.folders.push(ready!(reply.poll())?);
                    Starting::NextFolder
                }
                Starting::Waiting => {
                    ready!(context.poll_idle());
                    let review = self.review.insert(self.open_review()?);
                    let job = read(review, Destination::Current, &mut context.services.jobs);
                    Starting::Reading(job.context("the review has no cases")?)
                }
                Starting::Reading(job) => {
                    let case = Some(Box::new(ready!(job.poll())?));
                    Starting::Leaving(Box::new(LeaveScan::new("starting the review")), case)
                }
                Starting::Leaving(leave, case) => {
                    ready!(leave.advance(context))?;
                    // The user may just have saved this very case.
                    match self.review.take().zip(case.take()) {
                        Some((review, case)) if review.is_fresh(&case) => {
                            let loaded = LoadedScan::FirstCase(Box::new(review), *case);
                            return Poll::Ready(Ok(Outcome::ReplaceScan(Box::new(loaded))));
                        }
                        _ => Starting::Waiting,
                    }
                }
            };
        }
    }
}

/// Saves the open case and opens another. Going on saves always, which is what makes a case
/// reviewed; any other move saves only what was changed.
pub struct GoToCase {
    destination: Destination,
    state: Going,
}

enum Going {
    Waiting,
    Saving(SaveWork),
    Saved,
    Reading(Job<ReadCase>),
    Leaving(Box<LeaveScan>, Option<Box<ReadCase>>),
}

impl GoToCase {
    pub fn new(destination: Destination) -> Self {
        Self { destination, state: Going::Waiting }
    }
}

impl Task for GoToCase {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            let TaskContext { scan, services } = context;
            let review = scan.review.as_mut();
            let review = review.context(NO_REVIEW)?;
            self.state = match &mut self.state {
                Going::Waiting => {
                    review.store_note()?;
                    ready!(context.poll_idle());
                    let document = &context.scan.canvas.document;
                    // Labels on another grid are not open if the user would not have them fitted.
                    let goes_on = self.destination == Destination::Next && document.has_labels();
                    if goes_on || document.has_unsaved_work() {
                        Going::Saving(SaveWork::usual())
                    } else {
                        Going::Saved
                    }
                }
                Going::Saving(save) => {
                    ready!(save.advance(context))?;
                    Going::Saved
                }
                Going::Saved => match read(review, self.destination, &mut services.jobs) {
                    Some(job) => Going::Reading(job),
                    None => {
                        services.notices.info(at_the_end(review, self.destination));
                        return Poll::Ready(Ok(Outcome::Done));
                    }
                },
                Going::Reading(job) => {
                    let case = Some(Box::new(ready!(job.poll())?));
                    Going::Leaving(Box::new(LeaveScan::new("leaving this case")), case)
                }
                Going::Leaving(leave, case) => {
                    ready!(leave.advance(context))?;
                    let review = context.scan.review.as_ref();
                    match case.take().filter(|case| review.is_some_and(|it| it.is_fresh(case))) {
                        Some(case) => {
                            let loaded = Box::new(LoadedScan::OtherCase(*case));
                            return Poll::Ready(Ok(Outcome::ReplaceScan(loaded)));
                        }
                        None => Going::Saved,
                    }
                }
            };
        }
    }
}

fn at_the_end(review: &Review, destination: Destination) -> String {
    let end = if destination == Destination::Previous { "first" } else { "last" };
    let out = review.folders.out.display();
    format!("This is the {end} case. {}, with the results in {out}.", review.summary())
}
