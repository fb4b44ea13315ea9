//! The program ends cleanly, even while the driver is still starting.

use crate::support::{Display, Scratch};

/// A missing scan ends the viewer sooner than CUDA starts. A crash at that exit is a matter of
/// timing, hence the many runs.
fn a_missing_scan_always_gives_status_1(display: Option<&Display>) {
    let scratch = Scratch::new();
    for run in 0..60 {
        let mut command = scratch.voxcarve();
        command.envs(display.map(|display| ("DISPLAY", display.name())));
        let output = command.arg("absent.nii").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "run {run}: {}: {message}", output.status);
        assert!(message.contains("error: absent.nii"), "{message}");
    }
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn an_early_error_does_not_crash_the_starting_driver() {
    a_missing_scan_always_gives_status_1(None);
}

#[test]
#[cfg_attr(not(all(has_gpu, has_display)), ignore = "needs an NVIDIA GPU, Xvfb and xdotool")]
fn an_early_error_in_a_window_does_not_crash_the_starting_driver() {
    a_missing_scan_always_gives_status_1(Some(&Display::start()));
}
