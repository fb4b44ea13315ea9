//! Overlays, and the label layers beside the active one, in the viewer.

use std::path::PathBuf;

use egui::Key;
use voxcarve_canvas::ViewId;
use voxcarve_edit::{Action, Edit, Region};
use voxcarve_raycast::ColourMap;
use voxcarve_viewer::request::Request;
use voxcarve_viewer::tasks::overlays::AddOverlay;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::driver::{AXIAL, Driver};
use super::scenes::{plates, write};
use crate::support::{Scratch, shared};

/// Between the plates, on the axial slice that shows at the start.
const MIDDLE_MM: [f64; 3] = [34.0, 20.0, 20.0];

fn colour_at(driver: &mut Driver, id: ViewId, point_mm: [f64; 3]) -> [u8; 3] {
    let view = driver.view(id);
    let [x, y] = view.pixel(driver.at(id, point_mm)).map(|at| at as usize);
    let picture = driver.canvas().read(id).unwrap();
    let [red, green, blue, _] = picture.rgba.as_chunks().0[y * picture.size[0] as usize + x];
    [red, green, blue]
}

/// A block of one value around the middle, on a coarser grid than the scan's.
fn block(value: f64) -> Volume {
    let grid = Grid::with_spacing([24, 20, 20], [2.0; 3]).unwrap();
    let is_within =
        |[x, y, z]: [usize; 3]| x.abs_diff(17).max(y.abs_diff(10)).max(z.abs_diff(10)) < 3;
    Volume::from_fn(grid, Encoding::U8, |at| if is_within(at) { value } else { 0.0 })
}

fn add(driver: &mut Driver, path: PathBuf) {
    driver.app().request(Request::start(AddOverlay::new(path)));
    driver.settle();
    driver.settle();
}

fn names(driver: &mut Driver) -> Vec<String> {
    driver.canvas().overlays().iter().map(|overlay| overlay.name.clone()).collect()
}

#[test]
fn overlays_are_added_restyled_ordered_hidden_and_removed_in_their_tab() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.canvas().slices.set_crosshair(MIDDLE_MM.into());
    driver.choose(&["Overlays", "Add an overlay…"]);
    let plain = colour_at(&mut driver, AXIAL, MIDDLE_MM);
    driver.enter_path(&write(&scratch, "lesion.nii", &block(7.0)));
    driver.until("the overlay", |driver| driver.shows("lesion 7"));
    driver.type_number("Opacity", "100");
    let [green, violet] = [ColourMap::Green, ColourMap::Violet].map(|map| map.colour(1.0));
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), green);
    let [shaded_red, shaded_green, _] = colour_at(&mut driver, ViewId::Volume, MIDDLE_MM);
    assert!(shaded_red < 110 && shaded_green > 150);

    add(&mut driver, write(&scratch, "tract.nii", &block(1.0)));
    driver.type_number("Opacity", "100");
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), violet);
    driver.click("Lower");
    assert_eq!(names(&mut driver), ["tract", "lesion"]);
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), green);
    driver.click("Show lesion");
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), violet);
    assert!(driver.shows("tract 1") && !driver.shows("lesion 7"));
    driver.choose(&["Colours", "Hot"]);
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), ColourMap::Hot.colour(1.0));
    driver.type_number("Threshold", "2");
    assert_eq!(colour_at(&mut driver, AXIAL, MIDDLE_MM), plain);

    driver.click("Remove");
    assert_eq!(names(&mut driver), ["lesion"]);
    assert_eq!(driver.document().volumes().len(), 1);
    assert_eq!(driver.notices(), "");
}

#[test]
fn an_overlay_that_cannot_be_shown_is_named_and_what_is_open_stays() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    add(&mut driver, write(&scratch, "lesion.nii", &block(1.0)));
    let before = driver.canvas().read(AXIAL).unwrap();
    let ones = |grid| Volume::from_fn(grid, Encoding::U8, |_| 1.0);
    let far = nalgebra::Translation3::new(500.0, 0.0, 0.0).to_homogeneous();
    let far = ones(Grid::new([4; 3], far).unwrap());
    let long = ones(Grid::with_spacing([32_767, 1, 1], [1.0; 3]).unwrap());
    for (path, cause) in [
        (scratch.write("torn.nii", "not a scan"), "torn.nii"),
        (write(&scratch, "far.nii", &far), "far"),
        (write(&scratch, "long.nii", &long), "3D textures have at most"),
    ] {
        add(&mut driver, path);
        assert!(driver.notices().contains(cause), "{}", driver.notices());
        assert_eq!(names(&mut driver), ["lesion"]);
        assert_eq!(driver.document().volumes().len(), 1);
        assert!(driver.canvas().read(AXIAL).unwrap() == before);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn another_frame_of_an_overlay_keeps_its_name_and_its_look() {
    let scratch = Scratch::new();
    let path = shared("volumes/formats/functional.nii");
    let series = voxcarve_io::Scan::open(&path, &Default::default()).unwrap();
    let mut driver = Driver::on(&scratch, &series.frame(0));
    add(&mut driver, path);
    driver.type_number("Opacity", "80");
    let before = driver.canvas().overlays()[0].clone();
    let picture = driver.canvas().read(AXIAL).unwrap();
    driver.type_number("Frame", "7");
    driver.until("the frame", |driver| driver.document().volumes()[0].opened.frame == 7);
    driver.settle();

    let after = driver.canvas().overlays()[0].clone();
    assert_eq!((after.id, after.name, after.style), (before.id, before.name, before.style));
    assert!(*driver.document().volumes()[0].opened.voxels == series.frame(7));
    assert!(driver.canvas().read(AXIAL).unwrap() != picture);
}

#[test]
fn other_label_layers_show_under_the_active_one_and_differ_from_it_as_a_reference() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    let paint = |driver: &mut Driver, x: f64, label| {
        let cube = Region::Box { min_mm: [x - 5.0, 15.0, 15.0], max_mm: [x + 5.0, 25.0, 25.0] };
        driver.document().apply(&Edit::new("Paint", cube, Action::Paint(label))).unwrap();
    };
    paint(&mut driver, 32.0, 1);
    let reference = driver.document().active_label_layer().unwrap();
    let correction = driver.document().add_label_layer("Correction", None).unwrap();
    driver.document().activate_label_layer(correction).unwrap();
    paint(&mut driver, 38.0, 1);
    // In the reference alone, in both, and in the correction alone.
    let colours = |driver: &mut Driver, id| {
        driver.settle();
        [30.0, 35.0, 40.0].map(|x| colour_at(driver, id, [x, 20.0, 20.0]))
    };
    driver.document().show_label_layer(reference, false);
    let alone = [AXIAL, ViewId::Volume].map(|id| colours(&mut driver, id));
    driver.document().show_label_layer(reference, true);
    let [slice, volume] = [AXIAL, ViewId::Volume].map(|id| colours(&mut driver, id));
    assert!(slice[0] != alone[0][0] && slice[1] != alone[0][1] && slice[2] == alone[0][2]);
    assert!(slice[0] != slice[1] && slice[0] != slice[2]);
    assert!(volume[0][2].abs_diff(alone[1][0][2]) > 30, "{volume:?} {alone:?}");

    driver.document().set_reference_label_layer(Some(reference));
    driver.tap(Key::D);
    let is_marked = |[red, green, blue]: [u8; 3]| blue > 90 && red > blue && blue > green + 20;
    assert_eq!(colours(&mut driver, AXIAL).map(is_marked), [true, false, true]);
    assert!(is_marked(colours(&mut driver, ViewId::Volume)[0]));

    driver.document().remove_label_layer(reference).unwrap();
    assert_eq!(colours(&mut driver, AXIAL).map(is_marked), [false, true, true]);
    assert_eq!(driver.notices(), "");
}
