//! The eraser, the label brush's size, the keys for labels, and seeing what has changed.

use egui::{Key, Modifiers};
use voxcarve_canvas::ViewId;

use super::labels::rename;
use super::*;
use crate::viewer::driver::{AXIAL, CTRL};

fn picture(driver: &mut Driver, view: ViewId) -> Vec<u8> {
    driver.canvas().read(view).unwrap().rgba
}

fn highlighted_pixels(driver: &mut Driver, view: ViewId) -> usize {
    let is_pink = |pixel: &&[u8]| {
        pixel[0].saturating_sub(pixel[1]) > 60 && pixel[2].saturating_sub(pixel[1]) > 40
    };
    picture(driver, view).chunks(4).filter(is_pink).count()
}

#[test]
fn erase_takes_the_active_label_or_all_and_history_names_it() {
    let mut driver = labelled(&Scratch::new());
    rename(&mut driver, "kidney_left");
    let centre = [31.0, 20.0, 20.0];
    driver.tap(Key::E);
    driver.type_number("Radius", "7.5");
    driver.drag(AXIAL, &[centre]);
    expect_painted(&mut driver, 0.0, |at| distance(at, centre) < 7.5 && !SMALL.contains(at));
    driver.click("All labels");
    driver.drag(AXIAL, &[centre]);
    expect_painted(&mut driver, 0.0, |at| distance(at, centre) < 7.5);
    driver.click("Paint");
    driver.drag(AXIAL, &[centre]);
    assert_eq!(driver.history()[1..], ["Erase kidney_left", "Erase", "Paint kidney_left"]);
}

#[test]
fn the_label_brush_starts_small_and_has_a_size_of_its_own() {
    let scratch = Scratch::new();
    let phantom = voxcarve_volume::phantom(192).unwrap();
    let voxel_mm = phantom.grid().spacing_mm()[0];
    let mut driver = Driver::launch(options(&scratch, scenes::write(&scratch, "a.nii", &phantom)));
    driver.scan().layout.maximised = Some(AXIAL);
    let radii = |driver: &mut Driver| {
        let brush = &driver.scan().brush;
        [brush.radius_mm, brush.label_radius_mm]
    };
    let [scan_mm, label_mm] = radii(&mut driver);
    assert!(label_mm <= 3.0 * voxel_mm && scan_mm > 2.0 * label_mm, "{label_mm} and {scan_mm}");
    driver.tap(Key::Num9);
    driver.tap(Key::CloseBracket);
    assert_eq!(radii(&mut driver), [scan_mm, label_mm * 1.15]);
    driver.tap(Key::Num2);
    driver.tap(Key::CloseBracket);
    assert_eq!(radii(&mut driver), [scan_mm * 1.15, label_mm * 1.15]);
}

#[test]
fn h_hides_the_labels_until_it_is_pressed_again_or_they_change() {
    let bare = picture(&mut Driver::on(&Scratch::new(), &blocks()), AXIAL);
    let mut driver = labelled(&Scratch::new());
    let with_labels = picture(&mut driver, AXIAL);
    assert!(with_labels != bare);
    driver.tap(Key::H);
    assert!(picture(&mut driver, AXIAL) == bare && driver.shows("Labels are hidden"));
    driver.tap(Key::H);
    assert!(picture(&mut driver, AXIAL) == with_labels);

    driver.tap(Key::H);
    driver.tap(Key::Num9);
    driver.drag(AXIAL, &[IN_AIR]);
    driver.key(CTRL, Key::Z);
    assert!(picture(&mut driver, AXIAL) == with_labels);
}

#[test]
fn n_steps_through_the_labels_and_takes_showing_alone_along() {
    let mut driver = labelled(&Scratch::new());
    driver.document().list_label(20);
    let step = |driver: &mut Driver, modifiers| {
        driver.key(modifiers, Key::N);
        driver.scan().subject.active_label()
    };
    assert_eq!([(); 3].map(|()| step(&mut driver, Modifiers::NONE)), [7, 20, 3]);
    assert_eq!([(); 3].map(|()| step(&mut driver, Modifiers::SHIFT)), [20, 7, 3]);
    assert!(!driver.document().label_names().is_hidden(7));
    driver.click("Only this one");
    step(&mut driver, Modifiers::NONE);
    let hidden = [3, 7, 20].map(|label| driver.document().label_names().is_hidden(label));
    assert_eq!(hidden, [true, false, true]);

    driver.tap(Key::F1);
    assert!(driver.shows("Next label") && driver.shows("Hide or show the labels"));
}

#[test]
fn highlight_changes_counts_and_marks_what_is_painted_and_erased() {
    let mut driver = labelled(&Scratch::new());
    driver.tap(Key::D);
    assert!(driver.shows("0 voxels of the scan, 0 of the labels"));
    let views = [AXIAL, ViewId::Volume];
    assert_eq!(views.map(|view| highlighted_pixels(&mut driver, view)), [0, 0]);
    for (key, centre) in [(Key::Num9, IN_AIR), (Key::E, [18.0, 29.0, 20.0])] {
        driver.tap(key);
        driver.drag(AXIAL, &[centre]);
        let opened = scenes::volume(block_label);
        let changed = scenes::differences(&opened, &driver.voxels(Layer::Labels)).len();
        assert!(changed > 0 && driver.shows(&format!("scan, {changed} of the labels")));
        let marked = views.map(|view| highlighted_pixels(&mut driver, view));
        assert!(marked.iter().all(|&pixels| pixels > 100), "{marked:?}");
        driver.key(CTRL, Key::Z);
        assert_eq!(views.map(|view| highlighted_pixels(&mut driver, view)), [0, 0]);
    }
}

#[test]
fn highlight_changes_covers_labels_that_are_made_or_loaded_while_it_is_on() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &blocks());
    driver.tap(Key::D);
    driver.tap(Key::Num9);
    driver.type_number("Radius", "1.2");
    driver.drag(AXIAL, &[IN_AIR]);
    assert!(driver.shows("7 of the labels") && highlighted_pixels(&mut driver, AXIAL) > 50);
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&write_labels(&scratch));
    driver.click("Replace");
    assert!(driver.shows(", 0 of the labels") && highlighted_pixels(&mut driver, AXIAL) == 0);
    driver.choose(&["Label 3", "Holes", "Preview"]);
    assert!(driver.shows(", 64 of the labels"));
}
