//! Set operations on masks, and the lasso. The twin of kernels/mask.cu.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{Progress, VoxelBox, try_zeros};

use super::for_each_chunk;
use crate::backend::{Combination, Mask, MaskBox, MaskShape, Scratch};
use crate::error::Result;
use crate::plan::LassoPlan;

/// Fewer words than this are not worth handing to another thread.
const WORDS_PER_TASK: usize = 1 << 17;

pub fn combine(how: Combination, a: &Mask, b: &Mask, within: MaskBox) -> Result<Mask> {
    let shape = within.shape();
    let bounds = within.bounds();
    let of_b = bounds.intersection(&b.within.bounds());
    // Outside its box, the second mask has no voxels to share.
    let wanted_of_a = if matches!(how, Combination::And) { of_b } else { bounds };
    let of_a = wanted_of_a.intersection(&a.within.bounds());
    let mut words = try_zeros::<u32>(shape.words())?;
    let planes = words.par_chunks_mut(shape.plane_words()).zip(bounds.min[2]..bounds.end[2]);
    planes.with_min_len(WORDS_PER_TASK.div_ceil(shape.plane_words())).for_each(|(words, z)| {
        let mut plane = Plane { words, within, z };
        plane.merge(a, &of_a, |_, a| a);
        match how {
            Combination::And => plane.merge(b, &of_b, |a, b| a & b),
            Combination::Or => plane.merge(b, &of_b, |a, b| a | b),
            Combination::AndNot => plane.merge(b, &of_b, |a, b| a & !b),
            Combination::Not => plane.invert(),
        }
    });
    Ok(Mask { within, words: Scratch::Host(words) })
}

/// One plane of a mask that is being made.
struct Plane<'a> {
    words: &'a mut [u32],
    within: MaskBox,
    z: usize,
}

impl Plane<'_> {
    /// Merges a part of another mask, which lies in the boxes of both.
    #[inline]
    fn merge(&mut self, other: &Mask, part: &VoxelBox, merge: impl Fn(u32, u32) -> u32) {
        if !(part.min[2]..part.end[2]).contains(&self.z) {
            return;
        }
        let first_word = |within: MaskBox, z: usize| {
            let [x, y, _] = within.bounds().min;
            within.shape().row(part.min[1] - y, z) + (part.min[0] - x) / 32
        };
        let own = &mut self.words[first_word(self.within, 0)..];
        let other_z = self.z - other.within.bounds().min[2];
        let others = &other.words.host()[first_word(other.within, other_z)..];
        let merge_run = |own: &mut [u32], others: &[u32]| {
            own.iter_mut().zip(others).for_each(|(word, &other)| *word = merge(*word, other));
        };
        let row_words = part.size()[0].div_ceil(32);
        let rows = part.size()[1];
        let pitches = [self.within, other.within].map(|within| within.shape().row_words());
        if pitches == [row_words; 2] {
            return merge_run(&mut own[..rows * row_words], others);
        }
        for (own, others) in own.chunks_mut(pitches[0]).zip(others.chunks(pitches[1])).take(rows) {
            merge_run(&mut own[..row_words], others);
        }
    }

    fn invert(&mut self) {
        let shape = self.within.shape();
        let padding = shape.row_words() * 32 - shape.dims()[0];
        self.words.iter_mut().for_each(|word| *word = !*word);
        for row in self.words.chunks_mut(shape.row_words()) {
            row[shape.row_words() - 1] &= u32::MAX >> padding;
        }
    }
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
