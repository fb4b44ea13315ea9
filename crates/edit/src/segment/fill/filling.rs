//! The voxels that all bodies fill, and the label that each gets.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, Progress, VoxelBox, try_reserve, try_zeros};

use super::bodies::Body;
use super::loft::Loft;
use super::shape::Run;
use super::stack::Stack;
use crate::SegmentError;
use crate::backend::{FieldShape, MaskShape};

/// Voxels along x that one body fills.
#[derive(Clone, Copy)]
struct FilledRun {
    run: Run,
    label: u16,
    body: usize,
}

/// A voxel that a body shares with one of another label.
struct Claim {
    body: usize,
    voxel: [usize; 3],
    depth_mm: f32,
}

/// The voxels that filling would add, including any that already have a label.
pub(crate) struct Filling {
    /// The runs of each z. Where they overlap, the last counts.
    slices: Vec<Vec<FilledRun>>,
    pub bounds: VoxelBox,
    /// The label of all the voxels, if they have the same.
    pub only_label: Option<u16>,
}

impl Filling {
    /// `bodies` are in the order of their labels, and `depth` is the number of slices across z.
    pub(super) fn new(
        bodies: &[(u16, Body)],
        depth: usize,
        progress: &Progress,
    ) -> Result<Self, SegmentError> {
        let done = AtomicUsize::new(0);
        let voxels_of = |(_, body): &(u16, Body)| {
            let voxels = Loft::new(body)?.voxels(progress)?;
            let done = done.fetch_add(1, Relaxed);
            progress.report(done, bodies.len())?;
            Ok(voxels)
        };
        let stacks: Result<Vec<Stack>, SegmentError> = bodies.par_iter().map(voxels_of).collect();
        let mut slices = vec![Vec::new(); depth];
        for (body, (stack, &(label, _))) in stacks?.into_iter().zip(bodies).enumerate() {
            for (z, shape) in stack.0 {
                try_reserve(&mut slices[z], shape.runs().len())?;
                slices[z].extend(shape.runs().iter().map(|&run| FilledRun { run, label, body }));
            }
        }
        let first_label = bodies.first().map(|&(label, _)| label);
        let only_label = first_label.filter(|&first| bodies.iter().all(|body| body.0 == first));
        let mut filling = Self { bounds: bounds_of(&slices), slices, only_label };
        if only_label.is_none() {
            filling.settle_overlaps(bodies, progress)?;
        }
        Ok(filling)
    }

    /// The voxels as a bit mask.
    pub fn mask(&self, shape: MaskShape) -> Result<Vec<u32>, OutOfMemory> {
        let mut words = try_zeros(shape.words())?;
        words.par_chunks_mut(shape.plane_words()).zip(&self.slices).for_each(|(words, runs)| {
            for FilledRun { run, .. } in runs {
                let row: &mut [u32] = &mut words[shape.row(run.row as usize, 0)..];
                for index in run.start / 32..=(run.end - 1) / 32 {
                    let first = (run.start - 32 * index).max(0);
                    let last = (run.end - 1 - 32 * index).min(31);
                    row[index as usize] |= u32::MAX << first & u32::MAX >> (31 - last);
                }
            }
        });
        Ok(words)
    }

    /// Their labels, as the values of a field around [`Self::bounds`].
    pub fn field(&self, shape: FieldShape) -> Result<Vec<f32>, OutOfMemory> {
        let mut values = try_zeros(shape.len())?;
        let first_z = self.bounds.min[2];
        let planes = values.par_chunks_mut(shape.plane_len());
        planes.zip(&self.slices[first_z..]).for_each(|(values, runs)| {
            for &FilledRun { run, label, .. } in runs {
                let start = shape.offset_of([run.start as usize, run.row as usize, first_z]);
                values[start..][..run.len()].fill(label.into());
            }
        });
        Ok(values)
    }

    /// Gives each voxel that several labels fill to the one that it is deepest in. Such voxels are few,
    /// so their depths are found again rather than all depths kept.
    fn settle_overlaps(
        &mut self,
        bodies: &[(u16, Body)],
        progress: &Progress,
    ) -> Result<(), SegmentError> {
        let of_slices = self.slices.par_iter_mut().enumerate().map(|(z, runs)| claims(z, runs));
        let mut of_bodies = BTreeMap::<usize, Vec<Claim>>::new();
        for claim in of_slices.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            let claims = of_bodies.entry(claim.body).or_default();
            try_reserve(claims, 1)?;
            claims.push(claim);
        }
        of_bodies.par_iter_mut().try_for_each(|(&body, claims)| {
            progress.check()?;
            let loft = Loft::new(&bodies[body].1)?;
            claims.iter_mut().for_each(|claim| claim.depth_mm = loft.depth_mm(claim.voxel));
            Ok::<_, SegmentError>(())
        })?;

        let mut claims = Vec::new();
        try_reserve(&mut claims, of_bodies.values().map(Vec::len).sum())?;
        claims.extend(of_bodies.into_values().flatten());
        claims.par_sort_unstable_by(|a, b| {
            a.voxel.cmp(&b.voxel).then(b.depth_mm.total_cmp(&a.depth_mm)).then(a.body.cmp(&b.body))
        });
        for on_voxel in claims.chunk_by(|a, b| a.voxel == b.voxel) {
            let Claim { body, voxel: [x, y, z], .. } = on_voxel[0];
            let run = Run { row: y as i32, start: x as i32, end: x as i32 + 1 };
            try_reserve(&mut self.slices[z], 1)?;
            self.slices[z].push(FilledRun { run, label: bodies[body].0, body });
        }
        Ok(())
    }
}

fn bounds_of(slices: &[Vec<FilledRun>]) -> VoxelBox {
    let of_slice = |(z, runs): (usize, &Vec<FilledRun>)| {
        let box_of = |FilledRun { run, .. }: &FilledRun| VoxelBox {
            min: [run.start as usize, run.row as usize, z],
            end: [run.end as usize, run.row as usize + 1, z + 1],
        };
        runs.iter().map(box_of).fold(VoxelBox::EMPTY, |all, one| all.union(&one))
    };
    slices.par_iter().enumerate().map(of_slice).reduce(|| VoxelBox::EMPTY, |a, b| a.union(&b))
}

/// A claim for each body on each voxel of one slice that two labels fill. Depths are added later.
fn claims(z: usize, runs: &mut [FilledRun]) -> Result<Vec<Claim>, OutOfMemory> {
    runs.sort_unstable_by_key(|filled| (filled.run, filled.body));
    let mut claims = Vec::new();
    for (index, one) in runs.iter().enumerate() {
        let Run { row, end, .. } = one.run;
        let overlaps = |other: &&FilledRun| other.run.row == row && other.run.start < end;
        let overlapping = runs[index + 1..].iter().take_while(overlaps);
        for other in overlapping.filter(|other| other.label != one.label) {
            for x in other.run.start..other.run.end.min(end) {
                let voxel = [x as usize, row as usize, z];
                try_reserve(&mut claims, 2)?;
                claims.extend([one.body, other.body].map(|body| Claim {
                    body,
                    voxel,
                    depth_mm: 0.0,
                }));
            }
        }
    }
    Ok(claims)
}
