use voxcarve_volume::{Encoding, Grid, Volume};

use super::*;
use crate::Error;
use crate::backend::{FieldShape, Scratch};
use crate::cpu::Cpu;
use crate::plan::ScanInfo;
use crate::segment::test_shapes::{array, dice};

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

/// Grows labels 7 and 8 on the CPU. Any other is the background.
fn grow(
    values: &[f32],
    seeds: &[u16],
    dims: [usize; 3],
    max_cells: usize,
    progress: &Progress,
) -> Result<Vec<u16>> {
    let grid = Grid::with_spacing(dims, SPACING_MM).unwrap();
    let mut cpu = Cpu::new(ScanInfo::of(&Volume::from_fn(grid, Encoding::F32, |_| 0.0)));
    let bounds = grid.bounds();
    let shape = FieldShape::around(bounds);
    let field = |value_at: &dyn Fn(usize) -> f32| {
        let mut padded = vec![0.0; shape.len()];
        for (offset, voxel) in bounds.voxels().enumerate() {
            padded[shape.offset_of(voxel)] = value_at(offset);
        }
        Field { shape, values: Scratch::Host(padded) }
    };
    let mut number_of_label = vec![OUTSIDE; 1 << 16];
    number_of_label[0] = 0;
    number_of_label[7..=8].copy_from_slice(&[2, 3]);
    let voxels = SeededVoxels {
        values: field(&|offset| values[offset]),
        labels: field(&|offset| seeds[offset].into()),
        stamps: cpu.blank_stamps(shape)?,
        number_of_label,
    };
    let label_of_number = vec![0, 0, 7, 8];
    let plan = GrowthPlan {
        bounds,
        spacing_mm: SPACING_MM,
        max_cells,
        label_of_number,
        background: 300,
        may_only_erase: false,
    };
    let grown = grow_seeds(&mut cpu, voxels, &plan, progress)?;
    Ok(bounds.voxels().map(|voxel| grown.values.host()[shape.offset_of(voxel)] as u16).collect())
}

fn run(values: &[f32], seeds: &[u16]) -> Result<Vec<u16>> {
    grow(values, seeds, DIMS, MAX_CELLS, &Progress::default())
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
fn cells_of_several_voxels_find_the_same_shape() {
    let truth = lollipop();
    let grown = grow(&noisy(&truth), &strokes(7, 300), DIMS, 9000, &Progress::default());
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
    let seeds = [7, 0, 0, 0, 0, 8];
    let grown = grow(&values, &seeds, [1, 1, 6], MAX_CELLS, &Progress::default());
    assert_eq!(grown.unwrap(), [7, 7, 8, 8, 8, 8]);
}

#[test]
fn a_twin_without_a_seed_is_left_out() {
    let ball_at = |centre: f32| {
        array(DIMS, |[x, y, z]| (x - centre).hypot(y - 20.0).hypot(2.0 * z - 20.0) < 6.5)
    };
    let seeded = Vec::from_iter(ball_at(14.0).into_iter().map(|is_in| 7 * u16::from(is_in)));
    let both = seeded.iter().zip(ball_at(30.0)).map(|(label, is_in)| label + 7 * u16::from(is_in));
    let grown = run(&noisy(&Vec::from_iter(both)), &strokes(7, 300)).unwrap();
    assert_eq!(dice(&grown, &seeded, 7), 1.0);
}

#[test]
fn values_at_the_ends_of_their_range_split_at_their_edge() {
    let truth = lollipop();
    for [outside, inside] in [[f32::MIN, f32::MAX], [0.0, 1e-20], [1e7, 1e7 + 2.0]] {
        let values = truth.iter().map(|&label| if label == 0 { outside } else { inside });
        let grown = run(&Vec::from_iter(values), &strokes(7, 300)).unwrap();
        assert_eq!(dice(&grown, &truth, 7), 1.0, "{outside} and {inside}");
    }
}

#[test]
fn too_few_seeds_and_cancelling_are_errors() {
    let values = noisy(&lollipop());
    let cause = |grown: Result<Vec<u16>>| match grown {
        Err(Error::Segment(cause)) => Some(cause),
        _ => None,
    };
    assert_eq!(cause(run(&values, &strokes(0, 0))), Some(SegmentError::NoSeeds));
    assert_eq!(cause(run(&values, &strokes(7, 7))), Some(SegmentError::OneLabel(7)));
    let progress = Progress::default();
    progress.cancel();
    let stopped = grow(&values, &strokes(7, 8), DIMS, MAX_CELLS, &progress);
    assert!(matches!(stopped, Err(Error::Cancelled)));
}
