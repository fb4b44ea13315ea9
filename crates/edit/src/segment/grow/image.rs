//! The cells' values, measured against their own noise, so that no constant depends on the modality
//! or the scaling.

use super::seeds::SeedCells;
use crate::backend::seeds::{Bins, CellGrid, Cells, Floats, Seeding, ShrunkCells};
use crate::error::Result;

/// The step, in units of noise, that denoising takes for an edge.
const EDGE: f32 = 0.98;

/// This share of the contrast between the seeds is added to the noise, since a scan may have none.
const NOISE_PER_CONTRAST: f32 = 0.0077;

/// How many cells stand for the whole box, and how many of those settle the bins.
const BOX_SAMPLES: usize = 1 << 15;
const BIN_SAMPLES: usize = 1 << 12;

pub struct Image {
    /// The cells, whose values are denoised.
    pub cells: Cells,
    /// The median difference between a seed and its neighbour, in stored units.
    pub noise: f32,
    /// The same for the seeds of each number.
    pub noise_of_number: Vec<f32>,
    pub bins: Bins,
    /// The middle of each bin that is used. Values are in units of noise.
    pub bin_values: Vec<f32>,
    pub bin_roughnesses: Vec<f32>,
    /// The bins of each sampled seed, unless it has no finite value.
    pub seed_bins: Vec<Option<[u8; 2]>>,
    /// Cells from all over the box, and their values.
    pub box_offsets: Vec<u32>,
    pub box_values: Vec<f32>,
}

impl Image {
    pub fn new(
        device: &mut dyn Seeding,
        grid: CellGrid,
        shrunk: ShrunkCells,
        seeds: &SeedCells,
    ) -> Result<Self> {
        let Noise { overall: noise, of_number: noise_of_number } =
            Noise::at_seeds(device, &grid, &shrunk.values, seeds)?;
        let mut values = shrunk.values;
        for _ in 0..2 {
            values = device.denoise(&grid, &values, 1.0 / (EDGE * noise))?;
        }
        let roughness = device.roughness(&grid, &values, 1.0 / noise)?;
        let roughness = device.denoise(&grid, &roughness, 0.0)?;

        let box_offsets = scattered(grid.len(), BOX_SAMPLES);
        let box_values = device.sample_floats(&values, &box_offsets)?;
        let box_roughnesses = device.sample_floats(&roughness, &box_offsets)?;
        let seed_values = device.sample_floats(&values, &seeds.samples)?;
        let seed_roughnesses = device.sample_floats(&roughness, &seeds.samples)?;
        let mut bins: Bins = bytemuck::Zeroable::zeroed();
        let bin_values = equal_bins(&box_values, &seed_values, &mut bins.value_limits);
        let bin_roughnesses =
            equal_bins(&box_roughnesses, &seed_roughnesses, &mut bins.roughness_limits);
        let bins_of = |(&value, &roughness): (&f32, &f32)| {
            (!value.is_nan()).then(|| bins.of(value, roughness))
        };
        let seed_bins = seed_values.iter().zip(&seed_roughnesses).map(bins_of).collect();

        let cells = Cells {
            grid,
            bins: device.bin(&grid, &values, &roughness, &bins)?,
            values,
            seeds: shrunk.seeds,
            surroundings: seeds.surroundings,
        };
        Ok(Self {
            cells,
            noise,
            noise_of_number,
            bins,
            bin_values: bin_values.iter().map(|value| (value / noise).clamp(-1e9, 1e9)).collect(),
            bin_roughnesses,
            seed_bins,
            box_offsets,
            box_values,
        })
    }
}

struct Noise {
    overall: f32,
    of_number: Vec<f32>,
}

impl Noise {
    fn at_seeds(
        device: &mut dyn Seeding,
        grid: &CellGrid,
        values: &Floats,
        seeds: &SeedCells,
    ) -> Result<Self> {
        let around = |&offset: &u32| with_neighbours(grid, offset as usize);
        let offsets = Vec::from_iter(seeds.samples.iter().flat_map(around));
        let sampled = device.sample_floats(values, &offsets)?;
        let (sampled, _) = sampled.as_chunks::<7>();
        let (offsets, _) = offsets.as_chunks::<7>();
        let steps_of = |number: u16| {
            let pairs = seeds.part_of(sampled, number).iter().zip(seeds.part_of(offsets, number));
            pairs.flat_map(|(values, offsets)| {
                let neighbours = (1..7).filter(|&i| offsets[i] != offsets[0]);
                neighbours.map(|i| (values[i] - values[0]).abs())
            })
        };
        let values_of = |number: u16| seeds.part_of(sampled, number).iter().map(|values| values[0]);

        let inside = median(seeds.structures().flat_map(values_of));
        let contrasts = values_of(seeds.surroundings).map(|value| (value - inside).abs());
        let least = NOISE_PER_CONTRAST * mean(contrasts);
        let step = median(seeds.numbers().flat_map(steps_of));
        // Seeds that all have one value say nothing of the scale, but the rest of the box may.
        let overall = match step + least {
            noise if noise > 0.0 => noise.max(1e-30),
            _ => spread(device, grid, values)?,
        };
        let of_number = (0..seeds.number_count())
            .map(|number| (median(steps_of(number as u16)) + least).max(overall / 4.0));
        Ok(Self { overall, of_number: of_number.collect() })
    }
}

/// A small share of how far the box's values lie from their median, or 1 if they are all equal.
fn spread(device: &mut dyn Seeding, grid: &CellGrid, values: &Floats) -> Result<f32> {
    let sampled = device.sample_floats(values, &scattered(grid.len(), BIN_SAMPLES))?;
    let middle = median(sampled.iter().copied());
    let spread = NOISE_PER_CONTRAST * mean(sampled.iter().map(|value| (value - middle).abs()));
    Ok(if spread > 0.0 { spread.max(1e-30) } else { 1.0 })
}

/// A cell and its six neighbours. The cell stands in for any that is beyond the grid.
fn with_neighbours(grid: &CellGrid, offset: usize) -> [u32; 7] {
    let cell = grid.cell_at(offset);
    let mut offsets = [offset; 7];
    for (axis, stride) in grid.strides().into_iter().enumerate() {
        if cell[axis] > 0 {
            offsets[1 + 2 * axis] -= stride;
        }
        if cell[axis] + 1 < grid.size()[axis] {
            offsets[2 + 2 * axis] += stride;
        }
    }
    offsets.map(|offset| offset as u32)
}

/// At most `count` offsets below `len`. Steps of the golden ratio never line up with the rows, and
/// the first few offsets alone are spread evenly too.
fn scattered(len: usize, count: usize) -> Vec<u32> {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let offset =
        |index: u32| ((u64::from(index.wrapping_mul(GOLDEN_RATIO)) * len as u64) >> 32) as u32;
    (0..count.min(len) as u32).map(offset).collect()
}

/// Fills in the limits of bins that hold equally many samples, so that neither metal nor air can
/// crowd out soft tissue, and returns their middles. Seeds are among the samples, since a thin
/// structure may be too small a part of the box to get a bin.
fn equal_bins(of_box: &[f32], of_seeds: &[f32], limits: &mut [f32]) -> Vec<f32> {
    let of_seeds = of_seeds.iter().step_by(of_seeds.len().div_ceil(BIN_SAMPLES / 8).max(1));
    let samples = of_box.iter().take(BIN_SAMPLES).chain(of_seeds);
    let mut sorted = Vec::from_iter(samples.copied().filter(|value| !value.is_nan()));
    sorted.sort_unstable_by(f32::total_cmp);
    let last = sorted.len().saturating_sub(1);
    let middle = |bin: usize| sorted.get(bin * last / (limits.len() - 1)).copied().unwrap_or(0.0);
    let mut middles = Vec::from_iter((0..limits.len()).map(middle));
    middles.dedup();
    limits.fill(f32::INFINITY);
    for (limit, pair) in limits.iter_mut().zip(middles.windows(2)) {
        *limit = pair[0].midpoint(pair[1]);
    }
    middles
}

/// The median of the values that are not NaN, or 0 if there are none.
fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values = Vec::from_iter(values.filter(|value| !value.is_nan()));
    match values.len() {
        0 => 0.0,
        len => *values.select_nth_unstable_by(len / 2, f32::total_cmp).1,
    }
}

/// The mean of the values that are not NaN, or 0 if there are none.
pub fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let mut sum = 0.0;
    let mut count = 0_u32;
    for value in values.filter(|value| !value.is_nan()) {
        sum += f64::from(value);
        count += 1;
    }
    (sum / f64::from(count.max(1))) as f32
}
