//! An edit that shows while its controls move, until it is applied or cancelled.
//!
//! It is one open transaction, updated off the interface's thread. Controls only say which edit is
//! wanted; each frame brings the voxels one update closer to that.

use std::time::{Duration, Instant};

use anyhow::Result;
use voxcarve_edit::Edit;
use voxcarve_volume::Progress;

use super::{Question, Then, Workspace};

/// An outdated update may run this long before it is stopped. Stopping each at once would show
/// nothing until a slider came to rest.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct Preview {
    wanted: Edit,
    /// The completed edit that was last started, and when.
    started: Option<(Edit, Instant)>,
    /// How many voxels the views show changed.
    changed: Option<u64>,
    /// Whether the voxels were those of the wanted edit when last looked at.
    shown: bool,
    applying: bool,
    /// For an edit that runs as it is written: what follows if it succeeds.
    sequel: Option<Then>,
}

impl Workspace {
    /// Shows an edit without applying it, in place of any other preview. Calling it again with the
    /// same edit costs nothing.
    pub fn preview(&mut self, edit: Edit) {
        match &mut self.preview {
            Some(preview) if preview.applying => {}
            Some(preview) => preview.wanted = edit,
            None => {
                let preview = Preview {
                    wanted: edit,
                    started: None,
                    changed: None,
                    shown: false,
                    applying: false,
                    sequel: None,
                };
                self.preview = Some(preview);
            }
        }
    }

    /// Makes the preview a step of history, as soon as it is computed.
    pub fn apply_preview(&mut self) {
        if let Some(preview) = &mut self.preview {
            preview.applying = true;
        }
    }

    /// Applies an edit, with progress and a way to cancel if it is slow.
    pub fn run(&mut self, edit: Edit) {
        self.preview(edit);
        self.apply_preview();
    }

    /// Applies an edit that no tool made, so that masking is not for it, and then runs `then`.
    pub(super) fn run_unmasked(
        &mut self,
        edit: Edit,
        then: impl FnOnce(&mut Self) -> Result<()> + 'static,
    ) {
        let sequel = Some(Box::new(then) as Then);
        self.preview = Some(Preview {
            wanted: edit,
            started: None,
            changed: None,
            shown: false,
            applying: true,
            sequel,
        });
    }

    /// Runs `then` once the views show just the committed voxels, asking about a preview.
    pub(super) fn after_preview(&mut self, then: impl FnOnce(&mut Self) -> Result<()> + 'static) {
        self.when_idle(|workspace| {
            let unapplied =
                workspace.preview_name().filter(|_| workspace.preview_changed() != Some(0));
            let Some(name) = unapplied else {
                workspace.cancel_preview()?;
                return then(workspace);
            };
            let text = format!("{name} is only a preview so far.");
            let [applied, discarded] = Question::shared(then);
            let question = Question::new("Apply the preview first?", text)
                .answer("Apply it", |workspace| {
                    workspace.apply_preview();
                    workspace.when_idle(applied.take());
                    Ok(())
                })
                .answer("Discard it", |workspace| {
                    workspace.cancel_preview()?;
                    discarded.take()(workspace)
                });
            workspace.ask(question);
            Ok(())
        });
    }

    pub fn cancel_preview(&mut self) -> Result<()> {
        self.preview.take().map_or(Ok(()), |_| self.canvas.cancel())
    }

    /// Closes the preview's transaction; the next frame opens it again.
    pub(super) fn restart_preview(&mut self) -> Result<()> {
        if let Some(preview) = &mut self.preview {
            (preview.started, preview.changed) = (None, None);
            self.canvas.cancel()?;
        }
        Ok(())
    }

    pub fn is_previewing(&self) -> bool {
        self.preview.is_some()
    }

    /// Whether an edit is waiting only for its result.
    pub fn is_applying(&self) -> bool {
        self.preview.as_ref().is_some_and(|preview| preview.applying)
    }

    pub fn preview_name(&self) -> Option<&str> {
        self.preview.as_ref().map(|preview| preview.wanted.name.as_str())
    }

    /// How many voxels the preview changes, once that is known.
    pub fn preview_changed(&self) -> Option<u64> {
        self.preview.as_ref()?.changed
    }

    /// The progress of an update that has run long enough to be worth a bar.
    pub(crate) fn slow_preview(&self) -> Option<Progress> {
        let (_, since) = self.preview.as_ref()?.started.as_ref()?;
        self.editor_progress().filter(|_| since.elapsed() > PATIENCE)
    }

    pub(super) fn preview_is_shown(&self) -> bool {
        self.preview.as_ref().is_some_and(|preview| preview.shown)
    }

    fn editor_progress(&self) -> Option<Progress> {
        self.canvas.document.attached()?.progress()
    }

    pub(crate) fn advance_preview(&mut self, ctx: &egui::Context) {
        let Some(mut preview) = self.preview.take() else { return };
        let changed_before = preview.changed;
        let outcome = self.compute(&mut preview);
        preview.shown = matches!(outcome, Ok(true));
        match self.notices.report(outcome) {
            Some(true) if preview.applying => self.attempt(|workspace| {
                let step = workspace.canvas.commit()?;
                if let Some(sequel) = preview.sequel {
                    return sequel(workspace);
                }
                if step.is_none() {
                    let cause = if workspace.masking.is_on() { " Masking is on." } else { "" };
                    let name = preview.wanted.name;
                    workspace.notices.info(format!("{name} changed no voxels.{cause}"));
                }
                Ok(())
            }),
            Some(true) if preview.changed == changed_before => return self.preview = Some(preview),
            Some(_) => self.preview = Some(preview),
            None => {}
        }
        ctx.request_repaint_after(Duration::from_millis(30));
    }

    /// Returns whether the voxels are those of the wanted edit.
    fn compute(&mut self, preview: &mut Preview) -> Result<bool> {
        let wanted = preview.wanted.clone();
        let wanted = if preview.sequel.is_some() { wanted } else { self.complete(wanted) };
        preview.changed = self.canvas.poll()?.or(preview.changed);
        let outdated = preview.started.as_ref().is_none_or(|(started, _)| *started != wanted);
        if let Some(progress) = self.editor_progress() {
            if outdated && preview.started.as_ref().is_some_and(|(_, at)| at.elapsed() > PATIENCE) {
                progress.cancel();
                // The control may yet come back to the edit that was just stopped.
                preview.started = None;
            }
            return Ok(false);
        }
        // The update may have ended since the first look.
        preview.changed = self.canvas.poll()?.or(preview.changed);
        if !outdated {
            return Ok(true);
        }
        self.canvas.update_in_background(wanted.clone())?;
        preview.started = Some((wanted, Instant::now()));
        // On CUDA the result is there already, and shows in this frame.
        let changed = self.canvas.poll()?;
        preview.changed = changed.or(preview.changed);
        Ok(changed.is_some())
    }
}
