//! Folders of slices.

use super::*;
use crate::support::Scratch;

/// A folder of one-page files. The file `names[i]` holds page `i` of [`stack`].
fn folder_of(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for (index, name) in (0..).zip(names) {
        scratch.write(name, encode(&[Page::counting_from(6 * index)]));
    }
    scratch
}

#[test]
fn slices_are_in_natural_order_among_stray_files() {
    let scratch = folder_of(&["s8.tif", "s9.TIF", "s10.tiff", "preview.tif", "._s9.tif"]);
    scratch.write("scan.log", "settings");
    let scan = open(scratch.folder());
    assert_eq!(page_numbers(&scan), [0, 1, 2]);
    assert!(notes(&scan).contains("preview.tif") && !notes(&scan).contains("missing"));
    assert_eq!(page_numbers(&open(folder_of(&["b.tif", "a.tif"]).folder())), [1, 0]);
}

#[test]
fn a_gap_in_the_numbers_is_named() {
    let scan = open(folder_of(&["10.tif", "20.tif", "40.tif"]).folder());
    assert!(notes(&scan).contains("skip from 20 to 40"), "{}", notes(&scan));
}

#[test]
fn channels_and_times_in_the_names_become_frames() {
    let names = ["z1_ch0.tif", "z1_ch1.tif", "z2_ch0.tif", "z2_ch1.tif"];
    let scan = open(folder_of(&names).folder());
    assert_eq!((scan.frame_count(), page_numbers(&scan)), (2, vec![0, 2, 1, 3]));
    assert!(refusal(folder_of(&names[..3]).folder()).contains("call for 4 slices"));
}

#[test]
fn what_is_not_one_stack_is_refused_by_name() {
    let scratch = folder_of(&["s1.tif", "s2.tif", "s3.tif"]);
    for (contents, cause) in [
        (encode(&[Page::counting_from(0).number(HEIGHT, 1)]), "3 x 1 pixels"),
        (encode(&stack(2, |page| page)), "whole stack"),
        (b"text".to_vec(), "not a TIFF"),
        (Vec::new(), "empty"),
    ] {
        scratch.write("s1.tif", contents);
        let message = refusal(scratch.folder());
        assert!(message.contains("s1.tif") && message.contains(cause), "{message}");
    }
    let two_sets = folder_of(&["a1.tif", "a2.tif", "b1.tif", "b2.tif"]);
    assert!(refusal(two_sets.folder()).contains("a1.tif and b1.tif"));
}

#[test]
fn projections_are_not_taken_for_slices_because_they_are_more() {
    let folder = |slice: &str| {
        let slices = (0..10).map(|index| format!("{slice}{index}.tif"));
        let names: Vec<_> = slices.chain((0..25).map(|index| format!("b_{index}.tif"))).collect();
        folder_of(&Vec::from_iter(names.iter().map(String::as_str)))
    };
    let scan = open(folder("b__rec").folder());
    assert_eq!(page_numbers(&scan), Vec::from_iter(0..10));
    assert!(notes(&scan).contains("25 TIFFs, such as b_0.tif"), "{}", notes(&scan));
    assert!(refusal(folder("slice").folder()).contains("b_0.tif and slice0.tif"));
}

#[test]
fn a_lone_preview_and_a_repeated_number_are_named() {
    assert!(notes(&open(folder_of(&["b_rec_spr.tif"]).folder())).contains("b_rec_spr.tif"));
    let repeated = folder_of(&["s01.tif", "s02.tif", "s2.tif"]);
    assert!(refusal(repeated.folder()).contains("s02.tif and s2.tif"));
}
