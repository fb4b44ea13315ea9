//! Passes that read bricks, as they were when the transaction began, into a mask or a field.
//! The twin of kernels/read.cu.

use rayon::prelude::*;
use voxcarve_volume::{BRICK_EDGE, Encoding, Progress, Texel, try_zeros};

use super::layer::{Brick, BrickReader, View, jobs_of_slab, row_at};
use super::selection::{Selector, bits_where};
use super::write::Codec;
use crate::Layer;
use crate::backend::{Channel, FieldShape, Job, MaskShape, Pass};
use crate::error::Result;
use crate::plan::ScanInfo;

pub fn select(info: &ScanInfo, pass: &Pass, scan: View, labels: View) -> Result<Vec<u32>> {
    let shape = MaskShape::new(scan.dims);
    let selector = Selector::new(info, pass);
    let mut mask = try_zeros::<u32>(shape.words())?;
    mask.par_chunks_mut(BRICK_EDGE * shape.plane_words()).enumerate().for_each(|(slab, words)| {
        for index in jobs_of_slab(pass.jobs, slab) {
            let job = &pass.jobs[index];
            let kept = |layer| job.kept().filter(|_| pass.layer == layer);
            let mut voxels = selector.by_place(job);
            if let Some(test) = selector.by_value(&mut voxels) {
                scan.visit(job, kept(Layer::Scan), test);
            }
            if let Some(test) = selector.by_label(&mut voxels) {
                labels.visit(job, kept(Layer::Labels), test);
            }
            for (row, mut voxels) in
                voxels.into_iter().enumerate().filter(|&(_, voxels)| voxels != 0)
            {
                let at @ [x, y, z] = row_at(job.origin(), row);
                if pass.selection.strokes.is_some() {
                    let weights = selector.weigh(index, at);
                    voxels &= bits_where(|i| weights[i] > 0.0);
                }
                words[shape.row(y, z % BRICK_EDGE) + x / 32] |= u32::from(voxels) << (x % 32);
            }
        }
    });
    Ok(mask)
}

pub fn gather(
    scan: View,
    encoding: Encoding,
    jobs: &[Job],
    shape: FieldShape,
    channel: Channel,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let mut values = try_zeros(shape.len())?;
    let bounds = shape.bounds();
    let first_slab = bounds.min[2] / BRICK_EDGE;
    let first_planes = ((first_slab + 1) * BRICK_EDGE).min(bounds.end[2]) - bounds.min[2];
    let (head, tail) = values.split_at_mut(first_planes * shape.plane_len());
    let slabs = rayon::iter::once(head).chain(tail.par_chunks_mut(BRICK_EDGE * shape.plane_len()));
    slabs.enumerate().try_for_each(|(index, planes)| {
        for job in &jobs[jobs_of_slab(jobs, first_slab + index)] {
            let gather = Gather {
                codec: Codec::new(encoding),
                channel,
                shape,
                origin: job.origin(),
                planes,
            };
            scan.visit(job, job.kept(), gather);
        }
        progress.check()
    })?;
    Ok(values)
}

struct Gather<'a> {
    codec: Codec,
    channel: Channel,
    shape: FieldShape,
    origin: [usize; 3],
    /// The field's planes that lie in this brick's slab.
    planes: &'a mut [f32],
}

impl BrickReader for Gather<'_> {
    type Output = ();

    fn read<T: Texel>(self, brick: &Brick<T>) {
        let bounds = self.shape.bounds();
        let planes_before = self.origin[2].saturating_sub(bounds.min[2]);
        for (index, row) in brick.iter().enumerate() {
            let at = row_at(self.origin, index);
            if !bounds.contains(at) {
                continue;
            }
            // Adding zero makes -0 into +0, so that equal values have equal bits.
            let values = row.map(|texel| self.codec.decode(texel) + 0.0);
            let values = match self.channel {
                Channel::Value | Channel::Label => values,
                Channel::FiniteOrZero => {
                    values.map(|value| if value.is_finite() { value } else { 0.0 })
                }
                Channel::IsFinite => values.map(|value| f32::from(value.is_finite())),
            };
            let offset = self.shape.offset_of(at) - planes_before * self.shape.plane_len();
            self.planes[offset..][..BRICK_EDGE].copy_from_slice(&values);
        }
    }
}
