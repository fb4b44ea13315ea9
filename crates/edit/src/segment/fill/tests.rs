use voxcarve_volume::VoxelBox;

use super::shape::{Run, Shape};
use super::*;
use crate::backend::{FieldShape, MaskShape};
use crate::segment::test_shapes::{array, dice};

const DIMS: [usize; 3] = [41; 3];
const WHOLE: VoxelBox = VoxelBox { min: [0; 3], end: DIMS };

type Filled = Result<Vec<u16>, SegmentError>;

fn every(step: f32, axis: usize, shape: impl Fn([f32; 3]) -> u16) -> Vec<u16> {
    array(DIMS, |voxel| if voxel[axis] % step == 0.0 { shape(voxel) } else { 0 })
}

fn fill_with(labels: &[u16], label: Option<u16>, axis: Option<usize>, work: &Progress) -> Filled {
    let grid = Grid::with_spacing(DIMS, [1.0, 0.5, 2.0]).unwrap();
    let mut drawn = Stack::of_labels(labels, &WHOLE).unwrap();
    drawn.retain(|&found, _| label.is_none_or(|label| label == found));
    let filling = fill_between(&drawn, &grid, label, axis, work)?;
    let shape = FieldShape::around(filling.bounds);
    let values = filling.field(shape).unwrap();
    let mut filled = labels.to_vec();
    for voxel in filling.bounds.voxels().filter(|&voxel| labels[WHOLE.offset_of(voxel)] == 0) {
        filled[WHOLE.offset_of(voxel)] = values[shape.offset_of(voxel)] as u16;
    }
    Ok(filled)
}

fn fill(labels: &[u16], label: Option<u16>, axis: Option<usize>) -> Filled {
    fill_with(labels, label, axis, &Progress::default())
}

fn both(a: &[u16], b: &[u16]) -> Vec<u16> {
    a.iter().zip(b).map(|(a, b)| *a.max(b)).collect()
}

fn ball(centre: [f32; 3], radius: f32) -> impl Fn([f32; 3]) -> u16 + Copy {
    move |[x, y, z]| u16::from((x - centre[0]).hypot(y - centre[1]).hypot(z - centre[2]) < radius)
}

/// Along z, through the middle of y.
fn rod(at_x: f32, radius: f32) -> impl Fn([f32; 3]) -> u16 + Copy {
    move |[x, y, _]| u16::from((x - at_x).hypot(y - 20.0) < radius)
}

fn on_slices(is_drawn: impl Fn(usize) -> bool, shape: impl Fn([f32; 3]) -> u16) -> Vec<u16> {
    array(DIMS, |voxel| if is_drawn(voxel[2] as usize) { shape(voxel) } else { 0 })
}

#[test]
fn a_ball_is_rebuilt_from_slices_across_any_axis() {
    let ball = ball([20.0; 3], 17.0);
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
fn the_legs_of_an_arch_are_not_joined_straight_across() {
    let middle = |z: f32| 34.0 - 0.07 * (z - 20.0) * (z - 20.0);
    let arch = |[x, y, z]: [f32; 3]| u16::from((x - middle(z)).hypot(y - 20.0) < 3.5);
    let dice = dice(&fill(&every(4.0, 2, arch), None, None).unwrap(), &array(DIMS, arch), 1);
    assert!(dice > 0.9, "{dice}");
}

#[test]
fn holes_and_other_labels_are_kept() {
    let pipe = |[x, y, _]: [f32; 3]| u16::from((6.0..12.0).contains(&(x - 20.0).hypot(y - 20.0)));
    let bars = array(DIMS, |[_, y, z]| 2 * u16::from(y == 20.0 && [3.0, 6.0].contains(&z)));
    let filled = fill(&both(&every(8.0, 2, pipe), &bars), Some(1), None).unwrap();
    assert!(filled == both(&array(DIMS, pipe), &bars));
}

#[test]
fn slices_that_fill_the_scan_are_joined() {
    assert!(fill(&every(10.0, 1, |_| 9), None, None).unwrap().iter().all(|&label| label == 9));
}

#[test]
fn finished_parts_are_joined_only_when_the_slices_are_named_and_nothing_is_drawn() {
    let balls = [8.0, 32.0].map(|x| array(DIMS, ball([x, 20.0, 20.0], 6.1)));
    let balls = both(&balls[0], &balls[1]);
    assert_eq!(fill(&balls, None, None), Err(SegmentError::NoGaps(None)));
    assert_eq!(fill(&balls, None, Some(0)).unwrap()[WHOLE.offset_of([20; 3])], 1);

    for label in [1, 2] {
        let bar = |[_, y, z]: [f32; 3]| label * u16::from(y < 6.0 && z < 6.0);
        let filled = fill(&both(&balls, &every(5.0, 0, bar)), None, Some(0)).unwrap();
        assert!(filled == both(&balls, &array(DIMS, bar)), "beside label {label}");
    }
}

#[test]
fn a_finished_part_on_the_same_slices_changes_nothing() {
    let drawn = every(4.0, 2, ball([10.0, 20.0, 20.0], 9.5));
    let finished = array(DIMS, ball([31.0, 20.0, 22.0], 9.0));
    let expected = both(&fill(&drawn, None, None).unwrap(), &finished);
    for axis in [None, Some(2)] {
        assert!(fill(&both(&drawn, &finished), None, axis).unwrap() == expected);
    }
}

#[test]
fn a_drawing_is_joined_to_a_flat_end_and_not_to_a_round_one() {
    let rod = rod(20.0, 8.0);
    let half_done = on_slices(|z| z <= 17 || z % 5 == 0, rod);
    assert!(fill(&half_done, None, None).unwrap() == array(DIMS, rod));
    let one_more = on_slices(|z| z <= 17 || z == 25, rod);
    assert!(fill(&one_more, None, None).unwrap() == on_slices(|z| z <= 25, rod));

    let finished = array(DIMS, ball([20.0, 20.0, 9.0], 8.5));
    let drawn = on_slices(|z| z >= 25 && z % 5 == 0, rod);
    let filled = fill(&both(&finished, &drawn), None, Some(2)).unwrap();
    assert!(filled == both(&finished, &on_slices(|z| z >= 25, rod)));
}

#[test]
fn a_drawing_that_touches_the_side_of_a_finished_part_is_filled() {
    let block = |[x, y, _]: [f32; 3]| u16::from(x > 3.0 && x < 38.0 && y > 3.0 && y < 38.0);
    let half_done = array(DIMS, |at @ [x, _, z]| block(at) * u16::from(x < 18.0 || z % 5.0 == 0.0));
    assert!(fill(&half_done, None, None).unwrap() == array(DIMS, block));
}

#[test]
fn slices_erased_from_one_finished_part_are_filled() {
    let [left, right] = [10.0, 30.0].map(|x| rod(x, 7.0));
    let whole = both(&array(DIMS, left), &array(DIMS, right));
    let erased = both(&on_slices(|z| !(18..23).contains(&z), left), &array(DIMS, right));
    assert!(fill(&erased, None, None).unwrap() == whole);
}

#[test]
fn structures_with_their_own_slices_each_fill() {
    let [left, right] = [12.0, 27.0].map(|x| rod(x, 6.0));
    // Between the other's slices, on some of them, and on every second.
    for (step, first) in [(5, 2), (7, 3), (10, 0)] {
        let last = 40 - (40 - first) % step;
        let drawn = both(&every(5.0, 2, left), &on_slices(|z| z % step == first, right));
        let whole = both(&array(DIMS, left), &on_slices(|z| (first..=last).contains(&z), right));
        assert!(fill(&drawn, None, None).unwrap() == whole, "every {step} from {first}");
    }
}

#[test]
fn structures_drawn_in_different_directions_each_fill() {
    let upright = rod(8.0, 6.0);
    let lying = |[x, _, z]: [f32; 3]| u16::from((x - 28.0).hypot(z - 20.0) < 6.0);
    let filled = fill(&both(&every(5.0, 2, upright), &every(8.0, 1, lying)), None, None).unwrap();
    assert!(filled == both(&array(DIMS, upright), &array(DIMS, lying)));
}

#[test]
fn a_structure_left_out_of_drawn_slices_is_not_bridged_across_them() {
    let broken = on_slices(|z| z % 4 == 0 && !(9..28).contains(&z), rod(30.0, 6.0));
    let filled = fill(&both(&every(4.0, 2, rod(10.0, 6.0)), &broken), None, None).unwrap();
    let along_middle = [6, 9, 13, 23, 30].map(|z| filled[WHOLE.offset_of([30, 20, z])]);
    assert_eq!(along_middle, [1, 1, 0, 0, 1]);
}

#[test]
fn drawings_a_few_slices_thick_are_filled_beside_a_finished_part() {
    let finished = array(DIMS, ball([35.0, 20.0, 20.0], 5.5));
    let drawn = on_slices(|z| z % 13 < 2, rod(13.0, 12.0));
    let filled = fill(&both(&drawn, &finished), None, None).unwrap();
    assert!(filled == both(&array(DIMS, rod(13.0, 12.0)), &finished));
}

#[test]
fn a_voxel_that_two_labels_fill_goes_to_the_one_that_it_is_deeper_in() {
    let first = on_slices(|z| z == 0 || z == 40, rod(15.0, 9.0));
    let second = on_slices(|z| z == 1 || z == 39, |at| 2 * rod(26.0, 9.0)(at));
    let filled = fill(&both(&first, &second), None, None).unwrap();
    assert_eq!([18, 20, 21, 23].map(|x| filled[WHOLE.offset_of([x, 20, 20])]), [1, 1, 2, 2]);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let blobs = |[x, y, z]: [f32; 3]| {
        let height = (0.5 * x + 0.2 * z).sin() + (0.4 * y - 0.3 * z).cos();
        u16::from(height > 0.3) + 2 * u16::from(height < -0.1)
    };
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fill(&every(5.0, 2, blobs), None, None).unwrap())
    });
    assert!(one == many);
}

#[test]
fn too_little_drawing_and_cancelling_are_errors() {
    let one_slice = every(50.0, 2, |_| 1);
    assert_eq!(fill(&one_slice, Some(2), None), Err(SegmentError::NothingDrawn(Some(2))));
    assert_eq!(fill(&one_slice, Some(1), Some(2)), Err(SegmentError::NoGaps(Some(1))));
    let progress = Progress::default();
    progress.cancel();
    let stopped = fill_with(&every(5.0, 2, |_| 1), None, None, &progress);
    assert_eq!(stopped, Err(SegmentError::Cancelled));
}

#[test]
fn runs_survive_turning_and_a_bit_mask() {
    let is_set = |[x, y, z]: [f32; 3]| (x * y + 3.0 * z) % 7.0 < 3.0 || y == 5.0;
    let stack_of = |order: [usize; 3]| {
        let labels = array(DIMS, |at| u16::from(is_set(order.map(|axis| at[axis]))));
        Stack::of_labels(&labels, &WHOLE).unwrap().remove(&1).unwrap()
    };
    let stack = stack_of([0, 1, 2]);
    for (axis, order) in [[2, 0, 1], [0, 2, 1], [0, 1, 2]].into_iter().enumerate() {
        assert!(stack.across(axis) == stack_of(order));
        assert!(stack.across(axis).turned_back(axis) == stack);
    }
    let shape = MaskShape::new(DIMS);
    let mut words = vec![0; shape.words()];
    for [x, y, z] in WHOLE.voxels().filter(|at| is_set(at.map(|at| at as f32))) {
        words[shape.row(y, z) + x / 32] |= 1 << (x % 32);
    }
    assert!(Stack::of_mask(&words, shape).unwrap() == stack);
}

#[test]
fn a_shape_holds_just_the_rectangles_that_fit() {
    let mut shape = Shape::default();
    (0..7).for_each(|row| shape.push(Run { row, start: row, end: row + 9 }));
    assert_eq!([[9, 1], [5, 5], [3, 7]].map(|size| shape.holds(size)), [true; 3]);
    assert_eq!([[10, 1], [6, 5], [1, 8]].map(|size| shape.holds(size)), [false; 3]);
}

#[test]
fn distances_on_a_slice_are_the_worlds_whether_or_not_it_is_sheared() {
    let size = [23, 17];
    let inside = Vec::from_iter((0..23 * 17).map(|at| at % 61 == 7 || at % 23 > 9 && at > 200));
    for (sine, cosine) in [(1.0, 0.0), 1.1_f32.sin_cos()] {
        let at_mm = |offset: usize| {
            let down_mm = (offset / size[0]) as f32 * 2.0;
            [(offset % size[0]) as f32 * 0.7 + down_mm * cosine, down_mm * sine]
        };
        let plane = Plane { axis: 2, size, spacing_mm: [0.7, 2.0], thickness_mm: 1.0, cosine };
        let distances_mm = distances::distances_mm(size, &plane, &inside).unwrap();
        for (offset, found) in distances_mm.into_iter().enumerate() {
            let [x, y] = at_mm(offset);
            let others = (0..inside.len()).filter(|&at| inside[at] != inside[offset]).map(at_mm);
            let nearest = others.map(|to| (to[0] - x).hypot(to[1] - y)).fold(f32::MAX, f32::min);
            assert!((found - nearest).abs() < 1e-4, "{found}, not {nearest}");
        }
    }
}
