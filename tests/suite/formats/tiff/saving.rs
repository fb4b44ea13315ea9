//! What a saved stack keeps.

use std::fs;

use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume, VoxelBox};

use super::*;
use crate::support::Scratch;

/// Saves a scan and opens that, checking what holds for every save.
pub(super) fn saved_as(scan: &Scan, path: &Path) -> Scan {
    let saved = scan.save(path, &[], &Progress::default()).unwrap();
    let reopened = open(path);
    assert_eq!(saved.checksum(), reopened.on_disk().unwrap().checksum());
    assert_eq!(reopened.stored_voxels(), scan.stored_voxels());
    reopened
}

fn texts(scan: &Scan) -> String {
    scan.header().texts().into_iter().map(|text| text.text).collect()
}

fn right_part(scan: &Scan) -> Scan {
    scan.cropped(&VoxelBox { min: [1, 0, 0], end: scan.grid().dims() }, &[]).unwrap()
}

#[test]
fn an_uncompressed_stack_changes_only_in_the_edited_voxel() {
    let scratch = Scratch::new();
    let before = encode(&hyperstack());
    let scan = open(scratch.write("a.tif", &before));
    let Texels::Bits8(mut texels) = scan.frame_texels(2) else { panic!("they are bytes") };
    texels[7] = 200;
    let frame = Volume::new(*scan.grid(), scan.encoding(), scan.scaling(), Texels::Bits8(texels));
    let saved = scan.save(scratch.path("b.tif"), &[(2, frame.unwrap())], &Progress::default());
    assert_eq!(
        saved.unwrap().checksum(),
        open(scratch.path("b.tif")).on_disk().unwrap().checksum()
    );
    let after = fs::read(scratch.path("b.tif")).unwrap();
    let changes = before.iter().zip(&after).filter(|(old, new)| old != new);
    assert_eq!((after.len(), Vec::from_iter(changes)), (before.len(), vec![(&19, &200)]));
}

#[test]
fn a_stack_that_is_written_anew_keeps_its_structure_and_its_text_unless_that_is_cleared() {
    let scratch = Scratch::new();
    let shaped = r#"{"shape": [2, 2, 2, 3], "axes": "ZCYX", "who": "TEST^PATIENT"}"#;
    let mut on_later_page = stack(2, |page| page);
    on_later_page[1] = on_later_page[1].clone().text(DESCRIPTION, "TEST^PATIENT");
    for pages in [
        hyperstack(),
        stack(4, |page| page.text(DESCRIPTION, &ome("<TiffData/>"))),
        stack(4, |page| page.text(DESCRIPTION, shaped)),
        stack(2, |page| page.text(DESCRIPTION, "TEST^PATIENT\nslices=9").resolution(50, 3)),
        on_later_page,
    ] {
        let scan = open(scratch.write("a.tif", encode(&pages)));
        let is_on_first = pages[1].tags.iter().all(|tag| tag.0 != DESCRIPTION);
        for name in ["b.tif", "b.ome.tif"] {
            let path = scratch.path(name);
            let cropped = saved_as(&right_part(&scan), &path);
            assert_eq!(texts(&cropped).contains("TEST^PATIENT"), is_on_first);
            assert!(texts(&saved_as(&scan, &path)).contains("TEST^PATIENT"));
            let cleared = saved_as(&scan.without_header_text(), &path);
            assert_eq!(texts(&cleared), "");
            assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("TEST"));
            for copy in [cropped, cleared] {
                assert_eq!(copy.header().shape()[1..], scan.header().shape()[1..]);
                assert_eq!(copy.grid().spacing_mm(), scan.grid().spacing_mm());
                assert_eq!(copy.header().lacks_spacing(), scan.header().lacks_spacing());
                assert_eq!(copy.header().metadata().fields, scan.header().metadata().fields);
            }
        }
    }
}

#[test]
fn a_voxel_size_that_the_user_gave_is_saved() {
    let scratch = Scratch::new();
    let path =
        scratch.write("a.tif", encode(&stack(2, |page| page.text(DESCRIPTION, "spacing=9"))));
    for sizes in [[0.7, 0.123_456, 2.5], [3e-9, 4e-6, 1e5]] {
        let copy = saved_as(&open_sized(&path, sizes), &scratch.path("b.tif"));
        let ratios = copy.grid().spacing_mm().into_iter().zip(sizes).map(|(new, old)| new / old);
        assert!(ratios.into_iter().all(|ratio| (ratio - 1.0).abs() < 1e-9), "{:?}", copy.grid());
        assert!(!copy.header().lacks_spacing() && texts(&copy).contains("spacing"));
    }
}

#[test]
fn a_save_says_what_it_loses_of_the_position() {
    let scratch = Scratch::new();
    for (steps, lost, mirrored) in [
        ([-1.0, -1.0, 2.0], false, false),
        ([1.0, 1.0, 2.0], true, false),
        ([-1.0, 1.0, 2.0], true, true),
    ] {
        let grid = Grid::new([2; 3], Matrix4::new_nonuniform_scaling(&steps.into())).unwrap();
        let volume = Volume::new(grid, Encoding::U8, Scaling::IDENTITY, Texels::Bits8(vec![1; 8]));
        let scan = Scan::from_volume(&volume.unwrap());
        let notes =
            scan.save(scratch.path("a.tif"), &[], &Progress::default()).unwrap().notes().concat();
        assert_eq!((notes.contains("no position"), notes.contains("mirrored")), (lost, mirrored));
        assert_eq!(open(scratch.path("a.tif")).grid().spacing_mm(), [1.0, 1.0, 2.0]);
    }
}

#[test]
fn a_stack_says_what_it_loses_when_it_is_written_anew() {
    const EXIF: u16 = 34665;
    let scratch = Scratch::new();
    let losses = |scan: &Scan, name: &str| {
        scan.save(scratch.path(name), &[], &Progress::default()).unwrap().notes().concat()
    };
    let scan = open(scratch.write("a.tif", encode(&stack(2, |page| page.number(EXIF, 8)))));
    assert_eq!(losses(&scan, "b.tif"), "");
    assert_eq!(losses(&scan.without_header_text(), "b.tif"), "");
    assert_eq!(losses(&scan, "b.ome.tif"), "it is written anew, without EXIF");
    assert!(losses(&right_part(&scan), "b.tif").contains("no position"));

    let with_thumbnail = stack(3, |page| page.number(254, 1));
    let scan = open(scratch.write("a.tif", encode(&with_thumbnail)));
    assert!(losses(&scan, "b.tif").contains("thumbnails"));
}

#[test]
fn a_cleared_calibration_keeps_the_unit_without_which_imagej_ignores_it() {
    let scratch = Scratch::new();
    for (unit, intercept) in [("vunit=TEST^UNIT\n", -1000.0), ("", 0.0)] {
        let description = format!("ImageJ=1.54f\nimages=2\ncf=0\nc0=-1000\nc1=1\n{unit}");
        let pages = stack(2, |page| page.text(DESCRIPTION, &description));
        let scan = open(scratch.write("a.tif", encode(&pages)));
        for copy in [scan.without_header_text(), right_part(&scan)] {
            assert_eq!(saved_as(&copy, &scratch.path("b.tif")).scaling().intercept, intercept);
        }
        assert_eq!(texts(&saved_as(&scan.without_header_text(), &scratch.path("b.tif"))), "");
    }
}
