use super::*;
use crate::segment::lattice::{array, dice};

const DIMS: [usize; 3] = [41; 3];

fn every(step: f32, axis: usize, shape: impl Fn([f32; 3]) -> u16) -> Vec<u16> {
    array(DIMS, |voxel| if voxel[axis] % step == 0.0 { shape(voxel) } else { 0 })
}

fn fill(labels: &[u16], label: Option<u16>, axis: Option<usize>) -> Result<Vec<u16>, SegmentError> {
    let grid = Grid::with_spacing(DIMS, [1.0, 0.5, 2.0]).unwrap();
    fill_between(labels, DIMS, &grid, label, axis, &Progress::default())
}

#[test]
fn a_ball_is_rebuilt_from_slices_across_any_axis() {
    let ball = |[x, y, z]: [f32; 3]| u16::from((x - 20.0).hypot(y - 20.0).hypot(z - 20.0) < 17.0);
    for axis in 0..3 {
        let dice = dice(&fill(&every(4.0, axis, ball), None, None).unwrap(), &array(DIMS, ball), 1);
        assert!(dice > 0.98, "{dice} across axis {axis}");
    }
}

#[test]
fn a_slanting_vessel_is_followed_though_its_sections_do_not_overlap() {
    let vessel = |[x, y, z]: [f32; 3]| u16::from((x - 4.0 - 0.8 * z).hypot(y - 20.0) < 3.2);
    let dice = dice(&fill(&every(10.0, 2, vessel), None, None).unwrap(), &array(DIMS, vessel), 1);
    assert!(dice > 0.9, "{dice}");
}

#[test]
fn holes_and_other_labels_are_kept() {
    let pipe = |[x, y, _]: [f32; 3]| u16::from((6.0..12.0).contains(&(x - 20.0).hypot(y - 20.0)));
    let with_rod = |shape: Vec<u16>| -> Vec<u16> {
        let rod = array(DIMS, |[_, y, z]| y == 20.0 && [3.0, 6.0].contains(&z));
        shape.into_iter().zip(rod).map(|(label, is_rod)| if is_rod { 2 } else { label }).collect()
    };
    assert!(
        fill(&with_rod(every(8.0, 2, pipe)), Some(1), None).unwrap() == with_rod(array(DIMS, pipe))
    );
}

#[test]
fn slices_that_fill_the_scan_are_joined() {
    assert!(fill(&every(10.0, 1, |_| 9), None, None).unwrap().iter().all(|&label| label == 9));
}

#[test]
fn finished_parts_are_joined_only_when_the_slices_are_named() {
    let balls = array(DIMS, |[x, y, z]| {
        u16::from(((x - 20.0).abs() - 12.0).hypot(y - 20.0).hypot(z - 20.0) < 6.1)
    });
    assert_eq!(fill(&balls, None, None), Err(SegmentError::NoGaps(None)));
    assert_eq!(fill(&balls, None, Some(0)).unwrap()[VoxelBox::whole(DIMS).offset_of([20; 3])], 1);
}

#[test]
fn too_little_drawing_and_cancelling_are_errors() {
    let one_slice = every(50.0, 2, |_| 1);
    assert_eq!(fill(&one_slice, Some(2), None), Err(SegmentError::NothingDrawn(Some(2))));
    assert_eq!(fill(&one_slice, Some(1), Some(2)), Err(SegmentError::NoGaps(Some(1))));
    let progress = Progress::default();
    progress.cancel();
    let grid = Grid::with_spacing(DIMS, [1.0; 3]).unwrap();
    let stopped = fill_between(&every(5.0, 2, |_| 1), DIMS, &grid, None, None, &progress);
    assert_eq!(stopped, Err(SegmentError::Cancelled));
}

#[test]
fn distances_on_a_sheared_slice_are_the_worlds() {
    let size = [23, 17];
    let is_target = |offset: usize| offset % 61 == 7;
    let (sine, cosine) = 1.1_f32.sin_cos();
    let at_mm = |offset: usize| {
        let down_mm = (offset / size[0]) as f32 * 2.0;
        [(offset % size[0]) as f32 * 0.7 + down_mm * cosine, down_mm * sine]
    };
    let plane = Plane { size, spacing_mm: [0.7, 2.0], cosine };
    for (offset, found) in outline::distances_mm(size, &plane, is_target).into_iter().enumerate() {
        let [x, y] = at_mm(offset);
        let targets = (0..size[0] * size[1]).filter(|&other| is_target(other)).map(at_mm);
        let nearest = targets.map(|to| (to[0] - x).hypot(to[1] - y)).fold(f32::MAX, f32::min);
        assert!((found - nearest).abs() < 1e-4, "{found}, not {nearest}");
    }
}
