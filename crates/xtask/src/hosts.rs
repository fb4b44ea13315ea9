//! Tests the C library and the Python package, alone and in their hosts.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::install;
use crate::shell::{Run, command, files_in, work_path};
use crate::stage::Stage;

const PYTHON_TESTS: &str = "crates/python/tests";

pub fn c_tests() -> Result<()> {
    install::system_packages(&[install::VTK])?;
    let stage = Stage::build()?;
    stage.run_c_test()?;

    let build = work_path("vtk-example");
    command!("cmake", "-S", "crates/capi/examples/vtk", "-B", &build)
        .args(["-Wno-dev", "--log-level=ERROR"])
        .env("CMAKE_PREFIX_PATH", &stage.folder)
        .run()?;
    command!("cmake", "--build", &build).run()?;
    command!("xvfb-run", "--auto-servernum", build.join("carve_vtk")).run()
}

pub fn python_tests(arguments: &[&str]) -> Result<()> {
    let stage = Stage::build()?;
    let mut all = stage.pytest()?;
    all.args([PYTHON_TESTS, "tests/readers", "workflows"]);
    // Arguments choose among the Python tests.
    if !arguments.is_empty() {
        return all.args(arguments).run();
    }
    all.arg("--ignore-glob=*/test_vtk*").run()?;
    // NVIDIA gives VTK the GL 3.2 that it asks for, where Mesa would give 4.5. Pictures need more.
    let is_of_vtk = |file: &PathBuf| file.to_string_lossy().contains("test_vtk");
    let of_vtk = files_in(PYTHON_TESTS, "py")?.into_iter().filter(is_of_vtk);
    stage.pytest()?.args(of_vtk).env("MESA_GL_VERSION_OVERRIDE", "3.2").run()?;
    stage.run_tests_with_hosts()
}

/// Runs the package in PyVista, Slicer and napari, in real windows.
pub fn host_tests(arguments: &[&str]) -> Result<()> {
    install::system_packages(&[install::GL, install::QT])?;
    let stage = Stage::build()?;
    // Qt and VTK each want the process's windows to themselves.
    for tests in ["test_pyvista.py", "test_slicer.py", "test_napari.py"] {
        let mut pytest = Command::new("xvfb-run");
        pytest.args(["--auto-servernum", "--server-args=-screen 0 1440x900x24"]);
        pytest.arg(install::python_hosts()?.join("pytest"));
        // napari's own pytest plugin would load it for the other hosts too.
        pytest.env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
        let tests = Path::new("crates/python/host_tests").join(tests);
        stage.in_stage(pytest)?.arg(tests).args(arguments).run()?;
    }
    Ok(())
}
