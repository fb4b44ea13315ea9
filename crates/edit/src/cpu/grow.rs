//! Growth by a distance, as [`Ball`] describes. The twin of `spread` in kernels/grow.cu.

use voxcarve_volume::{Progress, try_zeros};

use super::for_each_chunk;
use crate::backend::MaskShape;
use crate::error::Result;
use crate::plan::Ball;

pub fn grow(shape: MaskShape, mask: &[u32], ball: &Ball, progress: &Progress) -> Result<Vec<u32>> {
    let [nx, ny, nz] = shape.dims();
    let pitch = shape.row_words() * 32;
    let far = ball.far as u16;
    // Indexed by y and then z, so that the sweeps along z can share the work by y.
    let mut steps = try_zeros::<u16>(pitch * ny * nz)?;
    for_each_chunk(&mut steps, pitch * nz, &progress.stage(0, 2), |y, sheet| {
        let mut counts = vec![far; pitch];
        for (z, row) in sheet.chunks_mut(pitch).enumerate() {
            for (counts, word) in counts.chunks_mut(32).zip(&mask[shape.row(y, z)..]) {
                for (counts, half) in counts.chunks_mut(16).zip([*word as u16, (word >> 16) as u16])
                {
                    for (bit, count) in counts.iter_mut().enumerate() {
                        *count = if half & (1 << bit) != 0 { 0 } else { (*count + 1).min(far) };
                    }
                }
            }
            row.copy_from_slice(&counts);
        }
        for row in sheet.chunks_mut(pitch).rev() {
            for (count, upward) in counts.iter_mut().zip(row) {
                *count = (*count + 1).min(*upward);
                *upward = *count;
            }
        }
    })?;

    let mut grown = try_zeros(mask.len())?;
    for_each_chunk(&mut grown, shape.plane_words(), &progress.stage(1, 2), |z, plane| {
        let steps_at = |y: usize| &steps[(y * nz + z) * pitch..][..pitch];
        let is_near: Vec<bool> = (0..ny)
            .flat_map(|y| {
                steps_at(y)
                    .chunks(32)
                    .map(|word| word.iter().fold(false, |any, &it| any | (it < far)))
            })
            .collect();
        let mut widths = vec![0; pitch];
        for (y, row) in plane.chunks_mut(shape.row_words()).enumerate() {
            for (word, widths) in widths.chunks_mut(32).enumerate() {
                // Inside the region, a voxel has the ball's greatest width already.
                let is_full = mask[shape.row(y, z) + word] == u32::MAX;
                widths.fill(if is_full { ball.widths[0] } else { 0 });
                let nearby = y.saturating_sub(ball.reach_y)..(y + ball.reach_y + 1).min(ny);
                for other in
                    nearby.filter(|other| !is_full && is_near[other * shape.row_words() + word])
                {
                    let by_steps = ball.widths_at(other.abs_diff(y));
                    for (width, &steps) in widths.iter_mut().zip(&steps_at(other)[word * 32..]) {
                        *width = by_steps[usize::from(steps)].max(*width);
                    }
                }
            }
            spread(&mut widths[..nx], row);
        }
    })?;
    Ok(grown)
}

/// Sets the bits of a row. A voxel of width `w` sets its own and `w - 1` to each side.
fn spread(widths: &mut [u16], row: &mut [u32]) {
    let mut remaining = 0_u16;
    for width in widths.iter_mut() {
        remaining = remaining.saturating_sub(1).max(*width);
        *width = remaining;
    }
    for (word, widths) in row.iter_mut().zip(widths.chunks(32)).rev() {
        for &width in widths.iter().rev() {
            remaining = remaining.saturating_sub(1).max(width);
            *word = *word << 1 | u32::from(remaining > 0);
        }
    }
}
