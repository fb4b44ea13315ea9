//! The picture that a scan opens with, however it is cropped, masked or padded.

use std::collections::BTreeSet;

use voxcarve_raycast::{Effort, Preset, ScanProfile, StandardView, ViewSettings};
use voxcarve_volume::{Encoding, Grid, Volume};

use super::rig::{
    Rig, SIZE, ball, floats, lit_pixel_count, middle_pixel, millimetre_grid, shared_scan,
};
use crate::support::Picture;

/// Normal noise of deviation 1, which depends only on the voxel and the seed.
fn noise([x, y, z]: [usize; 3], seed: u64) -> f64 {
    let index = (x + (y << 10) + (z << 20)) as u64 + (seed << 30);
    let mut random = fastrand::Rng::with_seed(index.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    (0..12).map(|_| random.f64()).sum::<f64>() - 6.0
}

/// The magnitude of a value with complex noise, as in MR.
fn with_mr_noise(value: f64, voxel: [usize; 3], deviation: f64) -> f64 {
    (value + deviation * noise(voxel, 1)).hypot(deviation * noise(voxel, 2))
}

fn mapped(scan: &Volume, change: impl Fn(f64, [usize; 3]) -> f64) -> Volume {
    floats(*scan.grid(), |voxel| change(scan.value(voxel).unwrap(), voxel))
}

/// A box of a scan, which may reach outside it.
fn reframed(scan: &Volume, min: [isize; 3], dims: [usize; 3], padding: f64) -> Volume {
    floats(Grid::with_spacing(dims, scan.grid().spacing_mm()).unwrap(), |voxel| {
        let source = [0, 1, 2].map(|axis| voxel[axis].wrapping_add_signed(min[axis]));
        scan.value(source).unwrap_or(padding)
    })
}

fn padded(scan: &Volume, margin: usize, padding: f64) -> Volume {
    let dims = scan.grid().dims().map(|edge| edge + 2 * margin);
    reframed(scan, [-(margin as isize); 3], dims, padding)
}

fn preset_of(scan: &Volume) -> String {
    ScanProfile::of(scan).preset().name().to_owned()
}

fn first_picture(scan: &Volume, view: StandardView) -> Picture {
    let mut rig = Rig::new(scan);
    rig.settings = ViewSettings::automatic(&ScanProfile::of(scan));
    rig.look_straight(view, 80.0);
    rig.picture(SIZE, Effort::Draft)
}

/// A spine in muscle in fat, with `outside` for air.
fn trunk(outside: impl Fn([usize; 3]) -> f64) -> Volume {
    floats(millimetre_grid([56, 56, 30]), |voxel @ [x, y, _]| {
        let tissue = match (x as f64 - 28.0).hypot(y as f64 - 28.0) {
            ..4.0 => 350.0,
            ..16.0 => 45.0,
            ..22.0 => -100.0,
            _ => return outside(voxel),
        };
        (tissue + 15.0 * noise(voxel, 0)).round()
    })
}

/// A brain in a dark skull in a bright scalp, with a nose of the given value and air of 0.
fn head(nose: f64) -> Volume {
    floats(millimetre_grid([56, 72, 56]), |voxel| {
        let [x, y, z] = voxel.map(|at| at as f64 - 27.5);
        let tissue = match x.hypot(y).hypot(z) {
            ..19.0 => 130.0,
            ..21.0 => 35.0,
            ..24.0 => 220.0,
            _ if (x / 4.0).hypot((y - 24.0) / 13.0).hypot(z / 7.0) < 1.0 => nose,
            _ => return 0.0,
        };
        tissue + 2.0 * noise(voxel, 0)
    })
}

#[test]
fn a_ct_is_known_without_its_air() {
    let whole = trunk(|voxel| (-1000.0 + 10.0 * noise(voxel, 0)).round());
    let cropped = reframed(&whole, [14, 14, 0], [28, 28, 30], 0.0);
    for (case, scan, preset) in [
        ("whole", whole.clone(), "ct-anatomy"),
        ("cropped", cropped.clone(), "ct-anatomy"),
        ("cropped and padded", padded(&cropped, 20, -3024.0), "ct-anatomy"),
        ("padded with 0", padded(&whole, 25, 0.0), "ct-anatomy"),
        ("cropped to soft tissue", reframed(&whole, [34, 20, 0], [13, 16, 30], 0.0), "ct-skin"),
        ("masked with -1024", trunk(|_| -1024.0), "ct-anatomy"),
        ("masked with -2000", trunk(|_| -2000.0), "ct-anatomy"),
        ("masked with 0", trunk(|_| 0.0), "ct-masked"),
        ("masked with NaN", trunk(|_| f64::NAN), "ct-masked"),
        ("clipped", mapped(&whole, |value, _| value.clamp(-175.0, 250.0)), "ct-masked"),
    ] {
        let profile = ScanProfile::of(&scan);
        assert_eq!(profile.preset().name(), preset, "{case}");
        assert_eq!(profile.window().ends(), [-200.0, 300.0], "{case}");
    }
}

#[test]
fn values_around_zero_are_not_taken_for_ct() {
    for deviation in [3.0, 30.0, 60.0, 100.0, 400.0] {
        let map = floats(millimetre_grid([40; 3]), |voxel| (deviation * noise(voxel, 0)).round());
        assert_eq!(preset_of(&map), "signed", "{deviation}");
    }
}

#[test]
fn a_head_keeps_its_nose_and_loses_its_air_whatever_that_holds() {
    let outline = |scan: &Volume| {
        let picture = first_picture(scan, StandardView::Left);
        let is_lit = |x, y| picture.pixel(x, y)[0] > 8;
        // A speck of noise does not make a column count.
        let is_crossed = |&x: &usize| (0..picture.height).filter(|&y| is_lit(x, y)).count() > 3;
        (0..picture.width).filter(is_crossed).count()
    };
    let head = head(80.0);
    let air = |air: f64| mapped(&head, |value, _| if value == 0.0 { air } else { value });
    let noisy = mapped(&head, |value, voxel| with_mr_noise(value, voxel, 12.0));
    for (case, scan) in [
        ("zero", head.clone()),
        ("NaN", air(f64::NAN)),
        ("a dim nose", self::head(24.0)),
        ("padded with 0", padded(&head, 40, 0.0)),
        ("padded with -2000", padded(&head, 6, -2000.0)),
        ("noise padded with 0", padded(&noisy, 8, 0.0)),
        ("noise", noisy),
        ("signed noise", mapped(&head, |value, voxel| value + 10.0 * noise(voxel, 1))),
    ] {
        // From the back of the head to the tip of the nose is 61 mm, and a pixel is 1 mm.
        let length = outline(&scan);
        assert!((58..=63).contains(&length), "{case}: {length} mm as {}", preset_of(&scan));
    }
}

#[test]
fn a_surface_against_nan_is_shaded_as_one_against_zero() {
    let solid = |outside| {
        mapped(&ball(Encoding::F32), |value, _| if value < 100.0 { outside } else { 200.0 })
    };
    let [zero, nan] =
        [0.0, f64::NAN].map(|outside| first_picture(&solid(outside), StandardView::Anterior));
    assert!(nan.count_differing(&zero, 50) < lit_pixel_count(&zero) / 3);
    let [lit, shaded] = [nan.pixel(41, 33), nan.pixel(57, 49)].map(|pixel| u32::from(pixel[0]));
    assert!(lit > shaded + 40, "{lit} and {shaded}");
}

#[test]
fn every_number_of_an_atlas_has_its_own_colour() {
    let numbers = [1.0, 2.0, 3.0, 1002.0, 2002.0, 12_175.0, 614_454_272.0, 614_454_336.0];
    for background in [0.0, f64::NAN] {
        let atlas = floats(millimetre_grid([80, 20, 20]), |[x, y, z]| {
            let is_inside = (1..9).contains(&(x % 10)) && y.min(z) > 3 && y.max(z) < 16;
            if is_inside { numbers[x / 10] } else { background }
        });
        assert!(ScanProfile::of(&atlas).slice_style().colours_by_number);
        let picture = first_picture(&atlas, StandardView::Posterior);
        let colours: BTreeSet<_> = (0..8).map(|block| picture.pixel(13 + 10 * block, 40)).collect();
        assert_eq!(colours.len(), numbers.len(), "{colours:?}");
        assert!(colours.iter().all(|colour| colour[..3].iter().any(|&part| part > 100)));
    }
}

#[test]
fn slices_of_an_atlas_have_the_colours_of_its_preset() {
    for (number, in_first_cycle) in [(2, 2), (59, 59), (60, 1), (12_175, 21)] {
        let grid = millimetre_grid([9; 3]);
        let atlas = Volume::from_fn(grid, Encoding::U16, |_| number.into());
        let profile = ScanProfile::of(&atlas);
        let mut style = profile.slice_style();
        style.colours_by_number = true;
        let plane = super::slices::axial(&grid);
        let slice = Rig::new(&atlas).scene.slice_picture(&plane, &style, [9, 9]).unwrap();
        let expected = voxcarve_data::label_colour(in_first_cycle);
        assert_eq!(middle_pixel(&super::rig::pixels(slice))[..3], expected);
        let point = Preset::named("atlas").unwrap().transfer(&profile).at(number.into());
        assert_eq!(point.colour.map(|part| (part * 255.0).round() as u8), expected);
    }
}

#[test]
fn a_stored_relative_preset_is_not_fitted_to_noise() {
    let noisy = mapped(&head(80.0), |value, voxel| with_mr_noise(value, voxel, 12.0));
    let profile = ScanProfile::of(&noisy);
    let built_in = Preset::named("mr-head").unwrap();
    let stored = built_in.to_json().replace("\"clears_background\": true,", "");
    assert!(Preset::from_json(&stored).unwrap().transfer(&profile).at(38.0).opacity > 0.0);
    assert_eq!(built_in.transfer(&profile).at(38.0).opacity, 0.0);
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn variations_of_real_scans_keep_their_kind() {
    let below =
        |scan, level, fill| mapped(scan, |value, _| if value < level { fill } else { value });
    let ct = shared_scan("scans/ct_abdomen");
    let head = shared_scan("scans/chris_t1");
    let brain = shared_scan("scans/spm152");
    let vessels = shared_scan("scans/CT_AVM");
    let map = shared_scan("formats/zstat1");
    for (case, scan, preset) in [
        ("cropped CT", reframed(&ct, [35, 25, 0], [50, 45, 112], 0.0), "ct-anatomy"),
        ("CT on 0", below(&ct, -400.0, 0.0), "ct-masked"),
        ("head on 0", below(&head, 30.0, 0.0), "mr-head"),
        ("head on NaN", below(&head, 30.0, f64::NAN), "mr-head"),
        ("brain on NaN", below(&brain, 25.0, f64::NAN), "mr-brain"),
        ("vessels on NaN", below(&vessels, 1.0, f64::NAN), "mr-angiography"),
        ("padded map", padded(&map, 5, -9999.0), "signed"),
        ("map", map, "signed"),
    ] {
        assert_eq!(preset_of(&scan), preset, "{case}");
    }
    // This head's air is masked, so its outermost values are skin and not noise.
    let profile = ScanProfile::of(&head);
    assert!(profile.preset().transfer(&profile).at(40.0).opacity > 0.8);
}
