//! `apply --out-dir`.

use super::*;

#[test]
fn a_bad_file_fails_the_run_but_not_the_others() {
    let scratch = Scratch::new();
    scratch.write("sub.01.nii.gz", gzip(Nii::ramp()));
    scratch.write("bad.nii", &Nii::ramp().0[..400]);
    apply(&scratch, json!([]), "sub.01.nii.gz -o pair.hdr").succeeds();
    let edits =
        json!([{"where": "all", "do": {"lower": 100}}, {"where": "all", "do": {"paint": 300}}]);
    let words = "sub.01.nii.gz bad.nii missing.nii pair.hdr pair.img --out-dir new/out --json";
    let output = apply(&scratch, edits, words).output().unwrap();

    assert_eq!(output.status.code(), Some(1));
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_says(&errors, &["error: bad.nii", "error: missing.nii", "2 of 4 files failed"]);
    let outcomes: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_says(outcomes[1]["error"].as_str().unwrap(), &["truncated"]);
    assert_eq!(outcomes[3]["file"], "pair.hdr");
    assert_eq!(outcomes[3]["edits"][0]["changed"], 19);
    for (name, last) in [
        ("sub.01.nii.gz", 100),
        ("pair.img", 100),
        ("sub.01_labels.nii.gz", 300),
        ("pair_labels.nii.gz", 300),
    ] {
        assert_eq!(last_voxels::<i16>(scratch.path("new/out").join(name), 1), [last]);
    }
    assert_eq!(fs::read_dir(scratch.path("new/out")).unwrap().count(), 5);
}

#[test]
fn two_scans_of_one_name_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    for folder in ["a", "b"] {
        fs::create_dir(scratch.path(folder)).unwrap();
        scratch.write(format!("{folder}/t1.nii"), Nii::ramp());
    }
    let message = apply(&scratch, json!([]), "a/t1.nii b/t1.nii --out-dir out --force").fails();
    assert_says(&message, &["both a/t1.nii and b/t1.nii"]);
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 0);
    let message = apply(&scratch, json!([]), "a/t1.nii b/t1.nii --out-dir b --force").fails();
    assert_says(&message, &["another input, b/t1.nii"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf_8_is_kept() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    let name = std::ffi::OsStr::from_bytes;
    scratch.write(name(b"caf\xe9.nii"), Nii::ramp());
    let paint = json!([{"where": "all", "do": {"paint": 1}}]);
    apply(&scratch, paint, "--out-dir out").arg(name(b"caf\xe9.nii")).succeeds();
    assert!(scratch.path(name(b"out/caf\xe9_labels.nii.gz")).exists());
}
