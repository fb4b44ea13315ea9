//! Voxel types that `f32` cannot hold. The right results are worked out here in `f64`.

use std::process::Command;

use serde_json::{Value, json};
use voxcarve_document::{Destinations, Document, OpenRequest};
use voxcarve_edit::{Action, Backend, Edit, Frames, Layer, Options, Region, Stroke};
use voxcarve_volume::{Progress, VoxelBox};

use crate::files::{Nii, UINT8, last_voxels};
use crate::support::{CommandExt, Picture, Scratch, headless};

const INT32: i16 = 8;
const FLOAT32: i16 = 16;
const FLOAT64: i16 = 64;
const UINT32: i16 = 768;
const UINT64: i16 = 1280;

/// Neighbours that share an `f32`, and values that overflow or vanish in one.
const AWKWARD: [f64; 14] = [
    0.1,
    0.7,
    0.7 + 1e-12,
    0.7 - 1e-12,
    1.0,
    1.0 + 1e-12,
    16_777_216.0,
    16_777_217.0,
    1e-60,
    -1e-60,
    0.0,
    1e300,
    2e300,
    -1e300,
];

fn write_row<T: bytemuck::Pod>(scratch: &Scratch, datatype: i16, voxels: &[T]) {
    scratch.write("in.nii", Nii::new(&[voxels.len() as i16], datatype, voxels));
}

fn command(scratch: &Scratch, words: &str) -> Command {
    let mut command = scratch.voxcarve();
    command.args(words.split(' '));
    command
}

fn apply(scratch: &Scratch, edit: Value) -> Command {
    scratch.write("recipe.json", json!({"version": 1, "edits": [edit]}).to_string());
    command(scratch, "apply recipe.json in.nii -o out.nii --backend cpu")
}

fn open(scratch: &Scratch, backend: Backend) -> Document {
    let opened = OpenRequest::scan(scratch.path("in.nii")).read(&Progress::default()).unwrap();
    Document::new(opened, Options::default().with_backend(backend)).unwrap()
}

fn saved(document: &mut Document, scratch: &Scratch, count: usize) -> Vec<f64> {
    let destinations = Destinations { scan: Some(scratch.path("out.nii")), labels: None };
    let written = document.snapshot(&destinations).unwrap().write(&Progress::default());
    document.finish_save(written).unwrap();
    last_voxels(scratch.path("out.nii"), count)
}

#[test]
fn apply_bounds_and_sets_float64_exactly() {
    let scratch = Scratch::new();
    write_row(&scratch, FLOAT64, &AWKWARD);
    let check = |edit: Value, wanted: &dyn Fn(f64) -> f64| {
        apply(&scratch, edit.clone()).succeeds();
        let found = last_voxels::<f64>(scratch.path("out.nii"), AWKWARD.len());
        assert_eq!(found, AWKWARD.map(wanted), "{edit}");
    };
    for number in AWKWARD {
        let below = json!({"where": {"not": {"range": {"min": number}}}, "do": {"set": 0}});
        check(below, &|value| if value >= number { value } else { 0.0 });
        let at_most = json!({"where": {"range": {"max": number}}, "do": {"set": 0.3}});
        check(at_most, &|value| if value <= number { 0.3 } else { value });
        check(json!({"where": "all", "do": {"set": number}}), &|_| number);
        check(json!({"where": "all", "do": {"lower": number}}), &|value| value.min(number));
        check(json!({"where": "all", "do": {"raise": number}}), &|value| value.max(number));
    }
}

#[test]
fn scaled_float64_is_bounded_on_its_scaled_values() {
    let scratch = Scratch::new();
    let mut bytes = Nii::new(&[14], FLOAT64, &AWKWARD).as_ref().to_vec();
    bytes[112..120].copy_from_slice(bytemuck::cast_slice(&[-2.0_f32, 1.0]));
    scratch.write("in.nii", bytes);
    let bound = 0.7 * -2.0 + 1.0;
    apply(&scratch, json!({"where": {"range": {"min": bound}}, "do": {"set": 0.2}})).succeeds();
    let wanted = AWKWARD.map(|stored| if stored <= 0.7 { 0.4 } else { stored });
    assert_eq!(last_voxels::<f64>(scratch.path("out.nii"), 14), wanted);
}

/// Random edits of two frames, of several bricks each, and then undo and redo through them all.
fn float64_follows_a_model_through_history(backend: Backend) {
    const DIMS: [usize; 3] = [37, 30, 17];
    let whole = VoxelBox::whole(DIMS);
    let count = whole.voxel_count();
    let mut rng = fastrand::Rng::with_seed(7);
    let original: Vec<f64> = (0..2 * count).map(|_| rng.choice(AWKWARD).unwrap()).collect();
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::new(&[37, 30, 17, 2], FLOAT64, &original));
    let mut document = open(&scratch, backend);
    let mut states = vec![original.clone()];
    for round in 0..60 {
        let [min, target] = [(); 2].map(|()| rng.choice(AWKWARD).unwrap());
        let centre = DIMS.map(|edge| rng.usize(..edge) as f64);
        let region = Region::And(vec![Region::ball(centre, 14.5), Region::at_least(min)]);
        let actions =
            [Action::Set(target), Action::Lower(target), Action::Raise(target), Action::Restore];
        let frames = [Frames::All, Frames::One(0), Frames::One(1)][round % 3];
        let edit = Edit::new("", region, actions[round % 4].clone()).with_frames(frames);

        let before = states.last().unwrap();
        let mut after = before.clone();
        for (offset, voxel) in whole.voxels().chain(whole.voxels()).enumerate() {
            let squared: f64 = (0..3).map(|axis| (voxel[axis] as f64 - centre[axis]).powi(2)).sum();
            let is_in_frames = [Frames::All, Frames::One(offset / count)].contains(&frames);
            let old = before[offset];
            if is_in_frames && squared.sqrt() <= 14.5 && old >= min {
                after[offset] =
                    [target, old.min(target), old.max(target), original[offset]][round % 4];
            }
        }
        // A preview that the edit replaces must leave nothing behind.
        let preview = Edit::new("", Region::All, Action::Set(0.7)).with_frames(frames);
        document.update(&preview).unwrap();
        let changed = document.apply(&edit).unwrap();
        assert!(saved(&mut document, &scratch, 2 * count) == after, "{edit:?}");
        if changed > 0 {
            states.push(after);
        }
    }
    assert!(states.len() > 30);
    for step in (0..states.len()).rev().chain(0..states.len()) {
        document.go_to_step(step).unwrap();
        assert!(saved(&mut document, &scratch, 2 * count) == states[step], "step {step}");
    }
}

fn a_change_below_the_texels_precision_is_a_step(backend: Backend) {
    let scratch = Scratch::new();
    write_row(&scratch, FLOAT64, &[0.7 + 1e-12; 8]);
    let mut document = open(&scratch, backend);
    let stroke = |last: u8| {
        let points_mm = (0..=last).map(|x| Some([x.into(), 0.0, 0.0])).collect();
        let stroke = Stroke { points_mm, radius_mm: 0.4, hardness: 1.0 };
        Edit::new("Carve", Region::Stroke(stroke), Action::Lower(0.7))
    };
    assert_eq!(document.update(&stroke(1)).unwrap(), 2);
    assert_eq!(document.update(&stroke(4)).unwrap(), 5);
    assert_eq!(document.value_at(Layer::Scan, [0; 3]), Some(0.7));
    assert_eq!(document.commit().unwrap(), 5);
    assert!(document.is_unsaved(Layer::Scan));
    assert_eq!(saved(&mut document, &scratch, 8)[3..6], [0.7, 0.7, 0.7 + 1e-12]);
    document.undo().unwrap();
    assert_eq!(document.value_at(Layer::Scan, [0; 3]), Some(0.7 + 1e-12));
}

fn a_texture_of_wide_integers_is_labelled_and_read_by_their_own_values(backend: Backend) {
    let context = headless();
    let scratch = Scratch::new();
    write_row(&scratch, UINT32, &[614_454_276_u32, 614_454_277, 614_454_278]);
    let opened = OpenRequest::scan(scratch.path("in.nii")).read(&Progress::default()).unwrap();
    let options = Options::default().with_backend(backend);
    let mut document = Document::with_textures(context.gl(), opened, options).unwrap();
    assert_eq!(document.value_at(Layer::Scan, [1, 0, 0]), Some(614_454_277.0));
    let region = Region::between(614_454_277.0, 614_454_277.0);
    assert_eq!(document.apply(&Edit::new("", region, Action::Paint(1))).unwrap(), 1);
    assert_eq!(document.value_at(Layer::Labels, [1, 0, 0]), Some(1.0));
    assert_eq!(document.value_at(Layer::Scan, [2, 0, 0]), Some(614_454_278.0));
}

on_each_backend!(
    float64_follows_a_model_through_history,
    a_change_below_the_texels_precision_is_a_step,
    a_texture_of_wide_integers_is_labelled_and_read_by_their_own_values,
);

#[test]
fn a_median_of_float64_is_one_of_its_values() {
    let scratch = Scratch::new();
    let [low, middle, high] = [0.7 - 1e-12, 0.7, 0.7 + 1e-12];
    write_row(&scratch, FLOAT64, &[0.1, high, low, middle, 0.3]);
    apply(&scratch, json!({"where": "all", "do": "median"})).succeeds();
    assert_eq!(last_voxels::<f64>(scratch.path("out.nii"), 5), [0.1, low, middle, low, 0.3]);
}

#[test]
fn arithmetic_that_f32_would_ruin_is_refused() {
    let scratch = Scratch::new();
    let smooth = json!({"where": "all", "do": {"smooth": {"sigma_mm": 1}}});
    let halve = json!({"where": "all", "do": {"set": 0}, "strength": 0.5});
    for (voxels, named) in
        [([1.0, 1e300], "1e300"), ([1e-60, 3e-60], "3e-60"), ([1e9, 1e9 + 1.0], "1000000001")]
    {
        write_row(&scratch, FLOAT64, &voxels);
        for edit in [&smooth, &halve] {
            let message = apply(&scratch, edit.clone()).fails();
            assert!(message.contains(named) && message.contains("rescale"), "{message}");
        }
    }
    write_row(&scratch, FLOAT64, &[1e-60, 0.7]);
    apply(&scratch, halve).succeeds();
    assert!((last_voxels::<f64>(scratch.path("out.nii"), 1)[0] - 0.35).abs() < 1e-7);
}

#[test]
fn a_float32_voxel_that_reads_as_the_bound_is_within_it() {
    let scratch = Scratch::new();
    // The nearest floats are below 0.7 and above 0.8.
    write_row(&scratch, FLOAT32, &[0.7_f32.next_down(), 0.7, 0.8, 0.8_f32.next_up()]);
    let outside = json!({"not": {"range": {"min": 0.7, "max": 0.8}}});
    apply(&scratch, json!({"where": outside, "do": {"set": 0}})).succeeds();
    assert_eq!(last_voxels::<f32>(scratch.path("out.nii"), 4), [0.0, 0.7, 0.8, 0.0]);
}

#[test]
fn an_integer_is_written_exactly_or_refused() {
    let scratch = Scratch::new();
    write_row(&scratch, INT32, &[5, 16_777_220]);
    for action in [json!({"set": 16_777_217}), json!({"lower": 16_777_219})] {
        let message = apply(&scratch, json!({"where": "all", "do": action})).fails();
        assert!(message.contains("1677721") && message.contains("float64"), "{message}");
    }
    for (action, wanted) in [
        (json!({"set": 16_777_218}), [16_777_218; 2]),
        (json!({"set": 1e12}), [i32::MAX; 2]),
        (json!({"lower": 99_999_999}), [5, 16_777_220]),
    ] {
        apply(&scratch, json!({"where": "all", "do": action})).succeeds();
        assert_eq!(last_voxels::<i32>(scratch.path("out.nii"), 2), wanted);
    }
}

#[test]
fn commands_measure_the_files_own_values() {
    let scratch = Scratch::new();
    scratch.write("labels.nii", Nii::new(&[2], UINT8, &[1_u8, 1]));
    let range = || {
        let text = command(&scratch, "stats in.nii --labels labels.nii --json").succeeds();
        let rows: Value = serde_json::from_str(&text).unwrap();
        ["min", "max"].map(|key| rows[0][key].as_f64().unwrap())
    };
    let info = || command(&scratch, "info in.nii").succeeds();

    write_row(&scratch, UINT32, &[614_454_277_u32, 614_454_278]);
    assert_eq!(range(), [614_454_277.0, 614_454_278.0]);
    assert!(info().contains("614454277 to 614454278, mean 614454277.5"), "{}", info());
    command(&scratch, "mesh in.nii --level 614454278 -o a.stl").succeeds();

    write_row(&scratch, FLOAT64, &[0.7, 1e300]);
    assert_eq!(range(), [0.7, 1e300]);
    assert!(info().contains("0.7 to 1e300, mean 5e299"), "{}", info());

    write_row(&scratch, FLOAT64, &[0.0, 0.7]);
    command(&scratch, "mesh in.nii --level 0.7 -o b.stl").succeeds();
    command(&scratch, "mesh in.nii --level 0.700000000001 -o c.stl").fails();

    write_row(&scratch, UINT64, &[1, u64::MAX - 2]);
    assert!(info().contains("1 to 18446744073709551613"), "{}", info());
}

#[test]
fn values_past_the_range_of_f32_do_not_spoil_the_picture() {
    let scratch = Scratch::new();
    let voxels = Vec::from_iter((0..512).map(|at| if at < 100 { 1e300 } else { f64::from(at) }));
    scratch.write("in.nii", Nii::new(&[8; 3], FLOAT64, &voxels));
    command(&scratch, "render in.nii -o out.png --draft --size 32x32").succeeds();
    let picture = Picture::open_png(scratch.path("out.png"));
    let backdrop = picture.pixel(0, 0);
    assert!(picture.pixels.iter().filter(|&&pixel| pixel != backdrop).count() > 50);
}
