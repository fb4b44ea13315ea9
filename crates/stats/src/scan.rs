//! The range, mean and hash of a whole scan.

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use voxcarve_io::{Header, Scan};
use voxcarve_volume::{ByteOrder, Scaling, VoxelType};

const VOXELS_PER_TASK: usize = 1 << 16;

/// A file's values in the scan's units. Colours count channel by channel, and complex voxels by
/// their magnitude.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The least and the greatest finite value, if any is finite.
    pub range: Option<[f64; 2]>,
    /// The mean of the finite values.
    pub mean: Option<f64>,
    /// How many values are NaN.
    pub nan_count: u64,
    /// The hash, in hexadecimal, of the unscaled voxels as little-endian bytes in file order.
    pub sha256: String,
}

#[derive(Clone, Copy)]
struct Tally {
    min: f64,
    max: f64,
    sum: f64,
    finite: u64,
    nan: u64,
}

impl Tally {
    const EMPTY: Self =
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, finite: 0, nan: 0 };

    fn of(value: f64) -> Self {
        if value.is_finite() {
            Self { min: value, max: value, sum: value, finite: 1, nan: 0 }
        } else {
            Self { nan: value.is_nan().into(), ..Self::EMPTY }
        }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            sum: self.sum + other.sum,
            finite: self.finite + other.finite,
            nan: self.nan + other.nan,
        }
    }
}

impl Statistics {
    /// Measures all frames at the file's own precision.
    pub fn of(scan: &Scan) -> Self {
        let header = scan.header();
        let voxels = scan.stored_voxels();
        let task_bytes = VOXELS_PER_TASK * header.format().voxel_type.bytes();
        let (parts, sha256): (Vec<Tally>, _) = rayon::join(
            || voxels.par_chunks(task_bytes).map(|bytes| tally(header, bytes)).collect(),
            || sha256(header, voxels.chunks(task_bytes)),
        );
        // Summed in order, so that the mean does not depend on the number of threads.
        let all = parts.into_iter().fold(Tally::EMPTY, Tally::merged);
        let has_finite = all.finite > 0;
        Self {
            range: has_finite.then_some([all.min, all.max]),
            mean: has_finite.then(|| all.sum / all.finite as f64),
            nan_count: all.nan,
            sha256,
        }
    }

    /// The range and the mean in words, with all the digits that the voxel type has. `scan` is the
    /// one that was measured; if it holds 64-bit integers, they are read again.
    pub fn summary(&self, scan: &Scan) -> String {
        let Some((range, mean)) = self.range.zip(self.mean) else {
            return "none is finite".to_owned();
        };
        let format = scan.header().format();
        let text = |value| number_text(value, format.voxel_type);
        let is_unscaled = scan.scaling() == Scaling::IDENTITY;
        let integers = is_unscaled.then(|| format.range_of_64_bit_integers(scan.stored_voxels()));
        let [least, greatest] = match integers.flatten() {
            Some(integers) => integers.map(|end| end.to_string()),
            None => range.map(text),
        };
        format!("{least} to {greatest}, mean {}", text(mean))
    }
}

/// The shortest text that names a value among those of its type. A whole number has every digit.
fn number_text(value: f64, voxel_type: VoxelType) -> String {
    use VoxelType::{Complex128, F64, I32, I64, U32, U64};
    if value.fract() == 0.0 && value.abs() < 1e16 {
        format!("{value:.0}")
    } else if matches!(voxel_type, I32 | U32 | I64 | U64 | F64 | Complex128)
        || !(value as f32).is_normal()
    {
        format!("{value:?}")
    } else {
        format!("{:?}", value as f32)
    }
}

fn tally(header: &Header, bytes: &[u8]) -> Tally {
    let format = header.format();
    let scaling = header.scaling();
    let mut tally = Tally::EMPTY;
    let mut count = |stored: f64| tally = tally.merged(Tally::of(scaling.value(stored)));
    if matches!(format.voxel_type, VoxelType::Complex64 | VoxelType::Complex128) {
        let mut real = None::<f64>;
        format.for_each_number(bytes, |part| match real.take() {
            None => real = Some(part),
            Some(real) => count(real.hypot(part)),
        });
    } else {
        format.for_each_number(bytes, count);
    }
    tally
}

fn sha256<'a>(header: &Header, chunks: impl Iterator<Item = &'a [u8]>) -> String {
    let mut hash = Sha256::new();
    for chunk in chunks {
        let mut little_endian = chunk.to_vec();
        header.format().reorder(&mut little_endian, ByteOrder::Little);
        hash.update(little_endian);
    }
    hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
