//! Sorts parallel slices along their normal, and judges whether one affine fits them.

use nalgebra::Vector3;

use super::{Plane, Slice, order};
use crate::placement::rounded;

/// Positions are text, and some writers round them to one decimal.
const ROUNDING_MM: f64 = 0.1;

const MAX_STEPS_NAMED: usize = 6;

/// The images of one position, in the order of their frames.
pub(crate) struct Level<'a> {
    pub position_mm: Vector3<f64>,
    pub depth_mm: f64,
    pub slices: Vec<&'a Slice>,
}

/// A stack's slices, grouped by position. There is at least one group, and they are sorted along
/// the normal.
pub(crate) struct Levels<'a> {
    pub levels: Vec<Level<'a>>,
    plane: Plane,
}

/// Why no affine fits, in words for the user.
pub(crate) enum Flaw {
    /// Some positions have more images than others.
    Incomplete(String),
    /// The slices do not lie along one line.
    Shifted(String),
    Uneven(String),
}

impl<'a> Levels<'a> {
    /// `None` unless there are slices, and all have positions.
    pub fn of(slices: &'a [Slice]) -> Option<Self> {
        let plane = slices.first()?.plane;
        let normal = plane.normal();
        let level_of = |slice: &'a Slice| {
            let position_mm = slice.plane.position_mm?;
            Some(Level { position_mm, depth_mm: position_mm.dot(&normal), slices: vec![slice] })
        };
        let mut levels = slices.iter().map(level_of).collect::<Option<Vec<_>>>()?;
        levels.sort_by(|first, second| first.depth_mm.total_cmp(&second.depth_mm));
        let same_within_mm = (0.02 * pixel_mm(&plane)).min(0.05);
        levels.dedup_by(|level, earlier| {
            let is_same = level.depth_mm - earlier.depth_mm <= same_within_mm;
            if is_same {
                earlier.slices.append(&mut level.slices);
            }
            is_same
        });
        for level in &mut levels {
            level.slices.sort_by(|first, second| order::compare(first, second));
        }
        let (model, others) = levels.split_first_mut()?;
        for level in others.iter_mut().filter(|level| level.slices.len() == model.slices.len()) {
            order::match_contrasts(&mut level.slices, &model.slices);
        }
        Some(Self { levels, plane })
    }

    /// Whether a position has two images of which nothing says which comes first.
    pub fn has_ties(&self) -> bool {
        let mut pairs = self.levels.iter().flat_map(|level| level.slices.array_windows());
        pairs.any(|[first, second]| order::compare(first, second).is_eq())
    }

    /// The most images that a position has.
    pub fn frame_count(&self) -> usize {
        self.levels.iter().map(|level| level.slices.len()).max().unwrap_or(1)
    }

    pub fn first(&self) -> &Level<'a> {
        &self.levels[0]
    }

    pub fn last(&self) -> &Level<'a> {
        &self.levels[self.levels.len() - 1]
    }

    /// From the first position to the last.
    pub fn span_mm(&self) -> Vector3<f64> {
        self.last().position_mm - self.first().position_mm
    }

    /// How far along the span each level lies, from 0 to 1.
    pub fn fractions(&self) -> Vec<f64> {
        let start_mm = self.first().depth_mm;
        let extent_mm = (self.last().depth_mm - start_mm).max(f64::MIN_POSITIVE);
        self.levels.iter().map(|level| (level.depth_mm - start_mm) / extent_mm).collect()
    }

    /// The step that an even spacing would have.
    pub fn mean_step_mm(&self) -> f64 {
        self.span_mm().norm() / (self.levels.len() - 1).max(1) as f64
    }

    /// The farthest that a slice lies from its place at an even spacing.
    pub fn unevenness_mm(&self) -> f64 {
        let even = (0..).map(|index| f64::from(index) * self.mean_step_mm());
        let length_mm = self.span_mm().norm();
        let offsets = self.fractions().into_iter().zip(even);
        offsets
            .map(|(fraction, even_mm)| (fraction * length_mm - even_mm).abs())
            .fold(0.0, f64::max)
    }

    pub fn flaw(&self) -> Option<Flaw> {
        let frame_count = self.frame_count();
        let is_short = |level: &&Level| level.slices.len() < frame_count;
        if let Some(short) = self.levels.iter().find(is_short) {
            return Some(Flaw::Incomplete(format!(
                "slices are missing or repeated: {} of its {} positions have {frame_count} images, \
                 and the one at {} mm has {}",
                self.levels.len() - self.levels.iter().filter(is_short).count(),
                self.levels.len(),
                rounded(short.depth_mm),
                short.slices.len(),
            )));
        }
        let shift_mm = self.shift_mm();
        if shift_mm > tolerance_mm(pixel_mm(&self.plane)).max(0.1 * pixel_mm(&self.plane)) {
            return Some(Flaw::Shifted(format!(
                "the slices do not form one stack: they are shifted sideways by up to {} mm",
                rounded(shift_mm)
            )));
        }
        let is_uneven = self.unevenness_mm() > tolerance_mm(self.mean_step_mm());
        is_uneven.then(|| Flaw::Uneven(self.describe_steps()))
    }

    /// The farthest that a slice lies from the line through the first and the last.
    fn shift_mm(&self) -> f64 {
        let mut greatest_mm = 0.0_f64;
        for (level, fraction) in self.levels.iter().zip(self.fractions()) {
            let on_line_mm = self.first().position_mm + self.span_mm() * fraction;
            for position_mm in level.slices.iter().filter_map(|slice| slice.plane.position_mm) {
                greatest_mm = greatest_mm.max((position_mm - on_line_mm).norm());
            }
        }
        greatest_mm
    }

    fn steps_mm(&self) -> Vec<f64> {
        let pairs = self.levels.array_windows();
        pairs.map(|[first, second]| (second.position_mm - first.position_mm).norm()).collect()
    }

    /// The lower quartile of the steps. Unlike the least step, one stray slice cannot set it.
    fn usual_step_mm(&self) -> f64 {
        let mut steps_mm = self.steps_mm();
        steps_mm.sort_by(f64::total_cmp);
        steps_mm[steps_mm.len() / 4]
    }

    /// How many slices each step skips, if an even stack has only lost some.
    fn skipped_slices(&self) -> Option<Vec<usize>> {
        let usual_mm = self.usual_step_mm();
        let skipped_by = |step_mm: f64| {
            let steps = (step_mm / usual_mm).round();
            let is_whole = (step_mm - steps * usual_mm).abs() <= tolerance_mm(usual_mm) * 1.01;
            (steps as usize).checked_sub(1).filter(|_| is_whole)
        };
        let skipped = self.steps_mm().into_iter().map(skipped_by).collect::<Option<Vec<_>>>()?;
        let gaps = skipped.iter().filter(|&&count| count > 0).count();
        (1..=skipped.len().div_ceil(2)).contains(&gaps).then_some(skipped)
    }

    /// How many slices to resample an uneven stack to. Those of a stack with gaps keep their places.
    pub fn even_count(&self) -> usize {
        match self.skipped_slices() {
            Some(skipped) => skipped.into_iter().fold(self.levels.len(), usize::saturating_add),
            None => ((self.span_mm().norm() / self.usual_step_mm()).round() + 1.0) as usize,
        }
    }

    fn describe_steps(&self) -> String {
        let steps_mm = self.steps_mm();
        if let Some(skipped) = self.skipped_slices() {
            let missing = match self.even_count() - self.levels.len() {
                1 => "1 slice is missing".to_owned(),
                count => format!("{count} slices are missing"),
            };
            let gap = skipped.iter().position(|&count| count > 0).unwrap_or_default();
            return format!(
                "{missing}: the spacing is {} mm, and there is a gap of {} mm after slice {} of {}",
                rounded(self.usual_step_mm()),
                rounded(steps_mm[gap]),
                gap + 1,
                self.levels.len(),
            );
        }
        let mut names = Vec::new();
        for name in steps_mm.into_iter().map(|step_mm| rounded(step_mm).to_string()) {
            if names.len() == MAX_STEPS_NAMED {
                names.push("…".to_owned());
                break;
            }
            if !names.contains(&name) {
                names.push(name);
            }
        }
        format!("the slices are unevenly spaced, with steps of {} mm", names.join(", "))
    }
}

fn pixel_mm(plane: &Plane) -> f64 {
    plane.pixel_mm.map_or(1.0, |[across, down]| across.min(down))
}

/// How far from its place a slice may lie, along an axis with this step.
fn tolerance_mm(step_mm: f64) -> f64 {
    ROUNDING_MM.clamp(0.01 * step_mm, 0.2 * step_mm)
}
