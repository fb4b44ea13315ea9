//! Packs the tests for a GPU machine with no Rust and no network.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::install;
use crate::shell::{Built, Run, cargo, command, empty_folder, work_path};
use crate::stage::{Stage, WHOLE_BUILD};

const SHARED: &str = "../shared";

/// The vendor-neutral loaders, which servers often lack even where they have NVIDIA's GL.
const GL_LOADERS: [&str; 5] =
    ["libEGL.so.1", "libGL.so.1", "libGLX.so.0", "libGLdispatch.so.0", "libOpenGL.so.0"];

const TIMING_SCRIPTS: [&str; 5] =
    ["apply_speed", "cucim_peer", "launch_time", "python_speed", "window_brush"];

pub fn pack(flags: &[&str]) -> Result<()> {
    let mut profile = "release";
    let mut parts = vec!["scans", "window"];
    for &flag in flags {
        match flag.split_once('=') {
            None if flag == "--dev" => profile = "dev",
            Some(("--parts", list)) => parts = list.split_terminator(',').collect(),
            _ => bail!("unknown flag {flag}"),
        }
    }
    ensure!(Path::new(SHARED).exists(), "the bundle needs the scans and tools in {SHARED}");
    install::system_packages(&[install::GL, install::C, "xz-utils"])?;

    let bundle = empty_folder("gpu-bundle".into())?;
    let programs = stage_programs(profile, &parts)?;
    let mut volumes =
        vec!["volumes/scans/ct_abdomen.nii.gz", "volumes/scans/ct_abdomen_seg.nii.gz"];
    let imports = parts.contains(&"imports").then_some("imports");
    for part in parts {
        match part {
            "scans" => volumes = vec!["volumes"],
            "imports" | "hosts" => {}
            "window" => copy_cached("window.tar.xz", "../shared/tools/pack-xvfb", "bash", &bundle)?,
            "vtk" => copy_cached("vtk.tar.xz", "crates/xtask/pack_vtk.py", "python3", &bundle)?,
            _ => bail!("unknown part {part}"),
        }
    }
    let archive = bundle.join("programs.tar.xz");
    command!("tar", "-I", "xz -T0 -6", "-cf", archive, "-C", programs, ".").run()?;
    command!("tar", "-czf", bundle.join("shared.tar.gz"), "-C", SHARED, "jobs", "peers")
        .args(volumes)
        .args(imports)
        .run()?;
    fs::copy("crates/xtask/run-on-gpu", bundle.join("run"))?;
    command!("du", "--all", "--human-readable", &bundle).run()
}

fn stage_programs(profile: &str, parts: &[&str]) -> Result<PathBuf> {
    let with_hosts = parts.contains(&"hosts");
    let selection = if with_hosts { WHOLE_BUILD } else { "test --no-run --package voxcarve-tests" };
    let built = Built::by_running(cargo(selection).args(["--profile", profile]))?;
    let stage = Stage::with_program(work_path("bundle"), built)?;
    stage.built.copy_stripped("suite", &stage.folder.join("bin/suite"))?;
    let lib = empty_folder(stage.folder.join("lib"))?;
    for loader in GL_LOADERS {
        fs::copy(Path::new("/usr/lib/x86_64-linux-gnu").join(loader), lib.join(loader))?;
    }
    let scripts = TIMING_SCRIPTS.map(|name| format!("crates/xtask/{name}.py"));
    command!("cp", "--parents", "-t", &stage.folder).args(scripts).run()?;
    if with_hosts {
        stage.add_libraries()?;
        // pytest looks for `conftest.py` as far up as the folder of `pyproject.toml`.
        let files = [
            "crates/python/conftest.py",
            "crates/python/pyproject.toml",
            "crates/python/tests",
            "docs/python.md",
        ];
        command!("cp", "-r", "--parents", "-t", &stage.folder).args(files).run()?;
    }
    Ok(stage.folder)
}

/// Adds an archive that a script takes long to make, and that never changes.
fn copy_cached(name: &str, script: &str, interpreter: &str, bundle: &Path) -> Result<()> {
    let cached = work_path(name);
    if !cached.exists() {
        println!("packing {name}, once");
        let unfinished = cached.with_extension("part");
        command!(interpreter, script, &unfinished).run()?;
        fs::rename(unfinished, &cached)?;
    }
    fs::copy(cached, bundle.join(name))?;
    Ok(())
}
