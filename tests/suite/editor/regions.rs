//! The edges of what regions mean, which random edits seldom meet.

use voxcarve_edit::{Action, Connectivity, Edit, Error, Layer, Region};
use voxcarve_volume::{Encoding, Grid, Scaling, Volume};

use super::rig::{Rig, Route, cubes, set, speckled};

const FACES: Connectivity = Connectivity::Faces;

fn marked(dims: [usize; 3], holds: impl Fn([usize; 3]) -> bool + Sync) -> Volume {
    Volume::from_fn(cubes(dims), Encoding::U8, |voxel| f64::from(holds(voxel)))
}

fn marks() -> Box<Region> {
    Box::new(Region::at_least(1.0))
}

fn bounds_are_inclusive(route: Route) {
    let grid = Grid::with_spacing([40, 9, 9], [0.1, 0.3, 0.7]).unwrap();
    let ramp = Volume::from_fn(grid, Encoding::U8, |[x, ..]| x as f64).into_texels();
    let scaling = Scaling { slope: 0.1, intercept: 0.7 };
    let mut rig = Rig::new(route, &Volume::new(grid, Encoding::U8, scaling, ramp).unwrap());
    assert_eq!(
        rig.voxels_of(Region::Box { min_mm: [0.3, 0.9, 2.1], max_mm: [0.7, 0.9, 2.8] }).len(),
        5 * 2
    );
    for stored in 0..40 {
        let value = scaling.value(stored.into());
        assert_eq!(rig.voxels_of(Region::between(value, value)).len(), 81, "at {value}");
    }
}

fn a_long_lasso_and_its_outside_are_complements(route: Route) {
    let point = |index: usize| {
        let angle = index as f64 * std::f64::consts::TAU / 5000.0;
        [angle.cos(), angle.sin()].map(|part| 30.0 + part * (20.0 + 4.0 * (37.0 * angle).sin()))
    };
    let clip_from_world =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
    let lasso = Region::Lasso { clip_from_world, outline: (0..5000).map(point).collect() };
    let mut rig = Rig::new(route, &speckled(cubes([61, 61, 3])));
    let inside = rig.voxels_of(lasso.clone());
    let outside = rig.voxels_of(!lasso);
    assert_eq!(inside.len() + outside.len(), 61 * 61 * 3);
    assert!(inside.iter().all(|voxel| !outside.contains(voxel)));
    let area = std::f64::consts::PI * (20.0 * 20.0 + 4.0 * 4.0 / 2.0);
    assert!((inside.len() as f64 / 3.0 / area - 1.0).abs() < 0.03);
}

fn a_tie_goes_to_the_first_island(route: Route) {
    let mut rig = Rig::new(
        route,
        &marked([70, 3, 3], |voxel| {
            [[64, 0, 0], [63, 0, 0], [1, 2, 2], [2, 2, 2]].contains(&voxel)
        }),
    );
    assert_eq!(
        rig.voxels_of(Region::Largest { of: marks(), connectivity: FACES }),
        [[63, 0, 0], [64, 0, 0]]
    );
    assert_eq!(
        rig.voxels_of(Region::Islands { of: marks(), min_ml: 0.002, connectivity: FACES }).len(),
        4
    );
}

fn diagonal_neighbours_join_across_words(route: Route) {
    let chain = [[31, 0, 0], [32, 1, 0], [31, 2, 1], [32, 1, 2]];
    let mut rig = Rig::new(route, &marked([70, 3, 3], |voxel| chain.contains(&voxel)));
    let from_first =
        |connectivity| Region::Connected { of: marks(), at_mm: [31.0, 0.0, 0.0], connectivity };
    assert_eq!(rig.voxels_of(from_first(Connectivity::Corners)), chain);
    assert_eq!(rig.voxels_of(from_first(FACES)), chain[..1]);
}

fn nothing_and_nowhere_select_nothing(route: Route) {
    let mut rig = Rig::new(route, &marked([20, 20, 1], |[x, ..]| x < 5));
    let empty = || Box::new(Region::at_least(9.0));
    for region in [
        Region::Largest { of: empty(), connectivity: FACES },
        Region::Grow { of: empty(), mm: 500.0 },
        Region::FillHoles { of: empty(), per_slice: None },
        Region::Or(Vec::new()),
        Region::Connected { of: marks(), at_mm: [10.0, 10.0, 0.0], connectivity: FACES },
        Region::Connected { of: marks(), at_mm: [-10.0, 1.0, 0.0], connectivity: FACES },
    ] {
        assert!(rig.apply(&set(region, 7.0)).unwrap().is_empty());
    }
    assert!(rig.history().is_empty());
}

fn growth_reaches_far_and_the_edge_does_not_erode(route: Route) {
    let mut rig = Rig::new(route, &marked([181, 40, 5], |voxel| voxel == [90, 2, 1]));
    let within = |&[x, y, z]: &[usize; 3]| {
        x.abs_diff(90).pow(2) + y.abs_diff(2).pow(2) + z.abs_diff(1).pow(2) <= 75 * 75
    };
    let ball: Vec<_> = rig.grid().bounds().voxels().filter(within).collect();
    let grown = Region::Grow { of: marks(), mm: 75.0 / (1.0 + 0.999e-4) };
    assert_eq!(rig.voxels_of(grown), ball);
    assert_eq!(
        rig.voxels_of(Region::Grow { of: Box::new(Region::All), mm: -4.0 }).len(),
        181 * 40 * 5
    );
}

fn labels_grow_and_fill_within_their_region(route: Route) {
    let mut rig = Rig::new(
        route,
        &Volume::from_fn(
            cubes([40, 20, 20]),
            Encoding::U8,
            |[x, ..]| if x < 23 { 10.0 } else { 200.0 },
        ),
    );
    let grow = Edit::new(
        "Grow",
        Region::Label(0),
        Action::GrowSeeds { margin_mm: 99.0, background: None },
    );
    assert!(matches!(rig.apply(&grow), Err(Error::Segment(_))));
    for (x, label) in [(5.0, 1), (35.0, 2)] {
        rig.apply(&Edit::new("Seed", Region::ball([x, 10.0, 10.0], 2.0), Action::Paint(label)))
            .unwrap();
    }
    rig.begin().unwrap();
    rig.update_in_background(grow).unwrap();
    rig.commit().unwrap();
    assert_eq!(
        [[20, 0, 19], [25, 19, 0]].map(|voxel| rig.value_at(Layer::Labels, voxel).unwrap()),
        [1.0, 2.0]
    );

    rig.apply(&Edit::new("Clear", Region::All, Action::Paint(0))).unwrap();
    for z in [3.0, 11.0] {
        let square = Region::Box { min_mm: [18.0, 5.0, z], max_mm: [29.0, 14.0, z] };
        rig.apply(&Edit::new("Slice", square, Action::Paint(3))).unwrap();
    }
    rig.apply(&Edit::new("Fill", Region::All, Action::FillBetween { label: None, slices: None }))
        .unwrap();
    assert_eq!([7, 13].map(|z| rig.value_at(Layer::Labels, [24, 10, z]).unwrap()), [3.0, 0.0]);
}

on_each_route!(
    bounds_are_inclusive,
    a_long_lasso_and_its_outside_are_complements,
    a_tie_goes_to_the_first_island,
    diagonal_neighbours_join_across_words,
    nothing_and_nowhere_select_nothing,
    growth_reaches_far_and_the_edge_does_not_erode,
    labels_grow_and_fill_within_their_region,
);
