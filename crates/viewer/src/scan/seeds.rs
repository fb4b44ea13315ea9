//! The strokes that labels grow from. They are never written to the label layer, and they stay
//! until they are applied or taken back, whichever tool is chosen meanwhile.

use voxcarve_document::History;
use voxcarve_edit::{Action, Edit, Growth, Region, Seeds, Stroke};
use voxcarve_raycast::SlicePlane;

use super::regions::limited;

#[derive(Clone, Debug)]
pub struct SeedStroke {
    /// The label that it is inside, or `None` if it is outside them all.
    pub label: Option<u16>,
    pub line: Stroke,
    /// What it is cut to: its slice, or what the 3D view showed.
    pub limits: Vec<Region>,
    /// The slice that it is flat in, unless it was drawn with a ball.
    pub slice: Option<SlicePlane>,
}

#[derive(Default)]
pub struct SeedStrokes {
    strokes: Vec<SeedStroke>,
    /// What Redo brings back. The last entry comes back first.
    taken_back: Vec<TakenBack>,
}

struct TakenBack {
    strokes: Vec<SeedStroke>,
    /// Where history stood, so that steps which were undone later are redone first.
    steps_done: usize,
}

impl SeedStrokes {
    pub fn strokes(&self) -> &[SeedStroke] {
        &self.strokes
    }

    pub fn is_empty(&self) -> bool {
        self.strokes.is_empty()
    }

    pub fn push(&mut self, stroke: SeedStroke) {
        self.strokes.push(stroke);
        self.taken_back.clear();
    }

    /// Takes back the last stroke, if there is one.
    pub fn undo(&mut self, history: &History) {
        self.take_back_from(self.strokes.len().saturating_sub(1), history);
    }

    /// Takes back every stroke, as one thing to redo.
    pub fn discard(&mut self, history: &History) {
        self.take_back_from(0, history);
    }

    fn take_back_from(&mut self, first: usize, history: &History) {
        let strokes = self.strokes.split_off(first);
        if !strokes.is_empty() {
            self.taken_back.push(TakenBack { strokes, steps_done: history.steps_done() });
        }
    }

    /// Whether the next thing to redo is a stroke, and not a step of history.
    pub fn can_redo(&self, history: &History) -> bool {
        let has_undone_steps = history.steps_done() < history.steps().len();
        self.taken_back.last().is_some_and(|taken| {
            !has_undone_steps || !self.is_empty() || taken.steps_done == history.steps_done()
        })
    }

    pub fn redo(&mut self) {
        if let Some(taken) = self.taken_back.pop() {
            self.strokes.extend(taken.strokes);
        }
    }
}

#[derive(Clone, Copy)]
pub struct GrowthOptions {
    pub reach_mm: f64,
    /// Whether the voxels that a label already has are seeds too.
    pub from_voxels: bool,
}

/// The edit that grows labels from strokes, once something is there to stop them: an outside stroke,
/// or a second label's. With only outside strokes, it is the active label that they correct.
pub fn growth_from<'a>(
    strokes: impl IntoIterator<Item = &'a SeedStroke>,
    active_label: u16,
    options: GrowthOptions,
) -> Option<Edit> {
    let seeds_of = |stroke: &SeedStroke| Seeds {
        label: stroke.label.unwrap_or(0),
        region: limited(Region::Stroke(stroke.line.clone()), stroke.limits.clone()),
    };
    let seeds: Vec<Seeds> = strokes.into_iter().map(seeds_of).collect();
    let mut labels: Vec<u16> =
        seeds.iter().map(|seeds| seeds.label).filter(|&label| label != 0).collect();
    labels.sort_unstable();
    labels.dedup();
    let has_outside = seeds.iter().any(|seeds| seeds.label == 0);
    if !has_outside && labels.len() < 2 {
        return None;
    }
    if labels.is_empty() {
        labels.push(active_label);
    }
    let mut growth = Growth::new(labels);
    growth.margin_mm = options.reach_mm;
    growth.from_voxels = options.from_voxels;
    growth.seeds = seeds;
    Some(Edit::new("Grow from seeds", Region::All, Action::GrowLabels(growth)))
}
