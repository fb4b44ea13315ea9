//! Scans and typed numbers that are far from the usual.

use egui::{Key, Modifiers, PointerButton, Role, vec2};
use egui_kittest::kittest::Queryable;
use voxcarve_canvas::ViewId;
use voxcarve_edit::Layer;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::driver::{AXIAL, CTRL, Driver, options};
use super::scenes::{self, plates};
use crate::support::{Scratch, shared};

const TOOLS: &str = "Carve,Add,Smooth,Restore,Scissors,Threshold,Fill,Plane cut,Islands,Margin,\
    Hollow,Holes,Filter,Ruler,Mesh,Paint,Navigate";

/// A cube of 200 times `scale` in an empty scan.
fn cube(dims: [usize; 3], spacing_mm: f64, scale: f64) -> Volume {
    let grid = Grid::with_spacing(dims, [spacing_mm; 3]).unwrap();
    let inside = |at: [usize; 3]| at[..2].iter().all(|index| (3..9).contains(index));
    Volume::from_fn(grid, Encoding::F32, |at| scale * if inside(at) { 200.0 } else { 0.0 })
}

/// Shows the axial slice alone, which is quick to draw.
fn on_axial(scan: &Volume) -> Driver {
    let scratch = Scratch::new();
    let mut options = options(&scratch, scenes::write(&scratch, "odd.nii", scan));
    options.places = Default::default();
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    driver.settle();
    driver
}

fn stroke(driver: &mut Driver) {
    let start = driver.view(AXIAL).rect.center();
    let path = [start, start + vec2(150.0, 9.0), start + vec2(9.0, 150.0)];
    driver.drag_with(PointerButton::Primary, &path);
}

/// Every number's field fits in the tool panel, and no error shows.
#[track_caller]
fn check(driver: &mut Driver, what: &str) {
    let panel_edge = driver.view(AXIAL).rect.left();
    for field in driver.harness.query_all_by_role(Role::SpinButton).map(|node| node.rect()) {
        assert!(!field.x_range().contains(panel_edge), "{what}: a field is cut off");
    }
    assert!(!driver.shows("Click to dismiss"), "{what}: {}", driver.notices());
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn a_colour_scan_shows_in_colour_and_says_why_it_cannot_be_edited() {
    let scratch = Scratch::new();
    let mut driver =
        Driver::launch(options(&scratch, shared("volumes/formats/CIT168_rgba.nii.gz")));
    let picture = driver.canvas().read(AXIAL).unwrap();
    assert!(picture.rgba.chunks(4).any(|pixel| pixel[0].abs_diff(pixel[2]) > 50));
    assert_eq!(driver.notices(), "");
    for key in [Key::Num2, Key::Num9] {
        driver.tap(key);
        assert!(driver.app().tool_name() == "Navigate" && driver.notices().contains("view-only"));
    }
}

#[test]
fn constant_empty_and_tiny_scans_take_every_gesture() {
    let scratch = Scratch::new();
    let scans = [
        ([8, 8, 8], [1.0; 3], 5.0),
        ([8, 8, 8], [1.0; 3], f64::NAN),
        ([1, 1, 1], [1.0; 3], 1e30),
        ([300, 2, 1], [0.001, 0.001, 50.0], -1.0),
    ];
    let mut driver = Driver::on(&scratch, &plates());
    for (dims, spacing_mm, value) in scans {
        let scan =
            Volume::from_fn(Grid::with_spacing(dims, spacing_mm).unwrap(), Encoding::F32, |_| {
                value
            });
        driver.open(scenes::write(&scratch, "odd.nii", &scan));
        driver.settle();
        driver.settle();
        assert_eq!(driver.document().grid().dims(), dims);
        driver.choose(&["Plane", "Box", "Slices"]);
        for (key, held) in
            [(Key::Num1, CTRL), (Key::Num3, Modifiers::NONE), (Key::Num4, Modifiers::NONE)]
        {
            driver.tap(key);
            driver.hold(held);
            for id in [AXIAL, ViewId::Volume] {
                let start = driver.view(id).rect.center() + vec2(14.0, 14.0);
                driver.drag_with(PointerButton::Primary, &[start, start + vec2(9.0, 9.0)]);
                driver.wheel(start, 2.0);
            }
        }
        assert_eq!(driver.notices(), "", "{dims:?} of {value}");
        assert!(driver.canvas().slices.crosshair_mm().iter().all(|mm| mm.is_finite()));
        driver.document().go_to_step(0).unwrap();
    }
}

#[test]
fn every_tool_runs_on_odd_scans_and_undo_brings_them_back() {
    let constant = Volume::from_fn(*cube([12; 3], 1.0, 1.0).grid(), Encoding::U8, |_| 7.0);
    for (kind, scan) in [
        ("constant", constant),
        ("NaN", cube([12; 3], 1.0, f64::NAN)),
        ("one slice of huge values", cube([12, 12, 1], 1.0, 1e35)),
        ("microns of tiny values", cube([12; 3], 5e-4, 1e-12)),
    ] {
        let mut driver = on_axial(&scan);
        for tool in TOOLS.split(',') {
            driver.click(tool);
            stroke(&mut driver);
            check(&mut driver, &format!("{tool} on {kind}"));
            driver.tap(Key::Enter);
            check(&mut driver, &format!("{tool} applied on {kind}"));
            driver.document().go_to_step(0).unwrap();
        }
        assert!(driver.voxels(Layer::Scan).texels().as_bytes() == scan.texels().as_bytes());
    }
}

#[test]
fn every_field_of_every_tool_takes_wild_numbers() {
    let mut driver = on_axial(&cube([12; 3], 1.0, 1.0));
    driver.click("Slices");
    let mut typed = 0;
    for tool in TOOLS.split(',') {
        driver.click(tool);
        stroke(&mut driver);
        let is_due = |field: &egui::Rect| field.left() < 300.0 || tool == "Navigate";
        let fields = driver.harness.query_all_by_role(Role::SpinButton).map(|node| node.rect());
        for field in fields.filter(is_due).collect::<Vec<_>>() {
            for number in ["1e9", "-1e308", "nan", "-5", "0"] {
                driver.drag_with(PointerButton::Primary, &[field.center()]);
                driver.enter(number);
                check(&mut driver, &format!("{number} in {tool}"));
                typed += 1;
            }
        }
        stroke(&mut driver);
        check(&mut driver, tool);
        driver.tap(Key::Escape);
        driver.document().go_to_step(0).unwrap();
    }
    assert!(typed > 150, "{typed}");
}

#[test]
fn a_length_is_typed_in_the_unit_shown_or_in_its_own() {
    let mut driver = on_axial(&cube([12; 3], 0.002, 1.0));
    driver.click("Carve");
    for (text, mm) in [("5", 0.005), ("0.004 mm", 0.004), ("3um", 0.003), ("nan", 0.003)] {
        driver.type_number("Radius", text);
        assert!((driver.scan().brush.radius_mm - mm).abs() < 1e-9, "{text}");
    }
}
