//! Changing the list of labels in the same step as an edit of their voxels, as a merge or a new
//! number does.

use std::collections::BTreeMap;

use voxcarve_io::LabelStyle;

use super::Document;
use crate::history::{Direction, Step};

impl Document {
    /// The labels that the last step listed, as a split does, by rising number.
    pub fn labels_listed_by_last_step(&self) -> Vec<u16> {
        let styles = self.history.all_steps_done().last().map(|step| &step.styles_to_restore);
        let unlisted_before = styles.into_iter().flatten().filter(|(_, style)| style.is_none());
        let mut labels = Vec::from_iter(unlisted_before.map(|(&label, _)| label));
        labels.sort_by_key(|&label| self.label_numbers().number(label));
        labels
    }

    /// The style for `label` once it becomes `new_label`. A default name follows the new number.
    pub fn style_as(&self, label: u16, new_label: u16) -> LabelStyle {
        let names = self.label_names();
        let mut style = names.style(label);
        style.name = names.given_name(label).unwrap_or_else(|| names.default_style(new_label).name);
        style
    }

    /// Sets styles, or with `None` unlists labels, as part of the edit that was just committed.
    /// Undoing it also unlists the labels that were `added` for it. An edit that `changed` no voxel
    /// made no step, so this then makes one, called `step_name`.
    pub fn relist_after_edit(
        &mut self,
        step_name: &str,
        changed: u64,
        added: &[u16],
        styles: BTreeMap<u16, Option<LabelStyle>>,
    ) {
        let mut styles_to_restore = self.labels.active_mut().names.replace(styles);
        styles_to_restore.extend(added.iter().map(|&label| (label, None)));
        if changed == 0 {
            let step = Step { name: step_name.to_owned(), styles_to_restore, ..Step::default() };
            self.record(step, Vec::new());
        } else if let Some(step) = self.history.next(Direction::Undo) {
            // The styles that the step already holds are older, so they take priority.
            styles_to_restore.append(&mut step.styles_to_restore);
            step.styles_to_restore = styles_to_restore;
        }
    }
}
