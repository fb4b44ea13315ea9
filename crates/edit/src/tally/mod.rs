//! The size of each label, and the values under it.

mod array;
mod chunks;
mod parts;
mod sums;

use voxcarve_volume::{Volume, VolumeError, VoxelBox};

pub(crate) use self::array::LabelArray;
pub use self::parts::ScanInParts;
pub(crate) use self::sums::{Moments, RankSums};
use crate::plan::ScanInfo;

/// How many voxels a label has, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LabelExtent {
    /// The label.
    pub label: u16,
    /// How many voxels have it.
    pub voxels: u64,
    /// The smallest box around them.
    pub bounds: VoxelBox,
}

impl LabelExtent {
    /// Adds another part of the same label.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.voxels += other.voxels;
        self.bounds = self.bounds.union(&other.bounds);
    }
}

/// The size of one label, and statistics of the scan's finite values under it. Those are `None` if
/// no value is finite.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct LabelStats {
    /// The label.
    pub label: u16,
    /// How many voxels have it, whatever their values.
    pub voxels: u64,
    /// Their volume.
    pub ml: f64,
    /// The mean value.
    pub mean: Option<f64>,
    /// The population's standard deviation.
    pub std: Option<f64>,
    /// The least value.
    pub min: Option<f64>,
    /// The greatest value.
    pub max: Option<f64>,
    /// The smallest box around the voxels.
    #[serde(skip)]
    pub bounds: VoxelBox,
}

/// Puts each label's stored values into the scan's units.
pub(crate) fn stats_of(labels: Vec<(LabelExtent, Moments)>, scan: &ScanInfo) -> Vec<LabelStats> {
    let scaling = scan.scaling;
    let row = |(extent, stored): (LabelExtent, Moments)| {
        let ends = stored.range.map(|ends| ends.map(|end| scaling.value(end)));
        LabelStats {
            label: extent.label,
            voxels: extent.voxels,
            ml: extent.voxels as f64 * scan.grid.voxel_ml(),
            mean: ends.map(|_| scaling.value(stored.mean)),
            std: ends.map(|_| (stored.squares / stored.count).sqrt() * scaling.slope.abs()),
            min: ends.map(|[first, second]| first.min(second)),
            max: ends.map(|[first, second]| first.max(second)),
            bounds: extent.bounds,
        }
    };
    labels.into_iter().map(row).collect()
}

/// Measures each label but 0 on the host, in rising order. `labels` are in the scan's voxel order.
pub fn label_stats(scan: &Volume, labels: &[u16]) -> Result<Vec<LabelStats>, VolumeError> {
    let needed = scan.grid().voxel_count();
    if labels.len() != needed {
        return Err(VolumeError::Count { needed, given: labels.len() });
    }
    let array = LabelArray { dims: scan.grid().dims(), labels };
    let moments = array.moments(scan.texels(), scan.encoding(), scan.exact_values());
    Ok(stats_of(moments, &ScanInfo::of(scan)))
}

/// Finds each label but 0 of a label layer on the host, in rising order.
pub fn label_extents(labels: &Volume) -> Vec<LabelExtent> {
    LabelArray::new(labels.grid(), labels.texels()).extents(0..labels.grid().dims()[2])
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::{Encoding, Grid, Scaling};

    use super::*;

    #[test]
    fn values_are_scaled_and_those_not_finite_count_only_as_voxels() {
        let grid = Grid::with_spacing([5, 1, 1], [-10.0, 10.0, 20.0]).unwrap();
        let stored = [1.0, 3.0, f32::NAN, 50.0, f32::INFINITY].map(f32::to_bits).to_vec();
        let scaling = Scaling { slope: -2.0, intercept: 1e9 };
        let scan = Volume::new(grid, Encoding::F32, scaling, stored.into()).unwrap();
        let [nine, highest] = label_stats(&scan, &[9, 9, 9, 0, u16::MAX]).unwrap()[..] else {
            panic!("there are two labels");
        };
        assert_eq!(nine.label, 9);
        assert_eq!(nine.voxels, 3);
        assert_eq!(nine.ml, 6.0);
        assert_eq!(nine.bounds, VoxelBox::whole([3, 1, 1]));
        assert_eq!(
            [nine.mean, nine.std, nine.min, nine.max],
            [1e9 - 4.0, 2.0, 1e9 - 6.0, 1e9 - 2.0].map(Some)
        );
        assert_eq!(highest.voxels, 1);
        assert_eq!([highest.mean, highest.std], [None; 2]);
        assert_eq!(label_stats(&scan, &[1]), Err(VolumeError::Count { needed: 5, given: 1 }));
    }
}
