//! Looks for skin that a preset would hide.
//!
//! A histogram cannot tell a stripped brain from a head whose air was set to zero. Drawn as a
//! brain, such a head loses its nose and ears and passes for defaced, so its shape is examined.

use super::sample::{Sample, moved};

/// A part is lost only if it reaches further than this many lattice points from what is shown.
/// Anything nearer is the blur at an edge.
const EDGE_POINTS: usize = 2;

/// Lines through the voxels are this many lattice points apart.
const LINE_STEP: usize = 4;

/// The fraction of the silhouette at the level `dim` that lies well outside the silhouette at the
/// level `shown`. Of the views along the three axes, the one that loses most counts.
pub(super) fn lost_outline(sample: &Sample, dim: f64, shown: f64) -> f64 {
    let lost_along = |axis: usize| {
        let [across, down] = [(axis + 1) % 3, (axis + 2) % 3];
        let width = sample.dims[across];
        let height = sample.dims[down];
        let mut is_shown = vec![false; width * height];
        let mut outline = Vec::new();
        for start in sample.line_starts(axis) {
            let line = sample.line(start, axis);
            // Two points in a row, so that a speck does not count.
            let reaches = |level| line.windows(2).any(|pair| pair.iter().all(|&at| at >= level));
            is_shown[start[across] + width * start[down]] = reaches(shown);
            if reaches(dim) {
                outline.push([start[across], start[down]]);
            }
        }
        let near =
            |at: usize, end: usize| at.saturating_sub(EDGE_POINTS)..(at + EDGE_POINTS + 1).min(end);
        let is_lost = |&&[x, y]: &&[usize; 2]| {
            !near(y, height).any(|y| near(x, width).any(|x| is_shown[x + width * y]))
        };
        outline.iter().filter(is_lost).count() as f64 / outline.len().max(1) as f64
    };
    (0..3).map(lost_along).fold(0.0, f64::max)
}

/// Of the ways into the subject, the fraction that cross a bright layer and then a dark one, as
/// through the scalp and the skull. Tissue is what lies above `dim`.
pub(super) fn layered_fraction(sample: &Sample, background: f64, dim: f64) -> f64 {
    let mut chords = Vec::new();
    for axis in 0..3 {
        let starts = sample.line_starts(axis);
        for start in starts.filter(|start| start.iter().all(|at| at % LINE_STEP == 0)) {
            let voxel = sample.voxel(start);
            let voxels = 0..sample.volume.grid().dims()[axis];
            let values = voxels.filter_map(|at| sample.volume.shown_value(moved(voxel, axis, at)));
            let line: Vec<f64> = values.map(|value| value.max(background)).collect();
            let first = line.iter().position(|&value| value > dim);
            let last = line.iter().rposition(|&value| value > dim);
            if let Some((first, last)) = first.zip(last) {
                chords.push(line[first..=last].to_vec());
            }
        }
    }
    chords.retain(|chord| chord.len() >= 16);
    let layered_ends = |chord: &Vec<f64>| {
        let heights = || chord.iter().map(|value| value - background);
        let depth = chord.len() / 5;
        usize::from(dips(heights().take(depth))) + usize::from(dips(heights().rev().take(depth)))
    };
    chords.iter().map(layered_ends).sum::<usize>() as f64 / (2 * chords.len()).max(1) as f64
}

/// Whether a height falls below half of an earlier one.
fn dips(mut heights: impl Iterator<Item = f64>) -> bool {
    let mut peak = 0.0_f64;
    heights.any(|height| {
        peak = peak.max(height);
        height < 0.5 * peak
    })
}
