//! The linters and the Rust tests.

use anyhow::Result;

use crate::install;
use crate::shell::{Run, cargo, command};

/// Software GL without and with a display, and the libraries that the window loads.
pub const GL_PACKAGES: &str = "libegl1 libegl-mesa0 libgl1 libopengl0 libglx-mesa0 libgl1-mesa-dri \
    xvfb xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1";

pub fn lint() -> Result<()> {
    cargo("fmt --all --check").run()?;
    cargo("clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    let tools = install::python_tools()?;
    command!(tools.join("ruff"), "check").run()?;
    command!(tools.join("ruff"), "format", "--check").run()
}

pub fn rust_tests() -> Result<()> {
    install::system_packages(&format!("{GL_PACKAGES} ffmpeg"))?;
    cargo("test --locked --workspace --no-fail-fast").run()
}
