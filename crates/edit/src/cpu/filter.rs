//! Filters from one field to another, with the field's edge repeated. The twin of kernels/filter.cu.

use std::array::from_fn;

use voxcarve_volume::{BRICK_EDGE, Progress, check_room, try_zeros};

use super::for_each_chunk;
use super::layer::Row;
use super::selection::{greater, lesser};
use crate::backend::FieldShape;
use crate::error::Result;
use crate::plan::Tap;

/// Blurs along z, then y, then x, in place: a second field would cost more in page faults than the
/// sums do. Each task copies the one x-z sheet or x-y plane that it reads, which stays in cache.
pub fn blur(
    shape: FieldShape,
    values: &mut [f32],
    weights: &[Vec<f32>; 3],
    progress: &Progress,
) -> Result<()> {
    let [width, height, depth] = shape.size();
    let pitch = shape.pitch();
    let copies_bytes = rayon::current_num_threads() * pitch * height.max(depth) * size_of::<f32>();
    check_room(copies_bytes.min(size_of_val(values)) + height * depth * size_of::<&[f32]>())?;
    let mut sheets: Vec<Vec<&mut [f32]>> = (0..height).map(|_| Vec::with_capacity(depth)).collect();
    values.chunks_mut(pitch).zip((0..height).cycle()).for_each(|(row, y)| sheets[y].push(row));
    for_each_chunk(&mut sheets, 1, &progress.stage(0, 2), |_, sheet| {
        let before = sheet[0].concat();
        for (z, row) in sheet[0].iter_mut().enumerate() {
            weighted_sum(row, &weights[2], |step| &before[neighbour(z, step, depth) * pitch..]);
        }
    })?;
    for_each_chunk(values, shape.plane_len(), &progress.stage(1, 2), |_, plane| {
        let before = plane.to_vec();
        let reach = weights[0].len() - 1;
        let mut padded = vec![0.0; pitch + 2 * reach];
        for (y, row) in plane.chunks_mut(pitch).enumerate() {
            weighted_sum(&mut padded[reach..][..pitch], &weights[1], |step| {
                &before[neighbour(y, step, height) * pitch..]
            });
            repeat_ends(&mut padded, reach, width);
            weighted_sum(row, &weights[0], |step| &padded[reach.wrapping_add_signed(step)..]);
        }
    })
}

#[inline]
fn neighbour(at: usize, step: isize, length: usize) -> usize {
    at.saturating_add_signed(step).min(length - 1)
}

/// Fills all but the `width` values from `start` with the nearest of them.
fn repeat_ends(row: &mut [f32], start: usize, width: usize) {
    let first = row[start];
    let last = row[start + width - 1];
    row[..start].fill(first);
    row[start + width..].fill(last);
}

/// Sums 16 voxels at a time over all taps, which keeps the sums in registers.
#[inline]
fn weighted_sum<'a>(sums: &mut [f32], weights: &[f32], row_at: impl Fn(isize) -> &'a [f32]) {
    let row_at = |step| row_at(step).as_chunks::<BRICK_EDGE>().0;
    let taps: Vec<_> =
        (1..).zip(&weights[1..]).map(|(tap, weight)| (weight, row_at(-tap), row_at(tap))).collect();
    for (index, (sums, middle)) in sums.as_chunks_mut().0.iter_mut().zip(row_at(0)).enumerate() {
        *sums = taps.iter().fold(
            middle.map(|value| weights[0] * value),
            |sums, (weight, below, above)| {
                let below = &below[index];
                let above = &above[index];
                from_fn(|i| sums[i] + *weight * (below[i] + above[i]))
            },
        );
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

pub fn median(
    shape: FieldShape,
    input: &[f32],
    may_be_non_finite: bool,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let [width, height, depth] = shape.size();
    let pitch = shape.pitch();
    let plane_len = shape.plane_len();
    let mut output = try_zeros(input.len())?;
    for_each_chunk(&mut output, plane_len, progress, |z, plane| {
        let mut around: [Vec<f32>; 9] = from_fn(|_| vec![0.0; pitch + 2]);
        for (y, row) in plane.chunks_mut(pitch).enumerate() {
            for (index, padded) in (0..).zip(&mut around) {
                let start = neighbour(z, index / 3 - 1, depth) * plane_len
                    + neighbour(y, index % 3 - 1, height) * pitch;
                padded[1..=width].copy_from_slice(&input[start..][..width]);
                repeat_ends(padded, 1, width);
            }
            for (index, medians) in row.chunks_exact_mut(BRICK_EDGE).enumerate() {
                let mut values = [[0.0; BRICK_EDGE]; 27];
                for (n, lanes) in values.iter_mut().enumerate() {
                    lanes.copy_from_slice(
                        &around[n / 3][index * BRICK_EDGE + n % 3..][..BRICK_EDGE],
                    );
                }
                if may_be_non_finite {
                    send_non_finite_to_the_ends(&mut values);
                }
                medians.copy_from_slice(&median_of_27(&mut values));
            }
        }
    })?;
    Ok(output)
}

/// Replaces the values that are not finite with -infinity and +infinity in turn, which leaves the
/// median of the finite ones in the middle.
fn send_non_finite_to_the_ends(values: &mut [Row<f32>; 27]) {
    let mut ends = [f32::NEG_INFINITY; BRICK_EDGE];
    for lanes in values {
        for (value, end) in lanes.iter_mut().zip(&mut ends) {
            // Choosing, and not branching, lets the compiler do all lanes at once.
            let is_finite = value.is_finite();
            *value = if is_finite { *value } else { *end };
            *end = if is_finite { *end } else { -*end };
        }
    }
}

/// Forgetful selection, for 16 voxels at once: neither extreme of more than half of the values can
/// be their median, so both are dropped and the next value is taken in.
fn median_of_27(values: &mut [Row<f32>; 27]) -> Row<f32> {
    const LAST: usize = 14;
    #[inline]
    fn order(values: &mut [Row<f32>; 27], low: usize, high: usize) {
        let a = values[low];
        let b = values[high];
        values[low] = from_fn(|lane| lesser(a[lane], b[lane]));
        values[high] = from_fn(|lane| greater(a[lane], b[lane]));
    }
    for first in 0..LAST - 1 {
        let count = LAST - first + 1;
        (0..count / 2).for_each(|i| order(values, first + i, LAST - i));
        (1..count.div_ceil(2)).for_each(|i| order(values, first, first + i));
        (1..count.div_ceil(2)).for_each(|i| order(values, LAST - i, LAST));
        if count > 3 {
            values[LAST] = values[LAST + 1 + first];
        }
    }
    values[LAST - 1]
}
