//! The box and the cut-out: their controls, their handles, and the tools that spare what they hide.

use egui::{Color32, Key, PointerButton, Pos2, Role, Shape, Vec2, vec2};
use egui_kittest::kittest::Queryable;
use voxcarve_canvas::ViewId;
use voxcarve_edit::Layer;
use voxcarve_raycast::{ClipPlane, CropBox, CutOut, CutOutShape, FaceStyle, ViewSettings};
use voxcarve_viewer::ui::theme;
use voxcarve_volume::nalgebra::{Matrix4, Point3};
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox, WorldAxis};

use super::driver::{AXIAL, CORONAL, CTRL, Driver};
use super::scenes::{self, differences};
use crate::support::{CommandExt, Scratch};

const BLOCK: VoxelBox = VoxelBox { min: [4; 3], end: [44, 36, 36] };
const CROSSHAIR: [f64; 3] = [24.0, 20.0, 20.0];

fn block() -> Volume {
    scenes::volume(|at| if BLOCK.contains(at) { 200.0 } else { 0.0 })
}

/// The block from the front, with some controls clicked.
fn hiding(scratch: &Scratch, clicks: &[&str]) -> Driver {
    let mut driver = Driver::on(scratch, &block());
    driver.choose(clicks);
    driver
}

fn cut_out(driver: &mut Driver) -> CutOut {
    driver.canvas().view.cut_out.unwrap()
}

fn crop(driver: &mut Driver) -> CropBox {
    driver.canvas().view.crop.unwrap()
}

fn hides(driver: &mut Driver, at_mm: [f64; 3]) -> bool {
    driver.canvas().view.hiding().depth_mm(at_mm.into()) > 0.0
}

/// A wedge's angle, and the way that it opens in degrees from the right toward the front.
fn axial_wedge(driver: &mut Driver) -> [f64; 2] {
    let CutOut { towards: [x, y, _], shape, .. } = cut_out(driver);
    let CutOutShape::Wedge { edge: WorldAxis::Axial, degrees } = shape else { panic!("{shape:?}") };
    [degrees, y.atan2(x).to_degrees()]
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N]) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.1);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// The handles of a colour that a view shows, from left to right.
fn handles(driver: &mut Driver, id: ViewId, colour: Color32) -> Vec<Pos2> {
    let rect = driver.view(id).rect;
    let mut found = Vec::new();
    for clipped in &driver.harness.output().shapes {
        match clipped.shape {
            Shape::Circle(dot) if dot.fill == colour && clipped.clip_rect == rect => {
                found.push(dot.center);
            }
            _ => {}
        }
    }
    found.sort_by(|a, b| a.x.total_cmp(&b.x));
    found
}

/// Whether a line of a colour passes through a point of a slice.
fn is_outlined(driver: &mut Driver, id: ViewId, at_mm: [f64; 3], colour: Color32) -> bool {
    let pos = driver.at(id, at_mm);
    driver.harness.output().shapes.iter().any(|clipped| match clipped.shape {
        Shape::LineSegment { points: [from, to], stroke } if stroke.color == colour => {
            from.distance(pos) + pos.distance(to) < from.distance(to) + 0.01
        }
        _ => false,
    })
}

/// Drags, and takes the pointer away, since a handle under it is white.
fn pull(driver: &mut Driver, from: Pos2, by: Vec2) {
    driver.drag_with(PointerButton::Primary, &[from, from + by / 2.0, from + by]);
    driver.frame([egui::Event::PointerGone]);
}

fn points_per_mm(driver: &mut Driver, id: ViewId) -> f32 {
    1.0 / driver.view(id).mm_per_point(CROSSHAIR.into()) as f32
}

fn type_into(driver: &mut Driver, field: &str, text: &str) {
    driver.click(field);
    driver.enter(text);
}

/// Checks that just these voxels of the block are cleared.
#[track_caller]
fn expect_cleared(driver: &mut Driver, cleared: impl Fn([usize; 3]) -> bool) {
    let expected: Vec<_> = BLOCK.voxels().filter(|&at| cleared(at)).collect();
    let found = differences(&block(), &driver.voxels(Layer::Scan));
    assert!(found == expected, "{} voxels were cleared, not {}", found.len(), expected.len());
}

#[test]
fn a_cut_out_starts_at_the_crosshair_opens_to_the_eye_and_follows_its_controls() {
    let mut driver = hiding(&Scratch::new(), &["Look from posterior", "Cut-out"]);
    assert_eq!(cut_out(&mut driver).point_mm, CROSSHAIR);
    assert_eq!(cut_out(&mut driver).towards, [1.0, -1.0, 1.0]);
    driver.choose(&["Which", "Left anterior inferior"]);
    assert!(hides(&mut driver, [20.0, 24.0, 16.0]) && !hides(&mut driver, [28.0, 16.0, 24.0]));

    driver.click("Wedge");
    assert_near(axial_wedge(&mut driver), [90.0, -90.0]);
    driver.type_number("Angle", "40°");
    driver.type_number("Turn", "10");
    assert_near(axial_wedge(&mut driver), [40.0, 10.0]);
    driver.choose(&["Look from anterior", "Face the eye"]);
    assert_near(axial_wedge(&mut driver), [40.0, 90.0]);
    // With its edge pointing at the eye, it opens upward.
    driver.click("P to A");
    assert_near(cut_out(&mut driver).towards, [0.0, 0.0, 1.0]);

    driver.type_number("At", "7.5");
    assert_eq!(cut_out(&mut driver).point_mm, [7.5, 20.0, 20.0]);
    driver.click("Move to crosshair");
    assert_eq!(cut_out(&mut driver).point_mm, CROSSHAIR);
    driver.click("Cut-out");
    assert!(driver.canvas().view.hiding().is_empty() && driver.history().is_empty());
}

#[test]
fn a_box_is_typed_and_inverted_without_hiding_everything() {
    let mut driver = hiding(&Scratch::new(), &["Box", "Inside it"]);
    assert_near(crop(&mut driver).min_mm, [14.4, 20.0, 12.0]);
    assert_near(crop(&mut driver).max_mm, [33.6, 39.5, 28.0]);
    assert!(hides(&mut driver, [24.0, 30.0, 20.0]) && !hides(&mut driver, [24.0, 10.0, 20.0]));

    type_into(&mut driver, "Start L to R", "35");
    type_into(&mut driver, "End L to R", "42.5");
    type_into(&mut driver, "Start I to S", "-500");
    assert!(driver.shows("7.5 × 19.5 × 28.5 mm"));
    driver.choose(&["Outside it", "Inside it"]);
    assert_eq!(crop(&mut driver).min_mm, [35.0, 20.0, -0.5]);

    driver.choose(&["File", "Crop, pad or resample…"]);
    assert!(!driver.shows("The box") && driver.shows("first make it hide what is outside"));
}

#[test]
fn wild_numbers_leave_a_view_that_can_be_saved() {
    let mut driver = hiding(&Scratch::new(), &["Maximise Axial"]);
    driver.canvas().view.mode = voxcarve_raycast::Mode::Iso;
    driver.settle();
    driver.choose(&["Box", "Cut-out", "Wedge"]);
    let [top, bottom] = ["Box", "Handles"].map(|name| driver.find(name));
    let fields = driver.harness.query_all_by_role(Role::SpinButton).map(|node| node.rect());
    let fields: Vec<_> = fields.filter(|&field| field.left() > bottom.left()).collect();
    let is_due = |field: &&egui::Rect| (top.top()..bottom.top()).contains(&field.top());
    assert_eq!(fields.iter().filter(is_due).count(), 11);
    for field in fields.iter().filter(is_due) {
        for number in ["1e99", "nan", "-1e9", "0"] {
            driver.drag_with(PointerButton::Primary, &[field.center()]);
            driver.enter(number);
            ViewSettings::from_json(&driver.canvas().view.to_json()).unwrap();
        }
    }
    assert_eq!(driver.notices(), "");
}

#[test]
fn a_saved_view_brings_back_what_it_hid_even_beyond_the_scan() {
    let scratch = Scratch::new();
    let mut driver = hiding(&scratch, &["Box", "Inside it", "Cut-out", "Wedge"]);
    driver.canvas().view.crop.as_mut().unwrap().max_mm[0] = 500.0;
    let saved = driver.canvas().view.hiding();
    driver.choose(&["View", "Save the 3D view…"]);
    driver.enter_path(&scratch.path("view.json"));
    driver.choose(&["Box", "Cut-out", "View", "Load a 3D view…"]);
    assert!(driver.canvas().view.hiding().is_empty());
    driver.enter_path(&scratch.path("view.json"));
    driver.tap(Key::R);
    assert_eq!(driver.canvas().view.hiding(), saved);
}

#[test]
fn cut_faces_are_chosen_with_nothing_hidden() {
    let mut driver = hiding(&Scratch::new(), &["Cut faces", "Tissue colours"]);
    assert_eq!(driver.canvas().view.faces, None);
    driver.choose(&["Cut faces", "Like the slices"]);
    let like_slices = FaceStyle::like(&driver.canvas().slice_style);
    assert_eq!(driver.canvas().view.faces, Some(like_slices));
}

#[test]
fn handles_move_a_corner_and_each_of_its_walls() {
    let mut driver = hiding(&Scratch::new(), &["Cut-out"]);
    let scale = points_per_mm(&mut driver, ViewId::Volume);
    let tip = driver.at(ViewId::Volume, CROSSHAIR);
    pull(&mut driver, tip, vec2(4.0, 2.0) * scale);
    assert_near(cut_out(&mut driver).point_mm, [20.0, 20.0, 18.0]);

    let tip = driver.at(ViewId::Volume, [20.0, 20.0, 18.0]);
    let all = handles(&mut driver, ViewId::Volume, theme::CUT_OUT);
    let floor = all.into_iter().find(|pos| pos.x > tip.x + 9.0 && pos.y > tip.y - 1.0).unwrap();
    pull(&mut driver, floor, vec2(3.0, 5.0) * scale);
    assert_near(cut_out(&mut driver).point_mm, [20.0, 20.0, 13.0]);

    assert!(is_outlined(&mut driver, AXIAL, [20.0, 35.0, 20.0], theme::CUT_OUT));
    assert!(!is_outlined(&mut driver, AXIAL, [20.0, 10.0, 20.0], theme::CUT_OUT));
    driver.drag(AXIAL, &[[9.75, 20.0, 20.0], [12.0, 14.0, 20.0]]);
    assert_near(cut_out(&mut driver).point_mm, [20.0, 14.0, 13.0]);
    assert_eq!(driver.canvas().slices.crosshair_mm(), Point3::from(CROSSHAIR));
}

#[test]
fn escape_puts_a_dragged_handle_back() {
    for (shape, colour) in
        [("Plane", theme::CLIP_PLANE), ("Box", theme::CROP_BOX), ("Cut-out", theme::CUT_OUT)]
    {
        let mut driver = hiding(&Scratch::new(), &[shape]);
        let before = driver.canvas().view.hiding();
        let from = handles(&mut driver, ViewId::Volume, colour)[0];
        let to = from + vec2(25.0, 15.0);
        driver.press(from);
        driver.frame([egui::Event::PointerMoved(to)]);
        assert_ne!(driver.canvas().view.hiding(), before, "{shape}");
        driver.tap(Key::Escape);
        driver.release(to);
        assert_eq!(driver.canvas().view.hiding(), before, "{shape}");
    }
}

#[test]
fn handles_open_and_turn_a_wedge() {
    let mut driver = hiding(&Scratch::new(), &["Cut-out", "Wedge"]);
    // From the front, pulling a wall outward opens the wedge, and the other wall stays.
    let right_wall = handles(&mut driver, ViewId::Volume, theme::CUT_OUT)[0];
    pull(&mut driver, right_wall, vec2(-20.0, 0.0));
    let [degrees, middle] = axial_wedge(&mut driver);
    assert!(degrees > 105.0 && degrees < 120.0, "{degrees}");
    assert_near([middle + degrees / 2.0], [135.0]);
    let right_wall = handles(&mut driver, ViewId::Volume, theme::CUT_OUT)[0];
    pull(&mut driver, right_wall, vec2(-150.0, 0.0));
    assert_near(axial_wedge(&mut driver), [180.0, 45.0]);

    // Along the edge, on a slice or in 3D, a handle goes where the pointer points.
    driver.type_number("Angle", "60");
    driver.choose(&["Face the eye", "Look from superior"]);
    for (id, to, bearing) in
        [(AXIAL, [34.0, 20.0, 20.0], 0.0), (ViewId::Volume, [14.0, 10.0, 20.0], -135.0)]
    {
        let edge = driver.at(id, CROSSHAIR);
        let all = handles(&mut driver, id, theme::CUT_OUT);
        let middle = all.into_iter().find(|pos| (9.0..40.0).contains(&pos.distance(edge))).unwrap();
        let to = driver.at(id, to);
        pull(&mut driver, middle, to - middle);
        assert_near(axial_wedge(&mut driver), [60.0, bearing]);
    }
}

#[test]
fn a_box_is_moved_in_3d_and_sized_on_the_slices() {
    let mut driver = hiding(&Scratch::new(), &["Box", "Inside it"]);
    driver.drag(ViewId::Volume, &[CROSSHAIR, [29.6, 20.0, 60.0]]);
    assert_near(crop(&mut driver).min_mm, [20.0, 20.0, 23.5]);
    assert_near(crop(&mut driver).max_mm, [39.2, 39.5, 39.5]);
    assert!(handles(&mut driver, AXIAL, theme::CROP_BOX).is_empty());
    assert!(!is_outlined(&mut driver, AXIAL, [20.0, 30.0, 20.0], theme::CROP_BOX));

    driver.drag(CORONAL, &[[29.6, 20.0, 23.5], [31.0, 20.0, 10.0]]);
    assert_near(crop(&mut driver).min_mm, [20.0, 20.0, 10.0]);
    assert_eq!(handles(&mut driver, AXIAL, theme::CROP_BOX).len(), 4);
    driver.click("Handles");
    assert!(handles(&mut driver, AXIAL, theme::CROP_BOX).is_empty());
    assert!(is_outlined(&mut driver, AXIAL, [20.0, 30.0, 20.0], theme::CROP_BOX));
}

#[test]
fn on_an_oblique_slice_the_side_of_a_box_stays_under_the_pointer() {
    let grid = Grid::new([24; 3], Matrix4::from_euler_angles(0.4, 0.3, 0.2)).unwrap();
    let scan = Volume::from_fn(grid, Encoding::U8, |[x, ..]| if x == 0 { 0.0 } else { 200.0 });
    let mut driver = Driver::on(&Scratch::new(), &scan);
    let centre = grid.centre_mm();
    let [min_mm, max_mm] = [-6.0, 6.0].map(|reach| centre.map(|mm| mm + reach).into());
    driver.canvas().view.crop = Some(CropBox::new(min_mm, max_mm));
    driver.settle();
    let side = handles(&mut driver, AXIAL, theme::CROP_BOX)[0];
    pull(&mut driver, side, vec2(15.0, 6.0));
    let pointed = driver.view(AXIAL).on_plane(side + vec2(15.0, 6.0)).unwrap();
    assert!(crop(&mut driver).max_mm[0] < max_mm[0] - 1.0);
    assert_near([crop(&mut driver).max_mm[0]], [pointed.x]);
}

/// A corner, a wedge and an inverted box, each with the voxels that it hides.
type Case = (&'static [&'static str], fn([usize; 3]) -> bool);
const CASES: [Case; 3] = [
    (&["Cut-out"], |[x, y, z]| x < 24 && y > 20 && z > 20),
    (&["Cut-out", "Wedge"], |[x, y, _]| y > 20 + x.abs_diff(24)),
    (&["Box", "Inside it"], |[x, y, z]| (15..34).contains(&x) && y > 20 && (13..28).contains(&z)),
];

#[test]
fn scissors_and_fill_in_3d_change_just_what_shows_and_on_a_slice_everything() {
    for (clicks, is_hidden) in CASES {
        let mut driver = hiding(&Scratch::new(), clicks);
        driver.choose(&["Handles", "Scissors", "Rectangle"]);
        driver.drag(ViewId::Volume, &[[1.0, 20.0, 1.0], [46.0, 20.0, 38.0]]);
        expect_cleared(&mut driver, |at| !is_hidden(at));
        driver.key(CTRL, Key::Z);

        driver.click("Fill");
        for (id, spares) in [(ViewId::Volume, true), (CORONAL, false)] {
            driver.drag(id, &[[20.0, 20.0, 24.0]]);
            driver.tap(Key::Enter);
            expect_cleared(&mut driver, |at| !(spares && is_hidden(at)));
            driver.key(CTRL, Key::Z);
        }
    }
}

#[test]
fn fill_starts_from_a_voxel_that_shows_where_the_nearest_is_hidden() {
    let mut driver = hiding(&Scratch::new(), &["Fill"]);
    driver.canvas().view.clip = Some(ClipPlane::new([0.0, 15.8, 0.0], [0.0, 1.0, 0.0]));
    driver.drag(ViewId::Volume, &[[20.0, 20.0, 24.0]]);
    driver.tap(Key::Enter);
    expect_cleared(&mut driver, |[_, y, _]| y <= 15);
}

#[test]
fn a_brush_lands_in_a_hollow_spares_it_and_replays_as_a_recipe() {
    for ((clicks, is_hidden), wall_y) in CASES.into_iter().zip([20, 24, 20]) {
        let scratch = Scratch::new();
        let mut driver = hiding(&scratch, clicks);
        driver.choose(&["Handles", "Carve"]);
        driver.drag(ViewId::Volume, &[[20.0, 20.0, 23.0], [20.0, 20.0, 24.0], [20.0, 20.0, 25.0]]);
        assert_eq!(driver.value([20, wall_y, 24]), 0.0, "{clicks:?}");
        let carved = driver.voxels(Layer::Scan);
        assert!(!differences(&block(), &carved).into_iter().any(is_hidden), "{clicks:?}");

        driver.choose(&["Recipes", "Export history as a recipe…"]);
        driver.enter_path(&scratch.path("history.json"));
        let replay = ["apply", "history.json", "scan.nii", "-o", "again.nii"];
        scratch.voxcarve().args(replay).succeeds();
        assert!(differences(&carved, &scenes::read(&scratch.path("again.nii"))).is_empty());
    }
}

#[test]
fn the_ruler_measures_to_the_floor_of_a_hollow() {
    let mut driver = hiding(&Scratch::new(), &["Cut-out", "Handles", "Ruler"]);
    driver.drag(ViewId::Volume, &[[8.0, 20.0, 28.0], [20.0, 20.0, 28.0]]);
    driver.click("12.0 mm");
    assert_eq!(driver.canvas().slices.crosshair_mm(), Point3::new(14.0, 20.0, 28.0));
}

#[test]
fn plane_cut_cuts_all_that_is_hidden_and_a_cancel_hides_it_again() {
    let mut driver = hiding(&Scratch::new(), &["Cut-out", "Box", "Plane cut"]);
    type_into(&mut driver, "End L to R", "40");
    driver.canvas().view.clip = Some(ClipPlane::new([0.0, 0.0, 8.0], [0.0, 0.0, -1.0]));
    let before = driver.canvas().view.hiding();
    for choice in ["What is clipped", "All that is hidden"] {
        driver.choose(&["Cut away", choice]);
        assert!(driver.canvas().view.clip.is_none() && driver.value([30, 10, 6]) == 0.0);
        driver.tap(Key::Escape);
        assert_eq!(driver.canvas().view.hiding(), before);
    }
    driver.choose(&["Cut away", "All that is hidden", "Apply", "Navigate"]);
    expect_cleared(&mut driver, |[x, y, z]| x > 40 || z < 8 || x < 24 && y > 20 && z > 20);
    assert!(driver.canvas().view.hiding().is_empty());
}
