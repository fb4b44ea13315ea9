//! Making a change from a label's menu, once nothing else is going on.

use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::Document;

use super::label_change::LabelChange;
use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Notices;

pub struct ChangeLabel {
    label: u16,
    change: LabelChange,
    /// `None` once the edit has started.
    settle: Option<SettlePreview>,
}

impl ChangeLabel {
    pub fn new(label: u16, change: LabelChange) -> Self {
        Self { label, change, settle: Some(SettlePreview::default()) }
    }

    fn start_edit(&self, context: &mut TaskContext) -> Result<()> {
        let Self { label, change, .. } = *self;
        let edit = change.edit(label, context.scan)?;
        let step_name = edit.name.clone();
        let relist = move |document: &mut Document, changed: u64, notices: &mut Notices| {
            let added = match change {
                LabelChange::SplitIslands if changed > 0 => document.labels_listed_by_last_step(),
                LabelChange::Renumber(_) => {
                    Vec::from_iter(change.successor(document.label_names()))
                }
                _ => Vec::new(),
            };
            let styles = change.styles(label, &added, document);
            let name = document.label_names().name_of(label);
            match change {
                LabelChange::SplitIslands if changed > 0 => {
                    notices.info(format!("Split {name} into {} islands.", added.len() + 1));
                }
                LabelChange::SplitIslands => {
                    notices.info(format!("No islands to split in {name}."))
                }
                _ if changed == 0 && styles.is_empty() => {
                    notices.info(format!("{step_name} changed no voxels."));
                }
                _ => {}
            }
            document.relist_after_edit(&step_name, changed, &added, styles);
        };
        context.scan.preview.run_then(edit, Box::new(relist));
        Ok(())
    }
}

impl Task for ChangeLabel {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        if let Some(settle) = &mut self.settle {
            ready!(settle.advance(context))?;
            self.settle = None;
            self.start_edit(context)?;
        }
        let scan = &mut *context.scan;
        if scan.preview.is_applying() {
            return Poll::Pending;
        }
        // After a merge or a new number, the label that now has the voxels becomes the active one.
        let names = scan.canvas.document.label_names();
        let has_left = !names.is_listed(self.label);
        if let Some(successor) = self.change.successor(names).filter(|_| has_left) {
            scan.subject.choose_label(successor, &mut scan.canvas.document);
        }
        Poll::Ready(Ok(Outcome::Done))
    }
}
