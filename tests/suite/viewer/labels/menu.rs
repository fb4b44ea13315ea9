use egui::{Event, Key, PointerButton};

use super::*;
use crate::support::CommandExt;
use crate::viewer::driver::CTRL;

on_each_backend!(
    a_merge_and_a_delete_drop_the_label_in_the_same_step,
    a_new_number_carries_the_name_and_colour,
    subtract_and_intersect_take_a_margin_holes_or_values,
    islands_are_numbered_by_size_and_named_after_their_label,
    smoothing_spares_what_it_was_not_asked_to_change,
);

const LEFT: &str = "Menu of 3  kidney_left";

/// Checks that there is one step of this name, that undo and redo move voxels and list together,
/// and that `apply` replays it. Ends with the step undone.
#[track_caller]
fn is_one_step(driver: &mut Driver, scratch: &Scratch, name: &str) {
    assert_eq!(driver.history(), [name], "{}", driver.notices());
    let after = (layer(driver), titles(driver));
    let recipe = driver.document().history_as_recipe().to_json();
    scratch.write("recipe.json", recipe);
    let words = "apply recipe.json scan.nii --labels seg.nii --labels-out again.nii --backend cpu";
    scratch.voxcarve().args(words.split(' ')).succeeds();
    let again = scenes::read(&scratch.path("again.nii"));
    assert!((0..after.0.len()).all(|at| again.value_at(at) == f64::from(after.0[at])));

    driver.key(CTRL, Key::Z);
    driver.key(CTRL, Key::Y);
    assert!((layer(driver), titles(driver)) == after);
    driver.key(CTRL, Key::Z);
    expect(driver, organ);
    assert_eq!(titles(driver), ["1  liver", "2  kidney_right", "3  kidney_left", "9  lesion"]);
    assert!(!driver.document().has_unsaved_work());
}

fn replaced(old: u16, new: u16) -> impl Fn([usize; 3]) -> u16 {
    move |at| if organ(at) == old { new } else { organ(at) }
}

fn a_merge_and_a_delete_drop_the_label_in_the_same_step(backend: Backend) {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, backend);
    let row = driver.find("9  lesion").center();
    driver.drag_with(PointerButton::Secondary, &[row]);
    driver.choose(&["Merge into…", "1  liver", "Merge"]);
    expect(&mut driver, replaced(9, 1));
    assert_eq!(titles(&mut driver), ["1  liver", "2  kidney_right", "3  kidney_left"]);
    is_one_step(&mut driver, &scratch, "Merge lesion into liver");

    driver.choose(&[LEFT, "Delete"]);
    expect(&mut driver, replaced(3, 0));
    assert_eq!(titles(&mut driver), ["1  liver", "2  kidney_right", "9  lesion"]);
    is_one_step(&mut driver, &scratch, "Delete kidney_left");

    driver.choose(&["Menu of 2  kidney_right", "Delete"]);
    assert_eq!(titles(&mut driver), ["1  liver", "3  kidney_left", "9  lesion"]);
    is_one_step(&mut driver, &scratch, "Delete kidney_right");
}

fn a_new_number_carries_the_name_and_colour(backend: Backend) {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, backend);
    driver.choose(&[LEFT, "Renumber…"]);
    for refused in ["0", "4294967296", "3", "1"] {
        driver.enter(refused);
        assert!(driver.history().is_empty() && driver.shows("Renumber a label"), "{refused}");
    }
    driver.enter("300");
    expect(&mut driver, replaced(3, 300));
    assert_eq!(titles(&mut driver)[2..], ["9  lesion", "300  kidney_left"]);
    assert_eq!(driver.document().label_names().style(300).rgb, [0, 0, 200]);
    assert_eq!(driver.scan().subject.active_label(), 300);
    is_one_step(&mut driver, &scratch, "Renumber kidney_left as 300");

    driver.choose(&[LEFT, "Renumber…"]);
    driver.frame([Event::Text("1".into())]);
    driver.settle();
    assert!(driver.shows("1 is taken by liver"));
    driver.click("Merge");
    is_one_step(&mut driver, &scratch, "Merge kidney_left into liver");
}

fn subtract_and_intersect_take_a_margin_holes_or_values(backend: Backend) {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, backend);
    let kidney_where = |is_kept: fn([usize; 3]) -> bool| {
        move |at| if organ(at) == 3 && !is_kept(at) { 0 } else { organ(at) }
    };
    driver.choose(&[LEFT, "Subtract…", "1  liver"]);
    driver.type_number("Within", "3");
    driver.click("Subtract");
    expect(&mut driver, kidney_where(|[x, _, _]| x > 26));
    is_one_step(&mut driver, &scratch, "Subtract liver from kidney_left");

    driver.choose(&["Menu of 9  lesion", "Subtract…", "1  liver"]);
    driver.type_number("Within", "0");
    driver.choose(&["Or enclosed by it", "Subtract"]);
    assert!(driver.shows("Labels never overlap") && driver.history().is_empty());
    driver.choose(&["Or enclosed by it", "Subtract"]);
    expect(&mut driver, replaced(9, 0));
    is_one_step(&mut driver, &scratch, "Subtract liver from lesion");

    driver.choose(&[LEFT, "Intersect…", "In a range of values"]);
    driver.type_number("At least", "20");
    driver.click("Intersect");
    expect(&mut driver, kidney_where(|[_, _, z]| z >= 20));
    is_one_step(&mut driver, &scratch, "Intersect kidney_left with a range of values");
}

fn islands_are_numbered_by_size_and_named_after_their_label(backend: Backend) {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, backend);
    driver.choose(&[LEFT, "Split into islands"]);
    expect(&mut driver, |at| match at {
        _ if PIECE.contains(at) => 10,
        SPECK => 11,
        _ => organ(at),
    });
    assert_eq!(titles(&mut driver)[4..], ["10  kidney_left 2", "11  kidney_left 3"]);
    is_one_step(&mut driver, &scratch, "Split kidney_left into islands");

    driver.choose(&["Menu of 1  liver", "Split into islands"]);
    assert!(driver.history().is_empty() && driver.notices().contains("No islands"));
}

fn smoothing_spares_what_it_was_not_asked_to_change(backend: Backend) {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, backend);
    let changed_labels = |driver: &mut Driver| {
        let before = VoxelBox::whole(scenes::DIMS).voxels().map(organ);
        let changed = before.zip(layer(driver)).filter(|(before, after)| before != after);
        let labels = changed.flat_map(<[u16; 2]>::from).filter(|&label| label != 0);
        Vec::from_iter(std::collections::BTreeSet::from_iter(labels))
    };
    driver.choose(&[LEFT, "Smooth…"]);
    driver.tap(Key::Enter);
    assert_eq!(changed_labels(&mut driver), [3]);
    is_one_step(&mut driver, &scratch, "Smooth kidney_left");

    driver.choose(&[LEFT, "Smooth all together…"]);
    driver.tap(Key::Enter);
    assert_eq!(changed_labels(&mut driver), [1, 3, 9]);
    is_one_step(&mut driver, &scratch, "Smooth all labels");

    driver.choose(&["Lock 9  lesion", "Show 3  kidney_left", LEFT, "Smooth all together…"]);
    driver.tap(Key::Enter);
    assert_eq!(changed_labels(&mut driver), [1]);
    is_one_step(&mut driver, &scratch, "Smooth all labels");
}

#[test]
fn a_locked_label_is_refused_and_a_hidden_one_changes_when_it_is_named() {
    let scratch = Scratch::new();
    let mut driver = open_organs(&scratch, Backend::Auto);
    driver.choose(&[LEFT, "Lock it"]);
    for item in ["Delete", "Erase all", "Split into islands", "Merge into…", "Smooth…"] {
        driver.app().services.notices.clear();
        driver.choose(&[LEFT, item]);
        assert!(driver.notices().contains("kidney_left is locked"), "{item}");
    }
    driver.app().services.notices.clear();
    driver.choose(&["Menu of 9  lesion", "Merge into…", "3  kidney_left", "Merge"]);
    assert!(driver.shows("kidney_left is locked.") && driver.history().is_empty());
    driver.tap(Key::Escape);

    driver.choose(&["Lock 3  kidney_left", "Menu of 1  liver", "Show only this"]);
    assert!(driver.document().label_names().is_hidden(3));
    driver.choose(&["Menu of 9  lesion", "Merge into…", "3  kidney_left", "Merge"]);
    expect(&mut driver, replaced(9, 3));
}
