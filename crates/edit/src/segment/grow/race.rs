use std::cmp::Reverse;
use std::collections::BinaryHeap;

use voxcarve_volume::{OutOfMemory, Progress, try_collect, try_copy, try_reserve};

use super::appearance::Appearance;
use super::image::Image;
use crate::SegmentError;

/// What it costs, in voxels of travel, to enter a voxel that does not suit a label at all.
const UNSUITED_COST: f32 = 5.0;

/// What it costs to climb or descend one unit of noise.
const EDGE_COST: f32 = 4.0;

const NEIGHBOURS: usize = 6;

/// Gives each unlabelled voxel the label that reaches it first (Dijkstra's algorithm).
pub(super) fn race(
    image: &Image,
    appearance: &Appearance,
    labels: &mut [u16],
    progress: &Progress,
) -> Result<(), SegmentError> {
    let lengths = image.closeness().map(|closeness| 1.0 / closeness.sqrt());
    let mut arrivals =
        try_collect(labels.iter().map(|&label| if label == 0 { f32::MAX } else { 0.0 }))?;
    let mut front = BinaryHeap::new();
    let mut advance = |offset: usize, now: f32, labels: &mut [u16], front: &mut BinaryHeap<_>| {
        if now != arrivals[offset] {
            return false;
        }
        let label = labels[offset];
        image.lattice.each_neighbour(offset, |next, axis| {
            if arrivals[next] <= now {
                return;
            }
            let step = (image.values[next] - image.values[offset]).abs();
            let unsuited = (1.0 - appearance.suits(label, next)).powi(8);
            // A step to or from NaN takes NaN, which is never earlier.
            let arrival = now + lengths[axis] * (1.0 + UNSUITED_COST * unsuited) + EDGE_COST * step;
            if arrival < arrivals[next] {
                arrivals[next] = arrival;
                labels[next] = label;
                // Floats that are not negative order as their bits do.
                front.push(Reverse((arrival.to_bits(), next)));
            }
        });
        true
    };
    let open = labels.iter().filter(|&&label| label == 0).count();
    for offset in 0..labels.len() {
        make_room(&mut front)?;
        advance(offset, 0.0, labels, &mut front);
    }
    let mut reached = 0;
    while let Some(Reverse((now, offset))) = front.pop() {
        if reached % 4096 == 0 {
            progress.report(reached, open)?;
        }
        make_room(&mut front)?;
        reached += usize::from(advance(offset, f32::from_bits(now), labels, &mut front));
    }
    Ok(progress.check()?)
}

/// Makes sure that a voxel's neighbours can join the front.
#[inline]
fn make_room<T: Ord>(front: &mut BinaryHeap<T>) -> Result<(), OutOfMemory> {
    if front.capacity() - front.len() < NEIGHBOURS {
        let mut entries = std::mem::take(front).into_vec();
        try_reserve(&mut entries, NEIGHBOURS)?;
        *front = entries.into();
    }
    Ok(())
}

/// Unlabels the islands that hold no seed.
pub(super) fn drop_unseeded(
    image: &Image,
    seeds: &[u16],
    labels: &mut Vec<u16>,
) -> Result<(), OutOfMemory> {
    let mut kept = try_copy(seeds)?;
    let mut front = Vec::new();
    let mut next_front = Vec::new();
    for seed in (0..seeds.len()).filter(|&offset| seeds[offset] != 0) {
        front.push(seed);
        // Breadth first, since a front is far smaller than the path of a depth-first search.
        while !front.is_empty() {
            for offset in front.drain(..) {
                try_reserve(&mut next_front, NEIGHBOURS)?;
                image.lattice.each_neighbour(offset, |next, _| {
                    if kept[next] == 0 && labels[next] == kept[offset] {
                        kept[next] = labels[next];
                        next_front.push(next);
                    }
                });
            }
            std::mem::swap(&mut front, &mut next_front);
        }
    }
    *labels = kept;
    Ok(())
}
