//! The size of each label, the values under it, and what has changed since it was opened.

use std::collections::BTreeMap;

use voxcarve_edit::{Action, Edit, HistoryBudget, LabelStats, Layer, Options, Region};
use voxcarve_volume::{Encoding, Scaling, Texels, Volume, VoxelBox};

use super::random::Random;
use super::rig::{Rig, Route, assert_same, cubes, differing, speckled};

/// The offsets of each label's voxels.
fn offsets_by_label(labels: &Texels) -> BTreeMap<u16, Vec<usize>> {
    let mut offsets = BTreeMap::<u16, Vec<usize>>::new();
    for offset in (0..labels.len()).filter(|&offset| labels.bits(offset) != 0) {
        offsets.entry(labels.bits(offset) as u16).or_default().push(offset);
    }
    offsets
}

fn assert_measured(rig: &mut Rig) {
    let grid = *rig.grid();
    let scan = Volume::new(grid, rig.encoding(), rig.scaling(), rig.scan()).unwrap();
    let labels = rig.shown(Layer::Labels);
    let expected = offsets_by_label(&labels);
    let rows = rig.label_stats().unwrap();
    let extents = rig.label_extents().unwrap();
    assert_eq!([rows.len(), extents.len()], [expected.len(); 2]);
    let voxels = Vec::from_iter(grid.bounds().voxels());
    for ((row, extent), (label, offsets)) in rows.iter().zip(&*extents).zip(expected) {
        let box_at = |&at: &usize| VoxelBox { min: voxels[at], end: voxels[at].map(|at| at + 1) };
        let bounds = offsets.iter().map(box_at).fold(VoxelBox::EMPTY, |a, b| a.union(&b));
        let size = (label, offsets.len() as u64, bounds);
        assert_eq!((row.label, row.voxels, row.bounds), size);
        assert_eq!((extent.label, extent.voxels, extent.bounds), size);
        assert_eq!(row.ml, offsets.len() as f64 * grid.voxel_ml());
        let values = offsets.iter().map(|&offset| scan.value_at(offset));
        assert_describes(row, &Vec::from_iter(values.filter(|value| value.is_finite())));
    }
    if scan.encoding().texel_bytes() < 4 {
        let on_host = voxcarve_edit::label_stats(&scan, bytemuck::cast_slice(labels.as_bytes()));
        assert!(rows == on_host.unwrap(), "sums of integers are the same on every path");
    }
}

fn assert_describes(row: &LabelStats, values: &[f64]) {
    assert_eq!(row.min, values.iter().copied().reduce(f64::min));
    assert_eq!(row.max, values.iter().copied().reduce(f64::max));
    if values.is_empty() {
        return assert_eq!([row.mean, row.std], [None; 2]);
    }
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let std = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    let slack = 1e-10 * std + 1e-11 * mean.abs();
    assert!((row.mean.unwrap() - mean).abs() <= slack, "{row:?} should have mean {mean}");
    assert!((row.std.unwrap() - std).abs() <= slack, "{row:?} should have std {std}");
}

fn ragged_labels_are_measured_through_edits_and_undo(route: Route) {
    let falling = Scaling { slope: -0.37, intercept: 10.0 };
    let cases = [
        ([61, 19, 50], Encoding::I16Flipped, falling),
        ([181, 9, 17], Encoding::U8, falling),
        ([35, 33, 37], Encoding::F32, falling),
        ([47, 20, 9], Encoding::I16, Scaling::IDENTITY),
        ([70, 41, 1], Encoding::I8, Scaling::IDENTITY),
        ([1, 37, 35], Encoding::I32InF32, Scaling::IDENTITY),
    ];
    for (seed, (dims, encoding, scaling)) in (500..).zip(cases) {
        let mut random = Random::new(seed, dims, encoding, scaling);
        let mut rig = Rig::new(route, &random.volume);
        assert_measured(&mut rig);
        rig.write_labels(&random.labels());
        for _ in 0..6 {
            assert_measured(&mut rig);
            let label = random.below(3) as u16 * 300;
            rig.begin().unwrap();
            rig.update(&Edit::new("Paint", random.region(0), Action::Paint(label))).unwrap();
            assert_measured(&mut rig);
            match random.below(3) {
                0 => _ = rig.cancel().unwrap(),
                1 => _ = rig.commit().and_then(|_| rig.undo()).unwrap(),
                _ => _ = rig.commit().and_then(|_| rig.apply(&random.edit())).unwrap(),
            }
        }
    }
}

/// Neighbours all differ, and some labels lie only on values that are not finite.
fn ragged_volumes_with_every_label_are_measured(route: Route) {
    for encoding in [Encoding::U16, Encoding::F32] {
        let scan = Random::new(7, [67, 41, 29], encoding, Scaling::IDENTITY).volume;
        let mut rig = Rig::new(route, &scan);
        let labels = (0..scan.grid().voxel_count()).map(|offset| (offset * 40_503) as u16);
        rig.write_labels(&Vec::from_iter(labels).into());
        assert_eq!(rig.label_extents().unwrap().len(), 65_535);
        assert_measured(&mut rig);
    }
}

/// Sums of squares overflow 32 bits at once here, and a small spread is lost in a large mean.
fn large_values_with_a_small_spread_keep_their_precision(route: Route) {
    for (encoding, low) in [(Encoding::U16, 65_533.0), (Encoding::F32, -16_777_216.0)] {
        let grid = cubes([128, 64, 33]);
        let scan = Volume::from_fn(grid, encoding, |[x, _, z]| low + (x % 2 * 2 * z.min(1)) as f64);
        let mut rig = Rig::new(route, &scan);
        rig.write_labels(
            &Vec::from_iter(grid.bounds().voxels().map(|at| 1 + at[2].min(1) as u16)).into(),
        );
        let [flat, striped] = rig.label_stats().unwrap()[..] else {
            panic!("there are two labels")
        };
        assert_eq!([flat.mean, flat.std], [Some(low), Some(0.0)]);
        assert!((striped.mean.unwrap() - (low + 1.0)).abs() < 1e-6, "{striped:?}");
        assert!((striped.std.unwrap() - 1.0).abs() < 1e-8, "{striped:?}");
    }
}

/// The budget drops the oldest steps, but the copies of the opened labels must be kept.
fn ragged_changes_to_labels_are_counted_from_the_opened_ones(route: Route) {
    let mut random = Random::new(600, [61, 35, 18], Encoding::U8, Scaling::IDENTITY);
    let budget = HistoryBudget { device_bytes: 200_000, host_bytes: 60_000 };
    let mut rig = Rig::with_options(route, &random.volume, Options::default().with_history(budget));
    let mut opened = rig.shown(Layer::Labels);
    for round in 0..60 {
        if round == 30 {
            opened = random.labels();
            rig.write_labels(&opened);
            rig.mark_labels_opened();
            assert_eq!(rig.labels_changed_since_open().unwrap(), 0);
        }
        if round == 30 || random.below(5) == 0 {
            rig.undo().unwrap();
        }
        let paint = Action::Paint(random.below(3) as u16);
        rig.begin().unwrap();
        rig.update(&Edit::new("Paint", random.region(0), paint)).unwrap();
        let changed = differing(&opened, &rig.shown(Layer::Labels)).len() as u64;
        assert_eq!(rig.labels_changed_since_open().unwrap(), changed);
        assert_same(rig.opened_labels().unwrap().texels(), &opened, "the opened labels");
        rig.commit().unwrap();
        assert_eq!(rig.labels_changed_since_open().unwrap(), changed);
    }
    assert!(rig.dropped_steps() > 0);
    assert_eq!(rig.changed_since_open().unwrap(), 0);
}

fn extents_are_counted_again_only_after_a_write_to_the_labels(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([20; 3])));
    let ball = Region::ball([9.0; 3], 1.0);
    rig.apply(&Edit::new("Paint", ball.clone(), Action::Paint(2))).unwrap();
    let first = rig.label_extents().unwrap();
    assert_eq!(first[0].voxels, 7);
    rig.apply(&Edit::new("Carve", ball, Action::Set(0.0))).unwrap();
    assert!(std::sync::Arc::ptr_eq(&first, &rig.label_extents().unwrap()));
}

on_each_route!(
    ragged_labels_are_measured_through_edits_and_undo,
    ragged_volumes_with_every_label_are_measured,
    large_values_with_a_small_spread_keep_their_precision,
    ragged_changes_to_labels_are_counted_from_the_opened_ones,
    extents_are_counted_again_only_after_a_write_to_the_labels,
);
