//! Running recipes, and making one of history.

use std::collections::BTreeSet;

use voxcarve_edit::{Action, Edit, Frames, Recipe, Region};
use voxcarve_volume::Progress;

use super::Document;
use crate::backend_choice::{Estimate, ScanSize};
use crate::error::{Error, Result};
use crate::origin::{Origin, file_name};
use crate::recipe::{
    EditReport, LabelLayer, NumberedRecipe, RecipeRun, RecipeTarget, Refusal, recipe_json,
};

impl Document {
    /// Translates a recipe into this document's codes, giving a code to each number that lacks one.
    pub fn adopt_recipe(&mut self, recipe: &NumberedRecipe) -> Result<Recipe> {
        self.include_numbers(recipe.named_numbers())?;
        for number in recipe.named_numbers() {
            self.code_for(number)?;
        }
        let recoded = recipe.recoded(self.label_numbers());
        let mut recoded = recoded.map_err(|cause| Error::AboutLabel(cause.to_string()))?;
        // A number with no code is in no layer, so it maps to a value that no voxel has.
        let absent = u32::MAX;
        let as_code = |number| self.label_numbers().code(number).map_or(absent, u32::from);
        self.map_labels_of_layers(&mut recoded, &as_code);
        Ok(recoded)
    }

    /// The text of a recipe that is in this document's codes. It holds their numbers.
    pub fn recipe_json(&self, recipe: &Recipe) -> String {
        let numbers = self.label_numbers();
        let mut recipe = recipe.clone();
        let as_number = |code| u16::try_from(code).map_or(code, |code| numbers.number(code));
        self.map_labels_of_layers(&mut recipe, &as_number);
        recipe_json(&recipe, numbers)
    }

    /// Applies `map` to each region that selects a single label of another layer. That layer's
    /// voxels are codes in the document, but numbers in its file.
    fn map_labels_of_layers(&self, recipe: &mut Recipe, map: &dyn Fn(u32) -> u32) {
        if self.label_numbers().is_identity() {
            return;
        }
        let layers = Vec::from_iter(self.label_layers().iter().map(Self::volume_name_of));
        let mut waiting = Vec::new();
        for edit in &mut recipe.edits {
            waiting.push(&mut edit.region);
            if let Action::GrowLabels(growth) = &mut edit.action {
                waiting.extend(growth.seeds.iter_mut().map(|seeds| &mut seeds.region));
            }
        }
        while let Some(region) = waiting.pop() {
            match region {
                Region::Volume { name, min: Some(min), max: Some(max) }
                    if layers.contains(name) && min == max && *min == f64::from(*min as u32) =>
                {
                    *min = map(*min as u32).into();
                    *max = *min;
                }
                Region::And(parts) | Region::Or(parts) => waiting.extend(parts),
                Region::Not(of)
                | Region::Grow { of, .. }
                | Region::Smoothed { of, .. }
                | Region::Largest { of, .. }
                | Region::Connected { of, .. }
                | Region::Islands { of, .. }
                | Region::FillHoles { of, .. } => waiting.push(of),
                _ => {}
            }
        }
    }

    /// Checks a whole recipe against this document. `chosen` is the frames that the user chose for
    /// edits that name none.
    pub fn plan_recipe(
        &self,
        recipe: &Recipe,
        chosen: Option<Frames>,
    ) -> Result<RecipeRun, Refusal> {
        let volumes = self.named_volumes().into_iter().map(|(name, _)| name);
        let target = RecipeTarget {
            volumes: volumes.chain(self.mask_names().iter().cloned()).collect(),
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

    /// How long a recipe would take on each back end, with this thread's pool.
    pub fn estimate(&self, recipe: &Recipe, chosen: Option<Frames>) -> Estimate {
        let size = ScanSize {
            grid: *self.grid(),
            frame_count: self.frame_count(),
            texel_bytes: self.encoding().texel_bytes(),
        };
        Estimate::new(recipe, chosen, &size, rayon::current_num_threads())
    }

    /// Makes the edits that are left. One that fails or is cancelled ends the run, and those before
    /// it stay.
    pub fn run_recipe(
        &mut self,
        mut run: RecipeRun,
        progress: &Progress,
    ) -> Result<Vec<EditReport>> {
        while let Some(edit) = run.next_edit() {
            let applied = self.reporting_to(run.next_stage(progress)?, |it| it.apply(&edit));
            let changed = applied.map_err(|cause| run.blame_next_edit(cause))?;
            run.finish_edit(changed);
        }
        Ok(run.reports())
    }

    /// The flags with which `voxcarve apply` would get the volumes that a recipe names.
    pub fn volume_flags(&self, recipe: &Recipe) -> Vec<String> {
        let names = BTreeSet::from_iter(recipe.edits.iter().flat_map(Edit::volume_names));
        let mut flags = Vec::new();
        for name in names {
            let file = self.file_named(name);
            let path = file.as_ref().and_then(|file| file.path.as_deref());
            let path = path.map_or("FILE".to_owned(), file_name);
            flags.push(format!("--volume {}", quoted(&format!("{name}={path}"))));
            if let Some(frame) = file.map(|file| file.frame).filter(|&frame| frame > 0) {
                flags.push(format!("--volume-frame {}", quoted(&format!("{name}={frame}"))));
            }
        }
        flags
    }

    /// The edits of every step that is done, but for those that changed another label layer.
    pub fn history_as_recipe(&self) -> Recipe {
        let active = self.active_label_layer();
        let steps = self.history.all_steps_done().iter();
        let steps = steps.filter(|step| step.label_layer().is_none_or(|id| Some(id) == active));
        Recipe::new(steps.filter_map(|step| step.edit.clone()).collect())
    }
}

/// A word as a shell must be given it.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "=_-.".contains(letter));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
