//! `voxcarve render`.

use std::ffi::OsStr;
use std::ops::Range;

use super::formats::{PRESET, VIEW};
use super::rig::lit_pixel_count;
use crate::support::{CommandExt, Picture, Scratch, shared};

fn render(scratch: &Scratch, file: impl AsRef<OsStr>, options: &str) -> Picture {
    let mut command = scratch.voxcarve();
    command.arg("render").arg(file).args(["-o", "out.png", "--size", "120x100"]);
    command.args(options.split_whitespace()).succeeds();
    Picture::open_png(scratch.path("out.png"))
}

fn with_demo() -> Scratch {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "-o", "head.nii", "--size", "64"]).succeeds();
    scratch
}

fn count(picture: &Picture, is_wanted: impl Fn(usize, usize, [u8; 4]) -> bool) -> usize {
    let pixels = picture.pixels.iter().enumerate();
    pixels.filter(|&(at, &pixel)| is_wanted(at % picture.width, at / picture.width, pixel)).count()
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn one_brain_looks_alike_in_every_axis_order() {
    let scratch = Scratch::new();
    // The files' marker is a block with hard sides. Those are walls, found along the grid's axes.
    for (options, most) in
        [("--draft --view left", 700), ("--draft --mode mip --view superior", 20)]
    {
        let draw = |order| {
            render(&scratch, shared(format!("volumes/formats/orient_{order}.nii.gz")), options)
        };
        let reference = draw("RAS");
        assert!(lit_pixel_count(&reference) > 3000);
        for order in ["LAS", "LPS", "RIP", "ALS", "PIL", "SRA", "IAL"] {
            let differing = draw(order).count_differing(&reference, 6);
            assert!(differing < most, "{differing} pixels of {order} with {options}");
        }
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn the_marked_left_of_a_head_shows_on_its_left() {
    let scratch = Scratch::new();
    let head = shared("volumes/formats/avg152T1_LR.nii.gz");
    // The marks are the brightest voxels and run from top to bottom.
    // An L has less ink than an R.
    for (view, patients_left, patients_right) in
        [("inferior", 60..120, 0..60), ("superior", 0..60, 60..120)]
    {
        let picture =
            render(&scratch, &head, &format!("--draft --orthographic --mode mip --view {view}"));
        let ink = |columns: &Range<usize>| {
            count(&picture, |x, _, pixel| pixel[0] > 250 && columns.contains(&x))
        };
        assert!(ink(&patients_left) > 0);
        assert!(ink(&patients_left) < ink(&patients_right), "{view}");
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn every_scan_opens_to_a_picture_with_its_own_kind_of_preset() {
    let scratch = Scratch::new();
    for (scan, preset) in [
        ("CIT168_T1w_brain", "mr-brain"),
        ("spm152", "mr-brain"),
        ("chris_t1", "mr-head"),
        ("CT_AVM", "mr-angiography"),
        ("ct_abdomen", "ct-anatomy"),
        ("ct_abdomen_seg", "atlas"),
    ] {
        let path = shared(format!("volumes/scans/{scan}.nii.gz"));
        let file = voxcarve_io::Scan::open(&path, &Default::default()).unwrap();
        assert_eq!(voxcarve_raycast::ScanProfile::of(&file.frame(0)).preset().name(), preset);
        let picture = render(&scratch, path, "--draft");
        assert!(
            (800..8000).contains(&lit_pixel_count(&picture)),
            "{scan}: {}",
            lit_pixel_count(&picture)
        );
    }
}

#[test]
fn the_earring_of_the_demo_is_on_the_patients_left() {
    let scratch = Scratch::new();
    scratch.voxcarve().args(["demo", "-o", "fine.nii", "--size", "128"]).succeeds();
    for (view, patients_left, patients_right) in
        [("anterior", 79..120, 0..41), ("posterior", 0..41, 79..120)]
    {
        let picture = render(
            &scratch,
            "fine.nii",
            &format!("--draft --orthographic --mode iso --level 1500 --view {view}"),
        );
        let metal = |columns: Range<usize>| {
            count(&picture, |x, _, pixel| pixel[0] > 20 && columns.contains(&x))
        };
        assert!(metal(patients_left) > 0, "{view}");
        assert_eq!(metal(patients_right), 0, "{view}");
    }
}

#[test]
fn a_saved_view_and_a_preset_file_are_used() {
    let scratch = with_demo();
    scratch.write("view.json", VIEW);
    scratch.write("green.json", PRESET);
    let picture = render(&scratch, "head.nii", "--draft --load-view view.json");
    let is_red = |[red, green, blue, _]: [u8; 4]| red > 40 && green == 0 && blue == 0;
    assert_eq!(picture.pixel(0, 0), [0, 0, 255, 255]);
    assert!(count(&picture, |_, y, pixel| y >= 50 && is_red(pixel)) > 300);
    assert_eq!(count(&picture, |_, y, pixel| y < 50 && is_red(pixel)), 0);

    let picture = render(&scratch, "head.nii", "--preset green.json");
    assert!(count(&picture, |_, _, [red, green, ..]| green > 60 && red < 50) > 800);
}

#[test]
fn a_recipe_and_labels_draw_as_the_files_that_apply_writes() {
    let scratch = with_demo();
    let cut = r#"{"where": {"half_space": {"point_mm": [0, 0, 0], "normal": [1, 0, 0]}}, "do": {"set": -1000}}"#;
    let paint = r#"{"where": {"stroke": {"points_mm": [[60, 0, 0]], "radius_mm": 40}}, "do": {"paint": 2}}"#;
    scratch.write("recipe.json", format!(r#"{{"version": 1, "edits": [{cut}, {paint}]}}"#));
    let apply = "apply recipe.json head.nii -o cut.nii --labels-out ball.nii";
    scratch.voxcarve().args(apply.split(' ')).succeeds();

    let edited = render(&scratch, "head.nii", "--draft --recipe recipe.json");
    // A saved file does not say where the head was, so the very rim of the cut may differ.
    let saved = render(&scratch, "cut.nii", "--draft --labels ball.nii");
    let differing = edited.count_differing(&saved, 30);
    assert!(differing < 20, "{differing}");
    assert!(edited.count_differing(&render(&scratch, "cut.nii", "--draft"), 30) > 200);
}

#[test]
fn a_gpu_is_timed_before_its_first_large_dispatch() {
    let scratch = with_demo();
    let expected = render(&scratch, "head.nii", "--draft");
    let mut command = scratch.voxcarve();
    command.args("render head.nii -o gpu.png --size 120x100 --draft --verbose".split(' '));
    // Under another name, Mesa's software renderer passes for a GPU.
    let output = command.env("force_gl_renderer", "A GPU").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(log.contains("a draft of [120, 100] pixels at 1/8 took"), "{log}");
    assert_eq!(Picture::open_png(scratch.path("gpu.png")).count_differing(&expected, 2), 0);
}

#[test]
fn bad_options_name_their_cause_and_write_nothing() {
    let scratch = with_demo();
    scratch.write("broken.json", "{\"version\": 1,\n\"camra\": 3}");
    for (options, status, cause) in [
        ("head.nii --size 0x10", 2, "1920x1080"),
        ("head.nii --size 99999x10", 2, "16384"),
        ("head.nii --preset bones", 2, "ct-bone"),
        ("head.nii --mode max", 2, "mip"),
        ("head.nii --load-view broken.json", 1, "broken.json: unknown field `camra`"),
        ("head.nii --frame 3", 1, "no frame 3"),
        ("missing.nii", 1, "missing.nii"),
    ] {
        let output = scratch
            .voxcarve()
            .args(["render", "-o", "out.png"])
            .args(options.split(' '))
            .output()
            .unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{options}");
        assert!(message.starts_with("error:") && message.contains(cause), "{message}");
        assert!(!scratch.path("out.png").exists());
    }
}
