//! Other volumes as masks.

use std::sync::Arc;

use nalgebra::Matrix4;
use voxcarve_edit::{Error, Layer, Recipe, Region, Stroke};
use voxcarve_volume::{
    ByteOrder, Encoding, ExactValues, Grid, Scaling, Volume, VoxelFormat, VoxelType,
};

use super::resampling::{SCIPY_NEAREST, oblique, sheared};
use super::rig::{Rig, Route, cubes, set, speckled};

fn within(min: f64, max: f64) -> Region {
    Region::Volume { name: "mask".into(), min: Some(min), max: Some(max) }
}

fn anywhere() -> Region {
    Region::Volume { name: "mask".into(), min: None, max: None }
}

fn ragged_masks_are_scipys(route: Route) {
    let mut rig = Rig::new(route, &speckled(oblique([6, 4, 3])));
    rig.set_volume("mask", speckled(sheared([6, 5, 4]))).unwrap();
    assert_eq!(rig.holds(within(300.0, 700.0)), SCIPY_NEAREST.map(|it| (300..=700).contains(&it)));
    assert_eq!(rig.holds(!anywhere()), SCIPY_NEAREST.map(|it| it < 0));
}

fn ragged_masks_of_every_encoding_follow_their_values(route: Route) {
    use Encoding::*;
    let scan = speckled(cubes([71, 19, 10]));
    let mut rig = Rig::new(route, &scan);
    let shift = Matrix4::new_translation(&[58.2, 1.1, 0.3].into());
    let grid = Grid::new([33, 7, 4], shift * sheared([1; 3]).world_from_voxel()).unwrap();
    for encoding in [U8, I8, I8Flipped, U16, I16, I16Flipped, F32, I32InF32, Rgba8] {
        let stored = |[x, y, z]: [usize; 3]| match (x * 7 + y * 13 + z * 29) % 90 {
            0 if encoding == F32 => f64::NAN,
            number => number as f64 - 30.0,
        };
        let texels = Volume::from_fn(grid, encoding, stored).into_texels();
        let scaling = Scaling { slope: -0.5, intercept: 3.0 };
        let mask = Arc::new(Volume::new(grid, encoding, scaling, texels).unwrap());
        rig.set_volume("mask", mask.clone()).unwrap();
        let is_inside = |voxel: [usize; 3]| {
            let nearest = grid.nearest_voxel(voxel.map(|index| index as f64).into());
            nearest.is_some_and(|at| (-12.0..=8.5).contains(&mask.value(at).unwrap()))
        };
        let expected = Vec::from_iter(scan.grid().bounds().voxels().filter(|&at| is_inside(at)));
        assert!(expected.len() > 1000);
        assert!(rig.voxels_of(within(-12.0, 8.5)) == expected, "{encoding:?}");
        assert!(rig.voxels_of(within(1e9, 2e9)).is_empty());
    }
}

fn a_mask_of_doubles_is_tested_exactly(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([3, 1, 1])));
    let format = VoxelFormat { voxel_type: VoxelType::F64, byte_order: ByteOrder::NATIVE };
    let bytes = Arc::new(bytemuck::cast_slice(&[0.1_f64.next_down(), 0.1, 0.2]).to_vec());
    let mask = Volume::new(*rig.grid(), Encoding::F32, Scaling::IDENTITY, format.to_texels(&bytes));
    let exact = ExactValues::new(format, bytes, 0..3);
    rig.set_volume("mask", mask.unwrap().with_exact_values(Some(exact))).unwrap();
    assert_eq!(rig.holds(within(0.1, 1.0)), [false, true, true]);
}

fn a_stroke_follows_a_mask_that_is_replaced_and_fails_without_one(route: Route) {
    let scan = Volume::from_fn(cubes([40, 3, 3]), Encoding::U8, |_| 9.0);
    let mut rig = Rig::new(route, &scan);
    let below =
        |end| Volume::from_fn(cubes([40, 3, 3]), Encoding::U8, move |[x, ..]| (x < end).into());
    let stroke = |ends: &[f64]| {
        let points_mm = ends.iter().map(|&x| Some([x, 1.0, 1.0])).collect();
        let line = Region::Stroke(Stroke { points_mm, radius_mm: 0.4, hardness: 1.0 });
        let not_third = !Region::ball([3.0, 1.0, 1.0], 0.4);
        set(Region::And(vec![line, within(1.0, 1.0), not_third]), 0.0)
    };
    rig.set_volume("mask", below(5)).unwrap();
    rig.begin().unwrap();
    assert_eq!(rig.update(&stroke(&[0.0, 20.0])).unwrap().changed, 4);
    assert_eq!(rig.update(&stroke(&[0.0, 20.0, 25.0])).unwrap().changed, 4);
    rig.set_volume("mask", below(10)).unwrap();
    assert_eq!(rig.update(&stroke(&[0.0, 20.0, 25.0, 30.0])).unwrap().changed, 9);
    rig.commit().unwrap();

    // The mask still works after the commit. Once its volume is removed, it is refused.
    assert_eq!(rig.voxels_of(within(1.0, 1.0)).len(), 90);
    rig.remove_volume("mask");
    let refused = rig.apply(&set(!within(1.0, 1.0), 1.0));
    assert!(matches!(refused, Err(Error::NoSuchVolume(name)) if name == "mask"));
    assert_eq!(rig.value_at(Layer::Scan, [30, 0, 0]).unwrap(), 9.0);
    assert_eq!(rig.volume_names().count(), 0);
}

on_each_route!(
    ragged_masks_are_scipys,
    ragged_masks_of_every_encoding_follow_their_values,
    a_mask_of_doubles_is_tested_exactly,
    a_stroke_follows_a_mask_that_is_replaced_and_fails_without_one,
);

#[test]
fn a_volume_that_misses_the_scan_is_refused_with_both_places() {
    let mut rig = Rig::new(Route::CpuArray, &speckled(cubes([8; 3])));
    let far = Grid::new([4; 3], Matrix4::new_translation(&[100.5, 0.5, 0.5].into())).unwrap();
    let message = rig.set_volume("brain", speckled(far)).unwrap_err().to_string();
    assert!(
        message.contains("brain lies wholly outside the scan: it spans x 100.0 to 104.0"),
        "{message}"
    );
    assert_eq!(rig.volume_names().count(), 0);
}

#[test]
fn a_recipe_names_a_volume_and_never_its_file() {
    let read = |volume: &str| {
        let edit = format!(r#"{{"where": {{"volume": {volume}}}, "do": {{"set": 0}}}}"#);
        Recipe::from_json(&format!(r#"{{"version": 1, "edits": [{edit}]}}"#))
    };
    let recipe = read(r#"{"name": "mask", "min": 1, "max": 2}"#).unwrap();
    assert_eq!(recipe.edits[0].region, within(1.0, 2.0));
    assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);
    for (volume, cause) in [
        (r#"{"name": "mask", "path": "mask.nii"}"#, "`path`"),
        (r#"{"min": 1}"#, "`name`"),
        (r#"{"name": ""}"#, "needs a name"),
        (r#"{"name": "mask", "min": 2, "max": 1}"#, "above its max"),
    ] {
        assert!(read(volume).unwrap_err().to_string().contains(cause), "{volume}");
    }
}
