//! A recipe that has passed the rules, as the edits that are left to make.

use voxcarve_edit::{Edit, Frames, Layer, Recipe};
use voxcarve_volume::{Cancelled, Progress};

use super::rules::{RecipeTarget, Refusal, edit_title, writes};
use crate::error::Error;

/// One edit of the recipe, on some of its frames.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Pass {
    edit: usize,
    frames: Frames,
}

/// What one edit of a recipe did.
#[derive(Clone, Debug)]
pub struct EditReport {
    /// The edit's own name, which may be empty.
    pub name: String,
    /// Its number and name, for messages.
    pub title: String,
    /// How many voxels it changed, over all frames.
    pub changed: u64,
}

/// A recipe on its way through a document.
///
/// [`Document::run_recipe`](crate::Document::run_recipe) takes it to its end. A window that must
/// stay alive makes each [`Self::next_edit`] in the background instead.
pub struct RecipeRun {
    recipe: Recipe,
    frame_count: usize,
    passes: Vec<Pass>,
    passes_done: usize,
    /// The voxels that each edit has changed so far.
    changed: Vec<u64>,
}

impl RecipeRun {
    /// Checks a recipe, and plans one step for each edit. `chosen` is the frames that the user chose
    /// for edits that name none.
    pub fn new(
        recipe: &Recipe,
        target: &RecipeTarget,
        chosen: Option<Frames>,
    ) -> Result<Self, Refusal> {
        target.check(recipe, chosen)?;
        let pass = |(index, edit): (usize, &Edit)| Pass {
            edit: index,
            frames: edit.frames.or(chosen).unwrap_or(Frames::One(0)),
        };
        Ok(Self {
            recipe: recipe.clone(),
            frame_count: target.frame_count,
            passes: recipe.edits.iter().enumerate().map(pass).collect(),
            passes_done: 0,
            changed: vec![0; recipe.edits.len()],
        })
    }

    /// The recipe that is being run.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Frames affect each other only through the labels, which they share.
    fn frames_are_independent(&self) -> bool {
        !writes(&self.recipe, Layer::Labels)
    }

    /// Plans a pass for each edit and frame, for a run that needs no undo. Where it can, it finishes
    /// one frame before the next, so that each goes to the GPU once.
    #[must_use]
    pub(crate) fn frame_by_frame(mut self) -> Self {
        let mut passes = Vec::new();
        for pass in &self.passes {
            let frames = match pass.frames {
                Frames::One(frame) => frame..frame + 1,
                _ => 0..self.frame_count,
            };
            passes.extend(frames.map(|frame| (frame, pass.edit)));
        }
        if self.frames_are_independent() {
            passes.sort();
        }
        let pass = |(frame, edit)| Pass { edit, frames: Frames::One(frame) };
        self.passes = passes.into_iter().map(pass).collect();
        self
    }

    /// Leaves out the work that cannot change one frame or the labels, for a picture of that frame.
    #[must_use]
    pub fn for_picture_of(self, frame: usize) -> Self {
        let mut run = self.frame_by_frame();
        if run.frames_are_independent() {
            run.passes.retain(|pass| pass.frames == Frames::One(frame));
        }
        run
    }

    /// The edit to make now, or `None` at the end. Call [`Self::finish_edit`] once it is made.
    pub fn next_edit(&self) -> Option<Edit> {
        let pass = self.passes.get(self.passes_done)?;
        let edit = self.recipe.edits[pass.edit].clone();
        // An edit of a 3D scan stays as it was written, so that history exports it so.
        Some(if self.frame_count > 1 { edit.with_frames(pass.frames) } else { edit })
    }

    /// Notes how many voxels [`Self::next_edit`] changed, and moves on.
    pub fn finish_edit(&mut self, changed: u64) {
        if let Some(pass) = self.passes.get(self.passes_done) {
            self.changed[pass.edit] += changed;
            self.passes_done += 1;
        }
    }

    /// Names the edit that failed. The run ends there, and the edits before it stay.
    pub fn blame_next_edit(&self, cause: Error) -> Error {
        match self.passes.get(self.passes_done) {
            Some(pass) if !cause.is_cancelled() => {
                let title = edit_title(pass.edit, &self.recipe.edits[pass.edit]);
                Error::RecipeEdit { title, cause: Box::new(cause) }
            }
            _ => cause,
        }
    }

    /// What each edit has done so far.
    pub fn reports(&self) -> Vec<EditReport> {
        let report = |(index, edit): (usize, &Edit)| EditReport {
            name: edit.name.clone(),
            title: edit_title(index, edit),
            changed: self.changed[index],
        };
        self.recipe.edits.iter().enumerate().map(report).collect()
    }

    /// Reports what is done, and returns the part of `progress` that is the next edit's.
    pub(crate) fn next_stage(&self, progress: &Progress) -> Result<Progress, Cancelled> {
        progress.report(self.passes_done, self.passes.len())?;
        Ok(progress.stage(self.passes_done, self.passes.len()))
    }
}
