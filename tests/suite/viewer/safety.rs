//! Crashes, GPU faults, full history and long use.

use std::fs;

use egui::Key;
use glow::HasContext;
use voxcarve::document::Source;
use voxcarve_edit::{Action, Edit, Fault, Layer, Region};

use super::driver::{CTRL, Driver, options};
use super::files::{carve, is_unsaved};
use super::scenes::{self, plates, read};
use crate::support::Scratch;

pub fn journals_in(folder: &std::path::Path) -> usize {
    fs::read_dir(folder).map_or(0, Iterator::count)
}

fn paint(driver: &mut Driver) {
    driver.workspace().run(Edit::new("Paint", Region::ball([20.0; 3], 3.0), Action::Paint(300)));
    driver.settle();
}

fn both_layers(driver: &mut Driver) -> [voxcarve_volume::Volume; 2] {
    [Layer::Scan, Layer::Labels].map(|layer| driver.voxels(layer))
}

#[test]
fn work_is_recovered_after_a_save_over_the_input_and_an_undo() {
    let scratch = Scratch::new();
    let mut launch = options(&scratch, scenes::write(&scratch, "scan.nii", &plates()));
    launch.destinations.scan = Some(scratch.path("scan.nii"));
    let mut driver = Driver::launch(launch.clone());
    carve(&mut driver, 10.0);
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    driver.key(CTRL, Key::Z);
    paint(&mut driver);
    let work = both_layers(&mut driver);
    // Dropped without quitting, it leaves its journal as a crash would. Twice over.
    for _ in 0..2 {
        drop(driver);
        driver = Driver::launch(launch.clone());
        assert!(driver.shows("Recover unsaved work?"));
        driver.tap(Key::Enter);
        assert!(both_layers(&mut driver) == work && is_unsaved(&mut driver));
    }
    assert_eq!(journals_in(&scratch.path("journals")), 1);
    driver.key(CTRL, Key::Q);
    driver.click("Discard changes");
    assert_eq!(journals_in(&scratch.path("journals")), 0);
}

#[test]
fn recovered_work_too_large_for_history_is_still_unsaved_and_journalled() {
    let scratch = Scratch::new();
    scratch.write("settings.json", r#"{"history_gpu_mib": 0, "history_host_mib": 0}"#);
    let mut driver = Driver::on(&scratch, &plates());
    carve(&mut driver, 10.0);
    let work = driver.voxels(Layer::Scan);
    for _ in 0..2 {
        drop(driver);
        driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
        driver.tap(Key::Enter);
        assert!(driver.voxels(Layer::Scan) == work && is_unsaved(&mut driver));
    }
}

#[test]
fn recovery_can_be_put_off_or_refused() {
    let scratch = Scratch::new();
    carve(&mut Driver::on(&scratch, &plates()), 10.0);
    for (answer, journals) in [("Not now", 1), ("Discard it", 0)] {
        let mut driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
        driver.click(answer);
        assert!(driver.voxels(Layer::Scan) == plates());
        driver.key(CTRL, Key::Q);
        assert_eq!(journals_in(&scratch.path("journals")), journals);
    }
}

#[test]
fn running_out_of_memory_fails_only_that_edit() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.canvas().document.editor().unwrap().inject_fault(Fault::OutOfMemory);
    carve(&mut driver, 10.0);
    assert!(driver.notices().contains("memory") && driver.voxels(Layer::Scan) == plates());
    carve(&mut driver, 10.0);
    assert_eq!(driver.history(), ["Carve"]);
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
    driver.canvas().document.editor().unwrap().inject_fault(Fault::DeviceLost);
    carve(&mut driver, 30.0);
    driver.key(CTRL, Key::S);
    assert!(driver.notices().contains("saved from the journal"), "{}", driver.notices());
    assert!(read(&scratch.path("out.nii")) == scan && !is_unsaved(&mut driver));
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
    use crate::support::CommandExt;
    if std::env::var_os("VOXCARVE_TEST_ALONE").is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        alone.args(["--exact", "viewer::safety::opening_200_files_leaks_nothing", "--nocapture"]);
        let report = alone.env("VOXCARVE_TEST_ALONE", "1").succeeds();
        return assert!(report.contains("1 passed"), "{report}");
    }
    let scratch = Scratch::new();
    let grid = voxcarve_volume::Grid::with_spacing([64; 3], [1.0; 3]).unwrap();
    let megabyte =
        voxcarve_volume::Volume::from_fn(grid, voxcarve_volume::Encoding::F32, |[x, ..]| x as f64);
    let mut driver = Driver::on(&scratch, &megabyte);
    driver.harness.set_size(egui::vec2(400.0, 240.0));
    let mut counts = Vec::new();
    for round in 1..=200 {
        driver.workspace().open(Source::scan(scratch.path("scan.nii")));
        driver.settle();
        driver.canvas().apply(&Edit::new("Clear", Region::All, Action::Set(0.0))).unwrap();
        driver.canvas().undo().unwrap();
        if round == 40 || round == 200 {
            counts.push((gl_objects(driver.context.gl()), resident_mib()));
        }
    }
    assert_eq!(driver.notices(), "");
    assert_eq!(counts[0].0, counts[1].0, "GL objects");
    // Any one copy of the volume, kept each time, would come to 160 MiB.
    assert!(counts[1].1 < counts[0].1 + 40, "{counts:?}");
}
