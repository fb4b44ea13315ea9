//! Tallies labels that are in host memory, run by run. The twin of kernels/tally.cu.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{Encoding, ExactValues, Grid, Texel, Texels, VoxelBox};

use super::LabelExtent;
use super::sums::{Moments, RankSums, Sums};

/// Chunks of a fixed size, merged in order, give the same sums on any number of threads.
const CHUNK_VOXELS: usize = 1 << 18;

type Tallies<S> = BTreeMap<u16, (LabelExtent, S)>;

/// A whole label layer.
pub struct LabelArray<'a> {
    pub dims: [usize; 3],
    pub labels: &'a [u16],
}

impl<'a> LabelArray<'a> {
    pub fn new(grid: &Grid, labels: &'a Texels) -> Self {
        Self { dims: grid.dims(), labels: bytemuck::cast_slice(labels.as_bytes()) }
    }

    /// The labels' parts within some planes, which may reach past the last.
    pub fn extents(&self, planes: Range<usize>) -> Vec<LabelExtent> {
        self.tally(planes, |_| ()).map(|(extent, ())| extent).collect()
    }

    /// Each label, with the stored values under it.
    pub fn moments(
        &self,
        scan: &Texels,
        encoding: Encoding,
        exact: Option<&ExactValues>,
    ) -> Vec<(LabelExtent, Moments)> {
        match scan {
            Texels::Bits8(texels) => self.moments_of_ranks(texels, encoding),
            Texels::Bits16(texels) => self.moments_of_ranks(texels, encoding),
            Texels::Bits32(texels) => {
                let stored = |offset: usize| {
                    let texel = encoding.decode(texels[offset]);
                    exact.map_or(texel.into(), |exact| exact.stored(offset, texel))
                };
                self.tally(0..self.dims[2], |run| Moments::of(run.map(stored))).collect()
            }
        }
    }

    fn moments_of_ranks<T: Texel>(
        &self,
        texels: &[T],
        encoding: Encoding,
    ) -> Vec<(LabelExtent, Moments)> {
        let tallies = self.tally(0..self.dims[2], |run| RankSums::of(&texels[run], encoding));
        tallies.map(|(extent, sums)| (extent, sums.moments(encoding))).collect()
    }

    /// `sums_of` is given the offsets of each run of one label within a row.
    fn tally<S: Sums>(
        &self,
        planes: Range<usize>,
        sums_of: impl Fn(Range<usize>) -> S + Sync,
    ) -> impl Iterator<Item = (LabelExtent, S)> {
        let [nx, ny, nz] = self.dims;
        let end_row = planes.end.min(nz) * ny;
        let chunk_rows = CHUNK_VOXELS.div_ceil(nx);
        let first_rows = Vec::from_iter((planes.start * ny..end_row).step_by(chunk_rows));
        let of_chunk =
            |&first: &usize| self.tally_rows(first..end_row.min(first + chunk_rows), &sums_of);
        let mut tallies = Tallies::new();
        // A chunk can hold every label, so only a few chunks' tallies are kept at a time.
        for batch in first_rows.chunks(2 * rayon::current_num_threads()) {
            let of_chunks: Vec<_> = batch.par_iter().map(of_chunk).collect();
            for (extent, sums) in of_chunks.into_iter().flat_map(Tallies::into_values) {
                add(&mut tallies, extent, sums);
            }
        }
        tallies.into_values()
    }

    fn tally_rows<S: Sums>(
        &self,
        rows: Range<usize>,
        sums_of: impl Fn(Range<usize>) -> S,
    ) -> Tallies<S> {
        let [nx, ny, _] = self.dims;
        let mut tallies = Tallies::new();
        for row in rows {
            let start = row * nx;
            let [y, z] = [row % ny, row / ny];
            let labels = &self.labels[start..][..nx];
            let mut x = 0;
            while x < nx {
                let label = labels[x];
                let end = x + run_length(&labels[x..]);
                if label != 0 {
                    let bounds = VoxelBox { min: [x, y, z], end: [end, y + 1, z + 1] };
                    let extent = LabelExtent { label, voxels: (end - x) as u64, bounds };
                    add(&mut tallies, extent, sums_of(start + x..start + end));
                }
                x = end;
            }
        }
        tallies
    }
}

/// How many labels equal the first. Most runs are long, so it compares 16 at a time.
fn run_length(labels: &[u16]) -> usize {
    let first = labels[0];
    let blocks = labels.as_chunks::<16>().0;
    let whole = 16 * blocks.iter().take_while(|&&block| block == [first; 16]).count();
    whole + labels[whole..].iter().take_while(|&&label| label == first).count()
}

fn add<S: Sums>(tallies: &mut Tallies<S>, extent: LabelExtent, sums: S) {
    match tallies.entry(extent.label) {
        Entry::Vacant(entry) => _ = entry.insert((extent, sums)),
        Entry::Occupied(entry) => {
            let (all_extent, all_sums) = entry.into_mut();
            all_extent.merge(&extent);
            all_sums.merge(sums);
        }
    }
}
