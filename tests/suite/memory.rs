//! Running out of memory is an error that names the amount, and loses nothing.
//!
//! The scan is larger than the headroom that is kept for small allocations, so an array that is not
//! allocated with care would abort the process.

#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use voxcarve_document::{Document, Error, Opened};
use voxcarve_edit::{Action, Backend, Edit, Layer, Options, Region};
use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Grid, Progress, Volume, VoxelBox};

use crate::support::{CommandExt, Scratch, binary};

const DIMS: [usize; 3] = [320, 320, 200];
const STEP_MIB: usize = 16;

fn volume(encoding: Encoding, value: impl Fn([usize; 3]) -> f64 + Sync) -> Volume {
    Volume::from_fn(Grid::with_spacing(DIMS, [1.0; 3]).unwrap(), encoding, value)
}

/// Every other voxel along x is bright, which makes the most runs.
fn stripes() -> Volume {
    volume(Encoding::U16, |[x, ..]| (100 + x % 2 * 100) as f64)
}

fn capped(program: &Path, mib: usize) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("ulimit -v {} && exec \"$0\" \"$@\"", mib << 10)).arg(program);
    // Each further arena would reserve 64 MiB of addresses, whenever its thread got to it.
    command.env("MALLOC_ARENA_MAX", "1").env("RAYON_NUM_THREADS", "2");
    command
}

/// Raises the cap until the command succeeds.
fn sweep(scratch: &Scratch, words: &str) {
    const FIRST_MIB: usize = 96;
    for mib in (FIRST_MIB..2048).step_by(STEP_MIB) {
        let mut command = capped(&binary(), mib);
        let output = command.args(words.split(' ')).current_dir(scratch.folder()).output().unwrap();
        if output.status.success() {
            assert!(mib > FIRST_MIB, "{words} was never short of memory");
            return;
        }
        let message = String::from_utf8_lossy(&output.stderr);
        let is_clean =
            output.status.code() == Some(1) && message.contains("MiB of memory are needed");
        assert!(is_clean, "{words} with {mib} MiB: {}: {message}", output.status);
    }
    panic!("{words} never succeeded");
}

fn with_scan() -> Scratch {
    let scratch = Scratch::new();
    Scan::from_volume(&stripes())
        .save(scratch.path("scan.nii"), &[], &Progress::default())
        .unwrap();
    scratch
}

fn paint_box(label: u16, min_mm: [usize; 3], max_mm: [usize; 3]) -> Value {
    json!({"where": {"box": {"min_mm": min_mm, "max_mm": max_mm}}, "do": {"paint": label}})
}

fn sweep_recipe(scratch: &Scratch, edits: Value, words: &str) {
    scratch.write("recipe.json", json!({"version": 1, "edits": edits}).to_string());
    sweep(scratch, &format!("apply recipe.json scan.nii --backend cpu {words}"));
}

#[test]
fn commands_name_the_memory_that_they_lack() {
    let scratch = with_scan();
    let islands = json!({"largest": {"of": {"range": {"min": 150}}}});
    sweep_recipe(&scratch, json!([{"where": islands, "do": {"paint": 1}}]), "-o out.nii");
    let restore = json!([{"where": "all", "do": {"set": 1}}, {"where": "all", "do": "restore"}]);
    sweep_recipe(&scratch, restore, "-o out.nii.gz");
}

#[test]
fn label_files_name_the_memory_that_they_lack() {
    let scratch = with_scan();
    let labels = Scan::from_volume(&volume(Encoding::F32, |[x, ..]| (x % 3) as f64));
    let cropped = labels.cropped(&VoxelBox { min: [1; 3], end: DIMS }, &[]).unwrap();
    cropped.save(scratch.path("labels.nii"), &[], &Progress::default()).unwrap();
    sweep(&scratch, "stats scan.nii --labels labels.nii");
    for corner in [[0; 3], [1; 3]] {
        let paint = json!([paint_box(9, corner, [9; 3])]);
        sweep_recipe(&scratch, paint, "--labels labels.nii --labels-out out.nii");
    }
}

#[test]
fn segmentation_names_the_memory_that_it_lacks() {
    let scratch = with_scan();
    let slices = [0, 199].map(|z| paint_box(1, [0, 0, z], [99, 99, z]));
    // A far voxel makes the labels' box the whole scan.
    let corner = paint_box(2, [319, 319, 199], [319, 319, 199]);
    let fill = json!({"where": "all", "do": {"fill_between": {}}});
    sweep_recipe(&scratch, json!([slices[0], slices[1], corner, fill]), "-o out.nii");

    let seeds = [paint_box(1, [20; 3], [30; 3]), paint_box(2, [90; 3], [100; 3])];
    let grow = json!({"where": "all", "do": {"grow_seeds": {"margin_mm": 5}}});
    sweep_recipe(&scratch, json!([seeds[0], seeds[1], grow]), "-o out.nii");
}

#[test]
fn threads_that_cannot_start_are_an_error() {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "--size", "16", "-o", "scan.nii"]).succeeds();
    for words in ["info scan.nii", "demo --size 16 -o other.nii"] {
        let mut command = capped(&binary(), 256);
        command.env("RAYON_NUM_THREADS", "200").current_dir(scratch.folder());
        let message = command.args(words.split(' ')).fails();
        assert!(message.contains("no threads could be started: 400 MiB"), "{message}");
    }
}

/// Takes all memory, and gives it back bit by bit until `work` succeeds. Returns its result.
fn with_least_memory<T>(
    document: &mut Document,
    work: impl Fn(&mut Document) -> Result<T, Error>,
) -> T {
    let probe = |document: &mut Document| {
        (document.value_at(Layer::Scan, [1; 3]), document.history().steps_done())
    };
    let before = probe(document);
    let block = || {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(STEP_MIB << 20).ok().map(|()| block)
    };
    let mut ballast = Vec::with_capacity(1024);
    ballast.extend(std::iter::from_fn(block));
    let mut refusals = 0;
    loop {
        drop(ballast.pop().expect("the work fits in the cap"));
        match work(document) {
            Ok(result) => {
                assert!(refusals > 0, "memory was never short");
                return result;
            }
            Err(error) => {
                assert!(error.to_string().contains("MiB of memory are needed"), "{error}")
            }
        }
        refusals += 1;
        assert_eq!(probe(document), before);
    }
}

#[test]
fn a_host_that_runs_out_of_memory_keeps_its_work() {
    const IS_CAPPED: &str = "VOXCARVE_TEST_IS_CAPPED";
    if std::env::var_os(IS_CAPPED).is_none() {
        let mut command = capped(&std::env::current_exe().unwrap(), 1500);
        let output = command.env(IS_CAPPED, "1").arg("a_host_that_runs_out_of_memory").succeeds();
        assert!(output.contains("1 passed"), "{output}");
        return;
    }
    let opened = Opened::new(Scan::from_volume(&stripes()));
    let options = Options::default().with_backend(Backend::Cpu);
    let document = &mut Document::new(opened, options).unwrap();
    let clear = Edit::new("Clear", Region::at_least(150.0), Action::Set(7.0));
    let paint = Edit::new("Paint", Region::at_least(50.0), Action::Paint(1));
    let half = (DIMS.iter().product::<usize>() / 2) as u64;

    with_least_memory(document, |document| document.copy_layer(Layer::Scan));
    assert_eq!(with_least_memory(document, |document| document.apply(&clear)), half);
    assert_eq!(with_least_memory(document, |document| document.apply(&paint)), half);
    with_least_memory(document, Document::edited_frames);
    with_least_memory(document, Document::undo);
    document.undo().unwrap();
    assert!(document.copy_layer(Layer::Scan).unwrap() == stripes());
}
