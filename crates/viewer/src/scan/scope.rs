//! The frames and the voxels that edits may change. Every edit in the viewer passes through here.

use std::cell::RefCell;
use std::rc::Rc;

use voxcarve_document::{Document, LabelNames};
use voxcarve_edit::{Action, Edit, Frames, Layer, Recipe, Region};

use super::masking::Masking;
use super::protection::{Aim, Hidden, Protection, aim_of};
use super::regions::limited;
use crate::services::{Blocked, Notices, Remedy};

#[derive(Default)]
pub struct EditScope {
    pub masking: Masking,
    /// Whether edits of a 4D scan go to every frame.
    pub all_frames: bool,
    /// This is cached, since it is needed in every frame and there may be 65,535 labels.
    protection: RefCell<Option<Rc<Protection>>>,
}

impl EditScope {
    /// The labels that tools and recipes may not change now.
    pub fn protection(&self, names: &LabelNames) -> Rc<Protection> {
        let hidden = self.masking.hidden();
        let mut kept = self.protection.borrow_mut();
        kept.take_if(|protection| !protection.is_current(names, hidden));
        kept.get_or_insert_with(|| Rc::new(Protection::new(names, hidden))).clone()
    }

    /// Refuses an edit that is aimed at something locked or hidden.
    pub fn check(&self, edit: &Edit, document: &Document) -> Result<(), Blocked> {
        self.protection(document.label_names()).check(edit, document)
    }

    /// Refuses a recipe whole, before any of it has run.
    pub fn check_recipe(&self, recipe: &Recipe, document: &Document) -> Result<(), Blocked> {
        recipe.edits.iter().try_for_each(|edit| self.check(edit, document))
    }

    /// Turns what a tool built into the edit that is run.
    pub fn limit(&self, mut edit: Edit, document: &Document) -> Result<Edit, Blocked> {
        let names = document.label_names();
        if document.frame_count() > 1 && edit.frames.is_none() {
            let all = self.all_frames && edit.action.layer() == Layer::Scan;
            edit.frames = Some(if all { Frames::All } else { Frames::One(document.frame()) });
        }
        edit.name = step_name(&edit, names);
        let mut edit = self.protection(names).enforce(edit, document)?;
        let limits = self.masking.limits(&edit.action).into_iter();
        edit.region = limited(edit.region, limits.chain(self.masking.volume_limit(document)?));
        Ok(edit)
    }

    /// A recipe, kept to the one mask that holds for it: that of another volume.
    pub fn mask_recipe(&self, recipe: &Recipe, document: &Document) -> Result<Recipe, Blocked> {
        let mut recipe = recipe.clone();
        if let Some(limit) = self.masking.volume_limit(document)? {
            for edit in &mut recipe.edits {
                let region = std::mem::replace(&mut edit.region, Region::All);
                edit.region = limited(region, [limit.clone()]);
            }
        }
        Ok(recipe)
    }

    /// An edit of a recipe leaves locked and hidden labels alone.
    pub(super) fn limit_recipe(&self, edit: Edit, document: &Document) -> Result<Edit, Blocked> {
        self.protection(document.label_names()).enforce(edit, document)
    }

    /// A button names its label, so the user has said that it may change even if it is hidden.
    pub(super) fn limit_button(edit: Edit, document: &Document) -> Result<Edit, Blocked> {
        Protection::new(document.label_names(), Hidden::Changeable).enforce(edit, document)
    }

    /// The regions that an action must stay within.
    pub fn limits(&self, action: &Action, document: &Document) -> Vec<Region> {
        let mut limits = self.masking.limits(action);
        // If the volume is lost, the edit is refused when it is run.
        limits.extend(self.masking.volume_limit(document).unwrap_or_default());
        if action.layer() == Layer::Labels {
            limits.extend(self.protection(document.label_names()).free_voxels());
        }
        limits
    }

    /// Says that a tool's edit changed nothing, and what may have kept it from doing so.
    pub(super) fn report_no_change(&self, edit: &Edit, names: &LabelNames, notices: &mut Notices) {
        let mut text = format!("{} changed no voxels.", edit.name);
        if self.masking.is_on() {
            text += " Masking is on.";
        }
        let protection = self.protection(names);
        let paints = matches!(edit.action, Action::Paint(label) if label != 0);
        if !paints || protection.labels().is_empty() {
            return notices.info(text);
        }
        if protection.labels().iter().all(|&label| names.is_locked(label)) {
            return notices.info(text + " Locked labels stay as they are.");
        }
        text += " Locked and hidden labels stay as they are.";
        notices.offer(Blocked::new(text, Remedy::ChangeHiddenLabels));
    }
}

/// What history calls an edit: "Paint liver", or "Fill holes: liver".
fn step_name(edit: &Edit, names: &LabelNames) -> String {
    let name = &edit.name;
    let Aim::Labels(labels) = aim_of(edit) else { return name.clone() };
    let subject = match labels[..] {
        [label] => names.name_of(label),
        _ => format!("{} labels", labels.len()),
    };
    if name.contains(' ') { format!("{name}: {subject}") } else { format!("{name} {subject}") }
}
