//! The model of the actions that reshape labels.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use voxcarve_edit::{Connectivity, Region};

use super::model::Model;

/// Means that are closer than this may be ordered either way in `f32`.
const TOO_CLOSE: f64 = 1e-4;

impl Model<'_> {
    fn label_list(&self) -> Vec<u16> {
        (0..self.labels.len()).map(|offset| self.labels.bits(offset) as u16).collect()
    }

    pub fn gaussian_means(&self, mask: &[bool], sigma_mm: f64) -> Vec<f64> {
        let taps = self.gaussian(sigma_mm);
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        let mean_at = |voxel| {
            let held = taps.iter().filter(|(step, _)| mask[self.nearest_offset(voxel, *step)]);
            held.map(|(_, weight)| weight).sum::<f64>() / total
        };
        self.scan.grid().bounds().voxels().map(mean_at).collect()
    }

    /// Each voxel's label after `smooth_labels`, or `None` where rounding could decide it.
    pub fn smoothed_labels(&self, sigma_mm: f64, listed: Option<&[u16]>) -> Vec<Option<u16>> {
        let before = self.label_list();
        let is_listed = |label: &u16| *label != 0 && listed.is_none_or(|list| list.contains(label));
        let labels = BTreeSet::from_iter(before.iter().copied().filter(is_listed));
        let means_of =
            |label| (label, self.gaussian_means(&self.holds(&Region::Label(label)), sigma_mm));
        let means = Vec::from_iter(labels.into_iter().map(means_of));
        let label_at = |(offset, &label): (usize, &u16)| {
            if label != 0 && !is_listed(&label) {
                return Some(label);
            }
            let mut ranked = Vec::from_iter(means.iter().map(|(label, all)| (all[offset], *label)));
            ranked.push((0.0, 0));
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            let total: f64 = ranked.iter().map(|(mean, _)| mean).sum();
            if total < 0.5 - TOO_CLOSE {
                return Some(0);
            }
            (total > 0.5 + TOO_CLOSE && ranked[0].0 > ranked[1].0 + TOO_CLOSE)
                .then_some(ranked[0].1)
        };
        before.iter().enumerate().map(label_at).collect()
    }

    /// The labels after `split_islands` with a `first_label` of 1.
    pub fn split_labels(&self, label: u16, connectivity: Connectivity) -> Vec<u16> {
        let mut labels = self.label_list();
        let used = BTreeSet::from_iter(labels.iter().copied());
        let mut islands = self.islands_of(&Region::Label(label), connectivity);
        islands.sort_by_key(|island| Reverse(island.len()));
        for (island, number) in islands[1..].iter().zip((1..).filter(|n| !used.contains(n))) {
            for &voxel in island {
                labels[self.scan.grid().bounds().offset_of(voxel)] = number;
            }
        }
        labels
    }
}
