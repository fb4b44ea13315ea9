use egui::{Event, Key, Role, vec2};
use egui_kittest::kittest::Queryable;
use voxcarve_volume::Grid;

use super::*;
use crate::viewer::driver::CTRL;

fn search(driver: &mut Driver, text: &str) {
    driver.click("Search the labels");
    driver.enter(text);
}

#[test]
fn rows_give_volumes_and_empty_labels_come_last() {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, Backend::Auto);
    for row in ["1  liver 7.94 mL", "3  kidney_left 1.01 mL", "9  lesion 64.0 µL", "Empty (1)"] {
        assert!(driver.shows(row), "{row}");
    }
    let top = |driver: &Driver, row| driver.find(row).top();
    assert!(top(&driver, "2  kidney_right") > top(&driver, "9  lesion"));
    driver.choose(&["Menu of 1  liver", "Erase all"]);
    assert!(driver.shows("Empty (2)") && top(&driver, "1  liver") > top(&driver, "9  lesion"));
    driver.key(CTRL, Key::Z);
    assert!(driver.shows("1  liver 7.94 mL"));
}

#[test]
fn a_search_finds_words_in_any_order_and_numbers() {
    let mut driver = open_organs(&Scratch::new(), Backend::Auto);
    let rows =
        ["1  liver", "2  kidney_right", "3  kidney_left"].map(|row| format!("Menu of {row}"));
    for (text, expected) in [
        ("Left kidney", [false, false, true]),
        ("kidney", [false, true, true]),
        ("1", [true, false, false]),
        ("spleen", [false; 3]),
    ] {
        search(&mut driver, text);
        assert_eq!(rows.each_ref().map(|row| driver.shows(row)), expected, "{text}");
    }
}

#[test]
fn of_every_possible_label_only_the_rows_that_fill_the_panel_are_laid_out() {
    let scratch = Scratch::new();
    let grid = Grid::with_spacing([64, 32, 32], [1.0; 3]).unwrap();
    let every_label = Volume::from_labels(grid, (0..=u16::MAX).collect()).unwrap();
    let path = scenes::write(&scratch, "all.nii", &every_label);
    let mut options = options(&scratch, &path);
    options.open.labels = Some(path);
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    let rows = |driver: &Driver| driver.harness.query_all_by_label_contains("Menu of").count();
    let in_low_window = rows(&driver);
    driver.harness.set_size(vec2(1280.0, 720.0 + 10.0 * 21.0));
    driver.settle();
    assert!((12..30).contains(&in_low_window), "{in_low_window}");
    assert_eq!(rows(&driver), in_low_window + 10);
    assert!(driver.find("Compare…").bottom() < 930.0 - 20.0);

    driver.tap(Key::Num9);
    driver.click("Active");
    assert!(driver.harness.query_all_by_role(Role::Button).count() < 200);
    driver.click("Find a label");
    driver.frame([Event::Text("54321".into())]);
    driver.tap(Key::Enter);
    assert_eq!(driver.scan().subject.active_label(), 54321);
    assert!(driver.shows("Menu of Label 54321") && !driver.shows("Find a label"));

    // The first Enter takes what was found, and the second is the dialog's.
    driver.choose(&["Menu of Label 54321", "Merge into…"]);
    driver.frame([Event::Text("40000".into())]);
    driver.tap(Key::Enter);
    driver.tap(Key::Enter);
    assert_eq!(driver.history(), ["Merge label 54321 into label 40000"]);
}
