//! Which segment of one file is compared with which of the other.
//!
//! A program moves a segment to another layer when it comes to overlap, so two files of the same
//! segments may differ in their layers. But 3D Slicer numbers each layer from 1, so a number alone
//! does not always name a segment.

use std::collections::{BTreeMap, BTreeSet};

/// A layer of each file. `None` is one that the file does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LayerPair {
    pub own: Option<usize>,
    pub reference: Option<usize>,
}

/// Takes the numbers that have voxels in each layer. Returns the layers to compare, each with the
/// numbers whose rows it gives.
pub(super) fn pair_segments(
    own: &[BTreeSet<u32>],
    reference: &[BTreeSet<u32>],
) -> BTreeMap<LayerPair, BTreeSet<u32>> {
    // Even files with no labels must be shown to fit each other.
    let first = LayerPair { own: Some(0), reference: Some(0) };
    let mut pairs = BTreeMap::from([(first, BTreeSet::new())]);
    let numbers = BTreeSet::from_iter(own.iter().chain(reference).flatten());
    for &number in numbers {
        let mut add = |pair| pairs.entry(pair).or_default().insert(number);
        let in_own = layers_with(number, own);
        let in_reference = layers_with(number, reference);
        if let (&[own], &[reference]) = (&in_own[..], &in_reference[..]) {
            add(LayerPair { own: Some(own), reference: Some(reference) });
            continue;
        }
        for layer in in_own.into_iter().chain(in_reference) {
            let among = |layers: &[_]| (layer < layers.len()).then_some(layer);
            add(LayerPair { own: among(own), reference: among(reference) });
        }
    }
    pairs
}

fn layers_with(number: u32, layers: &[BTreeSet<u32>]) -> Vec<usize> {
    (0..layers.len()).filter(|&layer| layers[layer].contains(&number)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_finds_its_layer_unless_several_have_it() {
        let own = [[1, 2].into(), [3].into(), [1].into()];
        let reference = [[1, 3, 4].into(), [2].into()];
        let pairs = pair_segments(&own, &reference).into_iter();
        let found =
            pairs.map(|(pair, numbers)| (pair.own, pair.reference, Vec::from_iter(numbers)));
        let expected = [
            (Some(0), Some(0), vec![1, 4]),
            (Some(0), Some(1), vec![2]),
            (Some(1), Some(0), vec![3]),
            (Some(2), None, vec![1]),
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
