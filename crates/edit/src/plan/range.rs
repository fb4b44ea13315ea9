use bytemuck::{Pod, Zeroable};
use voxcarve_volume::Encoding;

use super::ScanInfo;

/// Stored values from `least` to `greatest`. For 8- and 16-bit texels the range is also given in
/// ranks, which count from the type's least value, so that it can be tested without floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct StoredRange {
    pub least: f32,
    pub greatest: f32,
    pub first_rank: u32,
    pub rank_span: u32,
}

impl StoredRange {
    /// `None` if no texel is in the range.
    pub fn new(least: f32, greatest: f32, encoding: Encoding) -> Option<Self> {
        if encoding.texel_bytes() == 4 {
            return (least <= greatest).then_some(Self { least, greatest, ..Self::default() });
        }
        let [bottom, top] = encoding.limits();
        let least = least.ceil().max(bottom);
        let greatest = greatest.floor().min(top);
        let first_rank = (least - bottom) as u32;
        let rank_span = (greatest - least) as u32;
        (least <= greatest).then_some(Self { least, greatest, first_rank, rank_span })
    }

    /// Exactly the stored values that, once scaled in `f64`, are from `min` to `max`.
    pub fn of_values(min: Option<f64>, max: Option<f64>, scan: &ScanInfo) -> Option<Self> {
        let comparable = |bound| scan.encoding.comparable(bound, scan.scaling);
        let min = min.map_or(f64::NEG_INFINITY, comparable);
        let max = max.map_or(f64::INFINITY, comparable);
        // Dividing the bounds by the slope would round, and lose voxels that lie right on them.
        let sign = scan.scaling.slope.signum() as f32;
        let value = |rising: f32| scan.scaling.value(f64::from(sign * rising));
        let first = first_float(|rising| value(rising) >= min);
        let last = -first_float(|falling| value(-falling) <= max);
        let [least, greatest] = if sign > 0.0 { [first, last] } else { [-last, -first] };
        Self::new(least, greatest, scan.encoding)
    }

    pub fn intersection(&self, other: &Self, encoding: Encoding) -> Option<Self> {
        Self::new(self.least.max(other.least), self.greatest.min(other.greatest), encoding)
    }
}

/// Finds by bisection the least float for which `holds` is true. It must be true of all above that.
fn first_float(holds: impl Fn(f32) -> bool) -> f32 {
    let float = |rank: i64| f32::from_bits(rank.unsigned_abs() as u32).copysign(rank as f32);
    let infinity = i64::from(f32::INFINITY.to_bits());
    let mut low = -infinity;
    let mut high = infinity;
    while low < high {
        let middle = (low + high).div_euclid(2);
        if holds(float(middle)) { high = middle } else { low = middle + 1 }
    }
    float(low)
}

/// The stored value to blend toward. It is not yet rounded or clamped to the voxel type, but it will
/// round to the same voxel as the exact `f64` would.
pub fn stored_target(value: f64, scan: &ScanInfo) -> f32 {
    // Adding zero makes -0, which a negative slope gives, into +0.
    let exact = scan.scaling.stored(value) + 0.0;
    let near = (exact as f32).clamp(f32::MIN, f32::MAX);
    if scan.encoding.nearest(near.into()) == scan.encoding.nearest(exact) {
        near
    } else if f64::from(near) > exact {
        near.next_down()
    } else {
        near.next_up()
    }
}
