//! The real program in a real window, driven by xdotool.

use std::fs;
use std::process::Command;

use voxcarve_volume::Volume;

use super::scenes::{self, differences};
use crate::support::{CommandExt, Display, Running, Scratch, gpu_required};

/// A ball around the middle of the grid, which the middle of the 3D view therefore shows.
fn ball() -> Volume {
    scenes::volume(|voxel| {
        let offsets =
            [0, 1, 2].map(|axis| voxel[axis] as f64 - (scenes::DIMS[axis] - 1) as f64 / 2.0);
        let distance = offsets.iter().map(|offset| offset * offset).sum::<f64>().sqrt();
        (200.0 * (18.0 - distance)).clamp(0.0, 200.0)
    })
}

/// Lines from `--verbose` start with a bracket.
/// They do not count, since libraries warn of harmless errors there.
fn reports_an_error(log: &str) -> bool {
    log.lines().any(|line| !line.starts_with('[') && line.contains("error"))
}

struct Viewer<'a> {
    display: &'a Display,
    process: Running,
    id: String,
}

impl<'a> Viewer<'a> {
    /// Opens `scan.nii`, and waits until the editor is attached.
    fn open(display: &'a Display, scratch: &Scratch, layout: &str) -> Self {
        Self::open_with(display, scratch, &["--layout", layout])
    }

    fn open_with(display: &'a Display, scratch: &Scratch, flags: &[&str]) -> Self {
        let mut command = scratch.voxcarve();
        command.args(["scan.nii", "-o", "out.nii"]).args(flags);
        let process = display.spawn(command.stderr(fs::File::create(scratch.path("log")).unwrap()));
        let log = Display::wait_for("the edit path", || {
            fs::read_to_string(scratch.path("log"))
                .ok()
                .filter(|log| log.contains("edit path") || reports_an_error(log))
        });
        let shared = format!("edit path: {} (", voxcarve_edit::EditPath::CudaShared);
        assert!(!reports_an_error(&log) && (!gpu_required() || log.contains(&shared)), "{log}");
        Self { display, process, id: display.focus_window("scan.nii - Voxcarve") }
    }

    /// A short drag to the right, through a point of the 1440x900 window.
    fn drag(&self, [x, y]: [i32; 2]) {
        let to = |right: i32| format!("mousemove --window {} {} {y}", self.id, x + right);
        let moves = [-20, 0, 20].map(to).join(" ");
        self.display.xdotool(&format!("{} mousedown 1 {moves} mouseup 1", to(-40)));
    }

    fn wait_for_title(&self, title: &str) {
        let name = format!("getwindowname {}", self.id);
        Display::wait_for(title, || self.display.xdotool(&name).starts_with(title).then_some(()));
    }

    fn quit(mut self) {
        self.display.xdotool("key ctrl+q");
        let status = Display::wait_for("the exit", || self.process.0.try_wait().unwrap());
        assert!(status.success());
    }
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn a_drag_carves_undo_takes_it_back_and_save_writes_just_that() {
    let display = Display::start();
    let scratch = Scratch::new();
    let scan = scenes::write(&scratch, "scan.nii", &ball());
    let viewer = Viewer::open(&display, &scratch, "3d");
    display.xdotool("key 2");
    viewer.drag([720, 555]);
    viewer.wait_for_title("*scan.nii");
    display.xdotool("key ctrl+z");
    viewer.wait_for_title("scan.nii");
    viewer.drag([720, 375]);
    display.xdotool("key ctrl+s");
    viewer.wait_for_title("out.nii");
    let middle = display.screenshot().pixel(720, 465);
    // The ball is taken for an atlas, so a voxel may have any colour.
    assert!(
        middle[..3].iter().any(|&channel| channel > 40),
        "the window shows no volume: {middle:?}"
    );
    viewer.quit();

    let before = ball();
    let after = scenes::read(&scratch.path("out.nii"));
    let changed = differences(&before, &after);
    assert!(changed.len() > 10, "{} voxels changed", changed.len());
    for voxel @ [x, y, z] in changed.iter().copied() {
        let is_under_the_second_drag = (17..31).contains(&x) && y > 29 && z > 21;
        assert!(is_under_the_second_drag && after.value(voxel) < before.value(voxel), "{voxel:?}");
    }
    let [before, after] = [scan, scratch.path("out.nii")].map(|path| fs::read(path).unwrap());
    let bytes_changed = before.iter().zip(&after).filter(|(a, b)| a != b).count();
    assert_eq!((after.len(), bytes_changed), (before.len(), changed.len()));
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn the_window_refines_with_a_shader_that_another_thread_compiled() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &voxcarve_volume::phantom(32).unwrap());
    let viewer = Viewer::open_with(&display, &scratch, &["--verbose"]);
    let line = Display::wait_for("the smooth ray caster", || {
        let log = fs::read_to_string(scratch.path("log")).unwrap();
        log.lines().find(|line| line.contains("\"SMOOTH\"")).map(str::to_owned)
    });
    assert!(line.contains("received"), "{line}");
    viewer.quit();
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn a_missing_file_no_display_and_old_opengl_are_errors() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &ball());
    let on_display = |name: &str| -> Command {
        let mut command = scratch.voxcarve();
        command.arg(name).env("DISPLAY", display.name());
        command
    };
    assert!(on_display("absent.nii").fails().contains("error: absent.nii"));
    assert!(scratch.voxcarve().arg("scan.nii").fails().contains("no X11 or Wayland display"));
    assert!(on_display("scan.nii").args(["-o", "scan.nii"]).fails().contains("--force"));
    // Only Mesa can be told to pretend.
    if !gpu_required() {
        let error = on_display("scan.nii").env("MESA_GL_VERSION_OVERRIDE", "3.3").fails();
        assert!(error.contains("error: no OpenGL 4.3"), "{error}");
    }
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn work_survives_kill_9() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &ball());
    let journals = scratch.path(".home/voxcarve/journals");
    // Only on a slice are two drags alike: the 3D surface shifts a little as its picture refines.
    let over_axial = [493, 250];
    let viewer = Viewer::open(&display, &scratch, "quad");
    display.xdotool("key 2");
    viewer.drag(over_axial);
    display.xdotool("key ctrl+s");
    viewer.wait_for_title("out.nii");
    let carved = fs::read(scratch.path("out.nii")).unwrap();
    viewer.quit();
    fs::remove_file(scratch.path("out.nii")).unwrap();

    let viewer = Viewer::open(&display, &scratch, "quad");
    display.xdotool("key 2");
    viewer.drag(over_axial);
    viewer.wait_for_title("*scan.nii");
    Display::wait_for("the journal", || {
        let mut files = fs::read_dir(&journals).ok()?.flatten();
        files.find(|file| !file.file_name().to_string_lossy().starts_with('.'))
    });
    // Dropping a process sends it SIGKILL.
    drop(viewer);

    let viewer = Viewer::open(&display, &scratch, "quad");
    display.xdotool("key Return");
    viewer.wait_for_title("*scan.nii");
    display.xdotool("key ctrl+s");
    viewer.wait_for_title("out.nii");
    viewer.quit();
    assert!(fs::read(scratch.path("out.nii")).unwrap() == carved);
    assert!(carved != fs::read(scratch.path("scan.nii")).unwrap());
    assert_eq!(super::safety::journals_in(&journals), 0);
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn the_log_names_the_driver_and_each_step_but_not_each_frame() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &ball());
    let viewer = Viewer::open_with(&display, &scratch, &["--layout", "3d", "--verbose"]);
    display.xdotool("key 2");
    viewer.drag([720, 465]);
    viewer.wait_for_title("*scan.nii");
    let log = fs::read_to_string(scratch.path("log")).unwrap();
    assert!(log.contains("] OpenGL 4.") && log.contains("step \"Carve\" changed"), "{log}");
    assert!(!log.contains("request_redraw"), "{log}");
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn a_notch_of_the_wheel_is_one_slice() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &ball());
    let viewer = Viewer::open(&display, &scratch, "quad");
    let over_axial = format!("mousemove --window {} 493 250", viewer.id);
    display.xdotool(&format!("{over_axial} click 4 click 4 click 4 key 2"));
    display.xdotool("click 1 key ctrl+s");
    viewer.wait_for_title("out.nii");
    let changed = differences(&ball(), &scenes::read(&scratch.path("out.nii")));
    let [lowest, highest] = [changed[0][2], changed[changed.len() - 1][2]];
    assert_eq!(lowest + highest, 2 * (scenes::DIMS[2] / 2 + 3));
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn discarding_edits_for_another_scan_gives_no_error() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &ball());
    scenes::write(&scratch, "other.nii", &ball());
    let viewer = Viewer::open(&display, &scratch, "3d");
    display.xdotool("key 2");
    viewer.drag([720, 465]);
    viewer.wait_for_title("*scan.nii");
    // A dialog dims the side panel, where nothing else changes.
    let undimmed = display.screenshot().pixel(100, 800);
    // Only the file dialog is wide enough to cover the black backdrop there.
    let shows_file_dialog = || display.screenshot().pixel(402, 230)[..3] != [0; 3];
    display.xdotool("key ctrl+o");
    Display::wait_for("the file dialog", || shows_file_dialog().then_some(()));
    display.xdotool("type other.nii");
    display.xdotool("key Return");
    // A click that came in the same slow frame as the keys would take the focus from them.
    Display::wait_for("the file dialog to go", || (!shows_file_dialog()).then_some(()));
    Display::wait_for("the other scan", || {
        // This clicks where Discard changes will be. It does nothing until that dialog shows.
        display.xdotool(&format!("mousemove --window {} 790 478 click 1", viewer.id));
        let title = display.xdotool(&format!("getwindowname {}", viewer.id));
        title.starts_with("other.nii").then_some(())
    });
    Display::wait_for("the dialog to go", || {
        (display.screenshot().pixel(100, 800) == undimmed).then_some(())
    });
    display.xdotool("key 2");
    viewer.drag([720, 465]);
    viewer.wait_for_title("*other.nii");
    let log = fs::read_to_string(scratch.path("log")).unwrap();
    assert!(!log.contains("error"), "{log}");
}
