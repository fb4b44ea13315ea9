//! The limits of an edit, all far above real use.

use std::ops::RangeInclusive;

use crate::plan::LabelSet;
use crate::{Action, Edit, Growth, Layer, Region, Stroke};

pub(crate) const MAX_NESTING: usize = 32;
pub(crate) const MAX_REGIONS: usize = 10_000;
pub(crate) const MAX_LABELS: usize = 1 << 16;
const MAX_NAME_BYTES: usize = 1000;
const MAX_POINTS: usize = 1_000_000;
const POSITION_MM: RangeInclusive<f64> = -1e7..=1e7;
const MAX_DISTANCE_MM: f64 = 1e5;
const MAX_SIGMA_MM: f64 = 1e3;
const VOLUME_ML: RangeInclusive<f64> = 0.0..=1e15;
const PROJECTED: RangeInclusive<f64> = -1e15..=1e15;
const SHARE: RangeInclusive<f64> = 0.0..=1.0;

/// An edit holds a number that has no meaning or is past a limit. The message names it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidEdit(pub(crate) String);

type Checked = Result<(), InvalidEdit>;

fn require(holds: bool, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(InvalidEdit(message())) }
}

fn within(key: &str, number: f64, range: RangeInclusive<f64>) -> Checked {
    require(range.contains(&number), || {
        format!("{key} must be a number from {} to {}, not {number:?}", range.start(), range.end())
    })
}

fn positive(key: &str, number: f64, limit: f64) -> Checked {
    require(number > 0.0 && number <= limit, || {
        format!("{key} must be above 0 and at most {limit}, not {number:?}")
    })
}

fn finite(key: &str, number: f64) -> Checked {
    require(number.is_finite(), || format!("{key} must be a finite number, not {number}"))
}

fn position(key: &str, point: &[f64; 3]) -> Checked {
    point.iter().try_for_each(|&coordinate| within(key, coordinate, POSITION_MM))
}

fn few_enough(what: &str, count: usize, limit: usize) -> Checked {
    require(count <= limit, || format!("there are {count} {what}, and the limit is {limit}"))
}

impl Edit {
    /// Checks all that can be checked without a volume. The editor does so too.
    pub fn validate(&self) -> Checked {
        within("strength", self.strength, SHARE)?;
        require(self.action.layer() == Layer::Scan || self.strength == 1.0, || {
            "labels cannot be blended, so strength must be 1".to_owned()
        })?;
        validate_action(&self.action)?;
        let mut waiting = vec![(&self.region, 1)];
        waiting.extend(self.action.seeds().iter().map(|seeds| (&seeds.region, 1)));
        let mut regions = 0;
        while let Some((region, depth)) = waiting.pop() {
            regions += 1;
            few_enough("levels of nested regions", depth, MAX_NESTING)?;
            validate_alone(region)?;
            waiting.extend(region.parts().iter().map(|part| (part, depth + 1)));
        }
        few_enough("regions in one edit", regions, MAX_REGIONS)
    }
}

/// Checks an action without the regions of its seeds.
fn validate_action(action: &Action) -> Checked {
    match *action {
        Action::Set(value) | Action::Lower(value) | Action::Raise(value) => {
            finite("the value", value)
        }
        Action::Smooth { sigma_mm } => positive("sigma_mm", sigma_mm, MAX_SIGMA_MM),
        Action::GrowSeeds { margin_mm, .. } => {
            within("margin_mm", margin_mm, 0.0..=MAX_DISTANCE_MM)
        }
        Action::GrowLabels(ref growth) => validate_growth(growth),
        Action::SmoothLabels { sigma_mm, ref labels } => {
            positive("sigma_mm", sigma_mm, MAX_SIGMA_MM)?;
            labels.as_deref().map_or(Ok(()), some_labels)
        }
        Action::SplitIslands { label, first_label, min_ml, .. } => {
            not_zero("label", label)?;
            first_label.map_or(Ok(()), |first| not_zero("first_label", first))?;
            within("min_ml", min_ml, VOLUME_ML)
        }
        Action::Median | Action::Restore | Action::Paint(_) | Action::FillBetween { .. } => Ok(()),
    }
}

fn validate_growth(growth: &Growth) -> Checked {
    within("margin_mm", growth.margin_mm, 0.0..=MAX_DISTANCE_MM)?;
    some_labels(&growth.labels)?;
    // One number must be left to stand for all that is outside.
    few_enough("labels to grow", growth.labels.len(), usize::from(u16::MAX) - 1)?;
    let grown = LabelSet::of_labels(&growth.labels);
    if let Some(background) = growth.background {
        require(!grown.contains(background), || {
            format!("label {background} is the background, so it cannot be in \"labels\" too")
        })?;
    }
    growth.seeds.iter().try_for_each(|seeds| {
        let label = seeds.label;
        require(label == 0 || grown.contains(label), || {
            format!("a seed has label {label}, which is neither in \"labels\" nor 0 for outside")
        })
    })
}

/// Checks the labels that an action works on.
fn some_labels(labels: &[u16]) -> Checked {
    require(!labels.is_empty(), || "\"labels\" needs at least one label".to_owned())?;
    few_enough("labels", labels.len(), MAX_LABELS)?;
    labels.iter().try_for_each(|&label| not_zero("each of \"labels\"", label))
}

fn not_zero(key: &str, label: u16) -> Checked {
    require(label != 0, || format!("{key} must be from 1 to 65535, since 0 is no label"))
}

pub(crate) fn validate_volume_name(name: &str) -> Checked {
    require(!name.is_empty(), || "a volume needs a name".to_owned())?;
    few_enough("bytes in a volume's name", name.len(), MAX_NAME_BYTES)
}

fn validate_range(min: Option<f64>, max: Option<f64>) -> Checked {
    min.into_iter().chain(max).try_for_each(|end| finite("a range's end", end))?;
    let min = min.unwrap_or(f64::MIN);
    let max = max.unwrap_or(f64::MAX);
    require(min <= max, || format!("the range's min {min} is above its max {max}"))
}

/// Checks a region without its parts.
fn validate_alone(region: &Region) -> Checked {
    match region {
        Region::Range { min, max } => validate_range(*min, *max),
        Region::Volume { name, min, max } => {
            validate_volume_name(name)?;
            validate_range(*min, *max)
        }
        Region::Stroke(Stroke { points_mm, radius_mm, hardness }) => {
            few_enough("points in a stroke", points_mm.len(), MAX_POINTS)?;
            positive("radius_mm", *radius_mm, MAX_DISTANCE_MM)?;
            within("hardness", *hardness, SHARE)?;
            points_mm
                .iter()
                .flatten()
                .try_for_each(|point| position("each coordinate of points_mm", point))
        }
        Region::Box { min_mm, max_mm } => {
            min_mm.iter().chain(max_mm).try_for_each(|&end| finite("a box's corner", end))?;
            require((0..3).all(|axis| min_mm[axis] <= max_mm[axis]), || {
                format!("the box's min_mm {min_mm:?} is above its max_mm {max_mm:?}")
            })
        }
        Region::HalfSpace { point_mm, normal } => {
            position("each coordinate of point_mm", point_mm)?;
            normal.iter().try_for_each(|&part| within("each part of normal", part, PROJECTED))?;
            require(*normal != [0.0; 3], || "normal must not be zero".to_owned())
        }
        Region::Lasso { clip_from_world, outline } => {
            few_enough("points in an outline", outline.len(), MAX_POINTS)?;
            require(outline.len() >= 3, || "an outline needs at least 3 points".to_owned())?;
            let mut numbers = clip_from_world.as_flattened().iter().chain(outline.as_flattened());
            numbers.try_for_each(|&number| within("each number of a lasso", number, PROJECTED))
        }
        // An empty list would select every voxel, so a mistake could erase the scan.
        Region::And(parts) => require(!parts.is_empty(), || "\"and\" needs a region".to_owned()),
        Region::Grow { mm, .. } => within("mm", *mm, -MAX_DISTANCE_MM..=MAX_DISTANCE_MM),
        Region::Smoothed { sigma_mm, .. } => positive("sigma_mm", *sigma_mm, MAX_SIGMA_MM),
        Region::Labels(labels) => few_enough("labels", labels.len(), MAX_LABELS),
        Region::Connected { at_mm, .. } => position("each coordinate of at_mm", at_mm),
        Region::Islands { min_ml, .. } => within("min_ml", *min_ml, VOLUME_ML),
        Region::All
        | Region::Label(_)
        | Region::CtTable
        | Region::Not(_)
        | Region::Or(_)
        | Region::Largest { .. }
        | Region::FillHoles { .. } => Ok(()),
    }
}
