//! Where a label file lies on its scan.

use voxcarve_io::{LabelFile, LabelFit};

use super::labels::saved;
use super::*;

const STEPS: [f64; 3] = [1.0, 2.0, 3.0];

fn ramp_at(origin: [f64; 3]) -> Nii {
    Nii::ramp().with_sform(&placed(STEPS, origin))
}

fn in_order() -> Vec<u16> {
    Vec::from_iter(0..120)
}

fn load(scan: &Nii, labels: &Nii, fit: LabelFit) -> voxcarve_io::Result<(LabelFile, Vec<u16>)> {
    let scratch = Scratch::new();
    let scan = open(scratch.write("scan.nii", scan));
    LabelFile::open(scratch.write("labels.nii", labels), scan.header(), fit, &Progress::default())
}

#[track_caller]
fn as_they_lie(scan: &Nii, labels: &Nii) -> (LabelFile, Vec<u16>) {
    load(scan, labels, LabelFit::AsTheyLie).unwrap()
}

/// The label that is the ramp's value at a point, and 999 beyond the ramp.
fn ramp_label([x, y, z]: [f64; 3]) -> i16 {
    let is_inside = (0.0..4.0).contains(&x) && (0.0..10.0).contains(&y) && (0.0..18.0).contains(&z);
    if is_inside { (x + 4.0 * y / 2.0 + 20.0 * z / 3.0) as i16 } else { 999 }
}

/// A file in one axis order, with `margin` voxels added on each side.
fn with_margin(dims: [i16; 3], affine: Matrix4<f64>, margin: i16) -> Nii {
    let dims = dims.map(|length| length + 2 * margin);
    let affine = affine.prepend_translation(&[-f64::from(margin); 3].into());
    let labels = Vec::from_iter(positions(dims, affine).map(ramp_label));
    Nii::new(&dims, INT16, &labels).with_sform(&affine).with_extension(b"names")
}

#[test]
fn cropped_labels_load_in_any_axis_order_and_grow_only_when_painted_beyond_their_box() {
    let scratch = Scratch::new();
    let scan = ramp_at([0.0; 3]);
    let is_inner = |at: u16| (1..3).contains(&(at % 4)) && (1..4).contains(&(at / 4 % 5));
    let inner = (0..120).map(|at| if is_inner(at) && (20..100).contains(&at) { at } else { 0 });
    let inner = Vec::from_iter(inner);
    for (dims, affine) in axis_orders() {
        let cropped = with_margin(dims, affine, -1);
        let (file, mut labels) = as_they_lie(&scan, &cropped);
        assert!(labels == inner && file.notes().is_empty());
        assert_eq!(saved(&scratch, &file, labels.clone()), cropped.0);

        labels[20] = 7;
        let grown = Nii(saved(&scratch, &file, labels.clone()));
        let (file, reloaded) = as_they_lie(&scan, &grown);
        assert_eq!(reloaded, labels);
        assert_eq!(file.header().grid().voxel_count(), 3 * 4 * 4);
        assert_eq!(file.header().extensions().len(), 1);
    }
}

#[test]
fn labels_beyond_the_scan_are_counted_and_survive_a_save() {
    let scratch = Scratch::new();
    for (dims, affine) in axis_orders() {
        let padded = with_margin(dims, affine, 1);
        let (file, labels) = as_they_lie(&ramp_at([0.0; 3]), &padded);
        assert_eq!(labels, in_order());
        assert_says(&file.notes()[0], &["216 labelled voxels lie outside"]);
        assert_eq!(saved(&scratch, &file, labels), padded.0);
    }
}

#[test]
fn labels_that_lost_or_changed_the_scans_unit_keep_their_place() {
    let [unknown, metres, mm, microns] = [0_u8, 1, 2, 3];
    let file = |unit| ramp_at([5.0, 6.0, 7.0]).with(123, &[unit]);
    for (scan, labels) in [(microns, unknown), (metres, mm), (unknown, microns), (mm, metres)] {
        let (file, labels) = as_they_lie(&file(scan), &file(labels));
        assert_eq!(labels, in_order());
        assert_says(&file.notes()[0], &["unit of length"]);
    }
    let in_mm = Nii::ramp().with_sform(&placed(STEPS, [5.0, 6.0, 7.0]).append_scaling(1e-3));
    let (file, labels) = as_they_lie(&file(microns), &in_mm);
    assert!(labels == in_order() && file.notes().is_empty());
}

/// The affines of the masks are those that SimpleITK 2.6 writes for such scans.
#[test]
fn a_mask_that_itk_made_from_the_scan_lies_on_it_voxel_for_voxel() {
    let by_qform = placed(STEPS, [1.0, 2.0, 3.0]);
    let scan = |sform: Matrix4<f64>, code| {
        let with_both = Nii::ramp().with_sform(&sform).with_qform([1.0, 2.0, 3.0], [1.0, 2.0, 3.0]);
        with_both.with_sform_code(code)
    };
    let mut sheared = by_qform;
    sheared[(1, 2)] = 1.2;
    let no_form = Nii::ramp().with(80, &[1.0_f32, 2.0, 3.0]).with_sform_code(0);
    for (scan, mask) in [
        (scan(placed(STEPS, [7.5, -4.0, 11.0]), 2), by_qform),
        (scan(placed(STEPS, [2.0, 4.0, 3.0]), 2), by_qform),
        (scan(placed([-1.0, 2.0, 3.0], [4.0, 2.0, 3.0]), 4), by_qform),
        (scan(sheared, 1), by_qform),
        (scan(placed([1.1, 2.2, 3.3], [1.0, 2.0, 3.0]), 1), by_qform),
        (no_form, placed([-1.0, -2.0, 3.0], [0.0; 3])),
    ] {
        let (file, labels) = as_they_lie(&scan, &Nii::ramp().with_sform(&mask));
        assert_eq!(labels, in_order());
        assert_says(&file.notes()[0], &["ITK"]);
    }
}

#[test]
fn a_crop_that_fits_either_form_goes_by_the_one_that_its_maker_reads() {
    let scan = ramp_at([1.0, 0.0, 0.0]).with_sform_code(2).with_qform([1.0, 2.0, 3.0], [0.0; 3]);
    let voxel = Nii::new(&[1, 1, 1], UINT8, &[5_u8]).with_sform(&placed(STEPS, [2.0, 0.0, 0.0]));
    let by_itk = voxel.clone().with_qform([1.0, 2.0, 3.0], [2.0, 0.0, 0.0]);
    assert_eq!(as_they_lie(&scan, &by_itk).1[..4], [0, 0, 5, 0]);
    assert_eq!(as_they_lie(&scan, &voxel.with_sform_code(2)).1[..4], [0, 5, 0, 0]);
}

#[test]
fn a_refusal_says_what_differs_and_what_to_do() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", ramp_at([0.0; 3]).with_qform([1.0, 2.0, 3.0], [0.0; 3]));
    let turned = Matrix4::from_euler_angles(0.0, 0.0, 0.1) * placed(STEPS, [0.0; 3]);
    let mut sharing_one_slice = placed(STEPS, [0.0, 0.0, 15.0]);
    sharing_one_slice[(0, 2)] = 1.0;
    let [resample, by_index] = ["--resample-labels", "--labels-by-index"];
    let cropped_with_no_form = Nii::new(&[2, 3, 4], UINT8, &[1_u8; 24]).with_sform_code(0);
    for (labels, difference, flags) in [
        (ramp_at([0.5, 0.0, 0.0]), "shifted by 0.50 of a voxel", [true, true]),
        (Nii::ramp(), "size is 1 x 1 x 1 mm, and the scan's is 1 x 2 x 3 mm", [true, true]),
        (Nii::ramp().with_sform(&turned), "turned 5.73°", [true, true]),
        (Nii::ramp().with_sform(&sharing_one_slice), "turned 18.43°", [true, true]),
        (ramp_at([50.0, 0.0, 0.0]), "50 mm apart", [false, true]),
        (cropped_with_no_form, "does not say where", [true, false]),
    ] {
        scratch.write("labels.nii", labels);
        for words in ["stats scan.nii", "render scan.nii -o out.png", "scan.nii"] {
            let mut command = scratch.voxcarve();
            let message = command.args(words.split(' ')).args(["--labels", "labels.nii"]).fails();
            assert_says(&message, &["labels.nii", difference]);
            assert_eq!([resample, by_index].map(|flag| message.contains(flag)), flags, "{message}");
        }
    }
}

#[test]
fn labels_are_resampled_or_matched_by_index_when_asked_and_then_saved_on_the_scans_grid() {
    let scratch = Scratch::new();
    let scan = ramp_at([0.0; 3]);
    scratch.write("scan.nii", &scan);
    let coarse = placed([2.0, 100.0, 100.0], [1.5, 0.0, 0.0]);
    scratch.write("coarse.nii", Nii::new(&[2, 1, 1], UINT8, &[3_u8, 4]).with_sform(&coarse));
    scratch.write("shifted.nii", ramp_at([1.0, 0.0, 0.0]));
    let run = |words| apply(&scratch, json!([]), &format!("scan.nii --labels-out out.nii {words}"));
    for (words, expected) in [
        ("--labels coarse.nii --resample-labels", [0, 3, 3, 4].repeat(30)),
        ("--labels shifted.nii --labels-by-index", in_order()),
    ] {
        run(words).succeeds();
        let (file, labels) = as_they_lie(&scan, &Nii(contents(scratch.path("out.nii"))));
        assert!(labels == expected && file.header().grid() == file.grid(), "{words}");
    }
    assert_says(
        &run("--labels coarse.nii --labels-by-index").fails(),
        &["scan's shape", "2 x 1 x 1"],
    );
    let far = load(&scan, &ramp_at([50.5, 0.0, 0.0]), LabelFit::Resample);
    assert_says(&far.unwrap_err().to_string(), &["outside the scan"]);
}
