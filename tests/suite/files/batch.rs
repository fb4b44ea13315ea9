//! `apply --out-dir`.

use std::collections::BTreeMap;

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

#[test]
fn files_that_overlap_end_as_they_do_one_by_one() {
    let scratch = Scratch::new();
    let mut names = Vec::new();
    for index in 0..18_i16 {
        // A quick file after a slow one would overtake it if it could.
        let edge: i16 = if index % 3 == 0 { 64 } else { 4 };
        let voxels = Vec::from_iter((0..i32::from(edge).pow(3)).map(|at| at as i16 % 99 + index));
        let scan = Nii::new(&[edge; 3], INT16, &voxels);
        let bytes = match index {
            4 => scan.0[..400].to_vec(),
            7 => Nii::new(&[4, 4, 2, 2], INT16, &voxels).0,
            10 => scan.with_sform_code(0).0,
            _ => scan.0,
        };
        let name = format!("{index}.nii.gz");
        scratch.write(&name, gzip(bytes));
        names.push(name);
    }
    let run = |threads: &str, flags: &str| {
        let edits = json!([
            {"where": "all", "do": "median"},
            {"where": {"range": {"min": 50}}, "do": {"paint": 2}}
        ]);
        let words = format!("{} --out-dir out {flags}", names.join(" "));
        let mut command = apply(&scratch, edits, &words);
        let output = command.env("RAYON_NUM_THREADS", threads).output().unwrap();
        let files = fs::read_dir(scratch.path("out")).unwrap().map(|file| file.unwrap().path());
        let written = BTreeMap::from_iter(files.map(|file| (file.clone(), contents(file))));
        fs::remove_dir_all(scratch.path("out")).unwrap();
        (output, written)
    };
    for flags in ["", "--json"] {
        let (output, written) = run("4", flags);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_says(&errors, &["error: 4.nii", "error: 7.nii", "note: 10.nii", "2 of 18 files"]);
        assert_eq!(written.len(), 2 * 16);

        let (output_one_by_one, written_one_by_one) = run("1", flags);
        assert_eq!(output, output_one_by_one);
        assert!(written == written_one_by_one);
    }
}

#[test]
fn a_scan_that_masks_the_next_is_written_before_that_is_read() {
    let scratch = Scratch::new();
    let filled = |edge: i16, value: u8| {
        Nii::new(&[edge; 3], UINT8, &vec![value; usize::pow(edge as usize, 3)])
    };
    scratch.write("a_mask_mask.nii", filled(96, 0));
    scratch.write("a_mask.nii", filled(96, 1));
    scratch.write("a.nii", filled(4, 9));
    let outside = json!({"not": {"volume": {"name": "kept", "min": 1}}});
    let words = "a_mask.nii a.nii --volume kept={scan}_mask.nii --out-dir . --force";
    let mut command = apply(&scratch, json!([{"where": outside, "do": {"set": 0}}]), words);
    command.env("RAYON_NUM_THREADS", "4").succeeds();
    assert_eq!(last_voxels::<u8>(scratch.path("a.nii"), 64), [0; 64]);
}

#[test]
fn auto_never_looks_for_cuda_for_quick_work() {
    let scratch = Scratch::new();
    scratch.write("a.nii", Nii::ramp());
    scratch.write("b.nii", Nii::ramp());
    for words in ["a.nii", "a.nii b.nii --out-dir out"] {
        let words = format!("{words} --backend auto --json --verbose");
        let median = json!([{"where": "all", "do": "median"}]);
        let output = apply(&scratch, median, &words).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(log.contains("edited on CPU") && !log.contains("CUDA"), "{log}");
        assert_says(&String::from_utf8_lossy(&output.stdout), &[r#""backend": "cpu""#]);
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn auto_starts_cuda_once_for_slow_work() {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "--size", "256", "-o", "a.nii"]).succeeds();
    for copy in ["b.nii", "c.nii"] {
        fs::copy(scratch.path("a.nii"), scratch.path(copy)).unwrap();
    }
    let median = json!({"where": "all", "do": "median"});
    let edits = json!([median, median, {"where": {"range": {"min": 300}}, "do": {"paint": 1}}]);
    apply(&scratch, edits.clone(), "a.nii -o cpu.nii --labels-out cpu_labels.nii").succeeds();

    let words = "a.nii b.nii c.nii --out-dir out --backend auto --json --verbose";
    let output = apply(&scratch, edits, words).env("RAYON_NUM_THREADS", "2").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert_eq!(log.matches("CUDA device 0 is").count(), 1, "{log}");
    let outcomes: Value = serde_json::from_slice(&output.stdout).unwrap();
    for (index, name) in ["a", "b", "c"].into_iter().enumerate() {
        assert_eq!(outcomes[index]["backend"], "cuda", "{log}");
        for (ending, on_cpu) in [(".nii", "cpu.nii"), ("_labels.nii.gz", "cpu_labels.nii")] {
            let out = scratch.path(format!("out/{name}{ending}"));
            assert!(contents(out) == contents(scratch.path(on_cpu)), "{name}{ending}");
        }
    }
}
