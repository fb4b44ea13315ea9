//! Smoothing regions and labels, and splitting labels into islands.

use sha2::{Digest, Sha256};
use voxcarve_edit::{Action, Connectivity, Edit, Layer, Options, Region, Stroke};
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume};

use super::model::Model;
use super::random::Random;
use super::rig::{Rig, Route, assert_same, cubes, speckled};

/// Widths that leave a tail after whole words and bricks, sheared grids and not, and one slice.
const DIMS: [[usize; 3]; 5] = [[61, 19, 18], [83, 18, 9], [35, 34, 17], [70, 40, 1], [1, 20, 35]];

fn everywhere(action: Action) -> Edit {
    Edit::new("Labels", Region::All, action)
}

fn smooth(sigma_mm: f64, labels: Option<&[u16]>) -> Edit {
    everywhere(Action::SmoothLabels { sigma_mm, labels: labels.map(Vec::from) })
}

fn split(label: u16, first_label: Option<u16>, min_ml: f64) -> Edit {
    everywhere(Action::SplitIslands {
        label,
        first_label,
        connectivity: Connectivity::Faces,
        min_ml,
    })
}

fn smoothed(of: Region, sigma_mm: f64) -> Region {
    Region::Smoothed { of: Box::new(of), sigma_mm }
}

fn labelled(route: Route, grid: Grid, label_at: impl Fn([usize; 3]) -> u16) -> Rig {
    let mut rig = Rig::new(route, &speckled(grid));
    rig.write_labels(&Vec::from_iter(grid.bounds().voxels().map(label_at)).into());
    rig
}

/// A rig with random labels, and its scan.
fn random_rig(route: Route, seed: usize, options: Options) -> (Rig, Random) {
    let mut random = Random::new(seed as u64, DIMS[seed], Encoding::U8, Scaling::IDENTITY);
    let mut rig = Rig::with_options(route, &random.volume, options);
    rig.write_labels(&random.labels());
    (rig, random)
}

fn model<'a>(scan: &'a Volume, labels: &'a Texels) -> Model<'a> {
    Model { scan, opened: scan, labels }
}

/// The labels of `inside` where a region holds the voxel, and of `outside` elsewhere.
fn chosen(held: &[bool], inside: &Texels, outside: &Texels) -> Texels {
    let label = |(offset, &is_held)| if is_held { inside } else { outside }.bits(offset) as u16;
    Vec::from_iter(held.iter().enumerate().map(label)).into()
}

/// Where the model allows either label, the hash checks that every route picks the same one.
fn ragged_smoothing_follows_the_model(route: Route) {
    let mut hash = Sha256::new();
    for seed in 0..DIMS.len() {
        let (mut rig, random) = random_rig(route, seed, Options::default());
        let before = rig.shown(Layer::Labels);
        let model = model(&random.volume, &before);
        let sigma_mm = [0.8, 1.1][seed % 2];
        for listed in [None, Some(&[300][..]), Some(&[u16::MAX, 1, 7, 9][..])] {
            assert!(rig.apply(&smooth(sigma_mm, listed)).unwrap().changed > 0);
            let after = rig.shown(Layer::Labels);
            let expected = model.smoothed_labels(sigma_mm, listed);
            assert!(expected.iter().flatten().count() * 100 > after.len() * 98);
            for (offset, label) in expected.into_iter().enumerate() {
                let found = after.bits(offset) as u16;
                assert!(label.is_none_or(|label| label == found), "{offset}, {seed}, {listed:?}");
            }
            hash.update(after.as_bytes());
            rig.undo().unwrap();
        }
        let region = Region::And(vec![Region::at_least(120.0), !Region::Labels(vec![1, 300])]);
        let means = model.gaussian_means(&model.holds(&region), sigma_mm);
        let held = rig.holds(smoothed(region, sigma_mm));
        assert!(held.contains(&true) && held.contains(&false));
        for (&held, mean) in held.iter().zip(means) {
            assert!(held == (mean >= 0.5) || (mean - 0.5).abs() < 1e-4, "{mean} in case {seed}");
            hash.update([u8::from(held)]);
        }
    }
    let hash: String = hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(hash, "35f92f149265");
}

/// Three labels share a ball that starts in the second half of a mask's word.
fn ragged_labels_smoothed_together_have_the_outline_of_their_union(route: Route) {
    let sectors = |[x, y, z]: [usize; 3]| {
        let squared = x.abs_diff(75).pow(2) + y.abs_diff(15).pow(2) + z.abs_diff(15).pow(2);
        let is_inside = squared < 130 + (x * 7 + y * 13 + z * 5) % 30;
        let sector = if x < 73 { 1 } else { 2 + u16::from(y + z % 2 < 15) };
        sector * u16::from(is_inside)
    };
    let mut rig = labelled(route, cubes([91, 31, 33]), sectors);
    let union = rig.holds(smoothed(!Region::Label(0), 2.0));
    let second = rig.holds(smoothed(Region::Label(2), 2.0));
    let others = rig.holds(Region::Labels(vec![1, 3]));

    rig.apply(&smooth(2.0, None)).unwrap();
    assert!(rig.holds(!Region::Label(0)) == union);
    assert_eq!(rig.label_extents().unwrap().len(), 3);
    rig.undo().unwrap();

    rig.apply(&smooth(2.0, Some(&[2]))).unwrap();
    assert!(rig.holds(Region::Labels(vec![1, 3])) == others);
    let expected = second.iter().zip(others).map(|(&second, other)| second && !other);
    assert!(rig.holds(Region::Label(2)).into_iter().eq(expected));
}

fn a_label_gains_and_loses_voxels_in_one_step(route: Route) {
    let block = |at: [usize; 3]| at[0] < 20 && at != [10, 4, 4] || at == [20, 4, 4];
    let mut rig = labelled(route, cubes([40, 9, 9]), |at| 5 * u16::from(block(at)));
    assert_eq!(rig.apply(&smooth(1.0, Some(&[5]))).unwrap().changed, 2);
    assert_eq!(rig.value_at(Layer::Labels, [10, 4, 4]).unwrap(), 5.0);
    assert_eq!(rig.value_at(Layer::Labels, [20, 4, 4]).unwrap(), 0.0);
    assert_eq!(rig.history().len(), 2);
}

fn a_tie_goes_to_the_lowest_label(route: Route) {
    let mut rig = labelled(route, cubes([21, 3, 3]), |[x, ..]| match x {
        ..10 => 9,
        10 => 0,
        _ => 4,
    });
    assert_eq!(rig.apply(&smooth(2.0, None)).unwrap().changed, 9);
    assert_eq!(rig.value_at(Layer::Labels, [10, 1, 1]).unwrap(), 4.0);
}

fn labels_without_voxels_change_nothing(route: Route) {
    let mut rig = labelled(route, cubes([20, 9, 9]), |[x, y, _]| ((x + y) % 3) as u16);
    let nothing = Edit::new("Paint", smoothed(Region::Labels(Vec::new()), 1.0), Action::Paint(8));
    for edit in [smooth(1.0, Some(&[8])), split(8, None, 0.0), nothing] {
        assert_eq!(rig.apply(&edit).unwrap().changed, 0, "{edit:?}");
    }
}

fn ragged_islands_are_numbered_as_in_the_model(route: Route) {
    for seed in 0..DIMS.len() {
        let (mut rig, random) = random_rig(route, seed, Options::default().without_history());
        let before = rig.shown(Layer::Labels);
        let connectivity = [Connectivity::Faces, Connectivity::Corners][seed % 2];
        let action =
            Action::SplitIslands { label: 7, first_label: Some(1), connectivity, min_ml: 0.0 };
        assert!(rig.apply(&everywhere(action)).unwrap().changed > 0);
        let expected = model(&random.volume, &before).split_labels(7, connectivity);
        assert_same(&rig.shown(Layer::Labels), &expected.into(), "the islands");
    }
}

fn islands_take_unused_numbers_by_size(route: Route) {
    let row = [3, 0, 3, 3, 0, 3, 3, 3, 0, 3, 3, 0, 5, 0, 8];
    let mut rig = labelled(route, cubes([15, 1, 1]), |[x, ..]| row[x]);
    for (edit, expected) in [
        (split(3, None, 0.0), [11, 0, 9, 9, 0, 3, 3, 3, 0, 10, 10, 0, 5, 0, 8]),
        (split(3, Some(3), 0.0), [7, 0, 4, 4, 0, 3, 3, 3, 0, 6, 6, 0, 5, 0, 8]),
        (split(3, None, 0.002), [3, 0, 9, 9, 0, 3, 3, 3, 0, 10, 10, 0, 5, 0, 8]),
        (
            split(3, Some(65_533), 0.0),
            [65_535, 0, 65_533, 65_533, 0, 3, 3, 3, 0, 65_534, 65_534, 0, 5, 0, 8],
        ),
    ] {
        rig.apply(&edit).unwrap();
        assert_eq!(rig.shown(Layer::Labels), Vec::<u16>::from(expected).into());
        rig.undo().unwrap();
    }
    let error = rig.apply(&split(3, Some(65_534), 0.0)).unwrap_err().to_string();
    assert!(error.contains("label 3 has 4 islands, but there are only 2 unused"), "{error}");
    assert_eq!(rig.shown(Layer::Labels), Vec::from(row).into());
}

/// Each update must find the labels as they were before the transaction, and keep to its region.
fn ragged_previews_start_from_the_first_labels(route: Route) {
    let (mut rig, mut random) = random_rig(route, 0, Options::default());
    let (mut whole, _) = random_rig(Route::CpuArray, 0, Options::default());
    let before = whole.shown(Layer::Labels);
    let edits = [smooth(1.5, None), split(7, Some(2), 0.0), smooth(0.9, Some(&[1, 7]))];
    let mut expected = Vec::new();
    for edit in edits {
        let part = Region::Stroke(random.stroke());
        let held = whole.holds(part.clone());
        whole.apply(&edit).unwrap();
        let after = whole.shown(Layer::Labels);
        whole.undo().unwrap();
        let of_part = chosen(&held, &after, &before);
        assert!(of_part != before && of_part != after);
        expected.push((Edit::new("Part", part, edit.action.clone()), of_part));
        expected.push((edit, after));
    }
    rig.begin().unwrap();
    rig.update(&everywhere(Action::Paint(2))).unwrap();
    for (edit, labels) in expected {
        rig.update(&edit).unwrap();
        assert_same(&rig.shown(Layer::Labels), &labels, &format!("{edit:?}"));
    }
}

/// A brush reads only the voxels near its new segments.
/// Its result there must equal that of smoothing the whole volume.
fn ragged_brushes_smooth_as_the_whole_would_be(route: Route) {
    for (seed, listed) in [(0, None), (1, None), (2, Some(&[1][..])), (3, Some(&[7, 300][..]))] {
        let (mut rig, random) = random_rig(route, seed, Options::default());
        let grid = random.volume.grid();
        let [nx, ny, nz] = grid.dims().map(|edge| edge as f64 - 1.0);
        let point = |share: f64| Some(grid.world_mm([nx * share, ny * share, nz / 2.0]).into());
        let points_mm = [0.55, 0.65, 0.8, 1.0].map(point);
        let stroke = |count: usize| {
            Region::Stroke(Stroke {
                points_mm: points_mm[..count].into(),
                radius_mm: 3.0,
                hardness: 1.0,
            })
        };
        let held = rig.holds(stroke(4));
        let before = rig.shown(Layer::Labels);
        let edit = smooth(1.2, listed);
        rig.apply(&edit).unwrap();
        let whole = rig.shown(Layer::Labels);
        rig.undo().unwrap();

        rig.begin().unwrap();
        for count in 1..=4 {
            rig.update(&Edit::new("Brush", stroke(count), edit.action.clone())).unwrap();
        }
        assert!(rig.commit().unwrap().is_some());
        assert_same(&rig.shown(Layer::Labels), &chosen(&held, &whole, &before), "the brush");
    }
}

on_each_route!(
    ragged_brushes_smooth_as_the_whole_would_be,
    ragged_smoothing_follows_the_model,
    ragged_labels_smoothed_together_have_the_outline_of_their_union,
    a_label_gains_and_loses_voxels_in_one_step,
    a_tie_goes_to_the_lowest_label,
    labels_without_voxels_change_nothing,
    ragged_islands_are_numbered_as_in_the_model,
    islands_take_unused_numbers_by_size,
    ragged_previews_start_from_the_first_labels,
);
