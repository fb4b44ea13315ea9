//! Any bytes, as a single file or as both halves of a pair, open or give an error. What opens is
//! saved unchanged, and every file made from it opens too.
#![no_main]

use std::fs;

use voxcarve_io::{LabelFile, Scan, ScanFrames};
use voxcarve_stats::Statistics;
use voxcarve_volume::{Progress, VoxelBox};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let progress = &Progress::default();
    let path = |name| folder.path().join(name);
    let is_pair = bytes.len() % 2 == 1;
    let name = if is_pair { "in.hdr" } else { "in.nii" };
    let same = if is_pair { "same.hdr" } else { "same.nii" };
    let other = if is_pair { "other.nii" } else { "other.hdr" };
    fs::write(path(name), bytes).unwrap();
    fs::write(path("in.img"), bytes).unwrap();
    let Ok(file) = Scan::open(path(name), progress) else { return };
    // These must not panic.
    Statistics::of(&file);
    file.header().texts();
    file.header().metadata();
    let _ = LabelFile::open_alone(path(name), progress);

    let saved = ScanFrames::open(path(name), progress).unwrap().save(path(same), progress).unwrap();
    assert_eq!(saved.checksum(), file.on_disk().unwrap().checksum());

    let last_slice = VoxelBox { min: [0, 0, file.grid().dims()[2] - 1], end: file.grid().dims() };
    let crop = file.cropped(&last_slice, &[]);
    for derived in [file.without_header_text(), file.clone()].into_iter().chain(crop) {
        derived.save(path(other), &[], progress).unwrap();
        match Scan::open(path(other), progress) {
            Ok(reopened) => assert!(reopened.frame_texels(0) == derived.frame_texels(0)),
            // An affine near the largest float may overflow when it is written.
            Err(error) => assert!(error.to_string().contains("not finite"), "{error}"),
        }
    }
});
