//! The linters and the Rust tests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::install;
use crate::shell::{Run, cargo, command, work_path};

/// The crates whose public items every release keeps.
pub const STABLE_CRATES: [&str; 4] =
    ["voxcarve-edit", "voxcarve-gl", "voxcarve-interop", "voxcarve-volume"];

pub fn lint() -> Result<()> {
    cargo("fmt --all --check").run()?;
    cargo("clippy --locked --workspace --all-targets -- --deny warnings").run()?;
    cargo("doc --locked --no-deps")
        .args(STABLE_CRATES.map(|name| format!("--package={name}")))
        .env("RUSTDOCFLAGS", "--deny warnings")
        .run()?;
    lint_fuzz_targets()?;
    let tools = install::python_tools()?;
    command!(tools.join("ruff"), "check").run()?;
    command!(tools.join("ruff"), "format", "--check").run()?;
    command!(tools.join("mypy"), "python/voxcarve").current_dir("crates/python").run()
}

/// The fuzz targets are a workspace of their own. They borrow this one's lock file and build folder
/// and leave out libFuzzer, so that little is compiled for them.
fn lint_fuzz_targets() -> Result<()> {
    fs::copy("Cargo.lock", "fuzz/Cargo.lock")?;
    cargo("fmt --check").current_dir("fuzz").run()?;
    cargo("clippy --no-default-features --target-dir ../target -- --deny warnings")
        .current_dir("fuzz")
        .run()
}

pub fn rust_tests() -> Result<()> {
    install::system_packages(&[install::GL, install::VIDEO])?;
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
