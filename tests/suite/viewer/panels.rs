use egui::{Key, PointerButton, vec2};
use voxcarve_canvas::ViewId;
use voxcarve_edit::Layer;
use voxcarve_raycast::{Convention, Mode, Window};
use voxcarve_viewer::bindings::KEYS;

use super::driver::{AXIAL, Driver, options};
use super::scenes::{differences, plates};
use crate::support::{Picture, Scratch};

#[test]
fn the_history_list_jumps_to_any_step_and_changes_are_counted() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.tap(Key::Num2);
    driver.drag(AXIAL, &[[12.0, 32.0, 20.0]]);
    let carved = driver.voxels(Layer::Scan);
    driver.tap(Key::Num4);
    driver.drag(AXIAL, &[[30.0, 7.0, 20.0]]);
    driver.click("As opened");
    assert!(driver.voxels(Layer::Scan).texels() == plates().texels());
    let count = differences(&plates(), &carved).len();
    driver.click(&format!("Carve {count}"));
    assert!(driver.voxels(Layer::Scan) == carved);

    let plain = driver.canvas().read(AXIAL).unwrap().rgba;
    driver.click("Highlight changes");
    assert!(driver.shows(&format!("{count} voxels")));
    assert!(driver.canvas().read(AXIAL).unwrap().rgba != plain);
}

#[test]
fn slice_controls_work_and_are_remembered() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &voxcarve_volume::phantom(32).unwrap());
    let (name, window) = Window::CT_PRESETS[0];
    driver.choose(&["Slices", "Window", name]);
    assert_eq!(driver.canvas().slice_style.window, window);
    driver.type_number("Level", "123");
    assert_eq!(driver.canvas().slice_style.window, Window::new(123.0, window.width));
    assert_eq!(driver.view(AXIAL).plane().unwrap().sides()[0], "R");
    driver.click("Neurological");
    assert_eq!(driver.view(AXIAL).plane().unwrap().sides()[0], "L");
    driver.choose(&["File", "Quit"]);
    drop(driver);

    let mut driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
    assert_eq!(driver.app().services.settings.convention, Convention::Neurological);
    assert_eq!(driver.app().services.settings.recent_files, [scratch.path("scan.nii")]);
}

#[test]
fn damaged_settings_are_named_and_left_alone() {
    let scratch = Scratch::new();
    let path = scratch.write("settings.json", "{\n\"crosshair\": yes}");
    let mut driver = Driver::on(&scratch, &plates());
    assert!(driver.notices().contains("settings.json") && driver.notices().contains("line 2"));
    driver.choose(&["File", "Quit"]);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "{\n\"crosshair\": yes}");
}

#[test]
fn the_transfer_function_is_edited_saved_and_loaded() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    let spot = driver.find("Transfer function").left_center() + vec2(50.0, 0.0);
    let click = [true, false].map(|pressed| driver.button(PointerButton::Primary, spot, pressed));
    driver.frame([egui::Event::PointerMoved(spot)]);
    driver.frame(click.clone());
    driver.frame(click);
    let added = driver.canvas().view.transfer.points[2];
    let moved = spot + vec2(20.0, -20.0);
    driver.drag_with(PointerButton::Primary, &[spot, moved, moved]);
    let edited = driver.canvas().view.transfer.clone();
    assert!(edited.points[2].value > added.value && edited.points[2].opacity > added.opacity);

    driver.choose(&["Preset"]);
    driver.click("Save to a file…");
    driver.enter("mine");
    driver.drag_with(PointerButton::Secondary, &[moved]);
    assert_eq!(driver.canvas().view.transfer.points.len(), 2);
    driver.choose(&["Preset", "Load from a file…"]);
    driver.enter_path(&scratch.path("mine.json"));
    let loaded = &driver.canvas().view.transfer;
    assert_eq!(loaded.at(edited.points[2].value), edited.at(edited.points[2].value));
}

#[test]
fn a_view_is_saved_and_loaded_and_a_screenshot_has_any_size() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.choose(&["Mode", Mode::Mip.title(), "Look from superior", "View", "Save the 3D view…"]);
    driver.tap(Key::Enter);
    let saved = driver.canvas().view.clone();
    driver.choose(&["Mode", Mode::Iso.title(), "Look from left", "View", "Load a 3D view…"]);
    driver.enter("scan_view.json");
    assert!(saved.mode == Mode::Mip && driver.canvas().view == saved);

    driver.tap(Key::F12);
    driver.type_number("Height", "70");
    driver.click("Save…");
    driver.tap(Key::Enter);
    driver.until("the picture", |_| scratch.path("scan_3d.png").exists());
    let picture = Picture::open_png(scratch.path("scan_3d.png"));
    let width = 2 * driver.canvas().size(ViewId::Volume).unwrap()[0] as usize;
    assert_eq!((picture.width, picture.height), (width, 70));
    assert!(picture.pixels.iter().any(|pixel| pixel[0] > 100));
}

#[test]
fn help_lists_every_key_and_keeps_them_from_acting() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.tap(Key::F1);
    assert!(KEYS.iter().all(|binding| driver.shows(&binding.shortcut())));
    assert!(driver.shows("Shift the transfer function"));
    driver.tap(Key::Num2);
    driver.tap(Key::F1);
    assert!(driver.app().tool_name() == "Navigate" && !driver.shows("Shift the transfer function"));
}
