//! On a sheared grid, distances are measured in the world, whichever axes are sheared.

use nalgebra::{Matrix4, Vector3};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_volume::{Encoding, Grid, Volume};

use super::rig::{Rig, Route};

/// Voxels of 0.5 x 0.6 x 1 mm, with each axis leaning toward each other, and then all at once.
fn sheared_grids(dims: [usize; 3]) -> Vec<Grid> {
    let square = Matrix4::new_nonuniform_scaling(&[-0.5, 0.6, 1.0].into());
    let mut all = square;
    let mut affines = Vec::new();
    for (index, entry) in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)].into_iter().enumerate() {
        let lean = [0.364, -0.29, 0.21][index % 3];
        affines.push_mut(square)[entry] = lean;
        all[entry] = lean / 2.0;
    }
    affines.push(all);
    affines.into_iter().map(|affine| Grid::new(dims, affine).unwrap()).collect()
}

fn apart_mm(grid: &Grid, a: [usize; 3], b: [usize; 3]) -> f64 {
    (grid.axes_mm() * Vector3::from_fn(|axis, _| a[axis] as f64 - b[axis] as f64)).norm()
}

/// The longer radii have chords that span several mask words. The last exceeds the whole grid.
fn ragged_margins_are_distances_in_the_world(route: Route) {
    let marks = [[0, 0, 0], [31, 9, 5], [32, 9, 5], [64, 20, 1], [130, 22, 10], [97, 0, 10]];
    for grid in sheared_grids([131, 23, 11]) {
        let volume = Volume::from_fn(grid, Encoding::U8, |voxel| marks.contains(&voxel).into());
        let mut rig = Rig::new(route, &volume);
        let to_marks_mm = |voxel| marks.map(|mark| apart_mm(&grid, voxel, mark));
        let nearest_mm = |voxel| to_marks_mm(voxel).into_iter().fold(f64::MAX, f64::min);
        let nearest: Vec<_> = grid.bounds().voxels().map(|at| (at, nearest_mm(at))).collect();
        for mm in [0.0, 0.55, 3.0, 7.9, 10.0, 17.0, 900.0] {
            let voxels = |is_near: bool| {
                let found = nearest.iter().filter(|(_, away)| (*away <= mm * 1.0001) == is_near);
                Vec::from_iter(found.map(|(voxel, _)| *voxel))
            };
            let grown = Region::Grow { of: Box::new(Region::at_least(1.0)), mm };
            assert!(rig.voxels_of(grown) == voxels(true), "{mm} mm on {grid}");
            let shrunk = Region::Grow { of: Box::new(!Region::at_least(1.0)), mm: -mm };
            assert!(rig.voxels_of(shrunk) == voxels(false), "-{mm} mm on {grid}");
        }
    }
}

/// The wide Gaussian is split into passes along the axes and taps that lie apart.
fn ragged_gaussians_are_round_in_the_world(route: Route) {
    for (sigma_mm, dims) in [(0.8, [23, 21, 15]), (2.0, [51, 47, 29])] {
        let centre = dims.map(|edge| edge / 2);
        for grid in sheared_grids(dims) {
            let impulse = Volume::from_fn(grid, Encoding::I32InF32, |at| match at == centre {
                true => 1e7,
                false => 0.0,
            });
            let mut rig = Rig::new(route, &impulse);
            rig.apply(&Edit::new("Smooth", Region::All, Action::Smooth { sigma_mm })).unwrap();
            let smoothed = rig.snapshot(Layer::Scan).unwrap();
            let peak =
                1e7 * 1000.0 * grid.voxel_ml() / (std::f64::consts::TAU.sqrt() * sigma_mm).powi(3);
            for (offset, voxel) in grid.bounds().voxels().enumerate() {
                let height = (-0.5 * (apart_mm(&grid, voxel, centre) / sigma_mm).powi(2)).exp();
                let found = smoothed.value_at(offset) / peak;
                assert!((found - height).abs() < 1e-3, "{found}, not {height}, on {grid}");
            }
        }
    }
}

fn ragged_smoothing_of_a_part_matches_that_of_the_whole(route: Route) {
    let grid = sheared_grids([77, 45, 9])[3];
    let volume = super::rig::speckled(grid);
    let part = Region::ball(grid.world_mm([60.0, 40.0, 2.0]).into(), 2.0);
    let smooth = |region| Edit::new("Smooth", region, Action::Smooth { sigma_mm: 2.1 });
    let mut whole = Rig::new(Route::CpuArray, &volume);
    whole.apply(&smooth(Region::All)).unwrap();
    let mut rig = Rig::new(route, &volume);
    assert!(rig.apply(&smooth(part.clone())).unwrap().changed > 50);
    for voxel in rig.voxels_of(part) {
        let [found, expected] = [&mut rig, &mut whole].map(|rig| rig.value_at(Layer::Scan, voxel));
        assert_eq!(found.unwrap(), expected.unwrap());
    }
}

fn seeds_grow_as_far_as_their_margin(route: Route) {
    let mut tilted = Matrix4::identity();
    tilted[(1, 2)] = 1.0;
    let grid = Grid::new([31, 41, 31], tilted).unwrap();
    let mut rig = Rig::new(route, &Volume::from_fn(grid, Encoding::U8, |_| 9.0));
    for (x, label) in [(14.0, 1), (16.0, 2)] {
        let seed = Region::ball(grid.world_mm([x, 20.0, 15.0]).into(), 0.1);
        rig.apply(&Edit::new("Seed", seed, Action::Paint(label))).unwrap();
    }
    let grow = Action::GrowSeeds { margin_mm: 10.0, background: None };
    rig.apply(&Edit::new("Grow", Region::All, grow)).unwrap();
    let unlabelled = rig.voxels_of(Region::Label(0));
    assert!(!unlabelled.is_empty());
    assert!(unlabelled.iter().all(|&voxel| apart_mm(&grid, voxel, [14, 20, 15]) > 10.0));
}

on_each_route!(
    ragged_margins_are_distances_in_the_world,
    ragged_gaussians_are_round_in_the_world,
    ragged_smoothing_of_a_part_matches_that_of_the_whole,
    seeds_grow_as_far_as_their_margin,
);
