//! The first look of an overlay, and the flags of `voxcarve render` that change it.

use voxcarve_io::Scan;
use voxcarve_raycast::{ColourMap, OverlayProfile, Sampling};
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use super::rig::{ball, floats, millimetre_grid, shared_scan};
use crate::support::{CommandExt, Picture, Scratch};

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn maps_scans_and_atlases_get_the_looks_that_suit_them() {
    let style = |name| OverlayProfile::of(&shared_scan(name)).style;
    let map = style("formats/zstat1");
    assert_eq!((map.range[0], map.colour_map), (3.0, ColourMap::RedYellow));
    assert_eq!(map.negative_colours(), Some(ColourMap::BlueCyan));
    assert!(style("formats/aal").colours_by_number);
    for (name, background) in [("formats/someones_epi", 12.0), ("scans/ct_abdomen", -900.0)] {
        let scan = style(name);
        assert_eq!((scan.colour_map, scan.opacity), (ColourMap::Hot, 0.5), "{name}");
        assert!(scan.range[0] > background && scan.negative_colours().is_none(), "{name}");
    }
}

#[test]
fn masks_and_thresholded_maps_show_whole_however_small() {
    let grid = millimetre_grid([120; 3]);
    // A survey looks at only a sample of the voxels, and these two are not in it.
    let speck = |background, values: [f64; 2]| {
        let value = |at: [usize; 3]| match at {
            [61, 61, 61] => values[0],
            [62, 61, 61] => values[1],
            _ => background,
        };
        OverlayProfile::of(&floats(grid, value)).style
    };
    let mask = speck(0.0, [1.0; 2]);
    assert_eq!((mask.range, mask.sampling), ([1.0; 2], Sampling::Nearest));
    for background in [0.0, f64::NAN] {
        let map = speck(background, [3.17, -5.0]);
        assert_eq!((map.range[0], map.sampling), (3.1, Sampling::Nearest));
        assert!(map.negative_colours().is_some());
    }
    for constant in [0.0, 7.0, -7.0, f64::NAN, f32::MAX.into()] {
        let volume = floats(millimetre_grid([4; 3]), |_| constant);
        OverlayProfile::of(&volume).style.validate().unwrap();
    }
}

/// A ball, and maps that are 5 on the patient's right and -5 on the left, and 1 at the front.
fn files() -> Scratch {
    let scratch = Scratch::new();
    let write = |name: &str, volume: &Volume| {
        Scan::from_volume(volume).save(scratch.path(name), &[], &Progress::default()).unwrap();
    };
    let coarse = Grid::with_spacing([25; 3], [2.0; 3]).unwrap();
    write("ball.nii", &ball(Encoding::U8));
    write("sides.nii", &floats(coarse, |[x, ..]| [-5.0, 0.0, 0.0, 0.0, 5.0][x / 5]));
    write("front.nii", &Volume::from_fn(coarse, Encoding::U8, |[_, y, _]| f64::from(y >= 20)));
    scratch
}

fn command(scratch: &Scratch, options: &str) -> std::process::Command {
    let mut command = scratch.voxcarve();
    command.args(["render", "ball.nii", "-o", "out.png", "--force"]).args(options.split(' '));
    command
}

#[test]
fn each_option_of_render_belongs_to_the_overlay_before_it() {
    let scratch = files();
    // On the patient's right, on the left, and at the front.
    let colours = |options: &str| {
        command(&scratch, &format!("--size 49x49 --slice axial {options}")).succeeds();
        let picture = Picture::open_png(scratch.path("out.png"));
        [[2, 40], [46, 40], [2, 2]].map(|[x, y]| picture.pixel(x, y)[..3].to_vec())
    };
    let [red, green, blue] = [
        ColourMap::RedYellow.colour(0.0),
        ColourMap::Green.colour(1.0),
        ColourMap::Blue.colour(0.0),
    ];
    let both = "--overlay sides.nii --overlay-range 5,9 --overlay-opacity 1 --overlay front.nii";
    assert_eq!(colours(&format!("{both} --overlay-opacity 1")), [red, [0; 3], green]);
    assert_eq!(colours(&format!("{both} --overlay-range 2,3")), [red, [0; 3], red]);
    let mirrored = "--overlay sides.nii --overlay-range 5,9 --overlay-negative blue";
    assert_eq!(colours(mirrored), [red, blue, red]);
    assert_eq!(colours(&format!("{mirrored} --turn 0,70,0")), [[0; 3]; 3]);
}

#[test]
fn render_draws_slabs_and_the_colour_bars_of_overlays() {
    let scratch = files();
    let draw = |options: &str| {
        command(&scratch, options).succeeds();
        Picture::open_png(scratch.path("out.png"))
    };
    let slab = "--size 49x49 --slice axial --at 2 --window 0,255 --slab 50";
    assert_eq!(draw(slab).pixel(24, 24), [200, 200, 200, 255]);
    assert_eq!(draw(&format!("{slab} --slab-mode minimum")).pixel(24, 24), [0, 0, 0, 255]);

    // No voxel is within this range, so only the colour bars have any colour.
    let figure = draw(
        "--size 400x300 --slice axial --colour-bar --overlay sides.nii --overlay-range 6,9 --overlay-negative blue-cyan",
    );
    let rows = |is_wanted: fn(&[u8; 4]) -> bool| {
        let found = figure.pixels.iter().enumerate().filter(|(_, pixel)| is_wanted(pixel));
        found.map(|(at, _)| at / figure.width).min().expect("the bar has such a colour")
    };
    let from_top = [
        rows(|&[red, green, blue, _]| red > 240 && green > 230 && blue < 60),
        rows(|&[red, green, blue, _]| red > 220 && green < 30 && blue < 30),
        rows(|&[red, green, blue, _]| red < 30 && green < 70 && blue > 240),
        rows(|&[red, green, blue, _]| red < 90 && green > 230 && blue > 240),
    ];
    assert!(from_top.is_sorted(), "{from_top:?}");
}

#[test]
fn render_names_what_is_wrong_with_an_overlay_and_never_writes_over_one() {
    let scratch = files();
    let far = nalgebra::Translation3::new(500.0, 0.0, 0.0).to_homogeneous();
    let far = Volume::from_fn(Grid::new([4; 3], far).unwrap(), Encoding::U8, |_| 1.0);
    Scan::from_volume(&far).save(scratch.path("far.nii"), &[], &Progress::default()).unwrap();
    for (options, cause) in [
        ("--overlay-range 1,2 --overlay sides.nii", "must come after"),
        ("--overlay sides.nii --overlay-range 1,2 --overlay-range 1,3", "twice for sides.nii"),
        ("--overlay sides.nii --overlay-range 2,1", "the lesser first"),
        ("--overlay sides.nii --overlay-opacity nan", "from 0 to 1"),
        ("--overlay sides.nii --overlay-range -1,2 --overlay-negative blue", "starts at -1"),
        ("--overlay sides.nii --overlay-frame 1", "no frame 1"),
        ("--overlay absent.nii", "absent.nii"),
        ("--overlay far.nii", "far"),
        ("--overlay out.png", "out.png"),
        ("--slice axial --slab -1", "thickness"),
    ] {
        let output = command(&scratch, options).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && message.contains(cause), "{options}: {message}");
    }
    assert!(!scratch.path("out.png").exists());
}
