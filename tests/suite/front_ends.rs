//! Every front end accepts the same recipes, with the same result, and refuses the same ones.

use std::fs;
use std::process::Command;

use egui::Key;
use serde_json::{Value, json};

use crate::files::{Nii, UINT8, last_voxels};
use crate::support::{CommandExt, Scratch};
use crate::viewer::driver::{CTRL, Driver, options};

/// A frame is two voxels. The labels, where there are any, are 1 and 0.
const VOXELS: [u8; 4] = [10, 20, 30, 40];

/// The voxels of all frames, or a refusal's message.
type Verdict = Result<Vec<u8>, String>;

struct Case {
    frames: usize,
    has_labels: bool,
    edits: Value,
    /// The voxels, or words that the refusal must have.
    expected: Result<&'static [u8], &'static str>,
}

fn cases() -> Vec<Case> {
    let clear = json!({"where": "all", "do": {"set": 0}});
    let clear_label = json!({"where": {"label": 1}, "do": {"set": 0}});
    let paint = json!({"where": {"range": {"min": 15, "max": 35}}, "do": {"paint": 1}});
    let restore = json!({"where": {"label": 1}, "do": "restore"});
    let on = |edit: &Value, frames: Value| {
        let mut edit = edit.clone();
        edit["frames"] = frames;
        edit
    };
    let case = |frames, edits, expected| Case { frames, has_labels: false, edits, expected };
    let all = || json!("all");
    vec![
        case(1, json!([]), Ok(&[10, 20][..])),
        case(1, json!([on(&clear, all())]), Ok(&[0, 0])),
        case(1, json!([on(&clear, json!(0))]), Ok(&[0, 0])),
        case(1, json!([clear, on(&clear, json!(1))]), Err("no frame 1")),
        case(1, json!([clear, {"where": "all", "do": "blur"}]), Err("blur")),
        case(1, json!([clear, clear_label]), Err("no label")),
        case(1, json!([paint]), Ok(&[10, 20])),
        case(1, json!([paint, clear_label]), Ok(&[10, 0])),
        case(1, json!([clear_label, paint]), Ok(&[10, 20])),
        case(1, json!([paint, clear, restore]), Ok(&[0, 20])),
        Case { has_labels: true, ..case(1, json!([clear_label]), Ok(&[0, 20])) },
        case(2, json!([on(&clear, json!(1))]), Ok(&[10, 20, 0, 0])),
        case(2, json!([on(&clear, all()), on(&clear, json!(2))]), Err("no frame 2")),
        case(2, json!([on(&clear, all()), clear]), Err("does not say which")),
        case(2, json!([on(&clear_label, all())]), Err("no label")),
        case(2, json!([on(&paint, json!(1)), on(&clear_label, all())]), Ok(&[0, 20, 0, 40])),
        case(2, json!([on(&paint, all()), on(&clear_label, json!(0))]), Ok(&[0, 0, 30, 40])),
    ]
}

/// Runs a command, and gives its message if it fails.
fn run(scratch: &Scratch, words: &str, case: &Case) -> Result<(), String> {
    let mut command = scratch.voxcarve();
    command.args(words.split(' '));
    command.args(["--labels", "labels.nii"].iter().filter(|_| case.has_labels));
    let output = command.output().unwrap();
    match output.status.code() {
        Some(0) => Ok(()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{words}: {output:?}"),
    }
}

fn through_apply(scratch: &Scratch, case: &Case) -> Verdict {
    run(scratch, "apply recipe.json scan.nii -o applied.nii", case)?;
    Ok(last_voxels(scratch.path("applied.nii"), 2 * case.frames))
}

fn through_viewer(scratch: &Scratch, case: &Case) -> Verdict {
    let mut options = options(scratch, scratch.path("scan.nii"));
    options.open.labels = case.has_labels.then(|| scratch.path("labels.nii"));
    let mut driver = Driver::launch(options);
    if case.has_labels {
        // Opened with labels, the scan starts locked.
        driver.tap(Key::L);
    }
    driver.choose(&["Recipes", "Run a recipe file…"]);
    driver.enter_path(&scratch.path("recipe.json"));
    // Where a command needs a flag, the viewer asks, and runs nothing without an answer.
    let asks = driver.shows("does not say which");
    if asks {
        driver.tap(Key::Escape);
    }
    let notices = driver.notices();
    if asks || !notices.contains("is done") && !notices.contains("changed no voxels") {
        assert!(driver.history().is_empty(), "a refused recipe made steps: {notices}");
        return Err(if asks { "does not say which".to_owned() } else { notices });
    }
    driver.key(CTRL, Key::S);
    Ok(last_voxels(scratch.path("out.nii"), 2 * case.frames))
}

/// The verdicts of Python and, for a scan with one frame, of C.
fn through_hosts(scratch: &Scratch, case: &Case) -> Vec<(String, Verdict)> {
    let python = std::env::var_os("VOXCARVE_PYTHON").expect("`cargo xtask test` sets this");
    let mut command = Command::new(python);
    command.current_dir(scratch.folder());
    command.args(["-c", include_str!("front_ends.py"), "recipe.json", "scan.nii"]);
    command.args(case.has_labels.then_some("labels.nii"));
    let results: serde_json::Map<String, Value> =
        serde_json::from_str(&command.succeeds()).unwrap();
    assert_eq!(results.len(), if case.frames == 1 { 2 } else { 1 });
    let verdict = |result: Value| match result["refused"].as_str() {
        Some(message) => Err(message.to_owned()),
        None => Ok(serde_json::from_value(result["voxels"].clone()).unwrap()),
    };
    results.into_iter().map(|(host, result)| (host, verdict(result))).collect()
}

#[test]
#[ignore = "needs the Python package and the C library; `cargo xtask test python` runs it"]
fn all_accept_and_refuse_the_same_recipes_with_hosts() {
    for case in cases() {
        let scratch = Scratch::new();
        let shape = [2, 1, 1, case.frames as i16];
        let shape = if case.frames == 1 { &shape[..3] } else { &shape };
        scratch.write("scan.nii", Nii::new(shape, UINT8, &VOXELS[..2 * case.frames]));
        scratch.write("labels.nii", Nii::new(&[2, 1, 1], UINT8, &[1_u8, 0]));
        scratch.write("recipe.json", json!({"version": 1, "edits": case.edits}).to_string());

        let mut verdicts = through_hosts(&scratch, &case);
        verdicts.push(("apply".into(), through_apply(&scratch, &case)));
        verdicts.push(("the viewer".into(), through_viewer(&scratch, &case)));
        for (front_end, verdict) in verdicts {
            let agrees = match (&verdict, case.expected) {
                (Ok(voxels), Ok(expected)) => voxels == expected,
                (Err(message), Err(words)) => message.contains(words),
                _ => false,
            };
            assert!(agrees, "{front_end} gave {verdict:?} for {}", case.edits);
        }

        // `render` gives no voxels to compare. It accepts an edit that names no frame, and applies
        // it to the frame that it draws.
        let render = "render scan.nii --recipe recipe.json -o out.png --draft --size 8x8";
        match (run(&scratch, render, &case), case.expected) {
            (Ok(()), Ok(_) | Err("does not say which")) => {
                assert!(fs::metadata(scratch.path("out.png")).is_ok());
            }
            (Err(message), Err(words)) => assert!(message.contains(words), "{message}"),
            (verdict, _) => panic!("render gave {verdict:?} for {}", case.edits),
        }
    }
}
