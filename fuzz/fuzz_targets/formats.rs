//! Any bytes, in any format besides NIfTI, open or give an error. What opens is saved unchanged in
//! its own format, and keeps its voxels in a copy with no text.
#![no_main]

use std::fs;

use voxcarve_io::{LabelFile, Scan, list_series};
use voxcarve_volume::{Progress, VoxelBox};

/// Larger files only take longer.
const MAX_VOXELS: usize = 1 << 20;

fn ending(bytes: &[u8]) -> &'static str {
    match bytes {
        [b'N', b'R', ..] => "nrrd",
        [b'I', b'I', ..] | [b'M', b'M', ..] => "tif",
        [0, 0, 0, 1, ..] => "mgh",
        [b'A'..=b'Z', ..] => "mha",
        _ => "dcm",
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let progress = &Progress::default();
    let path = |stem| folder.path().join(stem).with_extension(ending(bytes));
    fs::write(path("in"), bytes).unwrap();
    for series in list_series(&path("in"), progress).unwrap_or_default() {
        series.thumbnail(8);
    }
    let grid = voxcarve_io::read_grid(&path("in"));
    if !grid.is_ok_and(|grid| grid.voxel_count() <= MAX_VOXELS) {
        return;
    }
    let Ok(file) = Scan::open(path("in"), progress) else { return };
    // These must not panic.
    file.header().texts();
    file.header().notes();
    file.header().metadata();
    let _ = LabelFile::open_alone(path("in"), progress);

    let last_slice = VoxelBox { min: [0, 0, file.grid().dims()[2] - 1], end: file.grid().dims() };
    let crop = file.cropped(&last_slice, &[]);
    for derived in [file.clone(), file.without_header_text()].into_iter().chain(crop) {
        let Ok(saved) = derived.save(path("out"), &[], progress) else { continue };
        match Scan::open(path("out"), progress) {
            Ok(reopened) => {
                assert_eq!(reopened.on_disk().unwrap().checksum(), saved.checksum());
                assert!(
                    reopened.frame_stored_like(&derived, 0).unwrap() == derived.frame_texels(0)
                );
            }
            // An affine near the largest float may overflow when it is written.
            Err(error) => assert!(error.to_string().contains("not finite"), "{error}"),
        }
    }
});
