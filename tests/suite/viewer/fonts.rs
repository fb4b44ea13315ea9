//! Names in scripts that the built-in fonts lack.

use std::fs;

use super::scenes;
use crate::support::{Display, Scratch};

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn a_window_with_no_system_fonts_shows_chinese_and_a_rarer_script_brings_advice() {
    let display = Display::start();
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &scenes::plates());
    scenes::write(&scratch, "labels.nii", &scenes::volume(|[x, ..]| f64::from(x < 9)));
    scratch.write("labels.names.txt", "1 255 0 0 1 1 1 \"Печень 肝脏 かんぞう 간 यकृत\"\n");

    let mut command = scratch.voxcarve();
    command.args(["scan.nii", "--labels", "labels.nii"]);
    command.env("FONTCONFIG_FILE", scratch.write("no-fonts.conf", "<fontconfig/>"));
    let _viewer = display.spawn(command.stderr(fs::File::create(scratch.path("log")).unwrap()));
    let log = Display::wait_for("the advice", || {
        fs::read_to_string(scratch.path("log")).ok().filter(|log| log.contains("fonts-noto"))
    });
    // The advice is about the first letter that is missing, so those before it were shown.
    assert!(log.contains("Some Devanagari letters show as boxes"), "{log}");
}
