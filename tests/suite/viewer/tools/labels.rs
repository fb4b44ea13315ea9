use std::fs;

use egui::{Key, Modifiers, PointerButton, Role};
use voxcarve_canvas::ViewId;
use voxcarve_io::LabelTable;
use voxcarve_volume::{Encoding, Grid};

use super::*;
use crate::support::shared;
use crate::viewer::driver::{AXIAL, CTRL};

const DESCRIPTION: &str = "3 250 0 0 1 1 1 \"Großer Block\"\n7 0 0 250 1 0 0 \"Small\"\n";

pub(super) fn rename(driver: &mut Driver, name: &str) {
    driver.drag_with(PointerButton::Primary, &[driver.beside("Name", Role::TextInput).center()]);
    driver.enter(name);
}

fn count_pixels(driver: &mut Driver, view: ViewId, channel: usize) -> usize {
    let is_tinted = |pixel: &&[u8]| pixel[channel].saturating_sub(pixel[1]) > 30;
    driver.canvas().read(view).unwrap().rgba.chunks(4).filter(is_tinted).count()
}

#[test]
fn paint_makes_a_layer_alt_erases_its_own_label_and_shift_picks() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.tap(Key::Num9);
    driver.type_number("Radius", "3.5");
    driver.drag(AXIAL, &[IN_BIG]);
    driver.click("New label");
    driver.drag(AXIAL, &[IN_SMALL]);
    let ball = |at, centre| f64::from(distance(at, centre) < 3.5);
    expect(&mut driver, Layer::Labels, |at| ball(at, IN_BIG) + 2.0 * ball(at, IN_SMALL));

    driver.hold(Modifiers::SHIFT);
    driver.drag(AXIAL, &[IN_BIG]);
    driver.hold(Modifiers::ALT);
    driver.drag(AXIAL, &[IN_BIG, IN_SMALL]);
    expect(&mut driver, Layer::Labels, |at| 2.0 * ball(at, IN_SMALL));
    expect_cleared(&mut driver, |_| false);
    assert_eq!(driver.history(), ["Paint label 1", "Paint label 2", "Erase label 1"]);
}

#[test]
fn a_name_is_unsaved_work_and_comes_back_with_the_labels() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    rename(&mut driver, "Liver 7");
    assert_eq!(driver.app().tool_name(), "Navigate", "typing chose a tool");
    driver.key(CTRL, Key::Q);
    assert!(driver.shows("Save before quitting?"));
    driver.tap(Key::Enter);
    assert!(!driver.document().has_unsaved_work(), "{}", driver.notices());
    drop(driver);

    let mut driver = open_with_labels(&scratch, scratch.path("out_labels.nii"));
    assert_eq!(driver.document().label_names().style(3).name, "Liver 7");
    assert!(!driver.document().has_unsaved_work());
}

#[test]
fn a_name_that_is_typed_over_several_frames_is_one_step_to_undo() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.drag_with(PointerButton::Primary, &[driver.beside("Name", Role::TextInput).center()]);
    for letter in "Liver".chars() {
        driver.frame([egui::Event::Text(letter.into())]);
    }
    driver.tap(Key::Enter);
    rename(&mut driver, "Spleen");
    assert_eq!(driver.history(), ["Rename label 3", "Rename label 3"]);
    driver.key(CTRL, Key::Z);
    assert!(driver.shows("3  Liver"));
    driver.key(CTRL, Key::Z);
    assert!(driver.shows("Label 3") && !driver.document().has_unsaved_work());
}

#[test]
fn a_names_file_that_holds_something_else_is_not_replaced_unasked() {
    let scratch = Scratch::new();
    let path = scratch.write("out_labels.names.txt", "my notes");
    let mut driver = labelled(&scratch);
    rename(&mut driver, "Liver");
    driver.key(CTRL, Key::S);
    assert!(driver.shows("Replace out_labels.names.txt?"));
    driver.tap(Key::Escape);
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
    assert!(driver.document().has_unsaved_work());
    driver.key(CTRL, Key::S);
    driver.tap(Key::Enter);
    assert_eq!(LabelTable::open(path).unwrap().labels[&3].name, "Liver");
}

#[test]
fn descriptions_set_what_is_drawn_and_are_written_back() {
    let scratch = Scratch::new();
    let mut driver = labelled(&scratch);
    driver.choose(&["Names", "Import a table…"]);
    driver.enter_path(&scratch.write("snap.txt", DESCRIPTION));
    driver.choose(&["Names", "Export as ITK-SNAP label description…"]);
    driver.enter("copy");
    let copy = LabelTable::open(scratch.path("copy.txt")).unwrap();
    assert_eq!(copy, LabelTable::parse(DESCRIPTION).unwrap());

    driver.click("Outline");
    let red = 0;
    let blue = 2;
    let filled = count_pixels(&mut driver, AXIAL, red);
    assert!(filled > 1000 && count_pixels(&mut driver, AXIAL, blue) == 0);
    driver.choose(&["Outline", "Filled", "Show 7  Small", "Only labels in 3D"]);
    assert!((50..filled / 3).contains(&count_pixels(&mut driver, AXIAL, red)));
    assert!(count_pixels(&mut driver, AXIAL, blue) > 0);
    assert!(count_pixels(&mut driver, ViewId::Volume, red) > 1000);
    driver.type_number("Opacity", "0");
    assert_eq!(count_pixels(&mut driver, ViewId::Volume, red), 0);
    driver.click("Only labels in 3D");
    assert_eq!(driver.canvas().view.transfer.at(200.0).opacity, 1.0);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn names_in_a_header_show_and_need_a_file_only_once_it_is_cleared() {
    let scratch = Scratch::new();
    let mut options = options(&scratch, shared("volumes/scans/ct_abdomen.nii.gz"));
    options.open.labels = Some(shared("volumes/scans/ct_abdomen_seg.nii.gz"));
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    driver.choose(&["Menu of 5  liver", "Erase all"]);
    driver.key(CTRL, Key::S);
    let names = scratch.path("out_labels.names.txt");
    assert!(scratch.path("out_labels.nii").exists() && !names.exists());
    driver.choose(&["File", "Header text…", "Clear them"]);
    driver.key(CTRL, Key::S);
    assert_eq!(LabelTable::open(names).unwrap().labels[&5].name, "liver");
}

#[test]
fn loading_labels_is_a_step_and_another_grid_is_asked_about() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &blocks());
    let other =
        Volume::from_fn(Grid::with_spacing([5; 3], [1.5; 3]).unwrap(), Encoding::U8, |_| 1.0);
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&scenes::write(&scratch, "other.nii", &other));
    assert!(driver.shows("They have 5 x 5 x 5 voxels, and the scan has 48 x 40 x 40"));
    driver.click("Cancel");
    assert!(!driver.document().has_labels());

    scratch.write("seg.names.txt", DESCRIPTION);
    driver.choose(&["File", "Load labels…"]);
    driver.enter_path(&write_labels(&scratch));
    expect_painted(&mut driver, 0.0, |_| false);
    driver.choose(&["Menu of 7  Small", "Go to it"]);
    let crosshair = driver.canvas().slices.crosshair_mm();
    assert!(SMALL.contains([0, 1, 2].map(|axis| crosshair[axis] as usize)));
    driver.choose(&["Menu of 7  Small", "Erase all"]);
    expect_painted(&mut driver, 0.0, |at| SMALL.contains(at));
    assert_eq!(driver.history(), ["Load labels", "Erase Small"]);
}

#[test]
fn discs_on_two_slices_are_filled_to_a_cylinder() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.click("Between");
    driver.type_number("Radius", "3.5");
    driver.drag(AXIAL, &[IN_BIG]);
    (0..4).for_each(|_| driver.tap(Key::ArrowUp));
    driver.drag(AXIAL, &[IN_BIG]);
    let in_disc = |[x, y, _]: [usize; 3]| distance([x, y, 20], IN_BIG) < 3.5;
    expect(&mut driver, Layer::Labels, |at| f64::from(in_disc(at) && [20, 24].contains(&at[2])));
    driver.click("Apply");
    expect(&mut driver, Layer::Labels, |at| f64::from(in_disc(at) && (20..=24).contains(&at[2])));
}
