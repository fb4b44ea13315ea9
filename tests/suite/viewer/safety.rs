//! GPU faults, full history and long use.

use std::fs;

use egui::Key;
use glow::HasContext;
use voxcarve_edit::{Action, Edit, Fault, Layer, Region};
use voxcarve_interop::Module;
use voxcarve_volume::VoxelBox;

use super::driver::{CTRL, Driver};
use super::files::{carve, is_unsaved};
use super::recovery::crash_and_recover;
use super::scenes::{plates, read};
use crate::support::{CommandExt, Scratch, headless};

pub fn journals_in(folder: &std::path::Path) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}

/// Whether this process runs only the named test. If not, this runs the test in a process of its
/// own, where it must pass.
fn is_alone(test: &str) -> bool {
    if std::env::var_os("VOXCARVE_TEST_ALONE").is_some() {
        return true;
    }
    let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
    alone.args(["--exact", test, "--include-ignored", "--nocapture"]);
    let report = alone.env("VOXCARVE_TEST_ALONE", "1").succeeds();
    assert!(report.contains("1 passed"), "{report}");
    false
}

pub fn paint(driver: &mut Driver) {
    driver.scan().preview.run(Edit::new("Paint", Region::ball([20.0; 3], 3.0), Action::Paint(300)));
    driver.settle();
}

pub fn both_layers(driver: &mut Driver) -> [voxcarve_volume::Volume; 2] {
    [Layer::Scan, Layer::Labels].map(|layer| driver.voxels(layer))
}

#[test]
fn running_out_of_memory_fails_only_that_edit() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.document().raw_editor().unwrap().inject_fault(Fault::OutOfMemory);
    carve(&mut driver, 10.0);
    assert!(driver.notices().contains("memory") && driver.voxels(Layer::Scan) == plates());
    carve(&mut driver, 10.0);
    assert_eq!(driver.history(), ["Carve"]);
}

#[test]
fn a_step_that_the_journal_had_no_memory_for_is_recorded_with_the_next() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.document().apply(&Edit::new("Clear", Region::All, Action::Set(7.0))).unwrap();
    driver.document().raw_editor().unwrap().inject_fault(Fault::OutOfMemory);
    driver.settle();
    assert!(driver.notices().contains("would lose the last step"), "{}", driver.notices());
    paint(&mut driver);
    let work = both_layers(&mut driver);
    assert!(both_layers(&mut crash_and_recover(driver, &scratch)) == work);
}

#[test]
fn work_is_saved_after_the_gpu_is_lost() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::S);
    carve(&mut driver, 20.0);
    paint(&mut driver);
    let [scan, labels] = both_layers(&mut driver);
    driver.document().raw_editor().unwrap().inject_fault(Fault::DeviceLost);
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    assert!(driver.notices().contains("saved from the journal"), "{}", driver.notices());
    assert!(read(&scratch.path("out.nii")) == scan && !is_unsaved(&mut driver));
    assert!(read(&scratch.path("out_labels.nii")).texels() == labels.texels());
}

#[test]
fn a_save_that_would_lack_the_last_edit_asks_first() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    let earlier = driver.voxels(Layer::Scan);
    driver.document().apply(&Edit::new("Clear", Region::All, Action::Set(7.0))).unwrap();
    driver.document().raw_editor().unwrap().inject_fault(Fault::DeviceLost);
    driver.key(CTRL, Key::S);
    assert!(driver.shows("without the latest edits") && !scratch.path("out.nii").exists());
    driver.tap(Key::Enter);
    assert!(read(&scratch.path("out.nii")) == earlier);
}

#[test]
fn a_scan_that_the_journal_cannot_rebuild_is_not_saved_unedited() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::S);
    fs::remove_file(scratch.path("out.nii")).unwrap();
    paint(&mut driver);
    driver.document().raw_editor().unwrap().inject_fault(Fault::DeviceLost);
    driver.key(CTRL, Key::S);
    assert!(driver.notices().contains("not saved"), "{}", driver.notices());
    assert!(!scratch.path("out.nii").exists());
    assert_eq!(read(&scratch.path("out_labels.nii")).value([20; 3]), Some(300.0));
}

#[test]
fn work_is_offered_again_after_the_gl_context_is_lost() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    driver.key(CTRL, Key::S);
    carve(&mut driver, 20.0);
    paint(&mut driver);
    let work = both_layers(&mut driver);
    // A second context displaces the viewer's on this thread, so all its GL calls fail.
    drop(headless());
    let launch = driver.program().relaunch().unwrap();
    drop(driver);
    let mut driver = Driver::start(launch);
    assert!(driver.notices().ends_with("opened again."), "{}", driver.notices());
    driver.tap(Key::Enter);
    driver.key(CTRL, Key::S);
    assert!(read(&scratch.path("out.nii")) == work[0] && !is_unsaved(&mut driver));
    assert!(read(&scratch.path("out_labels.nii")).value([20; 3]) == Some(300.0));
}

/// A kernel that traps ruins CUDA for its whole process.
#[test]
#[ignore = "needs an NVIDIA GPU, and a process of its own"]
fn work_is_saved_after_a_real_cuda_fault_unaccompanied() {
    const TRAP: &str = ".version 7.8\n.target sm_52\n.visible .entry fault() { trap; }";
    if !is_alone("viewer::safety::work_is_saved_after_a_real_cuda_fault_unaccompanied") {
        return;
    }
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    paint(&mut driver);
    let [scan, labels] = both_layers(&mut driver);
    assert!(driver.document().flush_journal());
    let editor = driver.document().raw_editor().unwrap();
    let fault = editor.run_kernel("Fault", Layer::Scan, &VoxelBox::whole([1; 3]), |target| {
        let kernel = Module::load(target.queue.device(), TRAP).unwrap().kernel("fault").unwrap();
        // SAFETY: it takes no arguments and touches no memory.
        unsafe { kernel.launch(target.queue, [1; 3], [1; 3], &[]) }.map_err(|it| it.to_string())
    });
    assert!(matches!(fault, Err(voxcarve_edit::Error::Cuda(_))), "{fault:?}");
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    assert!(driver.notices().contains("saved from the journal"), "{}", driver.notices());
    assert!(read(&scratch.path("out.nii")) == scan);
    assert!(read(&scratch.path("out_labels.nii")).texels() == labels.texels());
}

#[test]
fn the_user_sets_the_history_budget_and_hears_when_steps_are_dropped() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.choose(&["Edit", "Preferences…"]);
    driver.type_number("GPU", "0");
    driver.type_number("Host", "0");
    driver.click("Close");
    for x in [10.0, 20.0, 30.0] {
        carve(&mut driver, x);
    }
    assert!(driver.notices().contains("oldest steps") && driver.shows("older steps"));
    (0..3).for_each(|_| driver.key(CTRL, Key::Z));
    assert!(is_unsaved(&mut driver), "dropped steps are still unsaved work");
}

/// Textures, buffers, framebuffers and programs. Drivers hand out low names first.
fn gl_objects(gl: &glow::Context) -> usize {
    let names = (1..20_000).filter_map(std::num::NonZeroU32::new);
    // SAFETY: the context is current, and these only look a name up.
    let kinds = names.flat_map(|name| unsafe {
        [
            gl.is_texture(glow::NativeTexture(name)),
            gl.is_buffer(glow::NativeBuffer(name)),
            gl.is_framebuffer(glow::NativeFramebuffer(name)),
            gl.is_program(glow::NativeProgram(name)),
        ]
    });
    kinds.filter(|&exists| exists).count()
}

fn resident_mib() -> u64 {
    let statm = fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256
}

/// Memory is counted for a whole process, so this runs itself again in one of its own.
#[test]
#[cfg(target_os = "linux")]
fn opening_200_files_leaks_nothing() {
    if !is_alone("viewer::safety::opening_200_files_leaks_nothing") {
        return;
    }
    let scratch = Scratch::new();
    let grid = voxcarve_volume::Grid::with_spacing([64; 3], [1.0; 3]).unwrap();
    let megabyte =
        voxcarve_volume::Volume::from_fn(grid, voxcarve_volume::Encoding::F32, |[x, ..]| x as f64);
    let mut driver = Driver::on(&scratch, &megabyte);
    driver.harness.set_size(egui::vec2(400.0, 240.0));
    let mut counts = Vec::new();
    for round in 1..=200 {
        driver.open(scratch.path("scan.nii"));
        driver.settle();
        driver.document().apply(&Edit::new("Clear", Region::All, Action::Set(0.0))).unwrap();
        driver.document().undo().unwrap();
        if round == 40 || round == 200 {
            counts.push((gl_objects(driver.context.gl()), resident_mib()));
        }
    }
    assert_eq!(driver.notices(), "");
    assert_eq!(counts[0].0, counts[1].0, "GL objects");
    // Any one copy of the volume, kept each time, would come to 160 MiB.
    assert!(counts[1].1 < counts[0].1 + 40, "{counts:?}");
}
