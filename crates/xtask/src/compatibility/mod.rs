//! Proves that every earlier release keeps working: its tests and examples run on today's code, and
//! all that it made public is still there.
//!
//! Each release is an archive in `tests/releases`, so that no git history is needed.

mod commands;
mod headers;
mod releases;
mod rust_api;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use self::commands::print as print_commands;
use self::releases::{RELEASES, Release};
use crate::install;
use crate::shell::{Built, Run, command, empty_folder, files_in, root, work_path};
use crate::stage::Stage;

/// What the releases' examples import. The examples bring no manifest of their own.
const EXAMPLE_IMPORTS: &str =
    "anyhow bytemuck glow png voxcarve_edit voxcarve_gl voxcarve_interop voxcarve_volume";

/// One line for each thing that users may rely on. A later version must have every line too.
type Interface = BTreeSet<String>;

pub fn check() -> Result<()> {
    let stage = Stage::build()?;
    let todays_commands = commands::interface(&stage.folder.join("bin/voxcarve"))?;
    let todays_rust = rust_api::interface(root())?;
    let todays_c = headers::interface(root())?;
    let todays_python = python_interface(root())?;
    for release in RELEASES {
        println!("release {}", release.name);
        let tree = unpack(release)?;
        ensure_kept("flags and JSON keys", &recorded_commands(release)?, &todays_commands)?;
        ensure_kept("Rust items", &rust_api::interface(&tree)?, &todays_rust)?;
        ensure_kept("C declarations", &headers::interface(&tree)?, &todays_c)?;
        ensure_kept("Python names and parameters", &python_interface(&tree)?, &todays_python)?;
        check_fixtures(&tree)?;

        apply_exemptions(release, &tree)?;
        // These replace the stage's own overlay example and C test.
        run_examples(&tree, &stage)?;
        stage.compile_c_test(Some(&tree))?;
        stage.run_c_test()?;
        stage.pytest()?.arg("crates/python/tests").current_dir(&tree).run()?;
    }
    println!("every release still works");
    Ok(())
}

fn unpack(release: &Release) -> Result<PathBuf> {
    let tree = empty_folder(work_path("release"))?;
    command!("tar", "-xf", format!("tests/releases/{}.tar.gz", release.name), "-C", &tree).run()?;
    Ok(tree)
}

fn recorded_commands(release: &Release) -> Result<Interface> {
    let path = format!("tests/releases/{}-commands.txt", release.name);
    let text = fs::read_to_string(&path).context(path)?;
    Ok(text.lines().map(str::to_owned).collect())
}

fn python_interface(tree: &Path) -> Result<Interface> {
    let python = install::python_tools()?.join("python");
    let lines = command!(python, "-B", "crates/xtask/python_interface.py")
        .env("PYTHONPATH", tree.join("crates/python/python"))
        .read()?;
    Ok(lines.lines().map(str::to_owned).collect())
}

fn ensure_kept(what: &str, released: &Interface, today: &Interface) -> Result<()> {
    ensure!(!released.is_empty(), "no {what} were found in the release");
    let lost: Vec<&str> = released.difference(today).map(String::as_str).collect();
    ensure!(lost.is_empty(), "these {what} were removed or changed:\n{}", lost.join("\n"));
    println!("{} {what} are kept", released.len());
    Ok(())
}

/// The tests open today's fixtures, so each of the release's must be among them, byte for byte.
/// A fixture may move to another crate.
fn check_fixtures(tree: &Path) -> Result<()> {
    let released = fixtures(tree)?;
    let today = fixtures(root())?;
    ensure!(!released.is_empty(), "no fixtures were found in the release");
    for fixture in &released {
        let name = fixture.file_name().unwrap_or_default();
        let namesake = today.iter().find(|path| path.file_name() == Some(name));
        let namesake = namesake.with_context(|| format!("the fixture {name:?} is gone"))?;
        ensure!(fs::read(namesake)? == fs::read(fixture)?, "{} has changed", namesake.display());
        let mention = format!("fixtures/{}\")", name.display());
        command!("grep", "-rqF", "--include=*.rs", mention, "crates", "tests")
            .run()
            .with_context(|| format!("no test includes the fixture {name:?}"))?;
    }
    println!("{} fixtures are unchanged, and tests include them", released.len());
    Ok(())
}

fn fixtures(tree: &Path) -> Result<Vec<PathBuf>> {
    let found = command!("find", tree.join("crates"), tree.join("tests"))
        .args(["-type", "f", "-path", "*/fixtures/*"])
        .read()?;
    Ok(found.lines().map(PathBuf::from).collect())
}

fn apply_exemptions(release: &Release, tree: &Path) -> Result<()> {
    for exemption in release.exemptions {
        let path = tree.join(exemption.file);
        let text = fs::read_to_string(&path)?;
        let count = text.matches(exemption.released).count();
        ensure!(count == 1, "{:?} is in {} {count} times", exemption.released, exemption.file);
        fs::write(path, text.replace(exemption.released, exemption.replacement))?;
        println!("exempt in {}: {}", exemption.file, exemption.reason);
    }
    Ok(())
}

fn run_examples(tree: &Path, stage: &Stage) -> Result<()> {
    let output = empty_folder(work_path("release-examples"))?;
    let has_gpu =
        Path::new("/dev/nvidiactl").exists() || std::env::var_os("VOXCARVE_REQUIRE_GPU").is_some();
    for package in ["edit", "interop"] {
        for source in files_in(tree.join("crates").join(package).join("examples"), "rs")? {
            let name = source.file_stem().unwrap_or_default().to_string_lossy();
            let mut rustc = rustc(&source, &stage.built)?;
            if name == "overlay" {
                // The Python tests load this library where there is a GPU.
                let library = stage.folder.join("lib/liboverlay.so");
                rustc.arg("--crate-type=cdylib").arg("-o").arg(library).run()?;
                println!("example {name}: compiled");
                continue;
            }
            let program = output.join(&*name);
            rustc.arg("-o").arg(&program).run()?;
            if package == "interop" && !has_gpu {
                println!("example {name}: compiled, but not run, as there is no NVIDIA GPU here");
            } else {
                command!(program).current_dir(&output).run()?;
                println!("example {name}: compiled and run");
            }
        }
    }
    Ok(())
}

/// Compiles one file against the workspace's build. Cargo would build every dependency again, since
/// a package of its own would choose other features.
fn rustc(source: &Path, built: &Built) -> Result<Command> {
    let mut rustc = Command::new("rustc");
    rustc.arg(source).args(["--edition=2024", "--cap-lints=allow"]);
    for name in EXAMPLE_IMPORTS.split(' ') {
        let library = built.file(name)?;
        rustc.arg(format!("--extern={name}={}", library.display()));
    }
    let dependencies = built.file("glow")?.parent().context("a library is in a folder")?;
    rustc.arg(format!("-Ldependency={}", dependencies.display()));
    Ok(rustc)
}
