use std::array::from_fn;
use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use crate::error::{are_fractions, require, require_within};
use crate::{Error, Result};

/// The most points that a transfer function has.
pub const MAX_TRANSFER_POINTS: usize = 64;

/// The look of one value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TransferPoint {
    /// The value, in the scan's units.
    pub value: f64,
    /// Red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
    /// The fraction of light that a layer of [`TransferFunction::thickness_mm`] stops.
    pub opacity: f32,
}

impl TransferPoint {
    /// A point from its parts.
    pub fn new(value: f64, colour: [f32; 3], opacity: f32) -> Self {
        Self { value, colour, opacity }
    }
}

/// Colour and opacity by value: straight lines between points, and constant beyond the ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TransferFunction {
    /// From 1 to [`MAX_TRANSFER_POINTS`] points, in any order.
    pub points: Vec<TransferPoint>,
    /// The thickness of the layer that opacities describe.
    #[serde(default = "one_millimetre")]
    pub thickness_mm: f64,
    /// Whether values are categories, as in an atlas. Each is then drawn as a surface of its own,
    /// and none is interpolated.
    #[serde(default)]
    pub discrete: bool,
    /// In a discrete function, whole numbers above this one look like 1, 2 and so on again, so that
    /// a few points serve any label number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cycle: Option<NonZeroU16>,
}

fn one_millimetre() -> f64 {
    1.0
}

impl TransferFunction {
    /// A function whose opacities are per millimetre.
    pub fn new(points: Vec<TransferPoint>) -> Self {
        Self { points, thickness_mm: one_millimetre(), discrete: false, cycle: None }
    }

    /// The look of any value.
    pub fn at(&self, value: f64) -> TransferPoint {
        let first_turn = match self.cycle_length() {
            Some(length) if value > length + 0.5 => (value.round() - 1.0) % length + 1.0,
            _ => value,
        };
        TransferPoint { value, ..self.between_points(first_turn) }
    }

    fn cycle_length(&self) -> Option<f64> {
        self.cycle.map(|cycle| cycle.get().into())
    }

    fn between_points(&self, value: f64) -> TransferPoint {
        let order = |a: &&TransferPoint, b: &&TransferPoint| a.value.total_cmp(&b.value);
        let below = self.points.iter().filter(|point| point.value <= value).max_by(order);
        let above = self.points.iter().filter(|point| point.value > value).min_by(order);
        match (below, above) {
            (Some(below), Some(above)) => {
                let fraction = ((value - below.value) / (above.value - below.value)) as f32;
                let mix = |from: f32, to: f32| from + (to - from) * fraction;
                let colour = from_fn(|channel| mix(below.colour[channel], above.colour[channel]));
                TransferPoint::new(value, colour, mix(below.opacity, above.opacity))
            }
            (Some(end), None) | (None, Some(end)) => TransferPoint { value, ..*end },
            (None, None) => TransferPoint::new(value, [0.0; 3], 0.0),
        }
    }

    /// Moves every point to a higher value.
    pub fn shift(&mut self, by: f64) {
        for point in &mut self.points {
            point.value += by;
        }
    }

    /// Makes values up to `limit` transparent, with the old look returning over the next `fade`.
    pub(crate) fn clear_up_to(&mut self, limit: f64, fade: f64) {
        let is_clear = self
            .clear_ranges()
            .first()
            .is_some_and(|&[low, high]| low == f64::NEG_INFINITY && high >= limit);
        if is_clear {
            return;
        }
        let start = TransferPoint { opacity: 0.0, ..self.at(limit) };
        let end = self.at(limit + fade);
        self.points.retain(|point| point.value > end.value);
        self.points.splice(0..0, [start, end]);
        self.points.truncate(MAX_TRANSFER_POINTS);
    }

    /// The least and the greatest value of a point.
    pub(crate) fn span(&self) -> [f64; 2] {
        let values = || self.points.iter().map(|point| point.value);
        [values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max)]
    }

    /// The separate stretches of values that have no opacity.
    pub(crate) fn clear_ranges(&self) -> Vec<[f64; 2]> {
        let mut points = self.points.clone();
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        // The end points' opacities carry on to infinity.
        if let (Some(&first), Some(&last)) = (points.first(), points.last()) {
            points.insert(0, TransferPoint { value: f64::NEG_INFINITY, ..first });
            points.push(TransferPoint { value: f64::INFINITY, ..last });
        }
        let runs = points.split(|point| point.opacity > 0.0);
        let ranges = runs.filter_map(|run| Some([run.first()?.value, run.last()?.value]));
        // Beyond the first turn of a cycle, any value may show.
        let end = self.cycle_length().map_or(f64::INFINITY, |length| length + 0.5);
        ranges.filter(|&[low, _]| low <= end).map(|[low, high]| [low, high.min(end)]).collect()
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let count = self.points.len();
        if !(1..=MAX_TRANSFER_POINTS).contains(&count) {
            let rule = format!("must list 1 to {MAX_TRANSFER_POINTS} points, not {count}");
            return Err(Error::Setting { key: "points", rule });
        }
        for (index, point) in self.points.iter().enumerate() {
            let needed = if !are_fractions(&[point.opacity]) {
                format!("an opacity from 0 to 1, not {}", point.opacity)
            } else if !are_fractions(&point.colour) {
                format!("a colour whose parts are from 0 to 1, not {:?}", point.colour)
            } else if !(-1e300..=1e300).contains(&point.value) {
                format!("a value from -1e300 to 1e300, not {:?}", point.value)
            } else {
                continue;
            };
            return Err(Error::TransferPoint { index, needed });
        }
        require(self.discrete || self.cycle.is_none(), "cycle", "needs `discrete` to be true")?;
        require_within("thickness_mm", self.thickness_mm, 1e-9..=1e9)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(points: &[(f64, f32)]) -> TransferFunction {
        let point = |&(value, opacity)| TransferPoint::new(value, [opacity; 3], opacity);
        TransferFunction::new(points.iter().map(point).collect())
    }

    #[test]
    fn points_in_any_order_are_joined_by_lines() {
        let ramp = function(&[(10.0, 1.0), (0.0, 0.5)]);
        assert_eq!([-5.0, 5.0, 99.0].map(|value| ramp.at(value).opacity), [0.5, 0.75, 1.0]);
    }

    #[test]
    fn a_cycle_repeats_the_first_numbers_and_leaves_no_later_one_clear() {
        let mut cycle = function(&[(0.0, 0.0), (1.0, 1.0), (2.0, 0.5), (3.0, 0.0)]);
        cycle.cycle = NonZeroU16::new(3);
        assert_eq!([3.0, 4.0, 3002.0].map(|value| cycle.at(value).opacity), [0.0, 1.0, 0.5]);
        assert_eq!(cycle.clear_ranges(), [[f64::NEG_INFINITY, 0.0], [3.0, 3.5]]);
        assert!(cycle.validate().unwrap_err().to_string().contains("discrete"));
    }

    #[test]
    fn clear_ranges_reach_beyond_clear_ends() {
        let shell = function(&[(0.0, 0.0), (1.0, 0.2), (2.0, 0.0), (3.0, 0.0), (4.0, 1.0)]);
        assert_eq!(shell.clear_ranges(), [[f64::NEG_INFINITY, 0.0], [2.0, 3.0]]);
        assert_eq!(function(&[(7.0, 0.0)]).clear_ranges(), [[f64::NEG_INFINITY, f64::INFINITY]]);
    }
}
