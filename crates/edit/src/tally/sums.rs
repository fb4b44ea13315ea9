//! Sums of stored values that can be merged.

use voxcarve_volume::{Encoding, Texel};

pub trait Sums: Default + Send {
    fn merge(&mut self, other: Self);
}

/// For when only the labels are wanted.
impl Sums for () {
    fn merge(&mut self, (): Self) {}
}

/// The count, mean, spread and range of some values. Those that are not finite are left out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: f64,
    pub mean: f64,
    /// The sum of squared differences from the mean.
    pub squares: f64,
    /// `None` if there are no values.
    pub range: Option<[f64; 2]>,
}

impl Moments {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut all = Self::default();
        for value in values.filter(|value| value.is_finite()) {
            all.merge(Self { count: 1.0, mean: value, squares: 0.0, range: Some([value; 2]) });
        }
        all
    }
}

impl Sums for Moments {
    /// The update of Chan, Golub and LeVeque, which stays precise when the spread is small and the
    /// mean is large.
    #[inline]
    fn merge(&mut self, other: Self) {
        let Some([min, max]) = other.range else { return };
        let step = other.mean - self.mean;
        let share = other.count / (self.count + other.count);
        self.squares += other.squares + step * self.count * step * share;
        self.mean += step * share;
        self.count += other.count;
        self.range =
            Some(self.range.map_or([min, max], |[low, high]| [low.min(min), high.max(max)]));
    }
}

/// Exact sums of 8- or 16-bit texels, as ranks, which count from the type's least value. They are
/// the same in any order, and so on every back end.
pub struct RankSums {
    pub count: u64,
    pub sum: u64,
    pub squares: u128,
    pub range: [u32; 2],
}

impl Default for RankSums {
    fn default() -> Self {
        Self { count: 0, sum: 0, squares: 0, range: [u32::MAX, 0] }
    }
}

impl RankSums {
    /// The sums of a part of one row, which is too short to overflow 64 bits.
    pub fn of<T: Texel>(texels: &[T], encoding: Encoding) -> Self {
        let flip = encoding.order_flip();
        let mut sum = 0;
        let mut squares = 0;
        let mut range = Self::default().range;
        for &texel in texels {
            let rank = texel.into() ^ flip;
            sum += u64::from(rank);
            squares += u64::from(rank * rank);
            range = [range[0].min(rank), range[1].max(rank)];
        }
        Self { count: texels.len() as u64, sum, squares: squares.into(), range }
    }

    /// The moments of the stored values. There must be at least one value.
    pub fn moments(&self, encoding: Encoding) -> Moments {
        let least = encoding.limits()[0] as i64;
        let count = self.count as f64;
        let stored_sum = self.sum as i64 + least * self.count as i64;
        let spread = u128::from(self.count) * self.squares - u128::from(self.sum).pow(2);
        Moments {
            count,
            mean: stored_sum as f64 / count,
            squares: spread as f64 / count,
            range: Some(self.range.map(|rank| (i64::from(rank) + least) as f64)),
        }
    }
}

impl Sums for RankSums {
    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
    }
}
