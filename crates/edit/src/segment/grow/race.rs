use std::cmp::Reverse;
use std::collections::BinaryHeap;

use voxcarve_volume::{Cancelled, Progress};

use super::appearance::Appearance;
use super::image::Image;

/// What it costs, in voxels of travel, to enter a voxel that does not suit a label at all.
const UNSUITED_COST: f32 = 5.0;

/// What it costs to climb or descend one unit of noise.
const EDGE_COST: f32 = 4.0;

/// Gives each unlabelled voxel the label that reaches it first (Dijkstra's algorithm).
pub(super) fn race(
    image: &Image,
    appearance: &Appearance,
    labels: &mut [u16],
    progress: &Progress,
) -> Result<(), Cancelled> {
    let lengths = image.closeness().map(|closeness| 1.0 / closeness.sqrt());
    let mut arrivals: Vec<f32> =
        labels.iter().map(|&label| if label == 0 { f32::MAX } else { 0.0 }).collect();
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
        advance(offset, 0.0, labels, &mut front);
    }
    let mut reached = 0;
    while let Some(Reverse((now, offset))) = front.pop() {
        if reached % 4096 == 0 {
            progress.report(reached, open)?;
        }
        reached += usize::from(advance(offset, f32::from_bits(now), labels, &mut front));
    }
    progress.check()
}

/// Unlabels the islands that hold no seed.
pub(super) fn drop_unseeded(image: &Image, seeds: &[u16], labels: &mut Vec<u16>) {
    let mut kept = seeds.to_vec();
    let mut waiting: std::collections::VecDeque<_> =
        (0..seeds.len()).filter(|&offset| seeds[offset] != 0).collect();
    while let Some(offset) = waiting.pop_front() {
        image.lattice.each_neighbour(offset, |next, _| {
            if kept[next] == 0 && labels[next] == kept[offset] {
                kept[next] = labels[next];
                waiting.push_back(next);
            }
        });
    }
    *labels = kept;
}
