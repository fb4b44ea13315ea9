//! Files that bend the standard, and open all the same.

use nalgebra::Vector3;
use voxcarve_volume::Scaling;

use super::*;

fn affine_of(file: &Nii) -> Matrix4<f64> {
    *open(Scratch::new().write("a.nii", file)).grid().world_from_voxel()
}

fn diagonal(steps: [f64; 3]) -> Matrix4<f64> {
    Matrix4::new_nonuniform_scaling(&steps.into())
}

#[test]
fn names_and_gzip_in_every_variant_give_the_same_voxels() {
    let scratch = Scratch::new();
    let plain = Nii::ramp().0;
    let expected = open(scratch.write("plain.nii", &plain)).frame(0);
    scratch.write("PAIR.HDR", &Nii::ramp().with(108, &[3.0_f32]).with(344, b"ni1").0[..348]);
    for (name, bytes) in [
        ("UPPER.NII.GZ", gzip(&plain)),
        ("members.nii.gz", plain.chunks(99).flat_map(gzip).chain(gzip([])).collect()),
        ("padded.nii.gz", [gzip(&plain), vec![0; 512]].concat()),
        ("packed.nii", gzip(&plain)),
        ("unpacked.nii.gz", plain.clone()),
        ("no extension", plain.clone()),
        ("offset-0.nii", Nii::ramp().with(108, &[0.0_f32]).0),
        ("PAIR.img", [&[0x1f, 0x8b, 8], &plain[352..]].concat()),
    ] {
        assert_eq!(open(scratch.write(name, bytes)).frame(0), expected, "{name}");
    }
}

#[test]
fn a_slope_of_zero_or_nan_means_unscaled_and_is_kept() {
    let scratch = Scratch::new();
    for scaling in [[0.0, 5.0], [f32::NAN, f32::NAN], [f32::INFINITY, 5.0], [1.0, f32::NAN]] {
        let original = Nii::ramp().with(112, &scaling);
        let file = open(scratch.write("in.nii", &original));
        assert_eq!(file.scaling(), Scaling::IDENTITY);
        file.save(scratch.path("out.nii"), &[(0, file.frame(0))], &Progress::default()).unwrap();
        assert_eq!(contents(scratch.path("out.nii")), original.0);
    }
}

#[test]
fn a_qform_survives_qfac_0_bad_pixdim_and_a_long_quaternion() {
    let qform = || Nii::ramp().with(252, &[1_i16, 0]);
    assert_eq!(affine_of(&qform().with(76, &[0.0_f32, -2.0, 0.0, 3.0])), diagonal([2.0, 1.0, 3.0]));
    assert_eq!(affine_of(&qform().with(76, &[-1.0_f32])), diagonal([1.0, 1.0, -1.0]));
    assert_eq!(affine_of(&qform().with(256, &[1.000_001_f32])), diagonal([1.0, -1.0, -1.0]));
}

#[test]
fn metres_and_microns_become_millimetres() {
    for (code, mm) in [(1_u8, 1000.0), (3 + 8, 0.001), (0, 1.0)] {
        let affine = diagonal([2.0; 3]).append_translation(&Vector3::new(4.0, 0.0, 0.0));
        let file = Nii::ramp().with_sform(&affine).with(123, &[code]);
        assert_eq!(affine_of(&file), affine.append_scaling(mm));
    }
}

#[test]
fn a_single_slice_needs_no_thickness() {
    let slice = Nii::new(&[2, 2], UINT8, &[0_u8; 4]).with_sform(&diagonal([2.0, 3.0, 0.0]));
    assert_eq!(affine_of(&slice), diagonal([2.0, 3.0, 1.0]));
}

#[test]
fn values_that_are_not_finite_stay_out_of_the_statistics() {
    let scratch = Scratch::new();
    let summary = |voxels: &[f32]| {
        scratch.write("a.nii", Nii::new(&[voxels.len() as i16], FLOAT32, voxels));
        let info = json_of(scratch.voxcarve().args(["info", "a.nii"]));
        json!([info["min"], info["max"], info["mean"], info["nan_count"]])
    };
    assert_eq!(summary(&[f32::NAN, 1.0, f32::INFINITY, 3.0]), json!([1.0, 3.0, 2.0, 1]));
    assert_eq!(summary(&[f32::NAN, f32::NEG_INFINITY]), json!([null, null, null, 1]));
}

#[test]
fn text_is_kept_and_listed_wherever_it_hides_until_it_is_cleared() {
    let scratch = Scratch::new();
    let mut original = Nii::ramp().with(148, b"T1\0ID^12345").with_extension(b"born 1970");
    original.0.extend(b"ward 7");
    scratch.write("in.nii", &original);
    let listing = scratch.voxcarve().args(["info", "in.nii"]).succeeds();
    assert_says(&listing, &["T1 ID^12345", "born 1970", "ward 7"]);
    apply(&scratch, json!([]), "in.nii -o kept.nii").succeeds();
    assert_eq!(contents(scratch.path("kept.nii")), original.0);
    apply(&scratch, json!([]), "in.nii -o cleared.nii --clear-header").succeeds();
    assert_eq!(contents(scratch.path("cleared.nii")), Nii::ramp().0);
}

#[test]
fn what_itk_opens_opens_with_a_note_and_is_saved_as_it_was() {
    let scratch = Scratch::new();
    let by_qform = || Nii::ramp().with_qform([2.0, 3.0, 4.0], [5.0, 6.0, 7.0]).with_sform_code(0);
    let usual = placed([2.0, 3.0, 4.0], [5.0, 6.0, 7.0]);
    let mirrored = placed([-2.0, 3.0, 4.0], [11.0, 6.0, 7.0]);
    let moved = placed([2.0, 3.0, 4.0], [8.0, 10.0, 7.0]);
    for (file, affine, note) in [
        (by_qform().with(40, &[4_i16]), usual, "dimension 4 has length 0"),
        (by_qform().with(40, &[5_i16]).with(48, &[1_i16, -1]), usual, "dimension 5 has length -1"),
        (by_qform().with(0, &[0_i32]), usual, "sizeof_hdr"),
        (by_qform().with_sform(&Matrix4::zeros()), usual, "its qform is used"),
        (by_qform().with_sform(&(usual * f64::NAN)), usual, "its qform is used"),
        (by_qform().with(256, &[f32::NAN]), usual, "read as 0"),
        (
            by_qform().with(80, &[f32::NAN]),
            placed([1.0, 3.0, 4.0], [5.0, 6.0, 7.0]),
            "pixdim[1] is NaN, which is read as 1 mm",
        ),
        (by_qform().with_sform(&moved), moved, "disagree by up to 5 mm;"),
        (by_qform().with_sform(&mirrored), mirrored, "mirror image"),
        (Nii::ramp().with_sform_code(0), placed([-1.0, 1.0, 1.0], [1.5, -2.0, -2.5]), "neither"),
    ] {
        let scan = open(scratch.write("in.nii", &file));
        assert_eq!((*scan.grid().world_from_voxel(), scan.frame_count()), (affine, 1), "{note}");
        let info = json_of(scratch.voxcarve().args(["info", "in.nii"]));
        assert_says(info["notes"][0].as_str().unwrap(), &[note]);
        assert_says(&scratch.voxcarve().args(["info", "in.nii"]).succeeds(), &[note]);
        let copying = apply(&scratch, json!([]), "in.nii -o out.nii").output().unwrap();
        assert_says(&String::from_utf8_lossy(&copying.stderr), &["note: in.nii: ", note]);
        assert_eq!(contents(scratch.path("out.nii")), file.0);
    }
    let agreeing = open(scratch.write("in.nii", by_qform().with_sform(&usual)));
    assert_eq!(agreeing.header().notes(), [""; 0]);
}

#[test]
fn an_unset_length_hides_no_frames() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp().with(40, &[4_i16, 4, 5, 3, 0]));
    assert_says(&scratch.voxcarve().args(["info", "in.nii"]).fails(), &["holds more voxels"]);
}

#[test]
fn bytes_after_the_compressed_data_are_passed_over_unless_voxels_are_missing() {
    let scratch = Scratch::new();
    for trailing in [&b"trailing"[..], b"\n", b"\0\0x"] {
        let scan = open(scratch.write("a.nii.gz", [&gzip(Nii::ramp()), trailing].concat()));
        assert_eq!(scan.stored_voxels(), &Nii::ramp().0[352..]);
        assert_says(&scan.header().notes()[0], &["follow its compressed data"]);
    }
    scratch.write("a.nii.gz", [&gzip(&Nii::ramp().0[..400]), &[7; 400][..]].concat());
    assert_says(&scratch.voxcarve().args(["info", "a.nii.gz"]).fails(), &["truncated"]);
}
