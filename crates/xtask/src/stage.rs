//! Lays out the program, the C library and the Python package as they would be installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::install;
use crate::shell::{Built, Run, cargo, command, empty_folder, root, work_path};

/// All that is tested, with the features of `cargo test --workspace` so that no crate is built twice.
pub const WHOLE_BUILD: &str = "build --workspace --lib --test suite --example overlay";

pub const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

/// The name that `crates/capi/build.rs` gives the library, and that programs look for.
const SONAME: &str = "libvoxcarve_c.so.1";

/// Builds the C library for release and installs it under a prefix.
pub fn install_c(prefix: &Path) -> Result<()> {
    lay_out_c(&Built::by_running(&mut cargo("build --release --package voxcarve-capi"))?, prefix)?;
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
        let source = Path::new("crates/capi").join(file);
        let folder = prefix.join(folder);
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

/// A folder that holds the program and the libraries as they would be installed.
pub struct Stage {
    pub folder: PathBuf,
    pub built: Built,
}

impl Stage {
    /// Builds the workspace, and stages all of it.
    pub fn build() -> Result<Self> {
        install::system_packages(&[install::GL, install::C])?;
        let built = Built::by_running(&mut cargo(WHOLE_BUILD))?;
        let stage = Self::with_program(work_path("stage"), built)?;
        stage.add_libraries()?;
        Ok(stage)
    }

    /// Empties a folder, and puts the `voxcarve` program in it.
    pub fn with_program(folder: PathBuf, built: Built) -> Result<Self> {
        let folder = empty_folder(folder)?;
        built.copy_stripped("voxcarve-under-test", &folder.join("bin/voxcarve"))?;
        Ok(Self { folder, built })
    }

    /// Adds the C library and its test, the Python package and the overlay example.
    pub fn add_libraries(&self) -> Result<()> {
        let Self { folder, built } = self;
        lay_out_c(built, folder)?;
        command!("cp", "-r", "crates/python/python", folder).run()?;
        built.copy_stripped("voxcarve_native", &folder.join("python/voxcarve/_native.abi3.so"))?;
        built.copy_stripped("overlay", &folder.join("lib/liboverlay.so"))?;
        self.compile_c_test(None)
    }

    /// Compiles today's C test, or the one in a release's tree against that release's header.
    pub fn compile_c_test(&self, release_tree: Option<&Path>) -> Result<()> {
        // The library is found as its users find it. The stage is the working folder, so that no
        // flag holds a path with a space.
        let flags = command!("pkg-config", "--cflags", "--libs", "voxcarve", "egl", "opengl")
            .env("PKG_CONFIG_PATH", "lib/pkgconfig")
            .current_dir(&self.folder)
            .read()?;
        let mut compiler = Command::new("cc");
        if let Some(tree) = release_tree {
            compiler.arg("-I").arg(tree.join("crates/capi/include"));
        }
        compiler
            .arg(release_tree.unwrap_or(root()).join("crates/capi/tests/editor.c"))
            .args("-o bin/c-test -std=c99 -Wall -Wextra -Wpedantic -Werror -ldl".split(' '))
            .args(flags.split_whitespace())
            .current_dir(&self.folder)
            .run()
    }

    pub fn run_c_test(&self) -> Result<()> {
        let libraries = self.folder.join("lib");
        command!(self.folder.join("bin/c-test")).env("LD_LIBRARY_PATH", libraries).run()
    }

    /// Runs the suite's tests that compare the program with the staged package and library.
    pub fn run_tests_with_hosts(&self) -> Result<()> {
        cargo("test --locked --workspace --test suite -- --ignored with_hosts")
            .env("VOXCARVE_PYTHON", install::python_tools()?.join("python"))
            .env("PYTHONPATH", self.folder.join("python"))
            .env("LD_LIBRARY_PATH", self.folder.join("lib"))
            .run()
    }

    /// A pytest command that finds the staged program, package and libraries.
    pub fn pytest(&self) -> Result<Command> {
        self.in_stage(Command::new(install::python_tools()?.join("pytest")))
    }

    /// Makes any command that runs pytest find them.
    pub fn in_stage(&self, mut pytest: Command) -> Result<Command> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let path = [self.folder.join("bin")].into_iter().chain(std::env::split_paths(&path));
        pytest
            .args(["-q", "-rs"])
            .env("PATH", std::env::join_paths(path)?)
            .env("PYTHONPATH", self.folder.join("python"))
            .env("LD_LIBRARY_PATH", self.folder.join("lib"));
        Ok(pytest)
    }
}
