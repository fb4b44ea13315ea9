//! Giving codes to label numbers.
//!
//! All layers share one [`LabelNumbers`], in which a code that was ever used keeps its number. So
//! layers can be compared by code, and history and the journal need no translating. What comes from a
//! file is recoded as it enters.

use std::collections::BTreeSet;

use voxcarve_edit::{Action, Edit};
use voxcarve_io::{LabelNumbers, LabelTable, TooManyLabels};

use super::Document;
use crate::error::{Error, Result};
use crate::opened_labels::OpenedLabels;
use crate::recipe::with_numbers;

impl Document {
    /// What the codes in voxels and edits stand for.
    pub fn label_numbers(&self) -> &LabelNumbers {
        self.labels.numbers()
    }

    /// Says what the codes stand for in the labels that [`Self::from_frames`] has just been given.
    pub fn set_label_numbers(&mut self, numbers: LabelNumbers) {
        let listed = Vec::from_iter(self.label_names().listed().map(|(code, _)| code));
        self.renumber(numbers);
        let names = self.names_mut();
        names.replace(listed.into_iter().map(|it| (it, Some(names.default_style(it)))).collect());
    }

    /// The code for a number, which gets one if it had none.
    pub fn code_for(&mut self, number: u32) -> Result<u16> {
        if self.label_numbers().code(number).is_none() {
            self.include_numbers([number])?;
        }
        let code = self.label_numbers().code(number).ok_or(TooManyLabels)?;
        self.labels.reserve_code(code);
        Ok(code)
    }

    pub(super) fn include_numbers(&mut self, wanted: impl IntoIterator<Item = u32>) -> Result<()> {
        let mut numbers = self.label_numbers().clone();
        numbers.include(wanted, &self.labels.codes_in_use())?;
        self.renumber(numbers);
        Ok(())
    }

    fn renumber(&mut self, numbers: LabelNumbers) {
        if numbers != *self.label_numbers() {
            self.labels.set_numbers(&numbers);
            if let Some(journal) = &self.journal {
                journal.number_labels(&numbers);
            }
        }
    }

    /// The same layer by this document's codes.
    pub(super) fn adopt_labels(&mut self, labels: OpenedLabels) -> Result<OpenedLabels> {
        let included = self.include_numbers(labels.numbers_in_use());
        if included.is_err() && !self.has_labels() {
            // The file needs even the codes that were only listed to be painted with.
            let listed = self.label_names().listed().map(|(code, _)| (code, None)).collect();
            self.names_mut().replace(listed);
            self.renumber(labels.numbers().clone());
            return Ok(labels);
        }
        included?;
        labels.recoded(self.label_numbers())
    }

    /// The same table by this document's codes.
    pub(super) fn adopt_table(&mut self, table: LabelTable) -> Result<LabelTable> {
        self.include_numbers(table.by_number().into_keys())?;
        Ok(table.recoded(self.label_numbers()))
    }

    /// Tells the editor which codes a split is to give out, so that the islands get rising label
    /// numbers even where the codes do not rise.
    pub(super) fn plan_islands(&mut self, edit: &Edit) -> Result<()> {
        let Action::SplitIslands { first_label, .. } = edit.action else { return Ok(()) };
        // What a preview shows must not count as taken.
        let is_planned = self.in_transaction() && self.planned_islands.is_some();
        if self.label_numbers().is_identity() || is_planned {
            return Ok(());
        }
        let present = BTreeSet::from_iter(self.label_extents()?.iter().map(|extent| extent.label));
        let in_use = self.labels.codes_in_use();
        let plan = island_labels(self.label_numbers(), first_label, &present, &in_use);
        self.editor()?.set_island_labels(Some(plan.iter().map(|&(code, _)| code).collect()));
        self.planned_islands = Some(plan);
        Ok(())
    }

    /// Gives their planned numbers to those codes that a split has used.
    pub(super) fn number_islands(&mut self, present: &BTreeSet<u16>) {
        let mut numbers = self.label_numbers().clone();
        let planned = self.planned_islands.take().into_iter().flatten();
        for (code, number) in planned.filter(|(code, _)| present.contains(code)) {
            numbers.add_alias(code, number);
        }
        self.renumber(numbers);
    }

    /// The same failure, with any label that it names under its number.
    pub(super) fn with_label_numbers(&self, error: Error) -> Error {
        use voxcarve_edit::Error::{InvalidEdit, Segment};
        if !matches!(error, Error::Editor(InvalidEdit(_) | Segment(_))) {
            return error;
        }
        let message = with_numbers(&error.to_string(), self.label_numbers());
        if message == error.to_string() { error } else { Error::AboutLabel(message) }
    }
}

/// The numbers that no voxel has, rising from `first` or from above all that are `present`, each with
/// the code that it has or could get.
fn island_labels(
    numbers: &LabelNumbers,
    first: Option<u16>,
    present: &BTreeSet<u16>,
    in_use: &BTreeSet<u16>,
) -> Vec<(u16, u32)> {
    let highest = present.iter().map(|&code| numbers.number(code)).max().unwrap_or(0);
    let below_first = first.map_or(highest, |first| numbers.number(first).saturating_sub(1));
    let mut free = numbers.free_codes(in_use).filter(|code| !present.contains(code));
    let mut given = BTreeSet::new();
    let mut plan = Vec::new();
    for number in (below_first..u32::MAX).map(|number| number + 1) {
        let own = numbers.code(number).filter(|code| !given.contains(code));
        if own.is_some_and(|code| present.contains(&code)) {
            continue;
        }
        let Some(code) = own.or_else(|| free.find(|code| !given.contains(code))) else { break };
        given.insert(code);
        plan.push((code, number));
    }
    plan
}
