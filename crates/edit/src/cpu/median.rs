//! The median of each voxel's 27 neighbours, with the field's edge repeated.
//! It gives the values of kernels/median.cu.

use std::array::from_fn;

use voxcarve_volume::{BRICK_EDGE, Progress, try_zeros};

use super::for_each_chunk;
use super::gaussian::{neighbour, repeat_ends};
use super::layer::Row;
use super::selection::{greater, lesser};
use crate::backend::FieldShape;
use crate::error::Result;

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

/// Forgetful selection (Perrot, Domas and Couturier, 2014), for 16 voxels at once: neither extreme
/// of more than half of the values can be their median, so both are dropped and the next is taken in.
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
