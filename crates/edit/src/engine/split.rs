//! Gives each island of a label a number of its own.

use voxcarve_volume::Progress;

use super::Engine;
use crate::backend::{Field, MaskShape};
use crate::cpu::Islands;
use crate::error::Result;
use crate::plan::{LabelSet, Selection};
use crate::{Connectivity, InvalidEdit, LabelExtent};

/// The fields of [`crate::Action::SplitIslands`].
pub struct Split {
    pub label: u16,
    pub first_label: Option<u16>,
    pub connectivity: Connectivity,
    pub min_ml: f64,
}

impl Engine {
    /// The targets of `split_islands`. The selection shrinks to the label.
    pub(super) fn numbered_islands(
        &mut self,
        split: Split,
        selection: &mut Selection,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let Split { label, connectivity, min_ml, .. } = split;
        let extents = self.first_label_extents()?;
        let Some(extent) = extents.iter().find(|extent| extent.label == label) else {
            return Ok(None);
        };
        selection.keep_labels(LabelSet::of_labels(&[label]));
        selection.bounds = selection.bounds.intersection(&extent.bounds);

        let mask = self.mask_of_labels(&[label], extent.bounds)?;
        let mask = self.words_on_host(&mask)?;
        let shape = MaskShape::new(self.scan.grid.dims());
        let islands =
            Islands::find(shape, &mask, extent.bounds, connectivity.into(), &progress.stage(0, 2))?;
        let by_size = islands.by_size(self.scan.voxels_in(min_ml))?;
        let all_but_largest = by_size.get(1..).unwrap_or_default();
        let numbers = match &self.island_labels {
            Some(given) => split.first_of(given, all_but_largest.len())?,
            None => split.unused_numbers(all_but_largest.len(), &extents)?,
        };
        let numbered = all_but_largest.iter().copied().zip(numbers);
        let (shape, values) = islands.field_values(numbered, label, &progress.stage(1, 2))?;
        self.device.field_from_host(shape, values).map(Some)
    }
}

impl Split {
    fn first_of(&self, given: &[u16], count: usize) -> Result<Vec<u16>> {
        let too_few = || {
            InvalidEdit(format!(
                "label {} has {} islands, but only {} more labels can be numbered: leave small \
                 islands out with min_ml, or give a lower first_label",
                self.label,
                count + 1,
                given.len()
            ))
        };
        Ok(given.get(..count).ok_or_else(too_few)?.to_vec())
    }

    fn unused_numbers(&self, count: usize, used: &[LabelExtent]) -> Result<Vec<u16>> {
        let highest = used.last().map_or(0, |extent| extent.label);
        let below_first = self.first_label.map_or(highest, |first| first - 1);
        let is_unused =
            |number: &u16| used.binary_search_by_key(number, |used| used.label).is_err();
        let candidates = (below_first..u16::MAX).map(|number| number + 1);
        let numbers = Vec::from_iter(candidates.filter(is_unused).take(count));
        if numbers.len() == count {
            return Ok(numbers);
        }
        Err(InvalidEdit(format!(
            "label {} has {} islands, but there are only {} unused numbers above {below_first}: \
             leave small islands out with min_ml, or give a lower first_label",
            self.label,
            count + 1,
            numbers.len()
        ))
        .into())
    }
}
