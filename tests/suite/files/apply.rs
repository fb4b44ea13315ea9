//! `apply` on one scan, and what all commands share.

use std::process::Stdio;

use super::*;

fn set_all(value: i32) -> Value {
    json!([{"where": "all", "do": {"set": value}}])
}

#[test]
fn a_world_point_is_hit_in_all_48_axis_orders() {
    let scratch = Scratch::new();
    let point = [1.0, 6.0, 3.0];
    let edits = json!([at_point(point, json!({"set": 9})), at_point(point, json!({"paint": 4}))]);
    for (dims, affine) in axis_orders() {
        let scan = Nii::new(&dims, UINT8, &[0_u8; 120]).with_sform(&affine);
        scratch.write("in.nii", &scan);
        apply(&scratch, edits.clone(), "in.nii -o out.nii --labels-out labels.nii").succeeds();
        for (name, value) in [("out.nii", 9), ("labels.nii", 4)] {
            let wanted = positions(dims, affine).map(|at| value * u8::from(at == point));
            assert_eq!(last_voxels::<u8>(scratch.path(name), 120), Vec::from_iter(wanted));
            assert_eq!(contents(scratch.path(name))[252..328], scan.0[252..328]);
        }
    }
}

#[test]
fn ten_rounds_on_scaled_int16_leave_all_else_alone() {
    let scratch = Scratch::new();
    let mut expected = Nii::ramp().with(112, &[0.3_f32, -1024.7]).with_extension(b"kept");
    let path = scratch.write("scan.nii.gz", gzip(&expected));
    for round in 0..10 {
        let point = [round % 4, round / 4, 0].map(|at| at as f64);
        let edits = json!([at_point(point, json!({"set": 0}))]);
        apply(&scratch, edits, "scan.nii.gz -o scan.nii.gz --force").succeeds();
        expected = expected.with(384 + 2 * round, &[3416_i16]);
        assert_eq!(contents(&path), expected.0, "round {round}");
    }
}

#[test]
fn untouched_doubles_keep_their_precision_even_when_saved_in_place() {
    let scratch = Scratch::new();
    let mut voxels = [0.1, 1e300, f64::MIN_POSITIVE, 1.0 / 3.0];
    let path = scratch.write("scan.nii", Nii::new(&[4], FLOAT64, &voxels));
    let edits = json!([at_point([3.0, 0.0, 0.0], json!({"set": 2.5}))]);
    apply(&scratch, edits, "scan.nii -o scan.nii --force").succeeds();
    voxels[3] = 2.5;
    assert_eq!(last_voxels::<f64>(path, 4), voxels);
}

#[test]
fn integers_beyond_a_float_are_copied_but_not_edited() {
    let scratch = Scratch::new();
    let scan = Nii::new(&[2], INT32, &[1, 16_777_217]);
    scratch.write("in.nii", &scan);
    assert_says(&apply(&scratch, set_all(0), "in.nii -o out.nii").fails(), &["in.nii", "16777217"]);
    apply(&scratch, json!([]), "in.nii -o out.nii").succeeds();
    assert_eq!(contents(scratch.path("out.nii")), scan.0);
}

fn frames_must_be_named_and_share_their_labels(backend: String) {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::new(&[2, 1, 1, 1, 3], UINT8, &[1_u8, 2, 3, 4, 5, 6]));
    let run = |edits, words: &str| {
        apply(&scratch, edits, &format!("in.nii -o out.nii --backend {backend} {words}"))
    };
    let result = || last_voxels::<u8>(scratch.path("out.nii"), 6);
    assert_says(&run(set_all(0), "").fails(), &["in.nii", "3 frames", "--frame all"]);
    assert_says(&run(set_all(0), "--frame 3").fails(), &["no frame 3"]);
    assert!(!scratch.path("out.nii").exists());

    run(set_all(0), "--frame 1").succeeds();
    assert_eq!(result(), [1, 2, 0, 0, 5, 6]);
    let edits = json!([
        {"where": {"range": {"min": 6}}, "do": {"paint": 1}, "frames": 2},
        {"where": {"label": 1}, "do": {"set": 9}},
        {"where": "all", "do": "restore", "frames": 1},
    ]);
    let report = json_of(&mut run(edits, "--frame all --labels-out labels.nii"));
    assert_eq!([0, 1, 2].map(|edit| report["edits"][edit]["changed"].as_u64().unwrap()), [1, 3, 1]);
    assert_eq!(result(), [1, 9, 3, 4, 5, 9]);
    assert_eq!(open(scratch.path("labels.nii")).header().shape(), [2, 1, 1]);
    assert_eq!(last_voxels::<u8>(scratch.path("labels.nii"), 2), [0, 1]);
}

on_each_backend!(frames_must_be_named_and_share_their_labels);

#[test]
fn no_name_for_an_input_is_written_without_force() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    scratch.write("labels.nii", Nii::ramp());
    apply(&scratch, json!([]), "in.nii -o pair.hdr").succeeds();
    fs::create_dir(scratch.path("sub")).unwrap();
    fs::hard_link(scratch.path("in.nii"), scratch.path("hard.nii")).unwrap();
    let mut attempts = vec![
        "in.nii -o sub/../in.nii",
        "in.nii -o hard.nii",
        "in.nii --labels labels.nii --labels-out labels.nii",
        "pair.hdr -o pair.img",
        "in.nii --out-dir .",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("in.nii", scratch.path("link.nii")).unwrap();
        std::os::unix::fs::symlink("pair.img", scratch.path("other.img")).unwrap();
        attempts.extend(["in.nii -o link.nii", "link.nii -o in.nii", "pair.hdr -o other.hdr"]);
    }
    for words in attempts {
        assert_says(&apply(&scratch, set_all(0), words).fails(), &["error:", "--force"]);
    }
    let both = apply(&scratch, set_all(0), "in.nii -o x.hdr --labels-out x.img --force").fails();
    assert_says(&both, &["cannot both"]);
    for name in ["in.nii", "labels.nii", "pair.img"] {
        assert_eq!(last_voxels::<i16>(scratch.path(name), 1), [119]);
    }
}

#[test]
fn without_an_output_changes_are_counted_and_the_user_is_told() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    let output = apply(&scratch, set_all(0), "in.nii").output().unwrap();
    assert_eq!(output.stdout, b"edit 1: 119 voxels changed\n");
    assert_says(&String::from_utf8_lossy(&output.stderr), &["not saved", "-o OUT"]);
    assert!(output.status.success());
}

#[test]
fn selecting_by_label_needs_labels() {
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::ramp());
    let edits = json!([{"where": {"label": 2}, "do": {"set": 0}}]);
    assert_says(&apply(&scratch, edits, "in.nii -o out.nii").fails(), &["--labels"]);
}

#[test]
fn failure_and_wrong_usage_have_their_own_statuses() {
    let scratch = Scratch::new();
    for (words, status) in [
        ("missing.nii -o out.nii", 1),
        ("a.nii b.nii -o out.nii", 2),
        ("a.nii --out-dir out -o out.nii", 2),
        ("a.nii --frame first", 2),
        ("a.nii --backend metal", 2),
    ] {
        let output = apply(&scratch, json!([]), words).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{words}");
        assert!(output.stderr.starts_with(b"error:") && output.stdout.is_empty(), "{words}");
    }
}

#[test]
fn the_demo_is_written_and_a_closed_pipe_is_no_failure() {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "-o", "démo 头.nii.gz", "--size", "20"]).succeeds();
    assert_eq!(
        open(scratch.path("démo 头.nii.gz")).frame(0),
        voxcarve_volume::phantom(20).unwrap()
    );
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut info = scratch.voxcarve();
    let output =
        info.args(["info", "démo 头.nii.gz"]).stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn render_paints_from_other_frames_as_apply_does() {
    let scratch = Scratch::new();
    // Each frame is bright in one half.
    let voxels: Vec<i16> =
        (0..1024).map(|at| 500 * i16::from((at % 8 < 4) == (at < 512))).collect();
    scratch.write("in.nii", Nii::new(&[8, 8, 8, 2], INT16, &voxels));
    let paint = json!([{"where": {"range": {"min": 1}}, "do": {"paint": 2}, "frames": "all"}]);
    apply(&scratch, paint, "in.nii --labels-out labels.nii").succeeds();
    assert_eq!(last_voxels::<u8>(scratch.path("labels.nii"), 512), [2; 512]);
    let [by_recipe, by_file] = ["--recipe recipe.json", "--labels labels.nii"].map(|words| {
        let render = format!("render in.nii -o out.png --draft --size 40x40 --frame 1 {words}");
        scratch.voxcarve().args(render.split(' ')).succeeds();
        contents(scratch.path("out.png"))
    });
    assert!(by_recipe == by_file);
}

/// The most memory that a command held, in MiB, as last seen before it ended.
#[cfg(target_os = "linux")]
fn peak_mib(command: &mut Command) -> u64 {
    let mut process = command.stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut peak_kib = 0;
    while process.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", process.id()));
        let status = status.unwrap_or_default();
        if let Some(rest) = status.split("VmHWM:").nth(1) {
            peak_kib = rest.split_whitespace().next().unwrap().parse().unwrap();
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert!(process.wait().unwrap().success());
    peak_kib / 1024
}

#[test]
#[cfg(target_os = "linux")]
fn all_frames_share_one_label_layer_in_memory() {
    let scratch = Scratch::new();
    // The scan is 50 MiB. A label layer for each frame would add 100 MiB.
    let voxels: Vec<u8> = (0..50 << 20).map(|at| (at % 251) as u8).collect();
    scratch.write("in.nii", Nii::new(&[128, 128, 64, 50], UINT8, &voxels));
    let words = "in.nii -o out.nii.gz --frame all --backend cpu";
    let clear = json!({"where": {"range": {"min": 250}}, "do": {"set": 0}});
    let paint = json!({"where": {"range": {"min": 250}}, "do": {"paint": 1}});
    let without_labels = peak_mib(&mut apply(&scratch, json!([clear]), words));
    let with_labels = peak_mib(&mut apply(&scratch, json!([paint, clear]), words));
    assert!(without_labels >= 50, "the memory was not seen");
    assert!(with_labels < without_labels + 25, "{with_labels} MiB against {without_labels}");
}

#[test]
fn a_view_only_scan_is_labelled_by_place_but_not_by_value() {
    let scratch = Scratch::new();
    let scan = Nii::new(&[2, 1, 1], INT32, &[16_777_217_i32, 16_777_216]);
    scratch.write("in.nii", &scan);
    let words = "in.nii -o out.nii --labels-out labels.nii";
    let by_value = json!([{"where": {"range": {"min": 16_777_217}}, "do": {"paint": 4}}]);
    assert_says(&apply(&scratch, by_value, words).fails(), &["in.nii", "not edited"]);
    apply(&scratch, json!([at_point([0.0; 3], json!({"paint": 4}))]), words).succeeds();
    assert_eq!(last_voxels::<u8>(scratch.path("labels.nii"), 2), [4, 0]);
    assert_eq!(contents(scratch.path("out.nii")), scan.0);
}
