//! What a save does with the data files that a NRRD or MetaImage header named before.

use std::fs;
use std::path::{Path, PathBuf};

use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Progress, Volume, VoxelBox};

use super::{PLACED, contents, counting, edit, gzip, open};
use crate::support::Scratch;

const ENDINGS: [&str; 2] = ["nhdr", "mhd"];

/// Writes a header for 24 voxels, which lie at the end of their files.
fn write_header(scratch: &Scratch, name: &str, data: &str) -> PathBuf {
    let fields = match name.ends_with("nhdr") {
        true => format!("NRRD0005;{PLACED};encoding: raw;byte skip: -1;data file:"),
        false => "NDims = 3;DimSize = 2 3 4;ElementType = MET_UCHAR;HeaderSize = -1;\
                  ElementDataFile ="
            .to_owned(),
    };
    scratch.write(name, format!("{fields} {data};").replace(';', "\n"))
}

/// Saves with the first voxel changed, checks that this reads back, and returns the save's notes.
#[track_caller]
fn save_edited(scan: &Scan, path: &Path) -> String {
    let saved = scan.save(path, &edit(scan, 0, [0; 3], 99.0), &Progress::default()).unwrap();
    let expected = [&[99], &scan.stored_voxels()[1..]].concat();
    assert_eq!(open(path).stored_voxels(), expected);
    saved.notes().join("; ")
}

fn cropped(scan: &Scan) -> Scan {
    scan.cropped(&VoxelBox { min: [0, 0, 1], end: [2, 3, 4] }, &[]).unwrap()
}

#[track_caller]
fn assert_is_left_in(notes: &str, name: &str) {
    assert!(notes.contains("the old voxels are still in") && notes.contains(name), "{notes}");
}

#[test]
fn a_save_says_where_the_old_voxels_stay() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    scratch.write("outside.raw", counting(24));
    scratch.write("in/packed.raw.gz", gzip(&counting(24)));
    for (index, slice) in counting(24).chunks(6).enumerate() {
        scratch.write(format!("in/s{index}.raw"), slice);
    }
    let check = |header: PathBuf, left: &str| {
        assert_is_left_in(&save_edited(&open(&header), &header), left);
        assert_eq!(save_edited(&open(&header), &header), "");
    };
    for ending in ENDINGS {
        let name = format!("in/a.{ending}");
        check(write_header(&scratch, &name, "../outside.raw"), "outside.raw");
        check(write_header(&scratch, &name, "s%d.raw 0 3 1"), "the 4 files from");
    }
    let fields = "NDims = 1\nDimSize = 24\nElementType = MET_UCHAR\nElementDataFile = packed.raw\n";
    check(scratch.write("in/packed.mhd", fields), "packed.raw.gz");

    scratch.write("own.bin", counting(24));
    let header = write_header(&scratch, "a.nhdr", "own.bin");
    fs::rename(header, scratch.path("a.nrrd")).unwrap();
    check(scratch.path("a.nrrd"), "own.bin");
}

#[test]
fn a_save_of_labels_says_so_too() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("in")).unwrap();
    scratch.write("outside.raw", counting(24));
    for name in ["in/a.nhdr", "in/a.seg.nhdr"] {
        let header = write_header(&scratch, name, "../outside.raw");
        let (file, codes) = LabelFile::open_alone(&header, &Progress::default()).unwrap();
        let layer = Volume::from_labels(*file.grid(), codes).unwrap();
        let saved = file.save(&header, &layer, &Progress::default()).unwrap();
        assert_is_left_in(&saved.notes().join("; "), "outside.raw");
    }
}

#[test]
fn a_file_of_another_format_is_not_cut_down_to_its_voxels() {
    let theirs = [b"their header", &counting(24)[..]].concat();
    for ending in ENDINGS {
        for derive in [Scan::without_header_text, cropped] {
            let scratch = Scratch::new();
            let data = scratch.write("theirs.dat", &theirs);
            let header = write_header(&scratch, &format!("a.{ending}"), "theirs.dat");
            assert_is_left_in(&save_edited(&derive(&open(&header)), &header), "theirs.dat");
            assert_eq!(contents(&data), theirs);
        }
    }
}

#[test]
fn a_crop_leaves_a_data_file_that_another_header_needs() {
    for (ending, other_ending) in [("nhdr", "mhd"), ("mhd", "nhdr")] {
        let scratch = Scratch::new();
        let data = scratch.write("a.raw", counting(24));
        let header = write_header(&scratch, &format!("a.{ending}"), "a.raw");
        let other = write_header(&scratch, &format!("b.{other_ending}"), "a.raw");
        assert_eq!(save_edited(&open(&header), &header), "");
        assert_is_left_in(&save_edited(&cropped(&open(&header)), &header), "a.raw");
        assert_eq!(open(&other).stored_voxels(), [&[99], &counting(24)[1..]].concat());

        // Now only the other header names the data file, so a crop may replace it.
        assert_eq!(save_edited(&cropped(&open(&other)), &other), "");
        assert_eq!(contents(&data).len(), 18);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_header_does_not_find_its_old_voxels_again() {
    for ending in ENDINGS {
        let scratch = Scratch::new();
        for folder in ["store", "work"] {
            fs::create_dir(scratch.path(folder)).unwrap();
        }
        scratch.write("work/a.raw", counting(24));
        let target = write_header(&scratch, &format!("store/a.{ending}"), "a.raw");
        let link = scratch.path(format!("work/a.{ending}"));
        std::os::unix::fs::symlink(target, &link).unwrap();
        assert_is_left_in(&save_edited(&open(&link), &link), "a.raw");
    }
}
