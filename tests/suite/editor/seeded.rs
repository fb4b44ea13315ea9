//! Random edits, undo and redo: against a plain model, and against hashes that every path must give.

use sha2::{Digest, Sha256};
use voxcarve_edit::{Action, Changes, Edit, HistoryBudget, Layer, Options};
use voxcarve_volume::{Encoding, Scaling, Texels, Volume, VoxelBox};

use super::model::Model;
use super::random::Random;
use super::rig::{Rig, Route, assert_same, differing};

const PLAIN: Scaling = Scaling::IDENTITY;

/// Widths that leave a tail after whole words and bricks, and volumes one voxel thick.
const CASES: [([usize; 3], Encoding, Scaling, &str); 10] = [
    (
        [61, 19, 18],
        Encoding::I16Flipped,
        Scaling { slope: 0.37, intercept: -1024.0 },
        "46d634cc6a68",
    ),
    ([181, 9, 17], Encoding::U8, Scaling { slope: -2.5, intercept: 10.0 }, "76d0aae362d0"),
    ([35, 33, 17], Encoding::F32, PLAIN, "6fbe0a1d69d4"),
    ([64, 16, 16], Encoding::U16, PLAIN, "edb66e0d0ab0"),
    ([47, 20, 9], Encoding::I16, PLAIN, "f10f2a0e2d0d"),
    ([31, 17, 20], Encoding::I8, PLAIN, "ac9195252b9e"),
    ([33, 18, 7], Encoding::I32InF32, PLAIN, "49cd302f3e0c"),
    ([70, 41, 1], Encoding::I8Flipped, PLAIN, "2add1271119c"),
    ([1, 37, 35], Encoding::U32InF32, PLAIN, "415631a4f9bc"),
    ([97, 1, 22], Encoding::F32, Scaling { slope: -0.5, intercept: 3.0 }, "7a983dba83d7"),
];

fn layers(rig: &mut Rig) -> [Texels; 2] {
    [Layer::Scan, Layer::Labels].map(|layer| rig.shown(layer))
}

/// The report must be the exact box, bricks and count of the voxels that differ.
fn assert_reported(rig: &Rig, changes: &Changes, before: &[Texels; 2], after: &[Texels; 2]) {
    let (voxels, mut count): (Vec<_>, _) = (rig.grid().bounds().voxels().collect(), 0);
    for layer in [Layer::Scan, Layer::Labels] {
        let changed = differing(&before[layer as usize], &after[layer as usize]);
        let boxes = changed
            .iter()
            .map(|&offset| VoxelBox { min: voxels[offset], end: voxels[offset].map(|at| at + 1) });
        let bricks: std::collections::BTreeSet<u32> =
            boxes.clone().flat_map(|voxel| rig.grid().bricks().touching(&voxel)).collect();
        assert_eq!(changes.layer(layer).bounds, boxes.fold(VoxelBox::EMPTY, |a, b| a.union(&b)));
        assert_eq!(changes.layer(layer).bricks, Vec::from_iter(bricks));
        count += changed.len() as u64;
    }
    assert_eq!(changes.changed, count);
}

fn assert_as_modelled(opened: &Volume, edit: &Edit, before: &[Texels; 2], after: &[Texels; 2]) {
    let scan = Volume::new(*opened.grid(), opened.encoding(), opened.scaling(), before[0].clone())
        .unwrap();
    let model = Model { scan: &scan, opened, labels: &before[1] };
    if let Action::Paint(label) = edit.action {
        let held = model.holds(&edit.region).into_iter().enumerate();
        let painted: Vec<u16> = held
            .map(|(offset, held)| if held { label } else { before[1].bits(offset) as u16 })
            .collect();
        assert_same(&after[1], &painted.into(), &format!("{edit:?}"));
        return assert_same(&after[0], &before[0], "the scan under paint");
    }
    let step = if scan.encoding().is_integer() { 1.0 } else { 0.5 };
    for (offset, (expected, is_rounded)) in model.edited(edit).into_iter().enumerate() {
        let actual = scan.encoding().decode(after[0].bits(offset));
        let agrees = actual == expected
            || (actual.is_nan() && expected.is_nan())
            || (is_rounded && (actual - expected).abs() <= step);
        assert!(agrees, "voxel {offset} is {actual}, not {expected}, after {edit:?}");
    }
    assert_same(&after[1], &before[1], "the labels under a scan edit");
}

fn ragged_volumes_follow_the_model_and_the_hashes(route: Route) {
    let mut hashes = Vec::new();
    for (seed, (dims, encoding, scaling, _)) in (0..).zip(CASES) {
        let mut random = Random::new(seed, dims, encoding, scaling);
        // Every other case keeps most of its history compressed.
        let budget = HistoryBudget {
            device_bytes: [1 << 30, 100_000][seed as usize % 2],
            host_bytes: 1 << 30,
        };
        let mut rig =
            Rig::with_options(route, &random.volume, Options::default().with_history(budget));
        let (mut states, mut hash) = (vec![layers(&mut rig)], Sha256::new());
        for _ in 0..90 {
            let (before, choice) = (layers(&mut rig), random.below(10));
            let edit = (choice > 2).then(|| random.edit());
            let changes = match &edit {
                Some(edit) => rig.apply(edit),
                None if choice == 0 => rig.redo(),
                None => rig.undo(),
            };
            let (changes, after) = (changes.unwrap(), layers(&mut rig));
            assert_reported(&rig, &changes, &before, &after);
            // The hashes tie the other routes to this one, and the model is slow.
            if let Some(edit) =
                edit.as_ref().filter(|_| matches!(route, Route::CpuArray | Route::CudaArray))
            {
                assert_as_modelled(&random.volume, edit, &before, &after);
            }
            if edit.is_some() && after != before {
                states.truncate(rig.steps_done());
                states.push(after.clone());
            }
            assert_eq!(rig.history().len() + 1, states.len());
            assert!(after == states[rig.steps_done()], "history strayed in {dims:?}");
            assert_eq!(
                rig.changed_since_open().unwrap(),
                differing(&states[0][0], &after[0]).len() as u64
            );
            after.iter().for_each(|layer| hash.update(layer.as_bytes()));
        }
        assert!(rig.history().len() >= 10, "too few edits changed anything in {dims:?}");
        hashes.push(
            hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        );
    }
    assert_eq!(hashes, CASES.map(|case| case.3));
}

/// However a transaction got there, it ends as its last edit alone would.
fn ragged_previews_leave_no_trace(route: Route) {
    for (seed, (dims, encoding, scaling, _)) in (100..).zip(CASES) {
        let mut random = Random::new(seed, dims, encoding, scaling);
        let mut direct = Rig::new(Route::CpuArray, &random.volume);
        let mut rig = Rig::new(route, &random.volume);
        for _ in 0..8 {
            let (before, edits) = (layers(&mut rig), [(); 3].map(|()| random.edit()));
            rig.begin().unwrap();
            let counts = edits.each_ref().map(|edit| rig.update(edit).unwrap().changed);
            assert_same(
                rig.snapshot(Layer::Scan).unwrap().texels(),
                &before[0],
                "a snapshot during a preview",
            );
            if random.below(4) == 0 {
                rig.cancel().unwrap();
            } else {
                rig.commit().unwrap();
                assert_eq!(counts[2], direct.apply(&edits[2]).unwrap().changed);
            }
            assert!(layers(&mut rig) == layers(&mut direct), "{dims:?} after {edits:?}");
        }
    }
}

fn ragged_figures_match_the_voxels(route: Route) {
    for (seed, (dims, encoding, scaling, _)) in (200..).zip(CASES) {
        let volume = Random::new(seed, dims, encoding, scaling).volume;
        let mut rig = Rig::new(route, &volume);
        let values: Vec<f64> = (0..volume.texels().len())
            .map(|offset| volume.value_at(offset))
            .filter(|it| it.is_finite())
            .collect();
        let range = [
            values.iter().copied().fold(f64::MAX, f64::min),
            values.iter().copied().fold(f64::MIN, f64::max),
        ];
        assert_eq!(rig.value_range().unwrap(), Some(range));
        let histogram = rig.histogram(range, 100).unwrap();
        assert_eq!(histogram, volume.histogram(range, 100));
        assert_eq!(histogram.counts.iter().sum::<u64>(), values.len() as u64);

        let bricks = [volume.grid().bricks().total() as u32 - 1, 0, 1];
        let boxes = bricks.map(|brick| {
            volume
                .texels()
                .read_box(dims, &volume.grid().bricks().bounds(brick))
                .as_bytes()
                .to_vec()
        });
        assert_eq!(
            rig.copy_bricks(Layer::Scan, 0, &bricks).unwrap().into_texels().unwrap().as_bytes(),
            boxes.concat()
        );
    }
}

fn editing_in_place_gives_the_same_voxels(route: Route) {
    let (dims, encoding, scaling, _) = CASES[0];
    let mut random = Random::new(300, dims, encoding, scaling);
    let mut with_history = Rig::new(Route::CpuArray, &random.volume);
    let mut rig = Rig::with_options(route, &random.volume, Options::default().without_history());
    for edit in (0..30).map(|_| random.edit()).filter(|edit| edit.action != Action::Restore) {
        assert_eq!(rig.apply(&edit).unwrap(), with_history.apply(&edit).unwrap());
    }
    assert!(layers(&mut rig) == layers(&mut with_history) && rig.history().is_empty());
}

on_each_route!(
    ragged_volumes_follow_the_model_and_the_hashes,
    ragged_previews_leave_no_trace,
    ragged_figures_match_the_voxels,
    editing_in_place_gives_the_same_voxels,
);
