//! Faults that users report of other editors' brushes.

use voxcarve_edit::{Action, Edit, Layer, Region, Stroke};
use voxcarve_volume::{Encoding, Grid, Scaling};

use super::random::Random;
use super::rig::{Rig, Route, assert_same, cubes, set, speckled};

fn soft_line(points: usize) -> Edit {
    let point = |index| {
        Some([5.0, 7.0, 9.0].map(|start| start + 31.3 * index as f64 / (points - 1) as f64))
    };
    let stroke =
        Stroke { points_mm: (0..points).map(point).collect(), radius_mm: 6.5, hardness: 0.2 };
    Edit::new("Carve", Region::Stroke(stroke), Action::Lower(-1000.0)).with_strength(0.8)
}

fn two_points_and_two_hundred_draw_the_same_line(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([48; 3])));
    assert!(rig.apply(&soft_line(2)).unwrap().changed > 5000);
    let sparse = rig.scan();
    rig.undo().unwrap();
    rig.apply(&soft_line(200)).unwrap();
    let dense = rig.scan();
    assert!((0..dense.len()).all(|offset| dense.bits(offset).abs_diff(sparse.bits(offset)) <= 1));
}

fn a_ragged_stroke_is_the_same_however_it_is_split_over_frames(route: Route) {
    for encoding in [Encoding::U8, Encoding::I16Flipped, Encoding::F32] {
        let mut random = Random::new(7, [61, 35, 19], encoding, Scaling::IDENTITY);
        let mut rig = Rig::new(route, &random.volume);
        rig.apply(&set(Region::at_least(100.0), 17.0)).unwrap();
        let actions = [
            Action::Set(90.5),
            Action::Lower(3.0),
            Action::Raise(200.0),
            Action::Restore,
            Action::Smooth { sigma_mm: 1.5 },
            Action::Median,
            Action::Paint(4),
        ];
        for action in actions {
            let points_mm: Vec<_> = (0..8).flat_map(|_| random.stroke().points_mm).collect();
            let limit = Region::Or(vec![random.region(1), random.region(0), random.region(0)]);
            let layer = action.layer();
            let up_to = |count: usize| {
                let stroke = Stroke {
                    points_mm: points_mm[..count].to_vec(),
                    radius_mm: 7.0,
                    hardness: 0.3,
                };
                Edit::new(
                    "Brush",
                    Region::And(vec![Region::Stroke(stroke), limit.clone()]),
                    action.clone(),
                )
            };
            rig.begin().unwrap();
            let changed_at_once = rig.update(&up_to(points_mm.len())).unwrap().changed;
            let drawn_at_once = rig.shown(layer);
            rig.cancel().unwrap();
            assert!(changed_at_once > 0, "{action:?} changed nothing");

            rig.begin().unwrap();
            for count in
                (0..points_mm.len()).filter(|_| random.below(2) == 0).chain([points_mm.len(); 2])
            {
                rig.update(&up_to(count)).unwrap();
            }
            assert_eq!(rig.commit().unwrap().unwrap().changed, changed_at_once);
            assert_same(&rig.shown(layer), &drawn_at_once, &format!("{encoding:?} {action:?}"));
        }
    }
}

fn a_growing_stroke_writes_only_near_its_new_points(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([200, 20, 20])));
    let through = |xs: &[f64]| {
        let points_mm = xs.iter().map(|&x| Some([x, 10.0, 10.0])).collect();
        set(Region::Stroke(Stroke { points_mm, radius_mm: 3.0, hardness: 1.0 }), -1.0)
    };
    rig.begin().unwrap();
    rig.update(&through(&[10.0, 180.0])).unwrap();
    let bounds = rig.update(&through(&[10.0, 180.0, 190.0])).unwrap().scan.bounds;
    assert_eq!(bounds.min[0], 181);
    assert_eq!(bounds.end[0], 194);
}

fn a_brush_on_thick_slices_is_a_true_sphere(route: Route) {
    let grid = Grid::with_spacing([61, 61, 11], [0.5, 0.5, 3.0]).unwrap();
    let centre = [15.0; 3];
    let within = |voxel: &[usize; 3]| {
        (grid.world_mm(voxel.map(|at| at as f64)) - nalgebra::Point3::from(centre)).norm_squared()
            <= 100.0
    };
    let sphere: Vec<_> = grid.bounds().voxels().filter(within).collect();
    assert_eq!(Rig::new(route, &speckled(grid)).voxels_of(Region::ball(centre, 10.0)), sphere);
}

fn a_stroke_that_misses_or_is_not_a_number_does_no_harm(route: Route) {
    let scan = speckled(cubes([20; 3]));
    let mut rig = Rig::new(route, &scan);
    assert!(rig.apply(&set(Region::ball([-9e6, 5.0, 5.0], 4.0), 0.0)).unwrap().is_empty());
    let message =
        rig.apply(&set(Region::ball([5.0, f64::NAN, 5.0], 4.0), 0.0)).unwrap_err().to_string();
    assert!(message.contains("points_mm") && message.contains("NaN"), "{message}");
    assert_same(&rig.scan(), scan.texels(), "the scan");
    assert!(rig.history().is_empty());

    // Both ends are far away, and the line between them passes through one row.
    let points_mm = vec![Some([-9e6, 5.0, 5.0]), Some([9e6, 5.0, 5.0])];
    let changes = rig
        .apply(&set(Region::Stroke(Stroke { points_mm, radius_mm: 0.4, hardness: 1.0 }), -7.0))
        .unwrap();
    assert_eq!(changes.changed, 20);
    assert_eq!(rig.value_at(Layer::Scan, [19, 5, 5]).unwrap(), -7.0);
}

on_each_route!(
    two_points_and_two_hundred_draw_the_same_line,
    a_ragged_stroke_is_the_same_however_it_is_split_over_frames,
    a_growing_stroke_writes_only_near_its_new_points,
    a_brush_on_thick_slices_is_a_true_sphere,
    a_stroke_that_misses_or_is_not_a_number_does_no_harm,
);
