//! No shortcut changes a picture, before or after edits.

use voxcarve_gl::GlInfo;
use voxcarve_raycast::{ClipPlane, Effort, Mode, Optimisations, Preset, ScanProfile, VolumeView};
use voxcarve_volume::{Encoding, Volume, VoxelBox, phantom};

use super::rig::{Rig, SIZE, ball, cube, lit_pixel_count, millimetre_grid, pixels};

/// An oblique, lit look through translucent skin at a head with one label beside it.
fn head() -> Rig {
    let head = phantom(75).unwrap();
    let mut rig = Rig::new(&head);
    rig.settings.transfer =
        Preset::named("ct-skin-and-bone").unwrap().transfer(&ScanProfile::of(&head));
    rig.settings.iso.level = 300.0;
    rig.settings.camera.orbit(25.0, 15.0);
    rig.add_labels(|at| u16::from(cube([3, 60, 50], 6).contains(at)));
    rig
}

/// Carves, adds and paints, on cell borders and off them, in tissue and in empty space.
fn edit(rig: &mut Rig, step: usize) {
    match step {
        0 => rig.set(&cube([31, 55, 39], 9), -1000.0),
        1 => rig.set(&cube([63, 63, 63], 8), 1200.0),
        2 => rig.paint(&cube([64, 70, 8], 3), 7),
        3 => rig.paint(&cube([3, 60, 50], 6), 0),
        _ => rig.set(&cube([0, 72, 0], 3), 3000.0),
    }
}

#[test]
fn pictures_agree_with_every_shortcut_on_and_off_after_edits() {
    for (mode, effort) in [
        (Mode::Composite, Effort::Draft),
        (Mode::Composite, Effort::Finished),
        (Mode::Iso, Effort::Draft),
        (Mode::Mip, Effort::Draft),
        (Mode::Minip, Effort::Draft),
    ] {
        let mut rig = head();
        rig.settings.mode = mode;
        let mut view = rig.view();
        for step in 0..5 {
            edit(&mut rig, step);
            rig.draw(&mut view, Effort::Draft);
        }
        rig.draw(&mut view, effort);
        let quick = pixels(view.read().unwrap());
        rig.scene.set_optimisations(Optimisations::NONE);
        let plain = rig.picture(SIZE, effort);
        assert!(mode == Mode::Minip || lit_pixel_count(&plain) > 800);
        assert_eq!(quick.count_differing(&plain, 3), 0, "{mode}, {effort:?}");
    }
}

#[test]
fn an_edit_recasts_few_pixels_and_equals_a_whole_frame() {
    let mut rig = head();
    let mut view = rig.view();
    assert_eq!(rig.draw(&mut view, Effort::Draft), 0);
    for step in 0..5 {
        let before = view.read().unwrap();
        edit(&mut rig, step);
        let rays = rig.draw(&mut view, Effort::Draft);
        assert!((1..96 * 80 / 10).contains(&rays), "{rays} rays for step {step}");

        let whole = rig.view();
        assert_ne!(view.read().unwrap(), before, "step {step}");
        assert!(view.read().unwrap() == whole.read().unwrap(), "step {step}");
        let [kept, fresh] = [&view, &whole].map(|view| view.freeze().unwrap());
        for [x, y, _] in VoxelBox::whole([96, 80, 1]).voxels() {
            let pixel = [x as f64, y as f64];
            assert_eq!(kept.pick(pixel).unwrap(), fresh.pick(pixel).unwrap());
        }
    }
}

#[test]
fn a_resting_view_refines_its_shadows_and_then_stops() {
    let mut rig = head();
    rig.settings.lighting.occlusion = true;
    rig.settings.lighting.shadows = true;
    rig.settings.clip = Some(ClipPlane::new([0.0, 0.0, 70.0], [0.0, 0.3, 1.0]));
    let mut view = VolumeView::new(rig.gl()).unwrap();
    for step in 0..3 {
        edit(&mut rig, step);
        let draws = (1..2000).find(|_| {
            view.draw(&mut rig.scene, &rig.settings, SIZE, Effort::Responsive).unwrap().finished
        });
        assert!(draws.is_some_and(|draws| draws > 1));
    }
    assert_eq!(rig.draw(&mut view, Effort::Responsive), 0);
    let rested = pixels(view.read().unwrap());
    assert_eq!(rested.count_differing(&rig.picture(SIZE, Effort::Finished), 1), 0);
    assert!(rested.count_differing(&rig.picture(SIZE, Effort::Draft), 8) > 100);
}

#[test]
fn a_view_follows_changes_of_its_settings_and_of_its_scene() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.settings.lighting.shadows = true;
    let mut view = rig.view();
    let changes: [fn(&mut Rig); 5] = [
        |rig| rig.settings.shift_values(-70.0),
        |rig| rig.settings.clip = Some(ClipPlane::new([24.0; 3], [1.0, 1.0, 1.0])),
        |rig| rig.settings.mode = Mode::Mip,
        |rig| {
            rig.set(&cube([2, 2, 2], 9), 200.0);
            rig.settings.mode = Mode::Composite;
        },
        |rig| rig.add_labels(|[x, ..]| u16::from(x < 3)),
    ];
    for (index, change) in changes.iter().enumerate() {
        let before = view.read().unwrap();
        change(&mut rig);
        rig.draw(&mut view, Effort::Draft);
        assert!(view.read().unwrap() != before, "change {index}");
        assert!(view.read().unwrap() == rig.view().read().unwrap(), "change {index}");
    }
}

#[test]
fn voxels_added_in_scattered_bricks_of_an_empty_scan_shows() {
    let grid = millimetre_grid([300, 130, 130]);
    let mut rig = Rig::new(&Volume::from_fn(grid, Encoding::U8, |_| 0.0));
    let mut view = rig.view();
    assert_eq!(lit_pixel_count(&pixels(view.read().unwrap())), 0);

    let parts = [cube([0, 0, 0], 16), cube([120, 60, 100], 16), cube([284, 114, 114], 16)];
    parts.iter().for_each(|part| rig.write(part, 200.0));
    let bricks: Vec<u32> = parts.iter().flat_map(|part| grid.bricks().touching(part)).collect();
    rig.scene.invalidate(&grid.bounds(), &bricks);
    rig.draw(&mut view, Effort::Draft);
    let skipped = pixels(view.read().unwrap());
    rig.scene.set_optimisations(Optimisations::NONE);
    assert!(lit_pixel_count(&skipped) > 30);
    assert_eq!(skipped.count_differing(&rig.picture(SIZE, Effort::Draft), 3), 0);
}

#[test]
fn a_slow_draft_is_reduced_at_first_and_can_be_picked_and_completed() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    let size = [641, 481];
    let mut view = VolumeView::new(rig.gl()).unwrap();
    let software = GlInfo::query(rig.gl()).unwrap().renderer.contains("llvmpipe");
    // A GPU is timed first, so its reduction would depend on what other tests are drawing.
    let mut optimisations = Optimisations::default();
    optimisations.reduced_resolution = software;
    rig.scene.set_optimisations(optimisations);
    let drawn = view.draw(&mut rig.scene, &rig.settings, size, Effort::Responsive).unwrap();
    assert_eq!(drawn.reduction > 1, software);
    let whole = rig.picture(size, Effort::Draft);
    assert!(
        pixels(view.read().unwrap()).count_differing(&whole, 20) < lit_pixel_count(&whole) / 20
    );
    assert!((view.pick([320.5, 240.5]).unwrap().unwrap().position_mm.y - 39.0).abs() < 0.4);

    view.draw(&mut rig.scene, &rig.settings, size, Effort::Draft).unwrap();
    assert!(pixels(view.read().unwrap()) == whole);
}

#[test]
fn a_scene_with_the_programs_of_an_earlier_one_compiles_none_and_draws_the_same() {
    let next = ball(Encoding::I16Flipped);
    let mut rig = Rig::new(&next);
    let alone = rig.picture(SIZE, Effort::Draft);
    rig.open(&Volume::from_fn(millimetre_grid([20, 31, 42]), Encoding::U8, |_| 200.0));
    rig.picture(SIZE, Effort::Draft);
    let earlier = rig.open(&next);
    rig.scene.share_programs_of(&earlier);
    let count = earlier.program_count();
    drop(earlier);
    assert_eq!(rig.scene.program_count(), count);
    assert!(rig.picture(SIZE, Effort::Draft) == alone && lit_pixel_count(&alone) > 0);
    assert_eq!(rig.scene.program_count(), count);
}
