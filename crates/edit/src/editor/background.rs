//! Updates that run on a worker thread, so that a window stays alive while the CPU is busy.

use std::thread::JoinHandle;

use voxcarve_volume::Progress;

use super::steps::update;
use super::{Editor, lock};
use crate::engine::Proposal;
use crate::error::{Error, Result};
use crate::{Changes, Edit};

/// What is left to do on the context's thread: nothing, or to apply labels that the host made.
type Remainder = Option<(Edit, Proposal)>;

#[derive(Default)]
pub(super) struct Background {
    running: Option<(JoinHandle<Result<Remainder>>, Progress)>,
    /// The result of an update that `poll` has not yet returned.
    outcome: Option<Result<()>>,
}

impl Background {
    fn start(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Remainder> + Send + 'static,
    ) -> Result<()> {
        let progress = Progress::default();
        let for_worker = progress.clone();
        let worker =
            std::thread::Builder::new().name("edit".to_owned()).spawn(move || work(&for_worker));
        self.running =
            Some((worker.map_err(|_| Error::WrongState("no thread could be started"))?, progress));
        Ok(())
    }

    pub fn stop(&self) {
        if let Some((_, progress)) = &self.running {
            progress.cancel();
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
        let _ = self.running.take().map(|(worker, _)| worker.join());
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
            return self.background.start(move |progress| Ok(Some((edit, task(progress)?))));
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
            engine.fault.take_if(|_| updated.as_ref().is_err_and(Error::is_out_of_memory));
            updated.map(|()| None)
        })
    }

    /// The result of [`Self::update_in_background`], once, when it is done and shown.
    pub fn poll(&mut self) -> Option<Result<Changes>> {
        if self.background.running.as_ref().is_some_and(|(worker, _)| !worker.is_finished()) {
            return None;
        }
        self.finish_background();
        Some(self.background.outcome.take()?.map(|()| std::mem::take(&mut self.unreported)))
    }

    /// How far a background update has come, and the way to cancel it. `None` if none is running.
    pub fn progress(&self) -> Option<Progress> {
        self.background.running.as_ref().map(|(_, progress)| progress.clone())
    }

    pub(super) fn finish_background(&mut self) {
        let Some((worker, _)) = self.background.running.take() else { return };
        let remainder = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.background.outcome = Some(self.run(|engine, history| {
            let Some((edit, proposal)) = remainder? else { return Ok(()) };
            engine.accept(proposal);
            update(engine, history, &edit)
        }));
    }
}
