//! Set operations on masks, and the lasso. The twin of kernels/mask.cu.

use voxcarve_volume::{Progress, try_collect, try_zeros};

use super::for_each_chunk;
use crate::backend::{Combination, MaskShape};
use crate::error::Result;
use crate::plan::LassoPlan;

pub fn combine(shape: MaskShape, how: Combination, a: &[u32], b: &[u32]) -> Result<Vec<u32>> {
    let pairs = a.iter().zip(b);
    Ok(match how {
        Combination::And => try_collect(pairs.map(|(a, b)| a & b))?,
        Combination::Or => try_collect(pairs.map(|(a, b)| a | b))?,
        Combination::Not => {
            let mut words = try_collect(a.iter().map(|word| !word))?;
            let padding = shape.row_words() * 32 - shape.dims()[0];
            for row in words.chunks_mut(shape.row_words()) {
                row[shape.row_words() - 1] &= u32::MAX >> padding;
            }
            words
        }
    })
}

pub fn lasso(shape: MaskShape, plan: &LassoPlan, progress: &Progress) -> Result<Vec<u32>> {
    let mut mask = try_zeros::<u32>(shape.words())?;
    for_each_chunk(&mut mask, shape.plane_words(), progress, |z, plane| {
        for (y, row) in plane.chunks_mut(shape.row_words()).enumerate() {
            let is_inside = plan.row_test(y, z);
            (0..shape.dims()[0]).for_each(|x| row[x / 32] |= u32::from(is_inside(x)) << (x % 32));
        }
    })?;
    Ok(mask)
}
