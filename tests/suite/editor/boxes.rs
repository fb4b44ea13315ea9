//! Margins, islands and holes are computed only within the region's bounding box.
//! The results must equal those for the whole volume.

use voxcarve_edit::{Action, Connectivity, Edit, Region};
use voxcarve_volume::Volume;

use super::model::Model;
use super::rig::{Rig, Route, cubes, speckled};

/// A hollow ball with a loose speck, which straddles the end of a word and of a brick on each axis.
fn shell(centre: [f64; 3]) -> Region {
    let hollow = Region::And(vec![Region::ball(centre, 5.3), !Region::ball(centre, 3.1)]);
    Region::Or(vec![hollow, Region::ball([centre[0] - 8.0, centre[1], centre[2]], 1.2)])
}

fn shapes_of(region: &Region, centre: [f64; 3]) -> Vec<Region> {
    let of = || Box::new(region.clone());
    let connectivity = Connectivity::Faces;
    let grown = Region::Grow { of: of(), mm: 2.5 };
    let filled = Region::FillHoles { of: of(), per_slice: None };
    let largest = Region::Largest { of: of(), connectivity };
    let at_mm = [centre[0] - 8.0, centre[1], centre[2]];
    vec![
        Region::Connected { of: of(), at_mm, connectivity },
        Region::Connected { of: of(), at_mm: [0.0; 3], connectivity },
        Region::Grow { of: Box::new(filled.clone()), mm: -1.5 },
        Region::And(vec![grown.clone(), !filled.clone()]),
        Region::And(vec![region.clone(), !largest.clone()]),
        Region::Or(vec![
            largest,
            Region::Grow { of: Box::new(Region::ball([2.0; 3], 1.1)), mm: 1.0 },
        ]),
        !grown,
        filled,
    ]
}

fn assert_as_modelled(rig: &mut Rig, scan: &Volume, regions: Vec<Region>) {
    let labels = rig.shown(voxcarve_edit::Layer::Labels);
    let model = Model { scan, opened: scan, labels: &labels };
    for region in regions {
        assert!(rig.holds(region.clone()) == model.holds(&region), "{region:?}");
    }
}

fn ragged_shapes_of_small_regions_follow_the_model(route: Route) {
    let scan = speckled(cubes([101, 25, 27]));
    let mut rig = Rig::new(route, &scan);
    // The second shell is cut open by three sides of the volume.
    for centre in [[64.0, 16.0, 16.0], [98.0, 23.0, 1.0]] {
        assert_as_modelled(&mut rig, &scan, shapes_of(&shell(centre), centre));
    }
}

fn ragged_shapes_of_a_label_follow_it_as_it_changes(route: Route) {
    let scan = speckled(cubes([101, 25, 27]));
    let mut rig = Rig::new(route, &scan);
    let paint = |centre| Edit::new("Paint", shell(centre), Action::Paint(3));
    let first = [64.0, 16.0, 16.0];
    let margin = || vec![Region::Grow { of: Box::new(Region::Label(3)), mm: 1.5 }];
    assert_as_modelled(&mut rig, &scan, margin());
    rig.apply(&paint(first)).unwrap();
    assert_as_modelled(&mut rig, &scan, shapes_of(&Region::Label(3), first));
    rig.apply(&paint([20.0, 7.0, 7.0])).unwrap();
    assert_as_modelled(&mut rig, &scan, margin());
    rig.undo().unwrap();
    assert_as_modelled(&mut rig, &scan, margin());
}

/// Small balls grow by their chords, and large ones by steps along z.
fn balls_of_every_size_are_round(route: Route) {
    let grid = cubes([101, 37, 39]);
    let mut rig = Rig::new(route, &speckled(grid));
    let centre = [62, 17, 18];
    let voxel = || Box::new(Region::ball(centre.map(|at| at as f64), 0.1));
    for radius in [1_usize, 5, 10, 11, 33] {
        let squared_distance =
            |at: &[usize; 3]| (0..3).map(|i| at[i].abs_diff(centre[i]).pow(2)).sum();
        let is_within = |at: &[usize; 3]| radius.pow(2) >= squared_distance(at);
        let ball = Vec::from_iter(grid.bounds().voxels().filter(is_within));
        assert!(rig.voxels_of(Region::Grow { of: voxel(), mm: radius as f64 }) == ball, "{radius}");
    }
}

on_each_route!(
    ragged_shapes_of_small_regions_follow_the_model,
    ragged_shapes_of_a_label_follow_it_as_it_changes,
    balls_of_every_size_are_round,
);
