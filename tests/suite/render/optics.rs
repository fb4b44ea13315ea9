//! Compares pictures with values that are worked out by formula.

use voxcarve_raycast::{
    CropBox, Effort, Error, LabelLook, LabelStyles, Mode, Scene, StandardView, VolumeView, Window,
};
use voxcarve_volume::{Encoding, Grid, Scaling, Volume, VoxelBox};

use super::rig::{
    Rig, SIZE, ball, cube, lit_pixel_count, middle_pixel, millimetre_grid, pixels, white_transfer,
};

#[test]
fn projections_agree_with_the_extremes_and_the_mean_along_an_axis() {
    let dims = [21, 37, 18];
    let noise = |[x, y, z]: [usize; 3]| {
        let mut random = fastrand::Rng::with_seed((x + 100 * y + 10_000 * z) as u64);
        // Lone spikes, which a ray that passes between voxel centres would flatten.
        f64::from(if random.u8(..) < 12 { random.u8(..) } else { random.u8(100..140) })
    };
    let grid = Grid::with_spacing(dims, [1.0, 2.5, 1.0]).unwrap();
    let mut rig = Rig::new(&Volume::from_fn(grid, Encoding::I16Flipped, noise));
    rig.look_straight(StandardView::Posterior, 18.0);
    for mode in [Mode::Mip, Mode::Minip, Mode::Average] {
        rig.settings.mode = mode;
        *rig.settings.window_mut().unwrap() = Window::between(0.0, 255.0);
        let picture = rig.picture([21, 18], Effort::Draft);
        for [x, _, z] in VoxelBox::whole([21, 1, 18]).voxels() {
            let column = (0..37).map(|y| noise([x, y, z]));
            let expected = match mode {
                Mode::Mip => column.fold(0.0, f64::max),
                Mode::Minip => column.fold(255.0, f64::min),
                _ => column.sum::<f64>() / 37.0,
            };
            let grey = f64::from(picture.pixel(x, 17 - z)[0]);
            assert!((grey - expected).abs() <= 1.0, "{mode} at {x}, {z}: {grey}, not {expected}");
        }
    }
}

#[test]
fn a_uniform_slab_has_its_analytic_opacity_at_any_step() {
    let grid = Grid::with_spacing([8, 13, 8], [1.0, 1.7, 1.0]).unwrap();
    let mut rig = Rig::new(&Volume::from_fn(grid, Encoding::U8, |_| 100.0));
    rig.look_straight(StandardView::Anterior, 6.0);
    rig.settings.transfer = white_transfer(&[(0.0, 0.0), (200.0, 0.1)]);
    rig.settings.background = [0.0; 4];
    let expected = 255.0 * (1.0 - 0.95_f64.powf(13.0 * 1.7));
    for step_voxels in [0.25, 1.3] {
        rig.settings.step_voxels = step_voxels;
        for effort in [Effort::Draft, Effort::Finished] {
            for [.., alpha] in rig.picture([8, 8], effort).pixels {
                assert!((f64::from(alpha) - expected).abs() <= 1.0, "{alpha}, not {expected}");
            }
        }
    }
}

#[test]
fn a_shell_thinner_than_a_step_is_never_missed() {
    let ramp =
        Volume::from_fn(millimetre_grid([8, 20, 8]), Encoding::U16, |[_, y, _]| 100.0 * y as f64);
    let mut rig = Rig::new(&ramp);
    rig.look_straight(StandardView::Anterior, 6.0);
    // 0.2 mm thick, with an optical depth of about 1.
    rig.settings.transfer =
        white_transfer(&[(989.9, 0.0), (990.0, 0.993), (1010.0, 0.993), (1010.1, 0.0)]);
    rig.settings.background = [0.0; 4];
    let alphas: Vec<u8> =
        rig.picture([8, 8], Effort::Draft).pixels.iter().map(|pixel| pixel[3]).collect();
    assert!(alphas.iter().all(|alpha| alpha.abs_diff(161) <= 3), "{alphas:?}");
}

#[test]
fn every_encoding_and_a_negative_slope_draw_the_same_ball() {
    let reference = Rig::new(&ball(Encoding::U8)).picture(SIZE, Effort::Draft);
    assert!(lit_pixel_count(&reference) > 800);
    let plain = ball(Encoding::U8);
    let scaling = Scaling { slope: -2.0, intercept: 100.0 };
    for encoding in [Encoding::I16, Encoding::I16Flipped, Encoding::F32] {
        let stored = |at| 100.0 * scaling.stored(plain.value(at).unwrap());
        let texels = Volume::from_fn(*plain.grid(), encoding, stored).into_texels();
        let scaling = Scaling { slope: scaling.slope / 100.0, ..scaling };
        let volume = Volume::new(*plain.grid(), encoding, scaling, texels).unwrap();
        let picture = Rig::new(&volume).picture(SIZE, Effort::Draft);
        assert!(picture.count_differing(&reference, 4) < 10, "{encoding:?}");
    }
}

#[test]
fn nan_and_infinite_voxels_are_transparent_in_every_mode() {
    let mut rig = Rig::new(&ball(Encoding::F32));
    rig.look_straight(StandardView::Anterior, 49.0);
    let whole = rig.picture(SIZE, Effort::Draft);
    let planes = |y: usize| VoxelBox { min: [0, y, 0], end: [49, y + 2, 49] };
    rig.set(&planes(44), f64::NAN);
    rig.write_bits(&planes(46), f32::INFINITY.to_bits());
    assert_eq!(rig.picture(SIZE, Effort::Draft).count_differing(&whole, 1), 0);
    for &mode in Mode::ALL.iter().filter(|&&mode| mode != Mode::Minip) {
        rig.settings.mode = mode;
        let picture = rig.picture(SIZE, Effort::Finished);
        assert!(middle_pixel(&picture)[0] > 100 && picture.pixel(14, 5)[0] == 0, "{mode}");
    }
}

#[test]
fn a_colour_scan_keeps_its_colours_in_every_mode() {
    let plain = ball(Encoding::U8);
    let green =
        plain.texels().as_bytes().iter().map(|&value| u32::from_ne_bytes([0, value, 0, 255]));
    let texels = green.collect::<Vec<_>>().into();
    let mut rig =
        Rig::new(&Volume::new(*plain.grid(), Encoding::Rgba8, Scaling::IDENTITY, texels).unwrap());
    for mode in [Mode::Composite, Mode::Mip, Mode::Average, Mode::Iso] {
        rig.settings.mode = mode;
        let [red, green, blue, _] = middle_pixel(&rig.picture(SIZE, Effort::Draft));
        assert!(green > 100 && red < 40 && blue < 40, "{mode}: {red} {green} {blue}");
    }
}

#[test]
fn occlusion_and_shadows_darken_a_new_hollow_and_leave_a_flat_face_alone() {
    let block =
        Volume::from_fn(
            millimetre_grid([48; 3]),
            Encoding::U8,
            |[_, y, _]| if y < 40 { 200.0 } else { 0.0 },
        );
    let mut rig = Rig::new(&block);
    rig.look_straight(StandardView::Anterior, 48.0);
    let unblocked = f64::from(middle_pixel(&rig.picture(SIZE, Effort::Draft))[0]);
    for (occlusion, shadows) in [(true, false), (false, true)] {
        rig.settings.lighting.occlusion = occlusion;
        rig.settings.lighting.shadows = shadows;
        let hollow = VoxelBox { min: [19, 26, 19], end: [29, 40, 29] };
        rig.set(&hollow, 200.0);
        let mut view = rig.view();
        let mut relative_brightness = |rig: &mut Rig| {
            rig.draw(&mut view, Effort::Draft);
            f64::from(middle_pixel(&pixels(view.read().unwrap()))[0]) / unblocked
        };
        let flat = relative_brightness(&mut rig);
        rig.set(&hollow, 0.0);
        let floor = relative_brightness(&mut rig);
        assert!(flat > 0.93 && floor < 0.7, "{flat} on the face and {floor} in the hollow");
    }
}

#[test]
fn labels_show_in_their_colours_and_differences_in_theirs() {
    let opened = ball(Encoding::U8);
    let mut rig = Rig::new(&opened);
    rig.look_straight(StandardView::Anterior, 49.0);
    rig.add_labels(|at| if cube([20, 42, 20], 9).contains(at) { 300 } else { 0 });
    rig.compare_with(&opened);
    rig.set(&cube([20, 35, 20], 9), 0.0);
    let mut styles = LabelStyles::default();
    for (mode, effort) in [(Mode::Composite, Effort::Finished), (Mode::Iso, Effort::Draft)] {
        rig.settings.mode = mode;
        styles.set(300, LabelLook::new([0, 0, 255], 1.0, true));
        rig.scene.set_label_styles(&styles);
        let [red, _, blue, _] = middle_pixel(&rig.picture(SIZE, effort));
        assert!(blue > 150 && red < 40, "{mode}: {red} {blue}");

        styles.set(300, LabelLook::new([0, 0, 255], 1.0, false));
        rig.scene.set_label_styles(&styles);
        let picture = rig.picture(SIZE, effort);
        let [red, green, ..] = middle_pixel(&picture);
        let untouched = picture.pixel(48, 24);
        assert!(red > 150 && green < red / 2, "{mode}: {red} {green}");
        assert!(untouched[0].abs_diff(untouched[1]) < 20, "{mode}: {untouched:?}");
    }
}

#[test]
fn a_picture_wider_than_a_tile_has_no_seam() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    rig.settings.camera.field_of_view_degrees = 0.1;
    let size = [4100, 16];
    let mut view = VolumeView::new(rig.gl()).unwrap();
    view.draw(&mut rig.scene, &rig.settings, size, Effort::Draft).unwrap();
    let whole = pixels(view.read().unwrap());
    assert!(whole.pixel(2048, 8)[0] > 100 && lit_pixel_count(&whole) < 4100 * 16);
    assert!(rig.picture(size, Effort::Draft) == whole);
}

#[test]
fn absurd_grids_and_cameras_still_finish() {
    for (spacing_mm, distance_mm) in [(2e-9, 1.0), (5e8, 1e12), (1.0, 1e12), (1e-3, 1e-9)] {
        let grid = Grid::with_spacing([9; 3], [spacing_mm; 3]).unwrap();
        let mut rig = Rig::new(&Volume::from_fn(grid, Encoding::U8, |[x, ..]| x as f64 * 20.0));
        rig.settings.camera.distance_mm = distance_mm;
        for mode in [Mode::Composite, Mode::Mip] {
            rig.settings.mode = mode;
            assert_eq!(rig.picture([9, 9], Effort::Draft).pixels.len(), 81);
        }
    }
}

#[test]
fn misuse_is_an_error_that_names_its_cause() {
    let mut rig = Rig::new(&ball(Encoding::U8));
    let small = Volume::from_fn(millimetre_grid([2; 3]), Encoding::U8, |_| 0.0);
    let texture = voxcarve_gl::VolumeTexture::from_volume(rig.gl(), &small).unwrap();
    let message = rig.scene.set_labels(Some(texture.name())).unwrap_err().to_string();
    assert_eq!(message, "the label texture is 2 x 2 x 2 R8, but 49 x 49 x 49 R16Ui is needed");
    assert!(Scene::new(rig.gl(), 9999, *small.grid(), Encoding::U8, Scaling::IDENTITY).is_err());
    for size in [[0, 5], [5, 20_000]] {
        let refused = rig.scene.picture(&rig.settings, size, Effort::Draft);
        assert!(matches!(refused, Err(Error::PictureSize(_))));
    }

    rig.settings.crop = Some(CropBox::new([30.0; 3], [20.0; 3]));
    let refused = rig.scene.picture(&rig.settings, SIZE, Effort::Draft).unwrap_err();
    assert!(refused.to_string().contains("above max_mm"));
    rig.settings.camera.up = rig.settings.camera.towards_eye;
    let refused = rig.scene.picture(&rig.settings, SIZE, Effort::Draft).unwrap_err();
    assert!(refused.to_string().contains("parallel"));
}
