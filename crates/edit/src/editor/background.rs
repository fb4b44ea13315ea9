//! Updates that run on a worker thread, so that a window stays alive while the CPU is busy.

use std::thread::JoinHandle;

use voxcarve_volume::Progress;

use super::steps::update;
use super::{Editor, lock};
use crate::engine::Proposal;
use crate::error::{Error, Result};
use crate::{Changes, Edit};

/// How far a worker took its update.
enum Finished {
    /// The voxels are written.
    Update,
    /// The labels are worked out, and the context's thread must write them.
    Proposal { edit: Box<Edit>, proposal: Proposal },
}

struct Worker {
    thread: JoinHandle<Result<Finished>>,
    progress: Progress,
}

#[derive(Default)]
pub(super) struct Background {
    worker: Option<Worker>,
    /// The result of an update that `poll` has not yet returned.
    outcome: Option<Result<()>>,
}

impl Background {
    fn start(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Finished> + Send + 'static,
    ) -> Result<()> {
        let progress = Progress::default();
        let for_worker = progress.clone();
        let builder = std::thread::Builder::new().name("edit".to_owned());
        let thread = builder.spawn(move || work(&for_worker));
        let thread = thread.map_err(|_| Error::WrongState("no thread could be started"))?;
        self.worker = Some(Worker { thread, progress });
        Ok(())
    }

    pub fn stop(&self) {
        if let Some(worker) = &self.worker {
            worker.progress.cancel();
        }
    }

    pub fn forget_outcome(&mut self) {
        self.outcome = None;
    }

    pub fn take_failure(&mut self) -> Result<()> {
        self.outcome.take_if(|outcome| outcome.is_err()).unwrap_or(Ok(()))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop();
        // The worker must not be the last to hold the engine.
        if let Some(worker) = self.worker.take() {
            let _ = worker.thread.join();
        }
    }
}

impl Editor {
    /// As [`Self::update`], but what runs on the CPU runs on another thread. [`Self::poll`] gives
    /// the result. Any call that needs the voxels waits for it first.
    pub fn update_in_background(&mut self, edit: Edit) -> Result<()> {
        self.require_transaction()?;
        let is_cuda = self.path.is_cuda();
        let host_task =
            self.run(|engine, _| if is_cuda { engine.host_task(&edit) } else { Ok(None) })?;
        self.background.forget_outcome();
        if let Some(task) = host_task {
            return self.background.start(move |progress| {
                Ok(Finished::Proposal { edit: Box::new(edit), proposal: task(progress)? })
            });
        }
        if is_cuda {
            self.background.outcome =
                Some(self.run(|engine, history| update(engine, history, &edit)));
            return Ok(());
        }
        let engine = self.engine.clone();
        self.background.start(move |progress| {
            let mut engine = lock(&engine);
            let updated = engine.update(&edit, progress);
            if updated.as_ref().is_err_and(Error::is_out_of_memory) {
                engine.fault = None;
            }
            updated.map(|()| Finished::Update)
        })
    }

    /// The result of [`Self::update_in_background`], once, when it is done and shown.
    pub fn poll(&mut self) -> Option<Result<Changes>> {
        if self.background.worker.as_ref().is_some_and(|worker| !worker.thread.is_finished()) {
            return None;
        }
        self.finish_background();
        Some(self.background.outcome.take()?.map(|()| std::mem::take(&mut self.unreported)))
    }

    /// How far a background update has come, and the way to cancel it. `None` if none is running.
    pub fn progress(&self) -> Option<Progress> {
        self.background.worker.as_ref().map(|worker| worker.progress.clone())
    }

    pub(super) fn finish_background(&mut self) {
        let Some(worker) = self.background.worker.take() else { return };
        let finished =
            worker.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.background.outcome = Some(self.run(|engine, history| {
            let Finished::Proposal { edit, proposal } = finished? else { return Ok(()) };
            engine.accept(proposal);
            update(engine, history, &edit)
        }));
    }
}
