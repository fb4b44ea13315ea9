//! Set operations on masks, and the lasso. The twin of kernels/mask.cu.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{Progress, VoxelBox, try_zeros};

use super::for_each_chunk;
use crate::backend::{Combination, Mask, MaskBox, MaskShape, Scratch};
use crate::error::Result;
use crate::plan::LassoPlan;

pub fn combine(how: Combination, a: &Mask, b: &Mask, within: MaskBox) -> Result<Mask> {
    let shape = within.shape();
    let [first_x, first_y, first_z] = within.bounds().min;
    let padding = shape.row_words() * 32 - shape.dims()[0];
    let mut words = try_zeros::<u32>(shape.words())?;
    words.par_chunks_mut(shape.plane_words()).enumerate().for_each(|(z, plane)| {
        for (y, row) in plane.chunks_mut(shape.row_words()).enumerate() {
            let first = [first_x, first_y + y, first_z + z];
            merge_row(row, first, a, |_, a| a);
            match how {
                // Where the second mask has no words, it has no voxels.
                Combination::And => {
                    let shared = merge_row(row, first, b, |a, b| a & b);
                    row[..shared.start].fill(0);
                    row[shared.end..].fill(0);
                }
                Combination::Or => _ = merge_row(row, first, b, |a, b| a | b),
                Combination::AndNot => _ = merge_row(row, first, b, |a, b| a & !b),
                Combination::Not => {
                    row.iter_mut().for_each(|word| *word = !*word);
                    row[shape.row_words() - 1] &= u32::MAX >> padding;
                }
            }
        }
    });
    Ok(Mask { within, words: Scratch::Host(words) })
}

/// Merges a mask into a row that starts at a voxel. Returns which of the row's words the mask has.
#[inline]
fn merge_row(
    row: &mut [u32],
    [x, y, z]: [usize; 3],
    mask: &Mask,
    merge: impl Fn(u32, u32) -> u32,
) -> Range<usize> {
    let bounds = mask.within.bounds();
    let first_x = x.max(bounds.min[0]);
    let end_x = (x + row.len() * 32).min(bounds.end[0]);
    if first_x >= end_x || !bounds.contains([first_x, y, z]) {
        return 0..0;
    }
    let shared = (first_x - x) / 32..(end_x - x).div_ceil(32);
    let start = mask.within.shape().row(y - bounds.min[1], z - bounds.min[2]);
    let words = &mask.words.host()[start + (first_x - bounds.min[0]) / 32..];
    for (word, &other) in row[shared.clone()].iter_mut().zip(words) {
        *word = merge(*word, other);
    }
    shared
}

/// The smallest box around a mask's voxels, if it has any.
pub fn bounds_of(mask: &Mask) -> Option<VoxelBox> {
    let shape = mask.within.shape();
    let of_row = |words: &[u32], y: usize, z: usize| {
        let first = words.iter().position(|&word| word != 0)?;
        let last = words.iter().rposition(|&word| word != 0)?;
        let min_x = first * 32 + words[first].trailing_zeros() as usize;
        let end_x = (last + 1) * 32 - words[last].leading_zeros() as usize;
        Some(VoxelBox { min: [min_x, y, z], end: [end_x, y + 1, z + 1] })
    };
    let of_plane = |(z, plane): (usize, &[u32])| {
        let rows = plane.chunks(shape.row_words()).enumerate();
        rows.filter_map(|(y, words)| of_row(words, y, z)).reduce(|all, row| all.union(&row))
    };
    let planes = mask.words.host().par_chunks(shape.plane_words()).enumerate();
    let own = planes.filter_map(of_plane).reduce_with(|all, plane| all.union(&plane))?;
    let origin = mask.within.bounds().min;
    let moved = |corner: [usize; 3]| from_fn(|axis| origin[axis] + corner[axis]);
    Some(VoxelBox { min: moved(own.min), end: moved(own.end) })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masks_bounds_are_exact() {
        let within = MaskBox::around(VoxelBox { min: [40, 5, 7], end: [102, 8, 11] }, [102; 3]);
        let shape = within.shape();
        let mut mask = Mask { within, words: Scratch::Host(vec![0; shape.words()]) };
        assert_eq!(bounds_of(&mask), None);
        for [x, y, z] in [[31, 2, 1], [64, 1, 2]] {
            mask.words.host_mut()[shape.row(y, z) + x / 32] |= 1 << (x % 32);
        }
        assert_eq!(bounds_of(&mask), Some(VoxelBox { min: [63, 6, 8], end: [97, 8, 10] }));
    }
}
