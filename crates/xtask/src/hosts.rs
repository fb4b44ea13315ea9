//! The C library and the Python package: laying them out, and testing them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::install;
use crate::shell::{Built, Run, cargo, command, empty_folder, work_path};

/// All that is tested, with the features of `cargo test --workspace` so that no crate is built twice.
pub const WHOLE_BUILD: &str = "build --workspace --lib --test suite --example overlay";

pub const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// The name that `crates/capi/build.rs` gives the library, and that programs look for.
const SONAME: &str = "libvoxcarve_c.so.1";

/// Builds the C library for release and installs it under a prefix.
pub fn install_c(prefix: &Path) -> Result<()> {
    lay_out_c(&Built::by(&mut cargo("build --release --package voxcarve-capi"))?, prefix)?;
    println!("installed the C library in {}", prefix.display());
    Ok(())
}

fn lay_out_c(built: &Built, prefix: &Path) -> Result<()> {
    for (file, folder) in [
        ("include/voxcarve.h", "include"),
        ("voxcarve.pc", "lib/pkgconfig"),
        ("cmake/VoxcarveConfig.cmake", "lib/cmake/Voxcarve"),
        ("cmake/VoxcarveConfigVersion.cmake", "lib/cmake/Voxcarve"),
    ] {
        let (source, folder) = (Path::new("crates/capi").join(file), prefix.join(folder));
        let text = fs::read_to_string(&source)?.replace("@VERSION@", env!("CARGO_PKG_VERSION"));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(source.file_name().unwrap_or_default()), text)?;
    }
    command!("install", "-D", "--mode=644", "-t", prefix.join("share/doc/voxcarve"))
        .args(LICENCES)
        .run()?;
    built.copy_stripped("voxcarve_c", &prefix.join("lib").join(SONAME))?;
    command!("ln", "--symbolic", "--force", SONAME, prefix.join("lib/libvoxcarve_c.so")).run()
}

/// Lays out the program and the libraries.
fn stage() -> Result<PathBuf> {
    install::system_packages(&[install::GL, install::C])?;
    let built = Built::by(&mut cargo(WHOLE_BUILD))?;
    let stage = empty_folder(work_path("stage"))?;
    built.copy_stripped("voxcarve-under-test", &stage.join("bin/voxcarve"))?;
    add_libraries(&built, &stage)?;
    Ok(stage)
}

/// Adds the C library and its test, the Python package and the overlay example to a folder.
pub fn add_libraries(built: &Built, stage: &Path) -> Result<()> {
    lay_out_c(built, stage)?;
    command!("cp", "-r", "crates/python/python", stage).run()?;
    built.copy_stripped("voxcarve_native", &stage.join("python/voxcarve/_native.abi3.so"))?;
    built.copy_stripped("overlay", &stage.join("lib/liboverlay.so"))?;

    // The library is found as its users find it. The stage is the working folder, so that no
    // flag holds a path with a space.
    let flags = command!("pkg-config", "--cflags", "--libs", "voxcarve", "egl", "opengl")
        .env("PKG_CONFIG_PATH", "lib/pkgconfig")
        .current_dir(stage)
        .read()?;
    command!("cc", fs::canonicalize("crates/capi/tests/editor.c")?, "-o", "bin/c-test")
        .args("-std=c99 -Wall -Wextra -Wpedantic -Werror -ldl".split(' '))
        .args(flags.split_whitespace())
        .current_dir(stage)
        .run()
}

pub fn c_tests() -> Result<()> {
    install::system_packages(&[install::VTK])?;
    let stage = stage()?;
    command!(stage.join("bin/c-test")).env("LD_LIBRARY_PATH", stage.join("lib")).run()?;

    let build = work_path("vtk-example");
    command!("cmake", "-S", "crates/capi/examples/vtk", "-B", &build)
        .args(["-Wno-dev", "--log-level=ERROR"])
        .env("CMAKE_PREFIX_PATH", &stage)
        .run()?;
    command!("cmake", "--build", &build).run()?;
    command!("xvfb-run", "--auto-servernum", build.join("carve_vtk")).run()
}

pub fn python_tests(arguments: &[&str]) -> Result<()> {
    let (tools, stage) = (install::python_tools()?, stage()?);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let path = [stage.join("bin")].into_iter().chain(std::env::split_paths(&path));
    command!(tools.join("pytest"), "-q", "-rs", "crates/python/tests", "workflows")
        .args(arguments)
        .env("PATH", std::env::join_paths(path)?)
        .env("PYTHONPATH", stage.join("python"))
        .env("LD_LIBRARY_PATH", stage.join("lib"))
        .run()
}
