//! The Seeds tool. Its scene has each block labelled only in part, so either could grow.

use egui::{Event, Key, Modifiers};
use voxcarve_canvas::ViewId;
use voxcarve_edit::{Action, Edit};

use super::recipes::replays;
use super::*;
use crate::viewer::driver::{AXIAL, CTRL, key_event};

const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
/// In the air beside the small block.
const AROUND_SMALL: [[f64; 3]; 3] = [[32.0, 12.0, 20.0], [32.0, 28.0, 20.0], [45.0, 28.0, 20.0]];
/// In the big block, where it faces the small one.
const ALONG_BIG: [[f64; 3]; 2] = [[25.0, 14.0, 20.0], [25.0, 26.0, 20.0]];
const IN_SMALL_VOXEL: [usize; 3] = [40, 22, 17];

fn partial_label(at: [usize; 3]) -> f64 {
    if at[1] < 19 { block_label(at) } else { 0.0 }
}

fn choose_seeds(driver: &mut Driver) {
    driver.click("Seeds");
    driver.type_number("Radius", "1.5");
    driver.type_number("Reach", "8");
}

fn unlabelled(scratch: &Scratch) -> Driver {
    let mut driver = Driver::on(scratch, &blocks());
    choose_seeds(&mut driver);
    driver
}

fn partly_labelled(scratch: &Scratch) -> Driver {
    let labels = scenes::write(scratch, "seg.nii", &scenes::volume(partial_label));
    open_with_labels(scratch, labels)
}

fn draw_outside(driver: &mut Driver, path_mm: &[[f64; 3]]) {
    driver.hold(Modifiers::ALT);
    driver.drag(AXIAL, path_mm);
    driver.hold(Modifiers::NONE);
}

fn seed_small_block(driver: &mut Driver) {
    driver.drag(AXIAL, &[IN_SMALL]);
    draw_outside(driver, &AROUND_SMALL);
    draw_outside(driver, &ALONG_BIG);
}

#[track_caller]
fn expect_small_block(driver: &mut Driver) {
    expect(driver, Layer::Labels, |at| f64::from(SMALL.contains(at)));
}

/// The label that shows, once the preview has caught up.
fn shown_label(driver: &mut Driver, voxel: [usize; 3]) -> f64 {
    driver.settle();
    driver.document().value_at(Layer::Labels, voxel).unwrap_or(0.0)
}

fn stroke_count(driver: &mut Driver) -> usize {
    driver.scan().seeds.strokes().len()
}

#[test]
fn correcting_the_one_label_that_shows_changes_no_other_and_replays() {
    let scratch = Scratch::new();
    let mut driver = partly_labelled(&scratch);
    driver.choose(&["Label 7", "Only this one"]);
    choose_seeds(&mut driver);
    driver.drag(AXIAL, &[[39.0, 21.0, 20.0]]);
    driver.click("Outside");
    driver.drag(AXIAL, &AROUND_SMALL);
    driver.click("Apply");
    let corrected = |at| if SMALL.contains(at) { 7.0 } else { partial_label(at) };
    expect(&mut driver, Layer::Labels, corrected);
    expect_cleared(&mut driver, |_| false);
    assert_eq!(driver.history(), ["Grow from seeds: label 7"]);
    assert!(stroke_count(&mut driver) == 0 && !driver.scan().preview.is_active());

    replays(&mut driver, &scratch, &["scan.nii", "--labels", "seg.nii"]);
    let saved = scenes::read(&scratch.path("out_labels.nii"));
    assert!(saved.grid().bounds().voxels().all(|at| saved.value(at) == Some(corrected(at))));
}

#[test]
fn a_label_that_shows_but_has_no_stroke_does_not_grow() {
    let mut driver = partly_labelled(&Scratch::new());
    choose_seeds(&mut driver);
    // Label 3 is still the active one when the outside is drawn.
    draw_outside(&mut driver, &AROUND_SMALL);
    driver.click("Label 7");
    driver.drag(AXIAL, &[[39.0, 21.0, 20.0]]);
    driver.tap(Key::Enter);
    expect(
        &mut driver,
        Layer::Labels,
        |at| if SMALL.contains(at) { 7.0 } else { partial_label(at) },
    );
}

#[test]
fn an_outside_stroke_alone_corrects_the_active_label() {
    let scratch = Scratch::new();
    let leak = VoxelBox { min: [38, 24, 20], end: [40, 28, 21] };
    let leaking = |at| if leak.contains(at) { 7.0 } else { block_label(at) };
    let labels = scenes::write(&scratch, "seg.nii", &scenes::volume(leaking));
    let mut driver = open_with_labels(&scratch, labels);
    driver.click("Label 7");
    choose_seeds(&mut driver);
    driver.type_number("Radius", "2.3");
    draw_outside(&mut driver, &[[38.5, 25.6, 20.0], [38.5, 29.0, 20.0]]);
    expect_painted(&mut driver, 0.0, |_| false);
}

#[test]
fn painted_voxels_grow_only_if_the_user_says_so() {
    let mut driver = unlabelled(&Scratch::new());
    driver.tap(Key::Num9);
    driver.drag(AXIAL, &[IN_SMALL]);
    driver.tap(Key::G);
    draw_outside(&mut driver, &AROUND_SMALL);
    draw_outside(&mut driver, &ALONG_BIG);
    assert_eq!(shown_label(&mut driver, IN_SMALL_VOXEL), 0.0);
    assert_eq!(driver.scan().preview.changed(), Some(0));
    driver.click("Label too");
    expect_small_block(&mut driver);
}

fn the_label_follows_a_stroke_while_it_is_drawn(backend: Backend) {
    let scratch = Scratch::new();
    let mut options = options(&scratch, scenes::write(&scratch, "scan.nii", &blocks()));
    options.backend = backend;
    let mut driver = Driver::launch(options);
    driver.show_solids();
    choose_seeds(&mut driver);
    driver.drag(AXIAL, &[IN_SMALL]);
    assert!(driver.shows("Now draw a stroke outside") && !driver.scan().preview.is_active());

    driver.click("Outside");
    let path = [[32.0, 28.0, 20.0], [45.0, 28.0, 20.0], [41.0, 23.0, 20.0]];
    let [first, second, into_block] = path.map(|at| driver.at(AXIAL, at));
    driver.press(first);
    driver.frame([Event::PointerMoved(second)]);
    assert_eq!(shown_label(&mut driver, IN_SMALL_VOXEL), 1.0);
    assert_eq!(shown_label(&mut driver, [41, 23, 20]), 1.0);
    driver.frame([Event::PointerMoved(into_block)]);
    assert_eq!(shown_label(&mut driver, [41, 23, 20]), 0.0);

    // Esc drops this stroke alone.
    driver.frame([key_event(Modifiers::NONE, Key::Escape, true)]);
    driver.release(into_block);
    assert_eq!(stroke_count(&mut driver), 1);
    expect(&mut driver, Layer::Labels, |_| 0.0);
    assert!(driver.history().is_empty());
}
on_each_backend!(the_label_follows_a_stroke_while_it_is_drawn);

#[test]
fn a_slow_update_is_not_stopped_while_a_stroke_goes_on() {
    let mut driver = one_slice_on_cpu(&Scratch::new());
    driver.scan().preview.show_growth(Edit::new("Slow", slow_region(), Action::Paint(1)));
    driver.until("the bar", |driver| driver.shows("Cancel Slow"));
    let progress = driver.document().background_progress().unwrap();

    let next = Edit::new("Next", Region::ball(IN_AIR, 1.2), Action::Paint(1));
    driver.scan().preview.show_growth(next);
    driver.scan().preview.let_updates_finish(true);
    driver.frame([]);
    assert!(progress.check().is_ok());
    driver.scan().preview.let_updates_finish(false);
    driver.settle();
    assert!(progress.check().is_err());
    expect(&mut driver, Layer::Labels, |at| f64::from(distance(at, IN_AIR) < 1.2));
}

#[test]
fn strokes_in_3d_seed_the_surface_and_two_labels_need_no_outside() {
    let mut driver = unlabelled(&Scratch::new());
    driver.drag(ViewId::Volume, &[[37.5, 23.0, 20.0], [40.0, 23.0, 20.0]]);
    let scan = driver.scan();
    scan.subject.choose_label(2, &mut scan.canvas.document);
    driver.drag(ViewId::Volume, &[[12.0, 29.0, 14.0], [22.0, 29.0, 24.0]]);
    let labels = [[39, 22, 20], [12, 28, 14]].map(|at| shown_label(&mut driver, at));
    assert_eq!(labels, [1.0, 2.0]);
    driver.tap(Key::Enter);
    assert_eq!(driver.history(), ["Grow from seeds: 2 labels"]);
}

#[test]
fn undo_and_redo_go_through_the_strokes_before_history() {
    let mut driver = unlabelled(&Scratch::new());
    driver.tap(Key::Num9);
    driver.drag(AXIAL, &[IN_SMALL]);
    driver.tap(Key::G);
    seed_small_block(&mut driver);
    expect_small_block(&mut driver);
    for left in [2, 1, 0] {
        driver.key(CTRL, Key::Z);
        assert_eq!((stroke_count(&mut driver), driver.history().len()), (left, 1));
    }
    driver.key(CTRL, Key::Z);
    expect(&mut driver, Layer::Labels, |_| 0.0);
    driver.key(CTRL_SHIFT, Key::Z);
    assert_eq!((stroke_count(&mut driver), driver.history().len()), (0, 1));
    for _ in 0..4 {
        driver.key(CTRL_SHIFT, Key::Z);
    }
    assert_eq!(stroke_count(&mut driver), 3);
    expect_small_block(&mut driver);

    driver.tap(Key::Escape);
    assert!(stroke_count(&mut driver) == 0 && driver.notices().contains("Redo brings them back"));
    driver.key(CTRL_SHIFT, Key::Z);
    expect_small_block(&mut driver);
}

#[test]
fn strokes_outlast_another_tool_and_are_asked_about_on_saving_and_quitting() {
    let scratch = Scratch::new();
    let mut driver = unlabelled(&scratch);
    driver.drag(AXIAL, &[IN_SMALL]);
    driver.key(CTRL, Key::Q);
    assert!(driver.shows("The seed strokes are not applied") && !driver.shows("Apply them"));
    driver.tap(Key::Escape);

    seed_small_block(&mut driver);
    driver.tap(Key::Num1);
    assert!(driver.notices().contains("wait for you in Seeds"));
    expect(&mut driver, Layer::Labels, |_| 0.0);
    driver.tap(Key::G);
    expect_small_block(&mut driver);
    driver.key(CTRL, Key::Q);
    assert!(driver.shows("Apply them"));
    driver.tap(Key::Escape);

    driver.key(CTRL, Key::S);
    driver.click("Apply it");
    assert_eq!(stroke_count(&mut driver), 0);
    let saved = scenes::read(&scratch.path("out_labels.nii"));
    let is_right = |at| saved.value(at) == Some(f64::from(SMALL.contains(at)));
    assert!(saved.grid().bounds().voxels().all(is_right));
}

#[test]
fn strokes_that_cannot_be_grown_stay_until_they_can() {
    let mut driver = unlabelled(&Scratch::new());
    draw_outside(&mut driver, &AROUND_SMALL);
    draw_outside(&mut driver, &ALONG_BIG);
    assert_eq!(driver.notices(), "");
    driver.tap(Key::Enter);
    assert!(driver.history().is_empty() && !driver.notices().is_empty());
    assert_eq!(stroke_count(&mut driver), 2);
    driver.drag(AXIAL, &[IN_SMALL]);
    expect_small_block(&mut driver);

    driver.document().lock_label(1, true);
    driver.tap(Key::Enter);
    expect(&mut driver, Layer::Labels, |_| 0.0);
    driver.click("Unlock it");
    expect_small_block(&mut driver);
}

#[test]
fn the_highest_label_is_an_ordinary_one() {
    let mut driver = unlabelled(&Scratch::new());
    let scan = driver.scan();
    scan.subject.choose_label(u16::MAX, &mut scan.canvas.document);
    seed_small_block(&mut driver);
    driver.tap(Key::Enter);
    expect(&mut driver, Layer::Labels, |at| 65535.0 * f64::from(SMALL.contains(at)));
    assert_eq!(driver.history(), ["Grow from seeds: label 65535"]);
}
