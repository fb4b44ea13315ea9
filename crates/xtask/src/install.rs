//! Installs what the chores need and the machine lacks.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{Run, command, work_path};

/// Software GL without and with a display, and the libraries that the window loads.
pub const GL: &str = "libegl1 libegl-mesa0 libgl1 libopengl0 libglx-mesa0 libgl1-mesa-dri xvfb \
    xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";
pub const VIDEO: &str = "ffmpeg";
pub const C: &str = "gcc pkgconf libegl-dev libopengl-dev";
pub const VTK: &str = "cmake make g++ libvtk9-dev";
/// What Qt loads for a window on X.
pub const QT: &str = "libdbus-1-3 libfontconfig1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 \
    libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core";
pub const PYTHON: &str = "python3-venv";

/// Installs all that the tests need. Doing so first saves a build, since the suite is rebuilt
/// whenever a library is installed.
pub fn test_tools() -> Result<()> {
    system_packages(&[GL, VIDEO, C, VTK, PYTHON])?;
    python_tools().map(drop)
}

/// Installs those of the named Debian packages that are missing, through sudo if need be.
pub fn system_packages(groups: &[&str]) -> Result<()> {
    let _turn = wait_for_turn("system-packages")?;
    let names = groups.join(" ");
    let format = "--showformat=${Package} ${db:Status-Status}\n";
    let Ok(states) = command!("dpkg-query", "--show", format).read() else {
        println!("this is not Debian; install the equivalents of these yourself: {names}");
        return Ok(());
    };
    let is_installed = |name: &&str| states.lines().any(|line| line == format!("{name} installed"));
    let missing: Vec<&str> = names.split_whitespace().filter(|name| !is_installed(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    println!("installing system packages: {}", missing.join(" "));
    let launcher = if command!("id", "-u").read()?.trim() == "0" { "env" } else { "sudo" };
    let apt = |verb| {
        let mut apt = std::process::Command::new(launcher);
        apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", verb]);
        apt
    };
    apt("update").run()?;
    apt("install").arg("--no-install-recommends").args(missing).run()
}

/// The `bin` folder of a virtual environment that holds the Python tools and test dependencies.
pub fn python_tools() -> Result<PathBuf> {
    python_environment("venv", "crates/xtask/requirements.txt")
}

/// The same for one that holds PyVista, Slicer and napari.
pub fn python_hosts() -> Result<PathBuf> {
    python_environment("hosts-venv", "crates/xtask/host-requirements.txt")
}

fn python_environment(name: &str, requirements: &str) -> Result<PathBuf> {
    let _turn = wait_for_turn(name)?;
    let venv = work_path(name);
    let wanted = fs::read(requirements)?;
    let installed = venv.join("requirements.txt");
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        system_packages(&[PYTHON])?;
        println!("installing {requirements} in {}", venv.display());
        command!("python3", "-m", "venv", &venv).run()?;
        // uv unpacks these gigabytes in a fraction of pip's time.
        command!(venv.join("bin/pip"), "install", "--quiet", "uv").run()?;
        command!(venv.join("bin/uv"), "pip", "install", "--quiet", "--requirement", requirements)
            .env("VIRTUAL_ENV", &venv)
            .run()?;
        fs::write(installed, wanted)?;
    }
    Ok(venv.join("bin"))
}

/// Keeps chores that run at once from installing the same thing at once, until it is dropped.
fn wait_for_turn(name: &str) -> Result<fs::File> {
    fs::create_dir_all(work_path(""))?;
    let file = fs::File::create(work_path(&format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}
