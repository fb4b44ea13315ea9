//! Each tool on a turned slice through thick voxels, against plain geometry.

use std::collections::BTreeSet;

use egui::{Key, Shape};
use voxcarve_raycast::{CropBox, SlicePlane};
use voxcarve_volume::nalgebra::{Matrix4, Point3, Vector3};
use voxcarve_volume::{Encoding, Grid, WorldAxis};

use super::*;
use crate::viewer::driver::CTRL;
use crate::viewer::planes::thick_grid;

type Voxels = BTreeSet<[usize; 3]>;

const SLANT_DEGREES: [f64; 3] = [35.0, -20.0, 15.0];

/// Shows only the axial view of a scan of 1 x 1 x 4 mm voxels.
fn open(scratch: &Scratch, value: impl Fn(Point3<f64>) -> f64 + Sync) -> Driver {
    let scan = Volume::from_fn(thick_grid(), Encoding::U8, |at| value(centre(at)));
    let mut driver = Driver::launch(options(scratch, scenes::write(scratch, "scan.nii", &scan)));
    driver.scan().layout.maximised = Some(AXIAL);
    driver
}

fn centre(voxel: [usize; 3]) -> Point3<f64> {
    thick_grid().world_mm(voxel.map(|index| index as f64))
}

fn voxels_where(holds: impl Fn([usize; 3]) -> bool) -> Voxels {
    thick_grid().bounds().voxels().filter(|&voxel| holds(voxel)).collect()
}

/// The axial slice, with millimetres counted right and up from the crosshair.
struct Sheet(SlicePlane);

impl Sheet {
    fn turned(driver: &mut Driver, degrees: [f64; 3]) -> Self {
        driver.canvas().slices.set_turn_degrees(degrees);
        driver.settle();
        Self::shown(driver)
    }

    fn shown(driver: &mut Driver) -> Self {
        let mut plane = *driver.canvas().slices.plane(WorldAxis::Axial);
        plane.centre_mm = driver.canvas().slices.crosshair_mm();
        Self(plane)
    }

    fn at(&self, [right, up]: [f64; 2]) -> Point3<f64> {
        self.0.centre_mm + self.0.right * right + self.0.up * up
    }

    fn drag(&self, driver: &mut Driver, path: &[[f64; 2]]) {
        let path: Vec<_> = path.iter().map(|&place| self.at(place).into()).collect();
        driver.drag(AXIAL, &path);
    }

    /// The voxels that show at the places where something holds.
    fn seen(&self, holds: impl Fn([f64; 2]) -> bool) -> Voxels {
        let steps = || (-100..=100).map(|step| f64::from(step) * 0.151);
        let places = steps().flat_map(|right| steps().map(move |up| [right, up]));
        let places = places.filter(|&place| holds(place));
        let seen: Voxels =
            places.filter_map(|it| thick_grid().nearest_voxel(self.at(it))).collect();
        assert!(!seen.is_empty());
        seen
    }

    fn height(&self, point: Point3<f64>) -> f64 {
        (point - self.0.centre_mm).dot(&self.0.normal())
    }

    fn touches(&self, voxel: [usize; 3]) -> bool {
        let alone = VoxelBox { min: voxel, end: voxel.map(|index| index + 1) };
        let heights = thick_grid().corners_mm(&alone).map(|corner| self.height(corner));
        heights.iter().any(|&mm| mm < 0.01) && heights.iter().any(|&mm| mm > -0.01)
    }
}

/// The voxels of a layer that no longer have a value, previews included.
fn other_than(driver: &mut Driver, layer: Layer, value: u32) -> Voxels {
    let bounds = thick_grid().bounds();
    let shown = driver.document().raw_editor().unwrap().read_box(layer, &bounds).unwrap();
    voxels_where(|voxel| shown.bits(bounds.offset_of(voxel)) != value)
}

/// From the line between two points to the nearest point of a voxel.
fn gap_mm(voxel: [usize; 3], [from, to]: [Point3<f64>; 2]) -> f64 {
    let gap = |step: u32| {
        let offset = (from.lerp(&to, f64::from(step) / 200.0) - centre(voxel)).abs();
        (offset - Vector3::new(0.5, 0.5, 2.0)).sup(&Vector3::zeros()).norm()
    };
    (0..=200).map(gap).fold(f64::MAX, f64::min)
}

/// A stroke from the bottom left to the top right.
const DIAGONAL: [[f64; 2]; 2] = [[-8.0, -8.0], [8.0, 8.0]];

fn is_near_diagonal([right, up]: [f64; 2], mm: f64) -> bool {
    let along = ((right + up) / 2.0).clamp(-8.0, 8.0);
    (right - along).hypot(up - along) <= mm
}

#[test]
fn a_small_brush_covers_what_shows_under_it_and_no_voxel_that_it_misses() {
    let mut driver = open(&Scratch::new(), |_| 100.0);
    driver.tap(Key::Num9);
    for (degrees, radius_mm, is_flat) in [
        (SLANT_DEGREES, 2.0, true),
        (SLANT_DEGREES, 2.0, false),
        ([45.0, 0.0, 0.0], 1.0, true),
        ([78.0, 10.0, -40.0], 3.0, true),
    ] {
        let sheet = Sheet::turned(&mut driver, degrees);
        driver.scan().brush.label_radius_mm = radius_mm;
        driver.scan().brush.single_slice = is_flat;
        sheet.drag(&mut driver, &DIAGONAL);
        let painted = other_than(&mut driver, Layer::Labels, 0);
        let under_brush = sheet.seen(|place| is_near_diagonal(place, radius_mm - 0.88));
        assert!(painted.is_superset(&under_brush), "{degrees:?}");
        let line = DIAGONAL.map(|place| sheet.at(place));
        assert!(painted.iter().all(|&voxel| gap_mm(voxel, line) <= radius_mm), "{degrees:?}");
        assert_eq!(painted.iter().all(|&voxel| sheet.touches(voxel)), is_flat, "{degrees:?}");
        driver.key(CTRL, Key::Z);
    }
}

#[test]
fn the_least_brush_draws_an_unbroken_line_through_oblique_voxels_with_two_long_edges() {
    let edges = Matrix4::new_nonuniform_scaling(&Vector3::new(3.0, -0.6, 2.0));
    let grid = Grid::new([14, 60, 18], Matrix4::from_euler_angles(0.2, -0.1, 0.3) * edges).unwrap();
    let mut driver = Driver::on(&Scratch::new(), &Volume::from_fn(grid, Encoding::U8, |_| 100.0));
    driver.scan().layout.maximised = Some(AXIAL);
    driver.tap(Key::Num9);
    driver.scan().brush.label_radius_mm = 0.3;
    driver.scan().brush.single_slice = true;
    let sheet = Sheet::turned(&mut driver, SLANT_DEGREES);
    sheet.drag(&mut driver, &DIAGONAL);
    let labels = driver.voxels(Layer::Labels);
    for along in (-400..=400).map(|step| [f64::from(step) / 50.0; 2]) {
        assert_eq!(labels.value(grid.nearest_voxel(sheet.at(along)).unwrap()), Some(1.0));
    }
}

#[test]
fn strokes_on_successive_slices_leave_no_gap_and_erase_takes_them_back() {
    let mut driver = open(&Scratch::new(), |_| 100.0);
    let first = Sheet::turned(&mut driver, SLANT_DEGREES);
    driver.scan().brush.label_radius_mm = 4.0;
    driver.scan().brush.single_slice = true;
    let mut stack = |key, direction| {
        driver.tap(key);
        for slice in 0..4 {
            driver.canvas().slices.step(WorldAxis::Axial, if slice == 0 { 0 } else { direction });
            Sheet::shown(&mut driver).drag(&mut driver, &DIAGONAL);
        }
        (Sheet::shown(&mut driver), other_than(&mut driver, Layer::Labels, 0))
    };
    let (last, painted) = stack(Key::Num9, 1);
    for share in (0..=60).map(|step| f64::from(step) / 60.0) {
        for along in (-32..=32).map(|step| [f64::from(step) / 4.0; 2]) {
            let between = first.at(along).lerp(&last.at(along), share);
            assert!(painted.contains(&thick_grid().nearest_voxel(between).unwrap()));
        }
    }
    assert!(stack(Key::E, -1).1.is_empty());
}

#[test]
fn the_brushes_of_the_scan_stay_within_the_turned_slice() {
    // The edge gives Smooth something to do, and the scan a background of 0.
    let mut driver = open(&Scratch::new(), |at| if at.x < 2.0 { 0.0 } else { 200.0 });
    let sheet = Sheet::turned(&mut driver, SLANT_DEGREES);
    driver.scan().brush.radius_mm = 3.0;
    driver.scan().brush.hardness = 1.0;
    driver.scan().brush.carve_hardness = 1.0;
    driver.scan().brush.single_slice = true;
    let opened = driver.voxels(Layer::Scan);
    let under_brush = sheet.seen(|place| is_near_diagonal(place, 2.1));
    for (key, value, range) in [
        (Key::Num2, Some("0"), 0.0..=0.0),
        (Key::Num3, Some("90"), 90.0..=90.0),
        (Key::Num4, None, 91.0..=199.0),
        (Key::Num5, None, 200.0..=200.0),
    ] {
        driver.tap(key);
        value.inspect(|value| driver.type_number("Value", value));
        sheet.drag(&mut driver, &DIAGONAL);
        let now = driver.voxels(Layer::Scan);
        assert!(
            under_brush.iter().all(|&voxel| range.contains(&now.value(voxel).unwrap())),
            "{key:?}"
        );
        let changed = scenes::differences(&opened, &now);
        assert!(changed.iter().all(|&voxel| sheet.touches(voxel)), "{key:?}");
        assert_eq!(changed.is_empty(), key == Key::Num5);
    }
}

#[test]
fn scissors_and_plane_cut_follow_the_turned_slice() {
    let mut driver = open(&Scratch::new(), |_| 200.0);
    let sheet = Sheet::turned(&mut driver, SLANT_DEGREES);
    let frame = [[-7.03, -5.01], [6.02, 8.04]];
    let is_within = |place: [f64; 2], margin: f64| {
        (0..2).all(|side| (frame[0][side] + margin..frame[1][side] - margin).contains(&place[side]))
    };
    let place_of =
        |voxel| [sheet.0.right, sheet.0.up].map(|it| it.dot(&(centre(voxel) - sheet.at([0.0; 2]))));
    let cut = |driver: &mut Driver| {
        sheet.drag(driver, &frame);
        let cut = other_than(driver, Layer::Scan, 200);
        driver.key(CTRL, Key::Z);
        cut
    };
    driver.choose(&["Scissors", "Rectangle"]);
    driver.type_number("Clear to", "0");
    assert_eq!(cut(&mut driver), voxels_where(|voxel| is_within(place_of(voxel), 0.0)));

    driver.click("Limited");
    driver.type_number("Limit", "12");
    let in_prism =
        |voxel| is_within(place_of(voxel), 0.0) && sheet.height(centre(voxel)).abs() <= 6.0;
    assert_eq!(cut(&mut driver), voxels_where(in_prism));
    driver.type_number("Limit", "1");
    let thin = cut(&mut driver);

    driver.click("Slice");
    let one_slice = cut(&mut driver);
    assert!(one_slice.is_superset(&sheet.seen(|place| is_within(place, 1.0))));
    assert!(one_slice.is_disjoint(&sheet.seen(|place| !is_within(place, -1.0))));
    assert!(one_slice.iter().all(|&voxel| sheet.touches(voxel)) && thin == one_slice);

    driver.click("Plane cut");
    sheet.drag(&mut driver, &[[6.02, -9.0], [6.02, 9.0]]);
    let beyond_line = voxels_where(|voxel| place_of(voxel)[0] > 6.02);
    assert_eq!(other_than(&mut driver, Layer::Scan, 200), beyond_line);
    driver.choose(&["Cut away", "Superior"]);
    // The radiological axial view looks from below.
    let above = voxels_where(|voxel| sheet.height(centre(voxel)) <= 0.0);
    assert_eq!(other_than(&mut driver, Layer::Scan, 200), above);
}

/// Two rods along z, and so through every turned axial slice.
fn rod(at: Point3<f64>) -> Option<usize> {
    [17.0, 32.0].iter().position(|x| (at.x - x).hypot(at.y - 20.0) < 5.0)
}

#[test]
fn fill_islands_and_seeds_take_what_is_pointed_at_on_the_turned_slice() {
    let mut driver = open(&Scratch::new(), |at| if rod(at).is_some() { 200.0 } else { 0.0 });
    let first_rod = voxels_where(|voxel| rod(centre(voxel)) == Some(0));
    let in_first_rod = [7.0, 0.0];
    driver.choose(&["Fill", "Label", "One slice"]);
    // At the first angle, the plane runs through the corners of voxels.
    for degrees in [[4_f64.atan().to_degrees(), 0.0, 0.0], [35.0, -20.0, 0.0]] {
        let sheet = Sheet::turned(&mut driver, degrees);
        sheet.drag(&mut driver, &[in_first_rod]);
        let filled = other_than(&mut driver, Layer::Labels, 0);
        assert!(filled.is_superset(&(&sheet.seen(|_| true) & &first_rod)), "{degrees:?}");
        assert!(filled.is_subset(&first_rod) && filled.iter().all(|&voxel| sheet.touches(voxel)));
        driver.tap(Key::Escape);
    }

    let sheet = Sheet::shown(&mut driver);
    driver.scan().brush.label_radius_mm = 1.0;
    driver.click("Seeds");
    driver.type_number("Reach", "60");
    sheet.drag(&mut driver, &[[7.0, -1.5], [7.0, 1.5]]);
    // This brush is thinner than the slice, and its stroke must still show.
    let middle = driver.at(AXIAL, sheet.at(in_first_rod).into());
    let is_dab =
        |shape: &Shape| matches!(shape, Shape::Circle(dab) if dab.center.distance(middle) < 2.0);
    assert!(driver.harness.output().shapes.iter().any(|clipped| is_dab(&clipped.shape)));
    driver.scan().brush.single_slice = true;
    driver.click("Outside");
    sheet.drag(&mut driver, &[[-12.0, 0.0], [-2.0, 0.0], [-0.5, 12.0], [12.0, 12.0]]);
    let grown = other_than(&mut driver, Layer::Labels, 0);
    let dice = 2.0 * (&grown & &first_rod).len() as f64 / (grown.len() + first_rod.len()) as f64;
    assert!(dice > 0.95, "{dice}");
    driver.tap(Key::Escape);

    driver.choose(&["Islands", "Scan"]);
    sheet.drag(&mut driver, &[in_first_rod]);
    assert_eq!(other_than(&mut driver, Layer::Scan, 0), first_rod);
}

#[test]
fn tools_that_need_the_scans_own_slices_say_so_and_change_nothing() {
    let is_tube = |at: Point3<f64>| (3.0..6.0).contains(&(at.x - 24.0).hypot(at.y - 20.0));
    let mut driver = open(&Scratch::new(), |at| if is_tube(at) { 200.0 } else { 0.0 });
    let sheet = Sheet::turned(&mut driver, SLANT_DEGREES);
    driver.click("Between");
    assert!(driver.shows("works only on the scan's own slices"));
    sheet.drag(&mut driver, &DIAGONAL);
    assert!(driver.notices().contains("the axial view is turned"));
    driver.choose(&["Holes", "Scan", "Direction", "Axial"]);
    driver.tap(Key::Enter);
    assert!(driver.notices().contains("slice by slice works only"));
    assert!(driver.history().is_empty() && driver.value([24, 20, 3]) == 0.0);

    driver.click("Straighten the slices");
    assert!(!driver.canvas().slices.is_turned());
    // Turned only within its own plane, the axial slice is still one of the scan's slices.
    Sheet::turned(&mut driver, [0.0, 0.0, 30.0]);
    driver.tap(Key::Enter);
    assert!(driver.history().len() == 1 && driver.value([24, 20, 3]) > 0.0);
}

#[test]
fn a_side_of_the_box_follows_the_pointer_on_a_turned_slice() {
    let mut driver = open(&Scratch::new(), |_| 200.0);
    driver.canvas().view.crop = Some(CropBox::new([14.0, 12.0, 0.0], [34.0, 28.0, 44.0]));
    let sheet = Sheet::turned(&mut driver, SLANT_DEGREES);
    let on_slice = |x: f64| {
        let level = Point3::new(x, 20.0, 0.0);
        level - Vector3::z() * sheet.height(level) / sheet.0.normal().z
    };
    driver.drag(AXIAL, &[on_slice(34.0).into(), on_slice(29.0).into()]);
    assert!((driver.canvas().view.crop.unwrap().max_mm[0] - 29.0).abs() < 0.01);
}
