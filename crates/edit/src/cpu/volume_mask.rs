//! The voxels whose nearest voxel of another volume is in a range. The twin of
//! kernels/volume_mask.cu.

use std::ops::RangeInclusive;

use rayon::prelude::*;
use voxcarve_volume::{GridMap, Texel, Volume, try_zeros, with_texels};

use crate::backend::{MaskShape, MaskingVolume};
use crate::error::Result;
use crate::plan::StoredRange;

pub fn select_by_texel(volume: &MaskingVolume, range: &StoredRange) -> Result<Vec<u32>> {
    let order_flip = volume.voxels.encoding().order_flip();
    with_texels!(volume.voxels.texels(), texels => select(&volume.map, texels, range, order_flip))
}

fn select<T: Texel>(
    map: &GridMap,
    texels: &[T],
    range: &StoredRange,
    order_flip: u32,
) -> Result<Vec<u32>> {
    let is_in_range = |texel: T| {
        if size_of::<T>() == 4 {
            let value = f32::from_bits(texel.into());
            return (value >= range.least) & (value <= range.greatest);
        }
        (texel.into() ^ order_flip).wrapping_sub(range.first_rank) <= range.rank_span
    };
    let shape = MaskShape::new(map.target_dims());
    let mut mask = try_zeros::<u32>(shape.words())?;
    // Picking a row first leaves a loop of plain tests, which the compiler vectorises.
    let new_row = || vec![T::default(); shape.row_words() * 32];
    let rows = mask.par_chunks_mut(shape.row_words()).enumerate();
    rows.for_each_init(new_row, |picked, (index, words)| {
        let row = map.row(index);
        map.pick_row(&row, texels, &mut picked[row.inside.clone()]);
        for word in row.inside.start / 32..row.inside.end.div_ceil(32) {
            let tested = picked[word * 32..][..32].iter().enumerate();
            let bits =
                tested.fold(0, |bits, (x, &texel)| bits | u32::from(is_in_range(texel)) << x);
            let below = |x: usize| ((1_u64 << x.saturating_sub(word * 32).min(32)) - 1) as u32;
            words[word] = bits & below(row.inside.end) & !below(row.inside.start);
        }
    });
    Ok(mask)
}

/// For any volume, even one whose texels are not its values.
pub fn select_by_value(
    map: &GridMap,
    volume: &Volume,
    range: RangeInclusive<f64>,
) -> Result<Vec<u32>> {
    let shape = MaskShape::new(map.target_dims());
    let mut mask = try_zeros::<u32>(shape.words())?;
    mask.par_chunks_mut(shape.row_words()).enumerate().for_each(|(index, words)| {
        let row = map.row(index);
        for (x, position) in row.inside.clone().zip(row.positions()) {
            let value = volume.value_at(map.nearest(position));
            words[x / 32] |= u32::from(range.contains(&value)) << (x % 32);
        }
    });
    Ok(mask)
}
