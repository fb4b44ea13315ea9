//! Labels in a TIFF, which has no position.

use voxcarve_io::{LabelFile, LabelFit};
use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume};

use super::*;
use crate::support::Scratch;

fn labels_on(scan: &Scan, path: &Path) -> voxcarve_io::Result<(LabelFile, Vec<u16>)> {
    LabelFile::open(path, scan.header(), LabelFit::AsTheyLie, &Progress::default())
}

fn counting_on(world_from_voxel: Matrix4<f64>) -> Volume {
    let grid = Grid::new([3, 2, 2], world_from_voxel).unwrap();
    Volume::new(grid, Encoding::U16, Scaling::IDENTITY, Texels::Bits16((0..12).collect())).unwrap()
}

#[test]
fn labels_with_the_scans_shape_go_by_index() {
    let scratch = Scratch::new();
    let path = scratch.write("a.tif", encode(&stack(2, |page| page)));
    let placed = Scan::from_volume(&counting_on(Matrix4::new_scaling(3.0)));
    for (scan, has_note) in [(open_sized(&path, [0.1, 0.2, 0.3]), false), (placed, true)] {
        let (file, labels) = labels_on(&scan, &path).unwrap();
        assert_eq!(labels, Vec::from_iter(0..12));
        assert_eq!(file.notes().concat().contains("same index"), has_note);
        assert!(!file.notes().concat().contains("--voxel-size"));
        let longer = scratch.write("b.tif", encode(&stack(3, |page| page)));
        assert!(labels_on(&scan, &longer).unwrap_err().to_string().contains("3 x 2 x 3"));
    }
}

#[test]
fn a_mask_from_slicer_lies_on_a_stack_that_has_a_voxel_size_here() {
    let scratch = Scratch::new();
    let scan = open_sized(&scratch.write("a.tif", encode(&stack(2, |page| page))), [0.1, 0.2, 0.3]);
    let mask = counting_on(Matrix4::new_nonuniform_scaling(&[-1.0, -1.0, 1.0].into()));
    Scan::from_volume(&mask).save(scratch.path("mask.nii"), &[], &Progress::default()).unwrap();
    assert_eq!(labels_on(&scan, &scratch.path("mask.nii")).unwrap().1, Vec::from_iter(0..12));
}

#[test]
fn labels_stay_in_place_on_their_way_into_a_tiff_and_out_of_it() {
    let scratch = Scratch::new();
    let scan = Scan::from_volume(&counting_on(Matrix4::identity()));
    let mut flipped = Matrix4::new_nonuniform_scaling(&[-1.0, 1.0, 1.0].into());
    flipped[(0, 3)] = 2.0;
    let mask = Scan::from_volume(&counting_on(flipped));
    mask.save(scratch.path("a.nii"), &[], &Progress::default()).unwrap();
    for (from, to) in [("a.nii", "b.tif"), ("b.tif", "c.nii")] {
        let (file, labels) = labels_on(&scan, &scratch.path(from)).unwrap();
        let texels = Texels::Bits16(labels.clone());
        let layer = Volume::new(*scan.grid(), Encoding::U16, Scaling::IDENTITY, texels).unwrap();
        file.save(scratch.path(to), &layer, &Progress::default()).unwrap();
        assert_eq!(labels_on(&scan, &scratch.path(to)).unwrap().1, labels, "{to}");
    }
}

#[test]
fn a_masks_times_or_channels_are_its_scans_slices() {
    let scratch = Scratch::new();
    let scan = Scan::from_volume(&counting_on(Matrix4::identity()));
    for axis in ["frames", "channels"] {
        let description = format!("ImageJ=1.54f\nimages=2\n{axis}=2\n");
        let pages = stack(2, |page| page.text(DESCRIPTION, &description));
        let (file, labels) = labels_on(&scan, &scratch.write("a.tif", encode(&pages))).unwrap();
        assert_eq!(labels, Vec::from_iter(0..12));
        assert!(file.notes().concat().contains("taken to be the scan's slices"));
    }
}

#[test]
fn labels_that_touch_a_stack_by_chance_do_not_fit_it() {
    let scratch = Scratch::new();
    let scan = open(scratch.write("a.tif", encode(&stack(2, |page| page))));
    let mask = Scan::from_volume(&counting_on(Matrix4::identity()));
    mask.save(scratch.path("mask.nii"), &[], &Progress::default()).unwrap();
    let message = labels_on(&scan, &scratch.path("mask.nii")).unwrap_err().to_string();
    assert!(message.contains("is a TIFF and has no position"), "{message}");
}
