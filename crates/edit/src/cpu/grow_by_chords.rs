//! Growth by a ball's chords. It gives the bits of `spread_chords` in kernels/grow.cu.
//!
//! Spreading each row along its own chord would repeat most of the work. Rows are instead added to
//! one sum, longest chord first, and the sum is spread by the difference to the next chord's length.

use voxcarve_volume::{Progress, try_zeros};

use super::for_each_chunk;
use crate::backend::MaskShape;
use crate::error::Result;
use crate::plan::Chord;

/// Chords are taken in batches that grow by this factor, so that a row which fills up stops early.
const BATCH_GROWTH: usize = 16;

pub fn grow(
    shape: MaskShape,
    mask: &[u32],
    chords: &[Chord],
    progress: &Progress,
) -> Result<Vec<u32>> {
    let [nx, ny, nz] = shape.dims();
    let row_words = shape.row_words();
    let last_word_bits = u32::MAX >> (row_words * 32 - nx);
    let mut has_voxels = try_zeros::<bool>(ny * nz)?;
    for (has_voxels, row) in has_voxels.iter_mut().zip(mask.chunks(row_words)) {
        *has_voxels = row.iter().any(|&word| word != 0);
    }
    let farthest_back = chords.iter().map(|chord| chord.first.unsigned_abs()).max().unwrap_or(0);
    let mut grown = try_zeros(mask.len())?;
    for_each_chunk(&mut grown, shape.plane_words(), progress, |z, plane| {
        let mut sum = RowSum::new(usize::from(farthest_back).div_ceil(32), row_words);
        for (y, row) in plane.chunks_mut(row_words).enumerate() {
            let source = |chord: &Chord| {
                let y = y.checked_add_signed((-chord.dy).into()).filter(|&y| y < ny)?;
                let z = z.checked_add_signed((-chord.dz).into()).filter(|&z| z < nz)?;
                has_voxels[z * ny + y].then(|| &mask[shape.row(y, z)..][..row_words])
            };
            let mut waiting = chords;
            let mut batch_len = BATCH_GROWTH;
            while !waiting.is_empty() && progress.check().is_ok() {
                let (batch, rest) = waiting.split_at(batch_len.min(waiting.len()));
                for chord in batch {
                    if let Some(source) = source(chord) {
                        sum.add(source, chord);
                    }
                }
                sum.drain_into(row);
                row[row_words - 1] &= last_word_bits;
                if row.iter().map(|word| word.count_ones() as usize).sum::<usize>() == nx {
                    break;
                }
                waiting = rest;
                batch_len *= BATCH_GROWTH;
            }
        }
    })?;
    Ok(grown)
}

/// A union of rows that have yet to be spread toward higher x.
struct RowSum {
    /// Words before the row's first, for bits that were moved out of it and may spread back in.
    lead_words: usize,
    words: Vec<u32>,
    copy: Vec<u32>,
    /// How far the words have yet to spread, or `None` if they are empty.
    pending: Option<usize>,
}

impl RowSum {
    fn new(lead_words: usize, row_words: usize) -> Self {
        let words = vec![0; lead_words + row_words];
        Self { lead_words, copy: words.clone(), words, pending: None }
    }

    /// The chord must be no longer than the last one.
    #[inline]
    fn add(&mut self, row: &[u32], chord: &Chord) {
        if let Some(pending) = self.pending.replace(chord.length()) {
            self.spread(pending - chord.length());
        }
        let shift = (self.lead_words * 32).wrapping_add_signed(chord.first.into());
        or_shifted(&mut self.words, row, shift);
    }

    fn drain_into(&mut self, row: &mut [u32]) {
        let Some(pending) = self.pending.take() else { return };
        self.spread(pending);
        or_shifted(row, &self.words[self.lead_words..], 0);
        self.words.fill(0);
    }

    /// Sets the `steps` bits after each set bit, doubling the length that is done each time.
    #[inline]
    fn spread(&mut self, steps: usize) {
        let mut done = 0;
        while done < steps {
            let shift = (done + 1).min(steps - done);
            self.copy.copy_from_slice(&self.words);
            or_shifted(&mut self.words, &self.copy, shift);
            done += shift;
        }
    }
}

/// Adds the bits of `from`, moved toward higher x, as far as they fit.
#[inline]
fn or_shifted(to: &mut [u32], from: &[u32], shift: usize) {
    let Some(to) = to.get_mut(shift / 32..) else { return };
    let bits = shift % 32;
    to.iter_mut().zip(from).for_each(|(to, from)| *to |= from << bits);
    if bits > 0 {
        to.iter_mut().skip(1).zip(from).for_each(|(to, from)| *to |= from >> (32 - bits));
    }
}
