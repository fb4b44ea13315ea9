//! Turns an array from C order to Fortran order, or back.
//!
//! Element by element, one side is walked in steps of a whole plane, and every access misses the
//! cache. Here both sides are walked in runs, through a tile that stays in it.

use rayon::prelude::*;

const TILE_EDGE: usize = 64;

/// Copies `source`, an array of this shape with its last axis fastest, so that its first axis is
/// fastest. Returns false, and copies nothing, if the sizes do not agree or there are too few axes.
#[must_use]
pub fn reverse_axes(source: &[u8], shape: &[usize], target: &mut [u8]) -> bool {
    let count: usize = shape.iter().product();
    let fits = count > 0 && source.len() == target.len() && source.len().is_multiple_of(count);
    if !fits || shape.len() < 2 {
        return false;
    }
    match source.len() / count {
        1 => reverse::<1>(source, shape, target),
        2 => reverse::<2>(source, shape, target),
        4 => reverse::<4>(source, shape, target),
        8 => reverse::<8>(source, shape, target),
        _ => return false,
    }
    true
}

fn reverse<const BYTES: usize>(source: &[u8], shape: &[usize], target: &mut [u8]) {
    let source = source.as_chunks::<BYTES>().0;
    let target = target.as_chunks_mut::<BYTES>().0;
    let [first, ref middle @ .., last] = *shape else { return };
    let source_plane = source.len() / first;
    let target_plane = source.len() / last;
    target.par_chunks_mut(TILE_EDGE * target_plane).enumerate().for_each(|(slab, target)| {
        let depth = target.len() / target_plane;
        let mut tile = [[[0; BYTES]; TILE_EDGE]; TILE_EDGE];
        for row in 0..source_plane / last {
            let source = &source[row * last + slab * TILE_EDGE..];
            let target = &mut target[reversed_index(row, middle) * first..];
            for start in (0..first).step_by(TILE_EDGE) {
                let width = TILE_EDGE.min(first - start);
                for (run, plane) in tile.iter_mut().zip(start..first) {
                    let source = &source[plane * source_plane..];
                    // With a constant length, many copies can wait for memory at once.
                    match source.first_chunk() {
                        Some(whole) => *run = *whole,
                        None => run[..depth].copy_from_slice(&source[..depth]),
                    }
                }
                for plane in 0..depth.min(TILE_EDGE) {
                    let run = &mut target[plane * target_plane + start..][..width];
                    for (element, tile_row) in run.iter_mut().zip(tile.iter()) {
                        *element = tile_row[plane];
                    }
                }
            }
        }
    });
}

/// An element's offset with the first axis fastest, from that with the last axis fastest.
fn reversed_index(mut offset: usize, shape: &[usize]) -> usize {
    let mut reversed = 0;
    for &length in shape.iter().rev() {
        reversed = reversed * length + offset % length;
        offset /= length;
    }
    reversed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_element_goes_to_its_reversed_index() {
        for shape in [&[70, 3, 130][..], &[65, 64], &[5, 4, 3, 2], &[1, 9, 1]] {
            let count: usize = shape.iter().product();
            let source = Vec::from_iter(0..count as u32);
            let mut target = vec![0_u32; count];
            let bytes = bytemuck::cast_slice_mut(&mut target);
            assert!(reverse_axes(bytemuck::cast_slice(&source), shape, bytes));
            assert!(
                (0..count).all(|offset| target[reversed_index(offset, shape)] == offset as u32)
            );
        }
        assert_eq!(reversed_index(1, &[2, 3, 4]), 6);
    }
}
