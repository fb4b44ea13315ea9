//! A Gaussian of a field, with the field's edge repeated. The twin of kernels/gaussian.cu.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use voxcarve_volume::{BRICK_EDGE, Progress, check_room, try_zeros};

use super::for_each_chunk;
use crate::backend::FieldShape;
use crate::error::Result;
use crate::plan::Tap;

/// Blurs along z, then y, then x, in place: a second field would cost more in page faults than the
/// sums do. Each task copies the one x-z sheet or x-y plane that it reads, which stays in cache.
///
/// `read_sheet` gives that copy of the rows at one y, from those of `values` or from elsewhere.
pub fn blur(
    shape: FieldShape,
    values: &mut [f32],
    weights: &[Vec<f32>; 3],
    read_sheet: impl Fn(usize, &[&mut [f32]]) -> Vec<f32> + Sync,
    progress: &Progress,
) -> Result<()> {
    let [width, height, depth] = shape.size();
    let pitch = shape.pitch();
    let copies_bytes = rayon::current_num_threads() * pitch * height.max(depth) * size_of::<f32>();
    check_room(copies_bytes.min(size_of_val(values)) + height * depth * size_of::<&[f32]>())?;
    let mut sheets: Vec<Vec<&mut [f32]>> = (0..height).map(|_| Vec::with_capacity(depth)).collect();
    values.chunks_mut(pitch).zip((0..height).cycle()).for_each(|(row, y)| sheets[y].push(row));
    for_each_chunk(&mut sheets, 1, &progress.stage(0, 2), |y, sheet| {
        let before = read_sheet(y, &sheet[0]);
        let mut along_z = Taps::new(&weights[2]);
        for (z, row) in sheet[0].iter_mut().enumerate() {
            along_z.sum(&before, |step| neighbour(z, step, depth) * pitch, row);
        }
    })?;
    for_each_chunk(values, shape.plane_len(), &progress.stage(1, 2), |_, plane| {
        let before = plane.to_vec();
        let mut along_y = Taps::new(&weights[1]);
        let mut along_x = Taps::new(&weights[0]);
        let reach = weights[0].len() - 1;
        let mut padded = vec![0.0; pitch + 2 * reach];
        for (y, row) in plane.chunks_mut(pitch).enumerate() {
            let start_of = |step| neighbour(y, step, height) * pitch;
            along_y.sum(&before, start_of, &mut padded[reach..][..pitch]);
            repeat_ends(&mut padded, reach, width);
            along_x.sum(&padded, |step| reach.wrapping_add_signed(step), row);
        }
    })
}

#[inline]
pub fn neighbour(at: usize, step: isize, length: usize) -> usize {
    at.saturating_add_signed(step).min(length - 1)
}

/// Fills all but the `width` values from `start` with the nearest of them.
pub fn repeat_ends(row: &mut [f32], start: usize, width: usize) {
    let first = row[start];
    let last = row[start + width - 1];
    row[..start].fill(first);
    row[start + width..].fill(last);
}

/// The weights along one axis, and where their rows start.
struct Taps<'a> {
    weights: &'a [f32],
    /// For each distance, the rows below and above.
    starts: Vec<[usize; 2]>,
    level: Level,
}

impl<'a> Taps<'a> {
    fn new(weights: &'a [f32]) -> Self {
        Self { weights, starts: vec![[0; 2]; weights.len()], level: Level::new() }
    }

    /// Makes one row of sums. `start_of` says where in `values` the row at a step from it starts.
    fn sum(&mut self, values: &[f32], start_of: impl Fn(isize) -> usize, sums: &mut [f32]) {
        for (step, starts) in (0..).zip(&mut self.starts) {
            *starts = [start_of(-step), start_of(step)];
        }
        self.sum_row(values, sums);
    }

    /// This is compiled for each set of vector instructions, and runs with the processor's widest.
    /// None fuses a multiplication with an addition, so all give the same bits.
    fn sum_row(&self, values: &[f32], sums: &mut [f32]) {
        // Several vectors at once keep the adders busy, as each sum waits for its last tap.
        const RUN: usize = 4 * BRICK_EDGE;
        dispatch!(self.level, _ => {
            let (runs, rest) = sums.as_chunks_mut::<RUN>();
            for (index, run) in runs.iter_mut().enumerate() {
                *run = self.sum_run(&values[index * RUN..]);
            }
            for (index, run) in rest.as_chunks_mut::<BRICK_EDGE>().0.iter_mut().enumerate() {
                *run = self.sum_run(&values[runs.len() * RUN + index * BRICK_EDGE..]);
            }
        });
    }

    /// Sums a run of voxels over all taps, which keeps the sums in registers.
    #[inline(always)]
    fn sum_run<const LEN: usize>(&self, values: &[f32]) -> [f32; LEN] {
        let middle = &values[self.starts[0][0]..][..LEN];
        let mut sums: [f32; LEN] = from_fn(|i| self.weights[0] * middle[i]);
        for (&weight, &[below, above]) in self.weights.iter().zip(&self.starts).skip(1) {
            let below = &values[below..][..LEN];
            let above = &values[above..][..LEN];
            for i in 0..LEN {
                sums[i] += weight * (below[i] + above[i]);
            }
        }
        sums
    }
}

/// Each voxel's weighted sum of its neighbours, added in the order of the taps.
pub fn convolve(
    shape: FieldShape,
    input: &[f32],
    taps: &[Tap],
    progress: &Progress,
) -> Result<Vec<f32>> {
    let [width, height, depth] = shape.size();
    let mut output = try_zeros::<f32>(input.len())?;
    for_each_chunk(&mut output, shape.plane_len(), progress, |z, plane| {
        for (y, sums) in plane.chunks_mut(shape.pitch()).enumerate() {
            for tap in taps {
                let [dx, dy, dz] = tap.offset.map(|step| step as isize);
                let start = neighbour(z, dz, depth) * shape.plane_len()
                    + neighbour(y, dy, height) * shape.pitch();
                add_shifted(&mut sums[..width], &input[start..][..width], dx, tap.weight);
            }
        }
    })?;
    Ok(output)
}

/// Adds to each sum the weighted value that lies `step` further along a row, whose ends repeat.
#[inline]
fn add_shifted(sums: &mut [f32], row: &[f32], step: isize, weight: f32) {
    let beyond = step.unsigned_abs().min(row.len());
    let (inner, values, outer, end) = if step < 0 {
        let (outer, inner) = sums.split_at_mut(beyond);
        (inner, row, outer, row[0])
    } else {
        let (inner, outer) = sums.split_at_mut(row.len() - beyond);
        (inner, &row[beyond..], outer, row[row.len() - 1])
    };
    inner.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
    outer.iter_mut().for_each(|sum| *sum += weight * end);
}
