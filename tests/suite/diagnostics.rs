//! `doctor`, `bench` and the log.

use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use crate::support::{CommandExt, Display, Scratch};

fn doctor_names_the_path_and_why(backend: String) {
    let report = Scratch::new().voxcarve().args(["doctor", "--backend", &backend]).succeeds();
    let path = if backend == "cpu" {
        "CPU: the CPU was asked for"
    } else {
        "CUDA, shared texture: OpenGL and CUDA"
    };
    assert!(report.contains(path) && report.contains("OpenGL     4."), "{report}");
}

fn bench_reports_each_row_that_was_asked_for(backend: String) {
    let arguments = "bench --json --resample 40 --size 64x48 --only brush,operations --backend";
    let report = Scratch::new().voxcarve().args(arguments.split(' ')).arg(&backend).succeeds();
    let timings = &serde_json::from_str::<serde_json::Value>(&report).unwrap()["timings"];
    for row in ["brush_to_frame", "undo_stroke_to_frame", "median_3_call"] {
        assert!(
            timings[row]["p99_ms"].as_f64().unwrap() >= timings[row]["median_ms"].as_f64().unwrap()
        );
    }
    assert!(timings["frame_orbit"].is_null());
    assert_eq!(timings["floor_map"].is_object(), backend == "cuda");
}

/// Writes a scan of two bright balls, and the label files that `bench --seeds` takes.
fn write_seed_files(scratch: &Scratch) {
    let grid = Grid::with_spacing([40; 3], [1.0; 3]).unwrap();
    let squared_from = |voxel: [usize; 3], x: usize| -> usize {
        voxel.iter().zip([x, 20, 20]).map(|(at, centre)| at.abs_diff(centre).pow(2)).sum()
    };
    let organ = |voxel, radius: usize| match [12, 30].map(|x| squared_from(voxel, x)) {
        [liver, _] if liver < radius * radius => 5.0,
        [_, spleen] if spleen < radius * radius => 1.0,
        _ => 0.0,
    };
    // The reference's liver has a tail that the scan does not show, so it needs correcting.
    let truth =
        |at @ [x, y, z]: [usize; 3]| if x < 9 && [y, z] == [20; 2] { 5.0 } else { organ(at, 8) };
    let seeds = |at @ [_, y, _]: [usize; 3]| if y == 5 || y == 35 { 250.0 } else { organ(at, 3) };
    let write = |name: &str, value: &(dyn Fn([usize; 3]) -> f64 + Sync)| {
        let volume = Volume::from_fn(grid, Encoding::U8, value);
        Scan::from_volume(&volume).save(scratch.path(name), &[], &Progress::default()).unwrap();
    };
    write("scan.nii", &|at| {
        100.0 * f64::min(organ(at, 8), 1.0) + (at[0] * at[1] + at[2]) as f64 % 5.0
    });
    write("truth.nii", &truth);
    write("seeds_16.nii", &seeds);
    write("seeds_liver.nii", &|at| if seeds(at) == 1.0 { 250.0 } else { seeds(at) });
    write("slices_liver.nii", &|at| if organ(at, 8) == 5.0 && at[2] % 3 == 2 { 5.0 } else { 0.0 });
}

fn bench_times_segmentation_and_gives_its_dice(backend: String) {
    let scratch = Scratch::new();
    let bench = |words: &str| {
        let mut command = scratch.voxcarve();
        command.args(["bench", "scan.nii", "--size", "64x48", "--only", "seeds", "--backend"]);
        command.arg(&backend).args(words.split(' '));
        command
    };
    write_seed_files(&scratch);
    assert!(bench("--json").fails().contains("--seeds"));
    assert!(bench("--seeds elsewhere").fails().contains("truth.nii"));

    let report = bench("--seeds . --json").succeeds();
    let timings = &serde_json::from_str::<serde_json::Value>(&report).unwrap()["timings"];
    for row in ["seeds_liver", "seeds_correction", "seeds_16", "between_liver"] {
        let dice = timings[format!("{row}_to_frame")]["dice"].as_f64().unwrap();
        assert!(dice > 0.8 && dice < 1.0, "{row}: {dice}");
    }
    assert!(timings["label_stats_to_frame"]["samples"].as_u64().unwrap() >= 3);
}

on_each_backend!(
    doctor_names_the_path_and_why,
    bench_reports_each_row_that_was_asked_for,
    bench_times_segmentation_and_gives_its_dice,
);

#[test]
fn doctor_fails_with_the_cause_where_there_is_no_gl() {
    let scratch = Scratch::new();
    let message = scratch
        .voxcarve()
        .env("__EGL_VENDOR_LIBRARY_FILENAMES", scratch.path("none.json"))
        .arg("doctor")
        .fails();
    assert!(message.starts_with("error: no OpenGL 4.3 context"), "{message}");
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn doctor_describes_the_context_of_the_window_apart_from_that_of_render() {
    let display = Display::start();
    let scratch = Scratch::new();
    let mut doctor = scratch.voxcarve();
    doctor.arg("doctor");
    assert!(doctor.succeeds().contains("Viewer     no display"));

    let report = doctor.env("DISPLAY", display.name()).succeeds();
    assert!(report.contains("Viewer     uses") && report.contains("Render     4."), "{report}");

    // With no EGL, only the window's own context can be what is described.
    doctor.env("__EGL_VENDOR_LIBRARY_FILENAMES", scratch.path("none.json"));
    let report = String::from_utf8(doctor.output().unwrap().stdout).unwrap();
    assert!(report.contains("OpenGL     4.") && report.contains("Render     no"), "{report}");
}

#[test]
fn the_log_is_off_until_it_is_asked_for_and_starts_with_what_is_running() {
    let scratch = Scratch::new();
    let command = |words: &str| {
        let mut command = scratch.voxcarve();
        command.args(words.split(' '));
        command
    };
    let quiet = command("info absent.nii").fails();
    assert!(quiet.starts_with("error: absent.nii") && quiet.lines().count() == 1, "{quiet}");

    let version = format!("Voxcarve {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    for log in [
        command("--verbose info absent.nii").fails(),
        command("info absent.nii --verbose").fails(),
        command("absent.nii --verbose --backend cpu").fails(),
        command("info absent.nii").env("VOXCARVE_LOG", "debug").fails(),
    ] {
        let lines: Vec<&str> = log.lines().collect();
        assert!(lines[0].contains(&version), "{log}");
        assert!(lines[1].contains("command line") && lines[1].contains("absent.nii"), "{log}");
        assert!(log.ends_with(&quiet), "{log}");
    }
}

#[test]
fn the_log_stays_out_of_the_json_on_standard_output() {
    let scratch = Scratch::new();
    scratch.voxcarve().args("demo --size 8 -o head.nii".split(' ')).succeeds();
    let info = |words: &str| scratch.voxcarve().args(words.split(' ')).succeeds();
    assert_eq!(info("--verbose info head.nii --json"), info("info head.nii --json"));
}
