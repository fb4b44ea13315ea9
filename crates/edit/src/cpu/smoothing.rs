//! From masks to fields and back, and the vote between labels. The twin of kernels/smoothing.cu.

use rayon::prelude::*;
use voxcarve_volume::{BRICK_EDGE, Progress, try_zeros};

use super::Cpu;
use super::selection::bits_where;
use crate::backend::{
    Field, FieldShape, Fields, FirstValues, Mask, MaskBox, Scratch, Smoothing, Votes,
};
use crate::error::Result;

impl Smoothing for Cpu {
    fn field_of_mask(&mut self, mask: &Mask, shape: FieldShape, value: f32) -> Result<Field> {
        let min = shape.bounds().min;
        let mut values = try_zeros::<f32>(shape.len())?;
        values.par_chunks_mut(shape.plane_len()).enumerate().for_each(|(z, plane)| {
            for (y, row) in plane.chunks_mut(shape.pitch()).enumerate() {
                for (part, x) in row.chunks_mut(BRICK_EDGE).zip((min[0]..).step_by(BRICK_EDGE)) {
                    let bits = mask.bits_from([x, min[1] + y, min[2] + z]) as u16;
                    if bits != 0 {
                        for (i, voxel) in part.iter_mut().enumerate() {
                            *voxel = if bits >> i & 1 == 1 { value } else { 0.0 };
                        }
                    }
                }
            }
        });
        Ok(Field { shape, values: Scratch::Host(values) })
    }

    fn field_of_label(&mut self, labels: &FirstValues, label: u16) -> Result<Field> {
        let mut field = self.gather(labels, &Progress::default())?;
        field.values.host_mut().par_chunks_mut(1 << 16).for_each(|values| {
            values.iter_mut().for_each(|value| *value = f32::from(*value == f32::from(label)));
        });
        Ok(field)
    }

    fn mask_of_field(&mut self, field: &Field) -> Result<Mask> {
        let shape = field.shape;
        let bounds = shape.bounds();
        let within = MaskBox::around(bounds, self.scan.grid.dims());
        let first_x = within.bounds().min[0];
        let mut mask = try_zeros::<u32>(within.shape().words())?;
        let of_mask = mask.par_chunks_mut(within.shape().row_words());
        of_mask.zip(field.values.host().par_chunks(shape.pitch())).for_each(|(words, row)| {
            for (part, x) in row.chunks(BRICK_EDGE).zip((bounds.min[0]..).step_by(BRICK_EDGE)) {
                let bits = bits_where(|i| x + i < bounds.end[0] && part[i] >= 0.5);
                words[(x - first_x) / 32] |= u32::from(bits) << (x % 32);
            }
        });
        Ok(Mask { within, words: Scratch::Host(mask) })
    }

    fn vote(&mut self, votes: &mut Votes, means: &Field, label: u16) -> Result<()> {
        let shape = votes.means.shape;
        let min = shape.bounds().min;
        let shared = shape.bounds().intersection(&means.shape.bounds());
        if shared.is_empty() {
            return Ok(());
        }
        let [width, _, depth] = shared.size();
        let first = (shared.min[2] - min[2]) * shape.plane_len();
        let planes = first..first + depth * shape.plane_len();
        let greatest =
            votes.means.values.host_mut()[planes.clone()].par_chunks_mut(shape.plane_len());
        let winners = votes.labels.values.host_mut()[planes].par_chunks_mut(shape.plane_len());
        let values = means.values.host();
        let means_shape = means.shape;
        greatest.zip(winners).zip(shared.min[2]..shared.end[2]).for_each(
            |((greatest, winners), z)| {
                for y in shared.min[1]..shared.end[1] {
                    let start = shape.offset_of([shared.min[0], y, min[2]]);
                    let row = &values[means_shape.offset_of([shared.min[0], y, z])..][..width];
                    let voxels = greatest[start..].iter_mut().zip(&mut winners[start..]);
                    for ((greatest, winner), &mean) in voxels.zip(row) {
                        if mean > *greatest {
                            *greatest = mean;
                            *winner = f32::from(label);
                        }
                    }
                }
            },
        );
        Ok(())
    }
}
