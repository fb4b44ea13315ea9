//! Growing some labels leaves the others alone.

use voxcarve_edit::{Action, Edit, Error, Growth, Layer, Region, Seeds, SegmentError};
use voxcarve_volume::{Encoding, Volume};

use super::rig::{Rig, Route, cubes};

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

on_each_route!(
    painted_and_given_seeds_grow_only_the_listed_label,
    only_a_seed_of_a_growing_label_takes_another_labels_voxels,
    other_labels_do_not_widen_the_box,
    growth_with_no_seed_of_its_labels_is_refused,
);
