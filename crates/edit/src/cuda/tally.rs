//! Launches the kernels in kernels/tally.cu, which explains the method, and reads their sums.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::DeviceBuffer;
use voxcarve_kernels::TALLY;
use voxcarve_volume::Encoding;

use super::Cuda;
use super::arguments::BoxLimits;
use super::launcher::Threads;
use crate::backend::Tallies;
use crate::error::Result;
use crate::tally::{Moments, RankSums};
use crate::{LabelExtent, Layer};

const LABELS: usize = 1 << 16;
const BRICKS_PER_BLOCK: usize = 8;

/// What stands for 1 in the sums of a float scan.
const FIXED_POINT_ONE: f64 = (1_u64 << 50) as f64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    bounds: BoxLimits,
    inverted_least_key: u32,
    greatest_key: u32,
    voxels: u64,
    finite: u64,
    /// The sums of the low 32 bits of what was added, and of the bits above them.
    sum: [u64; 2],
    squares: [u64; 2],
    label: u32,
    padding: [u32; 3],
}
const _: () = assert!(size_of::<Tally>() == 96, "must match kernels/tally.cu");

impl Tally {
    fn extent(&self) -> LabelExtent {
        LabelExtent { label: self.label as u16, voxels: self.voxels, bounds: self.bounds.bounds() }
    }

    fn moments(&self, encoding: Encoding) -> Moments {
        let whole = |[low, high]: [u64; 2]| u128::from(low) + (u128::from(high) << 32);
        let keys = [!self.inverted_least_key, self.greatest_key];
        if encoding.texel_bytes() < 4 {
            let sum = whole(self.sum) as u64;
            let sums =
                RankSums { count: self.finite, sum, squares: whole(self.squares), range: keys };
            return sums.moments(encoding);
        }
        if self.finite == 0 {
            return Moments::default();
        }
        let [least, greatest] = keys.map(|key| f64::from(float_of_key(key)));
        let span = greatest - least;
        let count = self.finite as f64;
        let mean_of = |sums| whole(sums) as f64 / FIXED_POINT_ONE / count;
        let mean = mean_of(self.sum);
        let variance = (mean_of(self.squares) - mean * mean).max(0.0);
        Moments {
            count,
            mean: least + mean * span,
            squares: variance * span * span * count,
            range: Some([least, greatest]),
        }
    }
}

/// The twin of `float_of_key` in kernels/tally.cu.
fn float_of_key(key: u32) -> f32 {
    f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })
}

impl Cuda {
    /// A tally for every label. A float scan needs two calls: the first has 0 for `ranges`, and the
    /// second has the address of the first one's result.
    fn tally_values(&mut self, ranges: u64) -> Result<DeviceBuffer> {
        let [scan, labels] =
            [self.layers.argument(Layer::Scan)?, self.layers.argument(Layer::Labels)?];
        let bricks = self.scan.grid.bricks().total();
        let tallies = self.gpu.zeroed::<Tally>(LABELS)?;
        let kernel = match self.scan.encoding.texel_bytes() {
            1 => "tally_8",
            2 => "tally_16",
            _ => "tally_32",
        };
        // SAFETY: both tables have a tally for every label.
        unsafe {
            self.gpu.launch(
                TALLY,
                kernel,
                Threads::blocks(bricks.div_ceil(BRICKS_PER_BLOCK)),
                &[&labels, &scan, &(bricks as u32), &ranges, &tallies.address()],
            )
        }?;
        Ok(tallies)
    }

    /// Brings the tallies that have voxels to the host.
    fn used_tallies(&mut self, tallies: &DeviceBuffer) -> Result<Vec<Tally>> {
        let count = self.pack_tallies(tallies, 0)?.to_vec::<u32>()?[0];
        if count == 0 {
            return Ok(Vec::new());
        }
        let packed = self.gpu.buffer::<Tally>(count as usize)?;
        self.pack_tallies(tallies, packed.address())?;
        let mut used = packed.to_vec::<Tally>()?;
        used.sort_unstable_by_key(|tally| tally.label);
        Ok(used)
    }

    /// Counts the tallies that have voxels, and copies them to `packed` unless that is 0.
    fn pack_tallies(&mut self, tallies: &DeviceBuffer, packed: u64) -> Result<DeviceBuffer> {
        let count = self.gpu.zeroed::<u32>(1)?;
        // SAFETY: there is a tally for each thread, and the caller sized `packed` by the count.
        unsafe {
            self.gpu.launch(
                TALLY,
                "pack_tallies",
                Threads::at_least(LABELS),
                &[&tallies.address(), &count.address(), &packed],
            )
        }?;
        Ok(count)
    }
}

impl Tallies for Cuda {
    fn label_extents(&mut self, slabs: Range<usize>) -> Result<Vec<LabelExtent>> {
        let labels = self.layers.argument(Layer::Labels)?;
        let [across, down, _] = self.scan.grid.bricks().counts();
        let [first, end] = [slabs.start, slabs.end].map(|slab| slab * across * down);
        let tallies = self.gpu.zeroed::<Tally>(LABELS)?;
        // SAFETY: there is a tally for every label.
        unsafe {
            self.gpu.launch(
                TALLY,
                "tally_extents",
                Threads::blocks((end - first).div_ceil(BRICKS_PER_BLOCK)),
                &[&labels, &(first as u32), &(end as u32), &tallies.address()],
            )
        }?;
        Ok(self.used_tallies(&tallies)?.iter().map(Tally::extent).collect())
    }

    fn label_moments(&mut self) -> Result<Vec<(LabelExtent, Moments)>> {
        let encoding = self.scan.encoding;
        let mut tallies = self.tally_values(0)?;
        if encoding.texel_bytes() == 4 {
            tallies = self.tally_values(tallies.address())?;
        }
        let used = self.used_tallies(&tallies)?;
        Ok(used.iter().map(|tally| (tally.extent(), tally.moments(encoding))).collect())
    }
}
