//! `apply --volume`.

use super::*;

/// Clears all but the brain.
fn strip() -> Value {
    json!([{"name": "Strip", "where": {"not": {"volume": {"name": "brain", "min": 1}}}, "do": {"set": 0}}])
}

/// Two slabs of 4 x 5 x 3 voxels, which cover [`Nii::ramp`], for each frame.
fn slabs(values: &[u8]) -> Nii {
    Nii::new(&[1, 1, 2, values.len() as i16 / 2], UINT8, values)
        .with_sform(&placed([4.0, 5.0, 3.0], [1.5, 2.0, 1.0]))
}

fn ramp_within(kept: std::ops::Range<i16>) -> Vec<i16> {
    (0..120).map(|value| if kept.contains(&value) { value } else { 0 }).collect()
}

fn a_named_volume_guards_its_voxels(backend: String) {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::ramp());
    scratch.write("a=b.nii", slabs(&[0, 1, 1, 0]));
    let words = format!("scan.nii -o out.nii --volume brain=a=b.nii --backend {backend}");
    let report = json_of(&mut apply(&scratch, strip(), &words));
    assert_says(report["notes"][0].as_str().unwrap(), &["first frame", "--volume-frame"]);
    assert_eq!(last_voxels::<i16>(scratch.path("out.nii"), 120), ramp_within(60..120));
    apply(&scratch, strip(), &format!("{words} --volume-frame brain=1")).succeeds();
    assert_eq!(last_voxels::<i16>(scratch.path("out.nii"), 120), ramp_within(0..60));
}

on_each_backend!(a_named_volume_guards_its_voxels);

#[test]
fn each_scan_of_a_batch_can_have_its_own_volume() {
    let scratch = Scratch::new();
    for name in ["a.nii", "b.nii", "c.nii"] {
        scratch.write(name, Nii::ramp());
    }
    scratch.write("a_mask.nii", slabs(&[0, 1]));
    scratch.write("b_mask.nii", slabs(&[1, 0]));
    let words = "a.nii b.nii c.nii --out-dir out --volume brain={scan}_mask.nii";
    assert_says(&apply(&scratch, strip(), words).fails(), &["c_mask.nii", "1 of 3"]);
    assert_eq!(last_voxels::<i16>(scratch.path("out/a.nii"), 120), ramp_within(60..120));
    assert_eq!(last_voxels::<i16>(scratch.path("out/b.nii"), 120), ramp_within(0..60));
    assert!(!scratch.path("out/c.nii").exists());

    apply(&scratch, strip(), "a.nii c.nii --out-dir out --volume brain=b_mask.nii").succeeds();
    assert_eq!(last_voxels::<i16>(scratch.path("out/c.nii"), 120), ramp_within(0..60));
}

#[test]
fn a_volume_that_is_missing_elsewhere_or_in_the_way_stops_all_work() {
    let scratch = Scratch::new();
    scratch.write("scan.nii", Nii::ramp());
    scratch.write("mask.nii", slabs(&[0, 1]));
    scratch.write("far.nii", slabs(&[1, 1]).with_sform(&placed([1.0; 3], [500.0; 3])));
    for (words, causes) in [
        ("absent.nii -o out.nii", &["edit 1 (Strip)", "\"brain\"", "--volume NAME=FILE"][..]),
        ("scan.nii -o out.nii --volume skull=mask.nii", &["\"brain\"", "only \"skull\""]),
        ("scan.nii -o out.nii --volume brain=far.nii", &["far.nii lies wholly outside the scan"]),
        ("scan.nii -o out.nii --volume brain=absent.nii", &["\"brain\"", "absent.nii"]),
        ("scan.nii -o out.nii --volume mask.nii", &["brain=mask.nii.gz"]),
        ("scan.nii -o out.nii --volume brain=mask.nii --volume brain=far.nii", &["twice"]),
        ("scan.nii -o out.nii --volume brain=mask.nii --volume-frame brain=1", &["no frame 1"]),
        ("scan.nii -o mask.nii --volume brain=mask.nii", &["mask.nii", "--force"]),
    ] {
        assert_says(&apply(&scratch, strip(), words).fails(), causes);
        assert!(!scratch.path("out.nii").exists());
    }
}
