//! The linters and the Rust tests.

use std::path::Path;

use anyhow::{Context, Result};

use crate::install;
use crate::shell::{Run, cargo, command, work_path};

/// Software GL without and with a display, and the libraries that the window loads.
pub const GL_PACKAGES: &str = "libegl1 libegl-mesa0 libgl1 libopengl0 libglx-mesa0 libgl1-mesa-dri \
    xvfb xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

pub fn lint() -> Result<()> {
    cargo("fmt --all --check").run()?;
    cargo("clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let tools = install::python_tools()?;
    command!(tools.join("ruff"), "check").run()?;
    command!(tools.join("ruff"), "format", "--check").run()?;
    command!(tools.join("mypy"), "python/voxcarve").current_dir("crates/python").run()
}

pub fn rust_tests() -> Result<()> {
    install::system_packages(&format!("{GL_PACKAGES} ffmpeg"))?;
    cargo("test --locked --workspace --no-fail-fast").run()
}

/// Type-checks the libraries and the program for Windows. Nothing is linked or run.
pub fn windows() -> Result<()> {
    const TARGET: &str = "x86_64-pc-windows-msvc";
    let mut check =
        cargo("check --locked --workspace --exclude xtask --exclude voxcarve-tests --target");
    check.arg(TARGET).env("PYO3_NO_PYTHON", "1");
    let libraries = command!("rustc", "--print", "target-libdir", "--target", TARGET).read()?;
    if !Path::new(libraries.trim()).exists() {
        let version = command!("rustc", "--version").read()?;
        let package =
            format!("rust-std-{TARGET}={}", version.split(' ').nth(1).unwrap_or_default());
        let sysroot = work_path(&package);
        if !sysroot.join("lib/rustlib").exists() {
            command!("micromamba", "create", "--yes", "--quiet", "--no-deps", "--prefix", &sysroot)
                .args(["--channel", "conda-forge", &package])
                .run()
                .with_context(|| {
                    format!("run `rustup target add {TARGET}`, or install micromamba")
                })?;
        }
        check.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", sysroot.display()));
    }
    check.run()
}
