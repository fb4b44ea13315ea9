//! Tallies labels on the host, in chunks of rows and run by run. The twin of kernels/tally.cu.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{Encoding, ExactValues, Texels, VoxelBox, with_texels};

use super::LabelExtent;
use super::sums::{Moments, RankSums, Sums};

/// Chunks of a fixed size, merged in order, give the same sums on any number of threads.
const CHUNK_VOXELS: usize = 1 << 18;

/// A chunk can hold every label, so only this many chunks' tallies are kept at a time.
const CHUNKS_PER_THREAD: usize = 4;

type Tallies<S> = BTreeMap<u16, (LabelExtent, S)>;

/// The labels and texels of the voxels from an offset on.
pub struct Part<'a> {
    pub first_offset: usize,
    pub labels: Cow<'a, [u16]>,
    pub texels: Cow<'a, Texels>,
}

/// The parts of a whole layer's labels within some planes, which may reach past the last.
pub fn extents(dims: [usize; 3], labels: &[u16], planes: Range<usize>) -> Vec<LabelExtent> {
    let tallies = tally(dims, planes, |offsets| tally_chunk(dims, offsets, labels, 0, |_| ()));
    tallies.map(|(extent, ())| extent).collect()
}

/// Each label, with the stored values under it. `part_with` gives a part that has some offsets.
pub fn moments<'a>(
    dims: [usize; 3],
    encoding: Encoding,
    exact: Option<&ExactValues>,
    part_with: &(dyn Fn(Range<usize>) -> Part<'a> + Sync),
) -> Vec<(LabelExtent, Moments)> {
    if encoding.texel_bytes() < size_of::<f32>() {
        let tallies = tally(dims, 0..dims[2], |offsets| {
            let Part { first_offset, labels, texels } = part_with(offsets.clone());
            with_texels!(&*texels, texels => {
                let sums_of = |run: Range<usize>| RankSums::of(&texels[run], encoding);
                tally_chunk(dims, offsets, &labels, first_offset, sums_of)
            })
        });
        return tallies.map(|(extent, sums)| (extent, sums.moments(encoding))).collect();
    }
    let tallies = tally(dims, 0..dims[2], |offsets| {
        let Part { first_offset, labels, texels } = part_with(offsets.clone());
        let stored = |index: usize| {
            let texel = encoding.decode(texels.bits(index));
            exact.map_or(texel.into(), |exact| exact.stored(first_offset + index, texel))
        };
        tally_chunk(dims, offsets, &labels, first_offset, |run| Moments::of(run.map(stored)))
    });
    tallies.collect()
}

/// `of_chunk` is given the offsets of whole rows.
fn tally<S: Sums>(
    [nx, ny, nz]: [usize; 3],
    planes: Range<usize>,
    of_chunk: impl Fn(Range<usize>) -> Tallies<S> + Sync,
) -> impl Iterator<Item = (LabelExtent, S)> {
    let end = planes.end.min(nz) * ny * nx;
    let chunk_voxels = CHUNK_VOXELS.next_multiple_of(nx);
    let starts = Vec::from_iter((planes.start * ny * nx..end).step_by(chunk_voxels));
    let mut tallies = Tallies::new();
    for batch in starts.chunks(CHUNKS_PER_THREAD * rayon::current_num_threads()) {
        let chunks = batch.par_iter().map(|&start| start..end.min(start + chunk_voxels));
        let of_chunks: Vec<_> = chunks.map(&of_chunk).collect();
        for (extent, sums) in of_chunks.into_iter().flat_map(Tallies::into_values) {
            add(&mut tallies, extent, sums);
        }
    }
    tallies.into_values()
}

/// `labels` start at `first_offset`. `sums_of` is given the indices in them of each run of one label
/// within a row.
fn tally_chunk<S: Sums>(
    [nx, ny, _]: [usize; 3],
    offsets: Range<usize>,
    labels: &[u16],
    first_offset: usize,
    sums_of: impl Fn(Range<usize>) -> S,
) -> Tallies<S> {
    let mut tallies = Tallies::new();
    for row in offsets.start / nx..offsets.end / nx {
        let start = row * nx - first_offset;
        let [y, z] = [row % ny, row / ny];
        let labels = &labels[start..][..nx];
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
