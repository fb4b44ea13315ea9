use super::*;
use crate::segment::lattice::{array, dice};

const DIMS: [usize; 3] = [40, 40, 20];
const SPACING_MM: [f64; 3] = [1.0, 1.0, 2.0];

/// A ball with a thin stalk.
fn lollipop() -> Vec<u16> {
    array(DIMS, |[x, y, z]| {
        let across = (y - 20.0).hypot(2.0 * z - 20.0);
        if across.hypot(x - 14.0) < 10.0 || across < 2.1 && x > 14.0 { 7 } else { 0 }
    })
}

fn noisy(truth: &[u16]) -> Vec<f32> {
    let mut state = 1u32;
    let mut noise = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 24) as f32 / 8.0
    };
    truth.iter().map(|&label| f32::from(label) * 15.0 + noise()).collect()
}

fn strokes(inside: u16, outside: u16) -> Vec<u16> {
    array(DIMS, |voxel| match voxel {
        [10.0..18.0, 20.0, 10.0] => inside,
        [_, 3.0, 10.0] => outside,
        _ => 0,
    })
}

fn run(values: &[f32], seeds: &[u16]) -> Result<Vec<u16>, SegmentError> {
    grow_seeds(values, seeds, DIMS, SPACING_MM, Some(300), &Progress::default())
}

#[test]
fn two_strokes_find_a_shape_in_noise_in_any_units() {
    let truth = lollipop();
    let rescaled = noisy(&truth).iter().map(|value| 5.0 - value * 1e-3).collect();
    let clean = truth.iter().map(|&label| label.into()).collect();
    for values in [noisy(&truth), rescaled, clean] {
        assert_eq!(dice(&run(&values, &strokes(7, 300)).unwrap(), &truth, 7), 1.0);
    }
}

#[test]
fn a_coarse_start_finds_the_same_shape() {
    let truth = lollipop();
    let lattice = Lattice::new(DIMS, SPACING_MM);
    let grown = grow(&noisy(&truth), &strokes(7, 1), lattice, 8, 9000, &Progress::default());
    let dice = dice(&grown.unwrap(), &truth, 7);
    assert!(dice > 0.99, "{dice}");
}

#[test]
fn the_number_of_threads_does_not_matter() {
    let values = noisy(&vec![0; lollipop().len()]);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&values, &strokes(7, 8)).unwrap())
    });
    assert!(one == five && one.contains(&7) && !one.contains(&0));
}

#[test]
fn nothing_grows_into_or_through_a_wall_of_nan() {
    let values = array(DIMS, |[_, y, _]| if y == 30.0 { f32::NAN } else { y });
    let reached: Vec<_> =
        run(&values, &strokes(7, 8)).unwrap().iter().map(|&label| label != 0).collect();
    assert!(reached == array(DIMS, |[_, y, _]| y < 30.0));
    assert!(run(&array(DIMS, |_| f32::INFINITY), &strokes(7, 8)).unwrap() == strokes(7, 8));
}

#[test]
fn one_row_of_voxels_splits_at_its_edge() {
    let values = [0.0, 0.0, 9.0, 9.0, 9.0, 9.0];
    let seeds = [1, 0, 0, 0, 0, 2];
    let grown = grow_seeds(&values, &seeds, [1, 1, 6], [1.0; 3], None, &Progress::default());
    assert_eq!(grown.unwrap(), [1, 1, 2, 2, 2, 2]);
}

#[test]
fn too_few_seeds_and_cancelling_are_errors() {
    let values = noisy(&lollipop());
    assert_eq!(run(&values, &strokes(0, 0)), Err(SegmentError::NoSeeds));
    assert_eq!(run(&values, &strokes(7, 7)), Err(SegmentError::OneLabel(7)));
    let progress = Progress::default();
    progress.cancel();
    let stopped = grow_seeds(&values, &strokes(7, 8), DIMS, SPACING_MM, None, &progress);
    assert_eq!(stopped, Err(SegmentError::Cancelled));
}
