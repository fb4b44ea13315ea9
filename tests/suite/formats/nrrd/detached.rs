//! Headers whose voxels are in other files.

use std::fs;

use super::{PLACED, contents, counting, edit, file, header_text, open, refusal, save};
use crate::support::Scratch;

fn naming(data: &str) -> String {
    format!("NRRD0005\n{PLACED};encoding: raw;data file: {data}").replace(';', "\n")
}

#[test]
fn a_pair_is_saved_in_place_and_under_other_names() {
    let scratch = Scratch::new();
    let header = scratch.write("x.nhdr", naming("./my voxels.bin"));
    let data = scratch.write("my voxels.bin", counting(24));
    let scan = open(&header);
    let edited = edit(&scan, 0, [0, 0, 0], 99.0);

    // The save must replace neither `y.raw` nor the data file that both headers name.
    scratch.write("y.raw", "another scan's");
    let other = scratch.write("y.nhdr", naming("my voxels.bin"));
    for _ in 0..2 {
        assert_eq!(save(&scan, &other, &edited).stored_voxels()[0], 99);
        assert_eq!(fs::read_to_string(&other).unwrap(), naming("y.2.raw"));
    }
    assert_eq!(contents(&scratch.path("y.raw")), b"another scan's");
    assert_eq!(contents(&data), counting(24));

    save(&scan, &header, &edited);
    assert_eq!(fs::read_to_string(&header).unwrap(), naming("./my voxels.bin"));
    assert_eq!(contents(&data)[0], 99);
}

#[test]
fn attaching_and_detaching_change_one_line() {
    let scratch = Scratch::new();
    let bytes = file(&format!("{PLACED};encoding: raw;key:=value"), counting(24));
    let attached = open(&scratch.write("a.nrrd", &bytes));
    let detached = save(&attached, &scratch.path("LIST 100%.nhdr"), &[]);
    let expected = format!("{}\nkey:=value\n", naming("./LIST 100_.raw"));
    assert_eq!(header_text(&scratch.path("LIST 100%.nhdr")), expected);
    save(&detached, &scratch.path("b.nrrd"), &[]);
    assert_eq!(contents(&scratch.path("b.nrrd")), bytes);
}

#[test]
fn data_outside_the_folder_is_only_read() {
    let scratch = Scratch::new();
    let outside = scratch.write("outside.raw", counting(24));
    fs::create_dir(scratch.path("in")).unwrap();
    let mut names = vec!["../outside.raw", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, scratch.path("in/2.raw")).unwrap();
        names.push("2.raw");
    }
    for (index, name) in names.into_iter().enumerate() {
        let header = scratch.write(format!("in/{index}.nhdr"), naming(name));
        let scan = open(&header);
        assert_eq!(save(&scan, &header, &edit(&scan, 0, [0, 0, 0], 99.0)).stored_voxels()[0], 99);
        assert_eq!(contents(&outside), counting(24), "{name}");
    }
}

#[test]
fn lists_and_patterns_of_files_are_read_and_saved_as_one() {
    let scratch = Scratch::new();
    for (index, slice) in counting(24).chunks(6).enumerate() {
        scratch.write(format!("s{:02}.raw", 10 - 2 * index), [b"ab", slice].concat());
    }
    for names in ["s%02d.raw 10 4 -2", "LIST 2;s10.raw;s08.raw;s06.raw;s04.raw"] {
        let lines = naming(names).replace("encoding", "byte skip: 2\nencoding");
        let scan = open(&scratch.write("a.nhdr", lines));
        assert_eq!(scan.stored_voxels(), counting(24));
        for name in ["a.nhdr", "b.nrrd"] {
            assert_eq!(save(&scan, &scratch.path(name), &[]).stored_voxels(), counting(24));
        }
        assert_eq!(contents(&scratch.path("s10.raw")).len(), 8);
    }
    for (names, cause) in [
        ("s%02d.raw 10 0 -2", "s02.raw, is missing"),
        ("s%02d.raw 10 2 -2", "do not divide"),
        ("s%02d.raw 10 4 0", "steps of 0"),
        ("s10.raw", "truncated"),
        (".", "not a regular file"),
    ] {
        let message = refusal(&scratch.write("a.nhdr", naming(names)));
        assert!(message.contains(cause), "{names}: {message}");
    }
}

#[test]
fn a_header_from_a_text_editor_is_read_or_its_fault_is_named() {
    let scratch = Scratch::new();
    scratch.write("a.raw", counting(24));
    let marked = scratch.write("a.nhdr", format!("\u{feff}{}", naming("a.raw")));
    assert_eq!(save(&open(&marked), &marked, &[]).stored_voxels(), counting(24));
    assert_eq!(fs::read_to_string(&marked).unwrap(), naming("a.raw"));

    let parted = naming("a name that is as long as the voxels").replace("data", "\ndata");
    assert!(refusal(&scratch.write("b.nhdr", parted)).contains("a blank line ends it"));
}
