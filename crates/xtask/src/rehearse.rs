//! Installs Voxcarve in each way that users do, outside the checkout, and uses what was installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::install;
use crate::shell::{Run, cargo, command, empty_folder, files_in, forget_own_builds, work_path};
use crate::stage::LICENCES;

const UNPUBLISHED: &str = "--exclude xtask --exclude voxcarve-tests --exclude voxcarve-python";

/// No crate whose name starts like one of these may come with the editor.
const UNWANTED: [&str; 6] = ["winit", "glutin", "egui", "nifti", "voxcarve-io", "voxcarve-raycast"];

const PYTHON_USE: &str = r#"
import importlib.metadata, importlib.resources, numpy, pathlib, sys, voxcarve
recipe = {"version": 1, "edits": [{"where": "all", "do": {"set": 2}}]}
assert voxcarve.apply(numpy.zeros((3, 4, 5), "i2"), numpy.eye(4), recipe).sum() == 120
wheel = importlib.metadata.distribution("voxcarve")
assert "-abi3-" in wheel.read_text("WHEEL")
assert "voxcarve.open" in wheel.read_text("METADATA"), "the wheel lacks its README"
for licence in map(pathlib.Path, sys.argv[1:]):
    assert wheel.read_text(f"licenses/{licence.name}") == licence.read_text(), licence.name
for data in ("py.typed", "napari/napari.yaml"):
    assert importlib.resources.files("voxcarve").joinpath(data).is_file(), data
assert wheel.entry_points.select(group="napari.manifest"), "napari would not find the plugin"
"#;

pub fn installs() -> Result<()> {
    install::system_packages(&["git", install::PYTHON])?;
    let outside = empty_folder(std::env::temp_dir().join("voxcarve-installs"))?;
    // `cargo install --git` takes a crate that it has built before to be unchanged, whatever the
    // revision, and would install the code of an earlier rehearsal.
    forget_own_builds(&work_path("installs/release"))?;
    from_packages(&outside)?;
    let repository = commit_working_tree(&outside)?;
    let url = format!("file://{}", repository.display());
    println!("installing from {url}");
    install_program(
        cargo("install --quiet --locked voxcarve --git").arg(&url),
        &outside.join("from-git"),
    )?;
    as_dependency(&outside, &url)?;
    wheel(&outside, &repository)?;
    fs::remove_dir_all(outside)?;
    println!("every install works");
    Ok(())
}

/// Shares one unoptimised build among the installs, which test what is packaged and not its speed.
fn with_shared_build(command: &mut Command) -> &mut Command {
    command
        .env("CARGO_TARGET_DIR", work_path("installs"))
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        // Packages lose the workspace's profile, and Cargo shares nothing between two profiles.
        .env("CARGO_PROFILE_RELEASE_STRIP", "true")
}

fn install_program(cargo_install: &mut Command, root: &Path) -> Result<()> {
    fs::create_dir_all(root)?;
    with_shared_build(cargo_install).arg("--root").arg(root).current_dir(root).run()?;
    for words in ["demo --size 16 -o head.nii.gz", "render head.nii.gz --size 32x32 -o head.png"] {
        command!(root.join("bin/voxcarve")).args(words.split(' ')).current_dir(root).run()?;
    }
    Ok(())
}

fn from_packages(outside: &Path) -> Result<()> {
    println!("installing from the packages");
    let packages = empty_folder(work_path("installs/package"))?;
    with_shared_build(&mut cargo(&format!(
        "package --quiet --workspace {UNPUBLISHED} --no-verify --allow-dirty"
    )))
    .run()?;
    // The unpacked packages stand in for the registry, and their build is the verification.
    let mut patches = String::from("[patch.crates-io]\n");
    for package in files_in(packages, "crate")? {
        let stem = package.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.trim_end_matches(concat!("-", env!("CARGO_PKG_VERSION")));
        let folder = empty_folder(outside.join("packages").join(name))?;
        command!("tar", "--strip-components=1", "--touch", "-xf", &package, "-C", &folder).run()?;
        for file in LICENCES.into_iter().chain(["README.md"]) {
            let is_packed = fs::read(folder.join(file)).ok() == Some(fs::read(file)?);
            ensure!(is_packed, "the package of {name} lacks {file}");
        }
        if !matches!(name, "voxcarve" | "voxcarve-capi") {
            patches += &format!("{name}.path = {folder:?}\n");
        }
    }
    fs::write(empty_folder(outside.join("packages/.cargo"))?.join("config.toml"), patches)?;
    let mut install = cargo("install --quiet --path");
    install_program(
        install.arg(outside.join("packages/voxcarve")),
        &outside.join("packages/installed"),
    )?;
    with_shared_build(&mut cargo("build --quiet --release"))
        .current_dir(outside.join("packages/voxcarve-capi"))
        .run()
}

/// A repository that holds the working tree, with any changes that are not committed yet.
fn commit_working_tree(outside: &Path) -> Result<PathBuf> {
    let repository = empty_folder(outside.join("repository"))?;
    let files =
        command!("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").read()?;
    let files = files.split_terminator('\0').filter(|file| Path::new(file).exists());
    command!("cp", "--parents", "--no-dereference", "-t", &repository).args(files).run()?;
    let commit =
        "-c user.name=xtask -c user.email= -c commit.gpgsign=false commit --quiet -m Rehearsal";
    for words in ["init --quiet", "add --all", commit] {
        command!("git", "-C", &repository).args(words.split(' ')).run()?;
    }
    Ok(repository)
}

fn as_dependency(outside: &Path, url: &str) -> Result<()> {
    println!("depending on voxcarve-edit");
    let host = outside.join("host");
    cargo("new --quiet --vcs none").arg(&host).run()?;
    fs::copy("crates/edit/examples/plain_array.rs", host.join("src/main.rs"))?;
    fs::copy("Cargo.lock", host.join("Cargo.lock"))?;
    cargo("add --quiet voxcarve-edit --git").arg(url).current_dir(&host).run()?;
    with_shared_build(&mut cargo("run --quiet --release")).current_dir(&host).run()?;
    for line in cargo("tree --prefix none").current_dir(&host).read()?.lines() {
        ensure!(!UNWANTED.iter().any(|name| line.starts_with(name)), "the editor pulls in {line}");
    }
    Ok(())
}

fn wheel(outside: &Path, repository: &Path) -> Result<()> {
    println!("installing the wheel");
    let venv = outside.join("venv");
    command!("python3", "-m", "venv", &venv).run()?;
    with_shared_build(command!(
        venv.join("bin/pip"),
        "install",
        "--quiet",
        repository.join("crates/python")
    ))
    .run()?;
    command!(venv.join("bin/python"), "-c", PYTHON_USE)
        .args(LICENCES.map(|licence| repository.join(licence)))
        .current_dir(outside)
        .run()
}
