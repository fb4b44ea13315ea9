//! The screenshot dialog, and drawing a figure while the window stays in use.

use egui::{Event, Key, Modifiers, OutputCommand, PointerButton};
use voxcarve_edit::{Action, Edit, Region};
use voxcarve_raycast::Window;

use super::driver::{AXIAL, CTRL, Driver, key_event, options};
use super::scenes::plates;
use crate::support::{CommandExt, Picture, Scratch};

/// Saves under the name that the dialog suggests.
fn save(driver: &mut Driver, scratch: &Scratch, name: &str) -> Picture {
    driver.click("Save…");
    driver.tap(Key::Enter);
    assert!(driver.notices().contains(&format!("Saved {name}")), "{}", driver.notices());
    let picture = Picture::open_png(scratch.path(name));
    std::fs::remove_file(scratch.path(name)).unwrap();
    picture
}

fn drawn_fraction(driver: &mut Driver) -> Option<f32> {
    driver.app().services.jobs.drawings().next().map(|job| job.progress.fraction())
}

/// Draws three frames, with these events in the first.
/// Unlike the driver's own gestures, it does not wait for work to end.
fn without_waiting(driver: &mut Driver, events: impl IntoIterator<Item = Event>) {
    driver.frame(events);
    driver.frame([]);
    driver.frame([]);
}

fn press_without_waiting(driver: &mut Driver, modifiers: Modifiers, key: Key) {
    without_waiting(driver, [true, false].map(|pressed| key_event(modifiers, key, pressed)));
}

fn click_without_waiting(driver: &mut Driver, name: &str) {
    let pos = driver.find(name).center();
    driver.press(pos);
    without_waiting(driver, [driver.button(egui::PointerButton::Primary, pos, false)]);
}

/// Begins a plain picture of the axial slice, and returns once a part of it is drawn.
fn begin_large_picture(scratch: &Scratch, size: [u32; 2]) -> Driver {
    let mut driver = Driver::on(scratch, &plates());
    driver.scan().layout.maximised = Some(AXIAL);
    driver.canvas().slice_style.window = Window::between(0.0, 255.0);
    driver.app().services.settings.screenshot.size = Some(size);
    driver.tap(Key::F12);
    driver.choose(&["Letters", "Scale bar", "Colour bar", "Slice positions", "Save…"]);
    driver.frame([true, false].map(|pressed| key_event(Modifiers::NONE, Key::Enter, pressed)));
    driver.until("a part", |driver| drawn_fraction(driver).is_some_and(|fraction| fraction > 0.0));
    driver
}

/// The text that a button puts on the clipboard.
fn copied_by(driver: &mut Driver, button: &str) -> String {
    let pos = driver.find(button).center();
    driver.press(pos);
    driver.frame([driver.button(PointerButton::Primary, pos, false)]);
    match &driver.harness.output().platform_output.commands[..] {
        [OutputCommand::CopyText(text)] => text.clone(),
        commands => panic!("{button} gave {commands:?}"),
    }
}

#[test]
fn a_screenshot_is_the_figure_that_render_draws() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.canvas().slice_style.window = Window::between(0.0, 400.0);
    driver.click("Ruler");
    driver.drag(AXIAL, &[[10.0, 10.0, 20.0], [30.0, 25.0, 20.0]]);
    driver.drag(AXIAL, &[[5.0, 30.0, 20.0], [20.0, 35.0, 20.0]]);
    let lines = copied_by(&mut driver, "Copy for render");
    driver.click("Navigate");
    driver.app().services.settings.screenshot.size = Some([1100, 700]);
    for (choices, name, flags) in [
        (["Axial", "White"], "scan_axial.png", "--slice axial --background white"),
        (["Mosaic", "Transparent"], "scan_mosaic.png", "--mosaic 12 --background transparent"),
    ] {
        driver.tap(Key::F12);
        driver.choose(&choices);
        let screenshot = save(&mut driver, &scratch, name);
        let words = format!(
            "render scan.nii -o out.png --size 1100x700 --window 0,400 --annotate {lines} {flags}"
        );
        scratch.voxcarve().args(words.split(' ')).succeeds();
        let rendered = Picture::open_png(scratch.path("out.png"));
        assert_eq!(screenshot.count_differing(&rendered, 1), 0, "{flags}");
    }
}

#[test]
fn a_linked_size_keeps_its_ratio_and_is_remembered_by_the_next_run() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.tap(Key::F12);
    driver.type_number("Width", "300");
    driver.type_number("Height", "200");
    driver.click("Keep the ratio");
    // Neither limit may spoil the ratio.
    driver.type_number("Width", "1");
    assert!(driver.shows("no room"));
    driver.type_number("Height", "99999");
    driver.type_number("Width", "240");
    driver.click("Four views");
    let picture = save(&mut driver, &scratch, "scan_views.png");
    assert_eq!((picture.width, picture.height), (240, 160));
    drop(driver);

    let mut driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
    driver.tap(Key::F12);
    driver.type_number("Height", "100");
    let picture = save(&mut driver, &scratch, "scan_3d.png");
    assert_eq!((picture.width, picture.height), (150, 100));
}

#[test]
fn a_large_picture_starts_again_after_an_edit_and_keeps_its_view() {
    let scratch = Scratch::new();
    let mut driver = begin_large_picture(&scratch, [4800, 4000]);
    assert!(drawn_fraction(&mut driver) < Some(1.0));
    driver.canvas().slice_style.window = Window::between(500.0, 600.0);
    driver.canvas().slices.zoom(voxcarve_volume::WorldAxis::Axial, 0.3, [0.0; 2]);
    driver.scan().preview.run_unmasked(Edit::new("Fill", Region::All, Action::Set(77.0)));
    driver.settle();
    assert!(driver.notices().contains("with the changes made while it was drawn"));
    let picture = Picture::open_png(scratch.path("scan_axial.png"));
    assert!(picture.pixels.iter().all(|&pixel| pixel == [77, 77, 77, 255]));
}

#[test]
fn a_large_picture_can_be_cancelled_and_does_not_hold_up_a_save() {
    let scratch = Scratch::new();
    let mut driver = begin_large_picture(&scratch, [16384; 2]);
    press_without_waiting(&mut driver, CTRL, Key::S);
    driver.until("the save", |_| scratch.path("out.nii").exists());
    driver.until("its end", |driver| driver.app().services.jobs.is_empty());
    without_waiting(&mut driver, []);
    assert!(drawn_fraction(&mut driver).is_some());
    click_without_waiting(&mut driver, "Cancel Drawing scan_axial.png");
    assert!(!driver.app().is_computing() && !scratch.path("scan_axial.png").exists());
}

#[test]
fn opening_another_scan_asks_about_an_unfinished_picture() {
    for (answer, size, is_saved) in [("Give it up", 16384, false), ("Wait for it", 7000, true)] {
        let scratch = Scratch::new();
        let mut driver = begin_large_picture(&scratch, [size; 2]);
        driver.open(super::scenes::write(&scratch, "next.nii", &plates()));
        driver.until("the question", |driver| driver.shows("Finish the screenshot"));
        without_waiting(&mut driver, []);
        click_without_waiting(&mut driver, answer);
        driver.settle();
        assert_eq!(driver.document().name(), "next.nii");
        assert_eq!(scratch.path("scan_axial.png").exists(), is_saved);
    }
}
