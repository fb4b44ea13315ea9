//! Figures from `voxcarve render`, measured in their own pixels.

use std::ops::Range;

use voxcarve_raycast::ColourMap;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::formats::VIEW;
use crate::support::{CommandExt, Picture, Scratch};
use crate::viewer::scenes;

const WHITE: [u8; 4] = [255; 4];
const AMBER: [u8; 4] = [255, 208, 64, 255];

/// A scan of 96 x 60 x 120 mm in voxels of 2 x 1 x 3 mm, with its first voxel at the origin.
fn with_scan(value: impl Fn([usize; 3]) -> f64 + Sync) -> Scratch {
    let scratch = Scratch::new();
    let grid = Grid::with_spacing([48, 60, 40], [2.0, 1.0, 3.0]).unwrap();
    scenes::write(&scratch, "scan.nii", &Volume::from_fn(grid, Encoding::F32, value));
    scratch
}

/// A block of 100 that is 40 mm wide, toward the patient's left.
fn with_block() -> Scratch {
    let is_inside = |[x, y, z]: [usize; 3]| {
        (8..28).contains(&x) && (20..40).contains(&y) && (12..28).contains(&z)
    };
    with_scan(|voxel| if is_inside(voxel) { 100.0 } else { 0.0 })
}

/// The picture, and what was said of it.
fn render(scratch: &Scratch, options: &str) -> (Picture, String) {
    let mut command = scratch.voxcarve();
    command.args("render scan.nii -o out.png --draft".split(' ')).args(options.split_whitespace());
    let output = command.output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{options}: {notes}");
    (Picture::open_png(scratch.path("out.png")), notes)
}

/// The longest stretch of a row whose pixels all pass a test.
fn longest_run(picture: &Picture, is_wanted: impl Fn([u8; 4]) -> bool) -> Range<usize> {
    let mut longest = 0..0;
    for row in picture.pixels.chunks(picture.width) {
        let mut start = 0;
        for (x, &pixel) in row.iter().enumerate() {
            if !is_wanted(pixel) {
                start = x + 1;
            } else if x + 1 - start > longest.len() {
                longest = start..x + 1;
            }
        }
    }
    longest
}

fn is_block(pixel: [u8; 4]) -> bool {
    let [red, green, blue, _] = pixel;
    red > 100 && green < 30 && blue < 30
}

/// Makes the block red, so that it cannot be taken for a mark.
const RED_BLOCK: &str = "--window 0,300 --colour-map hot";

#[test]
fn a_scale_bar_is_as_long_as_the_scan_says() {
    let scratch = with_block();
    for (options, bar_mm) in [
        ("--slice axial --size 600x400", 20.0),
        ("--slice coronal --size 900x400", 50.0),
        ("--mosaic 4 --columns 2 --between 45,75 --size 800x600", 50.0),
        ("--mode mip --orthographic --size 600x400", 50.0),
        ("--slice axial --size 4500x300", 200.0),
    ] {
        let (picture, notes) = render(&scratch, &format!("{options} {RED_BLOCK} --scale-bar"));
        let block = longest_run(&picture, is_block).len() as f64;
        let bar = longest_run(&picture, |pixel| pixel == WHITE).len() as f64;
        let measured_mm = 40.0 * bar / block;
        assert!((measured_mm / bar_mm - 1.0).abs() < 0.02, "{options}: {measured_mm} mm");
        assert_eq!(notes, "");
    }
}

#[test]
fn under_perspective_a_scale_bar_holds_at_the_centre_and_says_so() {
    let scratch = with_block();
    let (picture, notes) = render(
        &scratch,
        "--size 600x400 --level 1000 --mode iso --scale-bar --measure 0,29.5,60,50,29.5,60",
    );
    assert!(notes.contains("only at the depth of the scan's centre"), "{notes}");
    let line = longest_run(&picture, |[red, _, blue, _]| red > 150 && blue < 80).len();
    let bar = longest_run(&picture, |pixel| pixel == WHITE).len();
    // The dots at the line's ends add a few pixels.
    assert!((bar..bar + 7).contains(&line), "{line} and {bar} pixels");
}

#[test]
fn a_colour_bar_has_the_colours_that_the_slice_gives_the_same_values() {
    let scratch = with_scan(|[_, y, _]| y as f64);
    let options = "--slice axial --size 500x400 --window 0,59 --colour-map ocean --colour-bar";
    let (picture, _) = render(&scratch, options);
    let is_coloured = |[red, _, blue, _]: [u8; 4]| red != blue;
    let coloured_column = |x| -> Vec<_> {
        (0..400).map(|y| picture.pixel(x, y)).filter(|&pixel| is_coloured(pixel)).collect()
    };
    let slice = coloured_column(200);
    let bar = (0..500).rev().map(coloured_column).find(|column| column.len() > 200).unwrap();
    assert_ne!(bar.len(), slice.len());
    for height in [0.1, 0.3, 0.5, 0.7, 0.9] {
        let expected = ColourMap::Ocean.colour(height);
        for column in [&slice, &bar] {
            let found = column[((1.0 - height) * column.len() as f32) as usize];
            assert!((0..3).all(|part| found[part].abs_diff(expected[part]) < 8), "{found:?}");
        }
    }
}

#[test]
fn letters_change_sides_with_the_patient() {
    let scratch = with_block();
    for (convention, is_left_on_the_left) in [("", false), ("--neurological", true)] {
        let options = format!("--slice axial --size 600x400 --letters {RED_BLOCK} {convention}");
        let (picture, _) = render(&scratch, &options);
        let ink = |columns: Range<usize>| -> u32 {
            let pixels = columns.flat_map(|x| (0..400).map(move |y| (x, y)));
            pixels.map(|(x, y)| u32::from(picture.pixel(x, y)[2])).sum()
        };
        // An L has less ink than an R.
        assert!(ink(0..25) > 0 && ink(575..600) > 0);
        assert_eq!(ink(0..25) < ink(575..600), is_left_on_the_left);
        assert_eq!(longest_run(&picture, is_block).start < 200, is_left_on_the_left);
    }
}

#[test]
fn slices_lie_where_they_are_asked_for() {
    let scratch = with_scan(|[_, _, z]| 5.0 * z as f64);
    let greys = |options: &str, places: &[[usize; 2]]| -> Vec<u8> {
        let (picture, _) = render(&scratch, &format!("--window 0,255 --size 200x126 {options}"));
        places.iter().map(|&[x, y]| picture.pixel(x, y)[0] / 5).collect()
    };
    let quarters = [[50, 30], [150, 30], [50, 95], [150, 95]];
    assert_eq!(greys("--slice axial --at 31", &[[100, 60]]), [10]);
    assert_eq!(greys("--four-views --at 10,10,90", &quarters[..1]), [30]);
    assert_eq!(greys("--mosaic 4", &quarters), [8, 16, 24, 32]);
    assert_eq!(greys("--mosaic 4 --between 117,0", &quarters), [39, 26, 13, 0]);
    let (_, notes) = render(&scratch, "--mosaic 9 --between 0,6 --size 200x126");
    assert!(notes.contains("3 of 9 slices"), "{notes}");
}

#[test]
fn a_measurement_joins_its_points_on_the_slices_that_hold_them() {
    let scratch = with_block();
    let options = format!("--slice axial --size 900x600 {RED_BLOCK} --measure 15,5,60,55,5,60");
    let (picture, notes) = render(&scratch, &options);
    let block = longest_run(&picture, is_block);
    let line = longest_run(&picture, |[red, green, ..]| red > 150 && green > 120);
    assert!(line.start.abs_diff(block.start) <= 4 && line.end.abs_diff(block.end) <= 4, "{line:?}");
    assert!(notes.is_empty() && picture.pixels.contains(&AMBER));

    let (picture, notes) = render(&scratch, &format!("{options} --at 66"));
    assert!(notes.contains("40.0 mm lies outside") && !picture.pixels.contains(&AMBER), "{notes}");
    render(
        &scratch,
        "--four-views --size 90x90 --measure -1e99,0,60,1e99,9,60 --measure 1,1,60,1,1,60",
    );
}

#[test]
fn text_is_smooth_grows_with_the_picture_and_suits_a_transparent_background() {
    let scratch = with_block();
    let ink = |options: &str| {
        let options =
            format!("--mode iso --level 1000 --letters --background transparent {options}");
        let (picture, _) = render(&scratch, &options);
        assert_eq!(picture.pixel(0, 0)[3], 0);
        assert!(picture.pixels.iter().any(|pixel| (20..180).contains(&pixel[3])));
        let darkness = |pixel: &[u8; 4]| f64::from(255 - pixel[0]) * f64::from(pixel[3]);
        picture.pixels.iter().map(darkness).sum::<f64>()
    };
    let usual = ink("--size 600x450");
    for options in ["--size 1200x900", "--size 600x450 --text-size 200"] {
        assert!((3.5..4.5).contains(&(ink(options) / usual)), "{options}");
    }
}

#[test]
fn a_colour_bar_that_would_mean_nothing_is_left_out_with_a_note() {
    let scratch = with_block();
    for (look, cause) in [("--mode iso", "one colour"), ("--preset atlas", "label numbers")] {
        let (picture, notes) = render(&scratch, &format!("--size 90x90 {look} --colour-bar"));
        assert!(notes.contains(cause), "{notes}");
        assert!(picture == render(&scratch, &format!("--size 90x90 {look}")).0);
    }
}

#[test]
fn faces_like_slices_get_a_colour_bar_and_those_like_tissue_do_not() {
    let scratch = with_block();
    let faces = r#""faces": {"window": {"level": 0, "width": 9}, "colour_map": "hot",
        "label_opacity": 0, "outlines_labels": false}, "clip""#;
    scratch.write("plain.json", VIEW);
    scratch.write("faces.json", VIEW.replace(r#""clip""#, faces));
    for (options, has_bar) in [
        ("plain.json", false),
        ("plain.json --faces slices --colour-map hot", true),
        ("faces.json", true),
        ("faces.json --faces tissue", false),
    ] {
        let (picture, _) =
            render(&scratch, &format!("--size 200x200 --colour-bar --load-view {options}"));
        let is_yellow = |&[red, green, blue, _]: &[u8; 4]| red > 240 && green > 180 && blue < 60;
        assert_eq!(picture.pixels.iter().any(is_yellow), has_bar, "{options}");
    }
}

#[test]
fn bad_figure_options_name_their_cause_and_write_nothing() {
    let scratch = with_block();
    for (options, cause) in [
        ("--slice axial --at 500", "from 0.0 to 117.0 mm"),
        ("--slice axial --at nan", "one number or three"),
        ("--four-views --at 5", "needs a point"),
        ("--four-views --at -90,0,0", "outside the scan"),
        ("--four-views --columns 2", "--mosaic"),
        ("--at 5", "--slice"),
        ("--mosaic 0", "1..=256"),
        ("--mosaic 4 --between -40,9", "no axial slice at -40 mm"),
        ("--mosaic 40 --size 9x9", "no room"),
        ("--annotate --size 30x30", "no room"),
        ("--slice axial --mode mip", "cannot be used with"),
        ("--mosaic 4 --turntable", "cannot be used with"),
        ("--turntable --background transparent", "transparent"),
        ("--slice axial --window 400,40", "soft-tissue"),
        ("--window 0,100", "--faces slices"),
        ("--measure 1,2,3", "six numbers"),
        ("--background +12345", "#203040"),
        ("--text-size 0", "25 to 300"),
    ] {
        let mut command = scratch.voxcarve();
        command.args("render scan.nii -o out.png".split(' ')).args(options.split(' '));
        let message = command.fails();
        assert!(message.contains(cause), "{options}: {message}");
        assert_eq!(command.output().unwrap().status.code(), Some(2), "{options}");
        assert!(!scratch.path("out.png").exists());
    }
}
