//! Random edits, undo and redo, checked against a plain model and against fixed hashes.

use sha2::{Digest, Sha256};
use voxcarve_edit::{Action, Changes, Edit, Frames, HistoryBudget, Layer, Options};
use voxcarve_volume::{Encoding, Scaling, Texels, Volume, VoxelBox};

use super::model::Model;
use super::random::Random;
use super::rig::{Rig, Route, assert_same, differing};

const PLAIN: Scaling = Scaling::IDENTITY;

struct Case {
    dims: [usize; 3],
    encoding: Encoding,
    scaling: Scaling,
    /// The hash of both layers after every call.
    hash: &'static str,
}

/// Widths that leave a tail after whole words and bricks, and volumes one voxel thick.
const CASES: [Case; 10] = [
    Case {
        dims: [61, 19, 18],
        encoding: Encoding::I16Flipped,
        scaling: Scaling { slope: 0.37, intercept: -1024.0 },
        hash: "dd5c5e74e627",
    },
    Case {
        dims: [181, 9, 17],
        encoding: Encoding::U8,
        scaling: Scaling { slope: -2.5, intercept: 10.0 },
        hash: "98639f5b7e8c",
    },
    Case { dims: [35, 33, 17], encoding: Encoding::F32, scaling: PLAIN, hash: "b4511e4cffab" },
    Case { dims: [64, 16, 16], encoding: Encoding::U16, scaling: PLAIN, hash: "4c9e1628f3f4" },
    Case { dims: [47, 20, 9], encoding: Encoding::I16, scaling: PLAIN, hash: "3abfa6b2d4da" },
    Case { dims: [31, 17, 20], encoding: Encoding::I8, scaling: PLAIN, hash: "c4fcc9813869" },
    Case { dims: [33, 18, 7], encoding: Encoding::I32InF32, scaling: PLAIN, hash: "4c9ab0d667dd" },
    Case { dims: [70, 41, 1], encoding: Encoding::I8Flipped, scaling: PLAIN, hash: "868a02008e29" },
    Case { dims: [1, 37, 35], encoding: Encoding::U32InF32, scaling: PLAIN, hash: "947abf8c4694" },
    Case {
        dims: [97, 1, 22],
        encoding: Encoding::F32,
        scaling: Scaling { slope: -0.5, intercept: 3.0 },
        hash: "da182e6b5504",
    },
];

fn layers(rig: &mut Rig) -> [Texels; 2] {
    [Layer::Scan, Layer::Labels].map(|layer| rig.shown(layer))
}

/// The report must be the exact box, bricks and count of the voxels that differ.
fn assert_reported(rig: &Rig, changes: &Changes, before: &[Texels; 2], after: &[Texels; 2]) {
    let voxels = Vec::from_iter(rig.grid().bounds().voxels());
    let mut count = 0;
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
    for (seed, Case { dims, encoding, scaling, .. }) in (0..).zip(CASES) {
        let mut random = Random::new(seed, dims, encoding, scaling);
        // Every other case keeps most of its history compressed.
        let budget = HistoryBudget {
            device_bytes: [1 << 30, 100_000][seed as usize % 2],
            host_bytes: 1 << 30,
        };
        let mut rig =
            Rig::with_options(route, &random.volume, Options::default().with_history(budget));
        let mut states = vec![layers(&mut rig)];
        let mut hash = Sha256::new();
        for _ in 0..90 {
            let before = layers(&mut rig);
            let choice = random.below(10);
            let edit = (choice > 2).then(|| random.edit());
            let changes = match &edit {
                Some(edit) => rig.apply(edit),
                None if choice == 0 => rig.redo(),
                None => rig.undo(),
            };
            let changes = changes.unwrap();
            let after = layers(&mut rig);
            assert_reported(&rig, &changes, &before, &after);
            // The model is slow, so only the array routes use it. The hashes check the others.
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
            assert!(
                after == states[rig.steps_done()],
                "undo or redo gave other voxels in {dims:?}"
            );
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
    assert_eq!(hashes, CASES.map(|case| case.hash));
}

/// However a transaction got there, it ends as its last edit alone would.
fn ragged_previews_leave_no_trace(route: Route) {
    for (seed, Case { dims, encoding, scaling, .. }) in (100..).zip(CASES) {
        let mut random = Random::new(seed, dims, encoding, scaling);
        let mut direct = Rig::new(Route::CpuArray, &random.volume);
        let mut rig = Rig::new(route, &random.volume);
        for _ in 0..8 {
            let before = layers(&mut rig);
            let edits = [(); 3].map(|()| random.edit());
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
    for (seed, Case { dims, encoding, scaling, .. }) in (200..).zip(CASES) {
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
    let Case { dims, encoding, scaling, .. } = CASES[0];
    let mut random = Random::new(300, dims, encoding, scaling);
    let mut with_history = Rig::new(Route::CpuArray, &random.volume);
    let mut rig = Rig::with_options(route, &random.volume, Options::default().without_history());
    for edit in (0..30).map(|_| random.edit()).filter(|edit| edit.action != Action::Restore) {
        assert_eq!(rig.apply(&edit).unwrap(), with_history.apply(&edit).unwrap());
    }
    assert!(layers(&mut rig) == layers(&mut with_history) && rig.history().is_empty());
}

/// A 4D editor, whose budget holds about one frame, against a separate editor for each frame.
fn ragged_frames_are_edited_as_separate_scans_are(route: Route) {
    let Case { dims, encoding, scaling, .. } = CASES[0];
    let frame = move |index: usize| Random::new(index as u64, dims, encoding, scaling).volume;
    let budget = HistoryBudget { device_bytes: 150_000, host_bytes: 1 << 30 };
    let mut rig = Rig::with_options(route, &frame(0), Options::default().with_history(budget));
    rig.set_frames(3, 0, move |index| frame(index).into_texels()).unwrap();
    let mut separate = [0, 1, 2].map(|index| Rig::new(Route::CpuArray, &frame(index)));
    let frames_of =
        |rig: &mut Rig| [0, 1, 2].map(|at| rig.snapshot_frame(at).unwrap().into_texels());

    let mut random = Random::new(400, dims, encoding, scaling);
    for _ in 0..80 {
        let edit = random.edit();
        if edit.action.layer() == Layer::Labels {
            continue;
        }
        let (frames, indices) = match random.below(5) as usize {
            index @ 0..3 => (Frames::One(index), index..index + 1),
            _ => (Frames::All, 0..3),
        };
        let before = frames_of(&mut rig);
        let changed = rig.apply(&edit.clone().with_frames(frames)).unwrap().changed;
        let expected: u64 =
            indices.map(|index| separate[index].apply(&edit).unwrap().changed).sum();
        assert_eq!(changed, expected, "{edit:?}");
        if changed > 0 && random.below(2) == 0 {
            rig.undo().unwrap();
            assert!(frames_of(&mut rig) == before, "after undoing {edit:?}");
            rig.redo().unwrap();
        }
        assert!(frames_of(&mut rig) == separate.each_mut().map(Rig::scan), "after {edit:?}");
        let alone = &mut separate[rig.frame()];
        assert_same(&rig.scan(), &alone.scan(), "the shown frame");
        assert_eq!(rig.changed_since_open().unwrap(), alone.changed_since_open().unwrap());
    }
    assert!(rig.history().len() >= 20 && rig.history_used().host_bytes > 0);
}

on_each_route!(
    ragged_frames_are_edited_as_separate_scans_are,
    ragged_volumes_follow_the_model_and_the_hashes,
    ragged_previews_leave_no_trace,
    ragged_figures_match_the_voxels,
    editing_in_place_gives_the_same_voxels,
);
