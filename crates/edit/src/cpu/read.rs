//! The pass that reads bricks, as they were when the transaction began, into a mask.
//! The twin of `select` in kernels/read.cu.

use rayon::prelude::*;
use voxcarve_volume::{BRICK_EDGE, try_zeros};

use super::layer::{View, jobs_of_slab, row_at};
use super::selection::{Selector, bits_where};
use crate::Layer;
use crate::backend::{Mask, MaskBox, Pass, Scratch};
use crate::error::Result;
use crate::plan::ScanInfo;

pub fn select(info: &ScanInfo, pass: &Pass, scan: View, labels: View) -> Result<Mask> {
    let within = MaskBox::around(pass.selection.bounds, scan.dims);
    let shape = within.shape();
    let [first_x, first_y, first_z] = within.bounds().min;
    let selector = Selector::new(info, pass);
    let mut mask = try_zeros::<u32>(shape.words())?;
    // Each task takes the planes of one slab of bricks.
    let first_planes = (BRICK_EDGE - first_z % BRICK_EDGE).min(shape.dims()[2]);
    let (head, tail) = mask.split_at_mut(first_planes * shape.plane_words());
    let slabs =
        rayon::iter::once(head).chain(tail.par_chunks_mut(BRICK_EDGE * shape.plane_words()));
    slabs.enumerate().for_each(|(index, words)| {
        let slab = first_z / BRICK_EDGE + index;
        let slab_z = first_z.max(slab * BRICK_EDGE);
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
                let word = shape.row(y - first_y, z - slab_z) + (x - first_x) / 32;
                words[word] |= u32::from(voxels) << (x % 32);
            }
        }
    });
    Ok(Mask { within, words: Scratch::Host(mask) })
}
