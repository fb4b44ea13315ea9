//! Running recipes, and making one of history.

use voxcarve_edit::{Frames, Recipe};
use voxcarve_volume::Progress;

use super::Document;
use crate::error::Result;
use crate::origin::Origin;
use crate::recipe::{EditReport, LabelLayer, RecipeRun, RecipeTarget, Refusal};

impl Document {
    /// Checks a whole recipe against this document. `chosen` is the frames that the user chose for
    /// edits that name none.
    pub fn plan_recipe(
        &self,
        recipe: &Recipe,
        chosen: Option<Frames>,
    ) -> Result<RecipeRun, Refusal> {
        let target = RecipeTarget {
            frame_count: self.frame_count(),
            labels: if self.has_labels() { LabelLayer::Present } else { LabelLayer::MadeOnDemand },
            view_only_reason: self.view_only_reason(),
        };
        let run = RecipeRun::new(recipe, &target, chosen)?;
        Ok(match self.origin {
            Origin::Kept(_) => run,
            Origin::InPlace(_) | Origin::Arrays => run.frame_by_frame(),
        })
    }

    /// Makes the edits that are left. One that fails or is cancelled ends the run, and those before
    /// it stay.
    pub fn run_recipe(
        &mut self,
        mut run: RecipeRun,
        progress: &Progress,
    ) -> Result<Vec<EditReport>> {
        while let Some(edit) = run.next_edit() {
            run.report_to(progress)?;
            let changed = self.apply(&edit).map_err(|cause| run.blame_next_edit(cause))?;
            run.finish_edit(changed);
        }
        Ok(run.reports())
    }

    /// The edits of every step that is done.
    pub fn history_as_recipe(&self) -> Recipe {
        let steps = self.history.all_steps_done().iter();
        Recipe::new(steps.filter_map(|step| step.edit.clone()).collect())
    }
}
