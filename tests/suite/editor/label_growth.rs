//! Growing some labels leaves the others alone, and gives the same voxels on every route.

use voxcarve_edit::{Action, Edit, Error, Growth, Layer, Region, Seeds, SegmentError};
use voxcarve_volume::nalgebra::Point3;
use voxcarve_volume::{Encoding, Grid, Texels, Volume};

use super::rig::{Rig, Route, assert_same, cubes};

const LEFT_MM: [f64; 3] = [12.0, 12.0, 12.0];
const RIGHT_MM: [f64; 3] = [36.0, 12.0, 12.0];
const BETWEEN_MM: [f64; 3] = [24.0, 12.0, 12.0];

/// Two bright balls of radius 7. A small part of the right one has label 9.
fn two_balls(route: Route) -> Rig {
    let value = |[x, y, z]: [usize; 3]| {
        let squared = (x % 24).abs_diff(12).pow(2) + y.abs_diff(12).pow(2) + z.abs_diff(12).pow(2);
        (if squared <= 49 { 200 } else { 20 } + (x * 7 + y * 3 + z * 5) % 4) as f64
    };
    let mut rig = Rig::new(route, &Volume::from_fn(cubes([49, 25, 25]), Encoding::U8, value));
    paint(&mut rig, Region::ball(RIGHT_MM, 2.0), 9);
    rig
}

fn paint(rig: &mut Rig, region: Region, label: u16) {
    rig.apply(&Edit::new("Paint", region, Action::Paint(label))).unwrap();
}

fn grow(rig: &mut Rig, growth: Growth) -> Result<(), Error> {
    rig.apply(&Edit::new("Grow", Region::All, Action::GrowLabels(growth))).map(drop)
}

/// Growth of label 5 from a ball of radius 2 at each point.
fn seeded(seeds: &[(u16, [f64; 3])]) -> Growth {
    let mut growth = Growth::new(vec![5]);
    let ball =
        |&(label, at_mm): &(u16, [f64; 3])| Seeds { label, region: Region::ball(at_mm, 2.0) };
    growth.seeds = seeds.iter().map(ball).collect();
    growth
}

fn labels_present(rig: &mut Rig) -> Vec<u16> {
    rig.label_extents().unwrap().iter().map(|extent| extent.label).collect()
}

fn assert_fills(rig: &mut Rig, label: u16, centre_mm: [f64; 3]) {
    let core = Region::And(vec![Region::ball(centre_mm, 5.0), !Region::Label(label)]);
    let spill = Region::And(vec![!Region::ball(centre_mm, 9.0), Region::Label(label)]);
    assert_eq!([rig.voxels_of(core).len(), rig.voxels_of(spill).len()], [0, 0]);
}

fn painted_and_given_seeds_grow_only_the_listed_label(route: Route) {
    let mut rig = two_balls(route);
    let other = rig.voxels_of(Region::Label(9));
    grow(&mut rig, seeded(&[(5, LEFT_MM), (0, BETWEEN_MM)])).unwrap();
    assert_fills(&mut rig, 5, LEFT_MM);
    assert_eq!(rig.voxels_of(Region::Label(9)), other);
    assert_eq!(labels_present(&mut rig), [5, 9]);
    let from_given_seeds = rig.shown(Layer::Labels);
    rig.undo().unwrap();

    paint(&mut rig, Region::ball(LEFT_MM, 2.0), 5);
    paint(&mut rig, Region::ball(BETWEEN_MM, 2.0), 77);
    let mut growth = seeded(&[]);
    growth.background = Some(77);
    grow(&mut rig, growth).unwrap();
    assert!(rig.shown(Layer::Labels) == from_given_seeds);
}

fn only_a_seed_of_a_growing_label_takes_another_labels_voxels(route: Route) {
    let mut rig = two_balls(route);
    let other = rig.voxels_of(Region::Label(9));
    // The later seed, for outside, covers the earlier one.
    grow(&mut rig, seeded(&[(5, LEFT_MM), (5, RIGHT_MM), (0, RIGHT_MM), (0, BETWEEN_MM)])).unwrap();
    assert_eq!(rig.voxels_of(Region::Label(9)), other);
    rig.undo().unwrap();

    grow(&mut rig, seeded(&[(5, RIGHT_MM), (0, BETWEEN_MM)])).unwrap();
    assert_eq!(labels_present(&mut rig), [5]);
    assert_eq!(rig.value_at(Layer::Labels, [41, 12, 12]).unwrap(), 5.0);
}

fn a_label_that_is_no_seed_changes_only_from_the_given_seeds(route: Route) {
    let mut rig = two_balls(route);
    paint(&mut rig, Region::ball(RIGHT_MM, 3.0), 5);
    let on_the_right = || Region::And(vec![Region::Label(5), Region::ball(RIGHT_MM, 11.0)]);
    let before = rig.voxels_of(on_the_right());
    let from_seeds = |seeds: &[(u16, [f64; 3])]| {
        let mut growth = seeded(seeds);
        growth.from_voxels = false;
        growth
    };
    grow(&mut rig, from_seeds(&[(5, LEFT_MM), (0, BETWEEN_MM)])).unwrap();
    let missed = Region::And(vec![Region::ball(LEFT_MM, 5.0), !Region::Label(5)]);
    assert_eq!(rig.voxels_of(missed).len(), 0);
    assert_eq!(rig.voxels_of(on_the_right()), before);

    let covered = rig.voxels_of(Region::ball(RIGHT_MM, 2.0)).len();
    let labelled = rig.voxels_of(Region::Label(5)).len();
    grow(&mut rig, from_seeds(&[(0, RIGHT_MM)])).unwrap();
    assert_eq!(rig.voxels_of(on_the_right()).len(), before.len() - covered);
    assert_eq!(rig.voxels_of(Region::Label(5)).len(), labelled - covered);
}

fn other_labels_do_not_widen_the_box(route: Route) {
    let mut rig = two_balls(route);
    let mut growth = seeded(&[(5, LEFT_MM), (0, [12.0, 12.0, 22.0])]);
    growth.margin_mm = 1.0;
    grow(&mut rig, growth).unwrap();
    let bounds = rig.label_extents().unwrap()[0].bounds;
    assert_eq!([bounds.min[0], bounds.end[0]], [9, 16]);
}

fn growth_with_no_seed_of_its_labels_is_refused(route: Route) {
    let mut rig = two_balls(route);
    for seeds in [&[][..], &[(0, LEFT_MM)], &[(5, [900.0; 3]), (0, LEFT_MM)]] {
        let refused = grow(&mut rig, seeded(seeds));
        assert!(matches!(refused, Err(Error::Segment(SegmentError::NoSeeds))), "{refused:?}");
    }
    assert_eq!(rig.history().len(), 1);
}

/// Three noisy balls that touch, and their centres. Floats have some NaN.
fn three_balls(dims: [usize; 3], encoding: Encoding) -> (Volume, [[f64; 3]; 3]) {
    let grid = Grid::with_spacing(dims, [1.0, 1.0, 1.5]).unwrap();
    let centres_mm = [[0.3, 0.4, 0.5], [0.6, 0.35, 0.45], [0.5, 0.7, 0.55]].map(|shares| {
        let voxel = std::array::from_fn(|axis| (shares[axis] * dims[axis] as f64).floor());
        <[f64; 3]>::from(grid.world_mm(voxel))
    });
    let radius_mm = 0.2 * dims[0] as f64;
    let value = |voxel @ [x, y, z]: [usize; 3]| {
        let hash = (x * 73_856_093) ^ (y * 19_349_663) ^ (z * 83_492_791);
        let at_mm = grid.world_mm(voxel.map(|at| at as f64));
        let ball =
            centres_mm.iter().position(|centre| (at_mm - Point3::from(*centre)).norm() < radius_mm);
        let tissue = ball.map_or(40, |ball| [110, 160, 100][ball]);
        let is_missing = !encoding.is_integer() && hash % 997 == 0;
        if is_missing { f64::NAN } else { (tissue + hash % 41) as f64 }
    };
    (Volume::from_fn(grid, encoding, value), centres_mm)
}

/// The labels after each of three updates in one transaction. The first grows two painted labels.
/// The second adds seeds for a third label and for the outside. The last grows only the third
/// label.
fn growths(route: Route, scan: &Volume, centres_mm: [[f64; 3]; 3]) -> Vec<Texels> {
    let mut rig = Rig::new(route, scan);
    paint(&mut rig, Region::ball(centres_mm[0], 3.0), 4);
    paint(&mut rig, Region::ball(centres_mm[1], 3.0), 65535);
    let edge = Region::Box { min_mm: [0.0; 3], max_mm: [999.0, 2.0, 2.0] };
    let mut all = Growth::new(vec![65535, 4, 300]);
    all.margin_mm = 999.0;
    all.seeds = vec![
        Seeds { label: 300, region: Region::ball(centres_mm[2], 3.0) },
        Seeds { label: 0, region: edge },
    ];
    let mut one = all.clone();
    one.labels = vec![300];
    let of_painted = Action::GrowSeeds { margin_mm: 999.0, background: None };
    rig.begin().unwrap();
    let actions = [of_painted, Action::GrowLabels(all), Action::GrowLabels(one)];
    let grown = actions.map(|action| {
        rig.update(&Edit::new("Grow", Region::All, action)).unwrap();
        rig.shown(Layer::Labels)
    });
    grown.into()
}

fn assert_grows_as_the_cpu_does(route: Route, dims: [usize; 3], encoding: Encoding) {
    let (scan, centres_mm) = three_balls(dims, encoding);
    let grown = growths(route, &scan, centres_mm);
    let count = |label: u32| (0..grown[1].len()).filter(|&at| grown[1].bits(at) == label).count();
    let ball = 4.0 / 3.0 * std::f64::consts::PI * (0.2 * dims[0] as f64).powi(3) / 1.5;
    let share = count(4) as f64 / ball;
    assert!((0.95..1.05).contains(&share), "the first ball has {share} of its voxels");
    if route != Route::CpuArray {
        let on_cpu = growths(Route::CpuArray, &scan, centres_mm);
        for (update, (grown, on_cpu)) in grown.iter().zip(&on_cpu).enumerate() {
            assert_same(grown, on_cpu, &format!("update {update} of {encoding:?}"));
        }
    }
}

fn ragged_growth_is_that_of_the_cpu(route: Route) {
    for encoding in [Encoding::U8, Encoding::F32] {
        assert_grows_as_the_cpu_does(route, [45, 39, 27], encoding);
    }
}

/// A scan this large is grown in cells of 2x2x1 voxels.
fn growth_in_cells_is_that_of_the_cpu(route: Route) {
    assert_grows_as_the_cpu_does(route, [211, 203, 101], Encoding::U16);
}

#[test]
fn growth_in_cells_finds_a_ball() {
    growth_in_cells_is_that_of_the_cpu(Route::CpuArray);
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn growth_in_cells_on_cuda_is_that_of_the_cpu() {
    growth_in_cells_is_that_of_the_cpu(Route::CudaShared);
}

on_each_route!(
    ragged_growth_is_that_of_the_cpu,
    painted_and_given_seeds_grow_only_the_listed_label,
    only_a_seed_of_a_growing_label_takes_another_labels_voxels,
    a_label_that_is_no_seed_changes_only_from_the_given_seeds,
    other_labels_do_not_widen_the_box,
    growth_with_no_seed_of_its_labels_is_refused,
);
