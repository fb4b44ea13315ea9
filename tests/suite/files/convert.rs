//! `voxcarve convert`.

mod labels;

use voxcarve_volume::{Grid, Volume};

use super::*;

fn convert(scratch: &Scratch, words: &str) -> Command {
    let mut command = scratch.voxcarve();
    command.arg("convert").args(words.split_whitespace());
    command
}

/// The first frame of what a conversion writes to `out.nii`.
#[track_caller]
fn converted(scratch: &Scratch, words: &str) -> Volume {
    convert(scratch, &format!("{words} -o out.nii")).succeeds();
    open(scratch.path("out.nii")).frame(0)
}

fn values(volume: &Volume) -> Vec<f64> {
    (0..volume.grid().voxel_count()).map(|offset| volume.value_at(offset)).collect()
}

#[track_caller]
fn assert_grid(grid: &Grid, dims: [usize; 3], affine: Matrix4<f64>) {
    assert!(grid.dims() == dims && (grid.world_from_voxel() - affine).amax() < 1e-5, "{grid}");
}

fn floats_at<const N: usize>(path: PathBuf, offset: usize) -> [f32; N] {
    std::array::from_fn(|at| bytemuck::pod_read_unaligned(&contents(&path)[offset + 4 * at..][..4]))
}

#[test]
fn with_no_new_grid_every_byte_stays() {
    let scratch = Scratch::new();
    let file = Nii::ramp().with_extension(b"kept").with(122, &[3_u8]);
    scratch.write("scan.nii", &file);
    for words in ["", "--like scan.nii", "--spacing 1", "--pad 0", "--shape 4,5,6"] {
        let said = convert(&scratch, &format!("scan.nii -o out.nii.gz {words}")).succeeds();
        assert_says(&said, &["4 × 5 × 6 voxels of 1 × 1 × 1 mm", "no value changed"]);
        assert!(contents(scratch.path("out.nii.gz")) == file.0, "{words}");
    }
}

fn a_new_spacing_covers_the_same_view_in_every_frame(backend: String) {
    let scratch = Scratch::new();
    let file = Nii::new(&[2, 2, 1, 2], INT16, &[0_i16, 40, 0, 40, 100, 60, 100, 60])
        .with_sform(&placed([-2.0, 1.0, 3.0], [10.0, 0.0, 0.0]))
        .with(92, &[2.5_f32])
        .with(112, &[0.5_f32, 7.0])
        .with_extension(b"kept");
    scratch.write("scan.nii", file);
    let out = converted(&scratch, &format!("scan.nii --spacing 1 --backend {backend}"));
    assert_grid(out.grid(), [4, 2, 1], placed([-1.0, 1.0, 3.0], [10.5, 0.0, 0.0]));
    let path = || scratch.path("out.nii");
    let rows = [[0, 10, 30, 40], [0, 10, 30, 40], [100, 90, 70, 60], [100, 90, 70, 60]];
    assert_eq!(last_voxels::<[i16; 4]>(path(), 4), rows);
    assert_eq!(floats_at(path(), 80), [1.0, 1.0, 3.0, 2.5]);
    assert_eq!(out.value([3, 0, 0]), Some(27.0));
    assert_eq!(open(path()).header().extensions()[0].preview(), "kept");

    converted(&scratch, &format!("scan.nii --spacing 1 --nearest --backend {backend}"));
    assert_eq!(last_voxels::<i16>(path(), 4), [100, 100, 60, 60]);
    assert_eq!(converted(&scratch, "scan.nii --pad 2").grid().dims(), [4, 6, 1]);
}

on_each_backend!(a_new_spacing_covers_the_same_view_in_every_frame);

#[test]
fn another_order_of_axes_is_an_exact_copy() {
    let scratch = Scratch::new();
    let value = |[x, y, z]: [f64; 3]| 0.1 * x + y / 7.0 + z * 1e9;
    let file = |(dims, affine): ([i16; 3], Matrix4<f64>)| {
        let voxels = Vec::from_iter(positions(dims, affine).map(value));
        (Nii::new(&dims, FLOAT64, &voxels).with_sform(&affine), voxels)
    };
    scratch.write("scan.nii", file(axis_orders().next().unwrap()).0);
    for (dims, affine) in axis_orders().skip(3).step_by(7) {
        let (like, expected) = file((dims, affine));
        scratch.write("like.nii", like);
        let out = converted(&scratch, "scan.nii --like like.nii");
        assert_grid(out.grid(), dims.map(|edge| edge as usize), affine);
        assert_eq!(last_voxels::<f64>(scratch.path("out.nii"), 120), expected);
    }
}

#[test]
fn each_form_keeps_its_own_world_or_gives_way_to_shear() {
    let scratch = Scratch::new();
    let path = || scratch.path("out.nii");
    let codes = || bytemuck::pod_read_unaligned::<[i16; 2]>(&contents(path())[252..256]);
    scratch.write("two.nii", Nii::ramp().with_qform([1.0; 3], [50.0, 0.0, 0.0]));
    let out = converted(&scratch, "two.nii --spacing 2,1,1");
    assert_grid(out.grid(), [2, 5, 6], placed([2.0, 1.0, 1.0], [0.5, 0.0, 0.0]));
    assert_eq!((codes(), floats_at(path(), 268)), ([1, 1], [50.5, 0.0, 0.0]));

    scratch.write("qform.nii", Nii::ramp().with_qform([1.0; 3], [0.0; 3]).with_sform_code(0));
    let mut affine = Matrix4::from_euler_angles(0.1, 0.2, 0.3) * placed([1.0, 0.5, -1.0], [1.0; 3]);
    for expected in [[1, 0], [0, 1]] {
        scratch.write("like.nii", Nii::ramp().with_sform(&affine));
        assert_grid(converted(&scratch, "qform.nii --like like.nii").grid(), [4, 5, 6], affine);
        assert_eq!(codes(), expected);
        affine[(0, 1)] += 0.3;
    }
}

#[test]
fn crops_and_pads_move_no_voxel_and_take_the_labels_along() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::ramp());
    let labels = Vec::from_iter((0..120).map(|at| if at == 49 || at == 50 { 7_u8 } else { 0 }));
    scratch.write("seg.nii", Nii::new(&[4, 5, 6], UINT8, &labels));
    scratch.write("seg.names.txt", "7 255 0 0 1 1 1 \"liver\"\n");
    let with_labels = "scan.nii --labels seg.nii --labels-out out_seg.nii";
    for (words, dims, first) in [
        ("--crop-label 7", [2, 1, 1], [1.0, 2.0, 2.0]),
        ("--crop-label 7 --border 1.5", [4, 5, 5], [0.0; 3]),
        ("--crop-level 40", [4, 5, 4], [0.0, 0.0, 2.0]),
        ("--crop-box -9,2,2.5,2,3,1.5", [3, 2, 1], [0.0, 2.0, 2.0]),
        ("--pad 1,0,2", [6, 5, 10], [-1.0, 0.0, -2.0]),
        ("--shape 7,2,6", [7, 2, 6], [-1.0, 1.0, 0.0]),
    ] {
        let out = converted(&scratch, &format!("{with_labels} {words} --background -5"));
        let affine = placed([1.0; 3], first);
        assert_grid(out.grid(), dims, affine);
        let expected = positions(dims.map(|edge| edge as i16), affine).map(|[x, y, z]| {
            let is_inside = (0.0..4.0).contains(&x) && (0.0..6.0).contains(&z);
            if is_inside { x + 4.0 * y + 20.0 * z } else { -5.0 }
        });
        assert_eq!(values(&out), Vec::from_iter(expected), "{words}");
        let out_labels = open(scratch.path("out_seg.nii")).frame(0);
        let label_of = |value: f64| if value == 49.0 || value == 50.0 { 7.0 } else { 0.0 };
        assert_eq!(out_labels.grid(), out.grid());
        assert_eq!(values(&out_labels), Vec::from_iter(values(&out).into_iter().map(label_of)));
    }
    assert_says(&fs::read_to_string(scratch.path("out_seg.names.txt")).unwrap(), &["liver"]);
}

#[test]
fn a_ct_is_padded_with_air_and_labels_with_none() {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "-o", "ct.nii", "--size", "32"]).succeeds();
    assert_eq!(converted(&scratch, "ct.nii --pad 10").value([0; 3]), Some(-1000.0));
    let nearly_full = Vec::from_iter((0..120).map(|at| u8::from(at > 0)));
    scratch.write("mask.nii", Nii::new(&[4, 5, 6], UINT8, &nearly_full));
    assert_eq!(converted(&scratch, "mask.nii --pad 1 --nearest").value([0; 3]), Some(0.0));
}

#[test]
fn what_cannot_be_done_is_named_and_nothing_is_written() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::ramp());
    scratch.write("seg.nii", Nii::new(&[4, 5, 6], UINT8, &[1_u8; 120]));
    scratch.write("far.nii", Nii::ramp().with_sform(&placed([1.0; 3], [500.0; 3])));
    for (words, cause) in [
        ("--spacing 0", "above 0"),
        ("--spacing nan", "above 0"),
        ("--spacing 1,2", "three"),
        ("--spacing 1e-7", "outside the limits"),
        ("--spacing 1e300", "cannot be made"),
        ("--pad 1e300", "outside the limits"),
        ("--spacing 1 --like far.nii", "cannot be used with"),
        ("--like far.nii", "wholly outside the scan"),
        ("--like absent.nii", "absent.nii"),
        ("--crop-level 500", "no voxel has a value of at least 500"),
        ("--crop-box 9,9,9,1e308,1e308,1e308", "no voxel lies in the box"),
        ("--crop-label 2 --labels seg.nii", "no voxel has label 2"),
        ("--spacing 2 --labels seg.nii --labels-out seg.nii", "--force"),
        ("--labels seg.nii --labels-out scan.nii --force", "would replace their scan"),
    ] {
        assert_says(&convert(&scratch, &format!("scan.nii -o out.nii {words}")).fails(), &[cause]);
        assert!(!scratch.path("out.nii").exists(), "{words}");
    }
    assert_says(
        &convert(&scratch, "seg.nii -o seg.nii --spacing 2 --nearest").fails(),
        &["--force"],
    );
    convert(&scratch, "seg.nii -o seg.nii --spacing 2 --nearest --force").succeeds();
    assert_eq!(open(scratch.path("seg.nii")).grid().dims(), [2, 3, 3]);

    // No machine has the 3 PiB that this needs.
    scratch.write("long.nii", Nii::new(&[2, 2, 2, 30_000], INT16, &vec![0_i16; 240_000]));
    let message = convert(&scratch, "long.nii -o out.nii --shape 4000 --background 0").fails();
    assert_says(&message, &["4000 x 4000 x 4000 voxels is too large", "MiB"]);
}

#[test]
fn what_is_said_of_labels_and_the_background_is_what_is_written() {
    let scratch = Scratch::new();
    scratch.write("full.nii", Nii::new(&[2, 2, 2], UINT8, &[1_u8, 1, 1, 1, 1, 1, 5, 5]));
    let padded = values(&converted(&scratch, "full.nii --pad 1 --nearest"));
    assert_eq!(padded.iter().filter(|&&label| label != 0.0).count(), 8);

    let said = convert(&scratch, "full.nii -o out.nii --pad 1 --background -1000").succeeds();
    assert_says(&said, &["the background is 0.000, as this file cannot hold -1000"]);

    scratch.write("mask.nii", Nii::new(&[2, 2, 2], UINT8, &[0_u8, 0, 0, 255, 0, 0, 255, 255]));
    let output = convert(&scratch, "mask.nii -o out.nii --spacing 0.4").output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), &["add --nearest"]);

    scratch.write("scan.nii", Nii::ramp());
    let slice = converted(&scratch, "scan.nii --crop-box 0,0,2,3,4,2 --spacing 0.5");
    assert_eq!((slice.grid().dims(), slice.grid().spacing_mm()), ([8, 10, 2], [0.5; 3]));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_new_grid_is_leave_to_resample_uneven_slices_with_imports() {
    let scratch = Scratch::new();
    let uneven = crate::support::shared("imports/dicom/ct_ge_tilt_uneven");
    assert_says(&convert(&scratch, "-o out.nii").arg(&uneven).fails(), &["--resample-slices"]);
    convert(&scratch, "-o out.nii --spacing 8").arg(&uneven).succeeds();
    convert(&scratch, "out.nii -o like.nii --like").arg(&uneven).succeeds();
    assert_eq!(open(scratch.path("like.nii")).grid().dims()[..2], [512, 512]);
}
