//! From a project's name or description to its files in memory. It needs no open scan, so the
//! program's start uses it as the Open command does.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::{Error, Result, bail};
use voxcarve_document::Error::File as FileError;
use voxcarve_document::OpenRequest;

use super::file::{ProjectFile, is_project_file};
use super::format::{OverlayEntry, Project};
use super::missing::{FindFiles, first_missing};
use super::read::ReadProject;
use super::read_question::ReadQuestion;
use crate::services::{Job, JobStatus, Services};
use crate::ui::file_dialog::file_name;

pub struct Opening {
    pub project: Project,
    file: Option<ProjectFile>,
    /// `None` for files that were just named, of which a missing one is a plain error.
    find_files: Option<FindFiles>,
    job: Option<Job<ReadProject>>,
    asking: Option<Box<Asking>>,
}

/// A question about one of the files, after which they are read again.
struct Asking {
    question: ReadQuestion,
    /// The index of the overlay that it is about, unless it is about the scan.
    overlay: Option<usize>,
    /// What was read before the question. It is used if the answer changes nothing.
    read: Option<ReadProject>,
}

impl Opening {
    /// Files that the user has just named.
    pub fn of_files(project: Project) -> Self {
        Self { project, file: None, find_files: None, job: None, asking: None }
    }

    /// Files that were there once, and may have moved since.
    pub fn of_remembered(project: Project) -> Self {
        Self { find_files: Some(FindFiles::default()), ..Self::of_files(project) }
    }

    /// A scan with its labels or, if the scan's name is that of a project, that project.
    pub fn of_request(request: OpenRequest) -> Result<Self> {
        match request.scan.as_deref().filter(|path| is_project_file(path)) {
            Some(path) => Self::of_project_file(path),
            None => Ok(Self::of_files(request.into())),
        }
    }

    pub fn of_project_file(path: &Path) -> Result<Self> {
        let file = ProjectFile::read(path)?;
        Ok(Self::of_remembered(file.stored.clone()).saved_to(Some(file)))
    }

    /// Makes this the file that the project is saved to.
    #[must_use]
    pub fn saved_to(self, file: Option<ProjectFile>) -> Self {
        Self { file, ..self }
    }

    /// The project's file, if it has been saved again since it was read.
    pub fn outdated_file(&self) -> Option<PathBuf> {
        self.file.as_ref().filter(|file| file.has_changed()).map(|file| file.path.clone())
    }

    /// What the reading has come to, once it has begun.
    pub fn status(&self) -> Option<&JobStatus> {
        self.job.as_ref().map(Job::status).or_else(|| self.asking.as_ref()?.question.status())
    }

    /// Called again after it was ready, it reads the files anew.
    pub fn advance(&mut self, services: &mut Services) -> Poll<Result<ReadProject>> {
        loop {
            if let Some(read) = ready!(self.take_answer(services))? {
                return Poll::Ready(self.finish(Ok(read)));
            }
            let read = ready!(self.read(services));
            self.job = None;
            if let Some(read) = self.ask_about(read, services) {
                return Poll::Ready(self.finish(read));
            }
        }
    }

    /// Returns what was read before the question, if it need not be read again.
    fn take_answer(&mut self, services: &mut Services) -> Poll<Result<Option<ReadProject>>> {
        let Some(asking) = &mut self.asking else { return Poll::Ready(Ok(None)) };
        let answer = ready!(asking.question.advance(&mut services.dialogs));
        let options = match asking.overlay {
            Some(index) => &mut self.project.overlays[index].read,
            None => &mut self.project.scan.read,
        };
        let read = self.asking.take().and_then(|asking| asking.read);
        *options = answer?;
        Poll::Ready(Ok(read.filter(|_| options.voxel_size_mm.is_none())))
    }

    /// Gives back what was read, unless there is a question to be answered first.
    fn ask_about(
        &mut self,
        read: Result<ReadProject>,
        services: &mut Services,
    ) -> Option<Result<ReadProject>> {
        let scan = &self.project.scan;
        let asked = match (&read, &scan.file) {
            (Err(error), Some(file)) => {
                let question = ReadQuestion::about_failure(error, file, scan.read, services);
                question.map(|question| (question, None))
            }
            (Err(_), None) => None,
            (Ok(read), _) => {
                read.problems.iter().find_map(|it| self.ask_about_overlay(it, services))
            }
        };
        if let Some((question, overlay)) = asked {
            self.asking = Some(Box::new(Asking { question, overlay, read: None }));
            return None;
        }
        // The voxel size is not asked for again when a saved project gives none.
        let is_new = self.file.is_none() && scan.read.voxel_size_mm.is_none();
        let opened = read.as_ref().ok().filter(|_| is_new).map(|read| &read.scan.opened.scan);
        match opened.and_then(|scan| ReadQuestion::about_spacing(scan, &mut services.dialogs)) {
            Some(question) => {
                self.asking = Some(Box::new(Asking { question, overlay: None, read: read.ok() }));
                None
            }
            None => Some(read),
        }
    }

    /// A question that would let an overlay be read, and that overlay's index.
    fn ask_about_overlay(
        &self,
        problem: &Error,
        services: &mut Services,
    ) -> Option<(ReadQuestion, Option<usize>)> {
        let Some(FileError(cause)) = problem.downcast_ref() else { return None };
        let overlays = &self.project.overlays;
        // The same folder may be given twice, for two of its series.
        let lacks_answer = |it: &OverlayEntry| match cause.has_uneven_slices() {
            true => !it.read.resample_slices,
            false => it.read.series.is_none(),
        };
        let index = overlays.iter().position(|it| it.file == cause.path() && lacks_answer(it))?;
        let overlay = &overlays[index];
        let question = ReadQuestion::about_failure(problem, &overlay.file, overlay.read, services)?;
        Some((question, Some(index)))
    }

    fn read(&mut self, services: &mut Services) -> Poll<Result<ReadProject>> {
        let job = match &mut self.job {
            Some(job) => job,
            None => {
                if let Some(find_files) = &mut self.find_files {
                    ready!(find_files.advance(&mut self.project, &mut services.dialogs))?;
                }
                let project = self.project.clone();
                let job = services.jobs.spawn(self.title(), |progress| project.read(progress));
                self.job.insert(job)
            }
        };
        job.poll()
    }

    /// Waits for the files where no question can be asked.
    pub fn wait(&mut self) -> Result<ReadProject> {
        match (&mut self.job, first_missing(&self.project)) {
            (Some(job), _) => job.wait(),
            (None, Some(file)) => bail!("{} is missing", file.display()),
            (None, None) => self.project.clone().read(&Default::default()),
        }
    }

    fn finish(&mut self, read: Result<ReadProject>) -> Result<ReadProject> {
        let Some(find_files) = &self.find_files else { return read?.whole() };
        let mut read = read?;
        let is_whole =
            !find_files.has_left_out && read.problems.is_empty() && read.misfit_labels.is_none();
        read.file = self.file.clone().filter(|_| is_whole);
        Ok(read)
    }

    fn title(&self) -> String {
        match self.file.as_ref().map(|file| &file.path).or(self.project.scan.file.as_ref()) {
            Some(path) => format!("Opening {}", file_name(path)),
            None => "Making the demo phantom".to_owned(),
        }
    }
}
