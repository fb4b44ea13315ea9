//! Running programs and moving files. Chores run in the root of the checkout.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// Builds a `Command` from a program and its arguments, which may be text or paths.
macro_rules! command {
    ($program:expr $(, $argument:expr)* $(,)?) => {
        std::process::Command::new($program)$(.arg($argument))*
    };
}
pub(crate) use command;

pub trait Run {
    /// Runs to a successful end.
    fn run(&mut self) -> Result<()>;

    /// Runs to a successful end, and returns the standard output.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start {}", words(self)))?;
        ensure!(status.success(), "`{}` ended with {status}", words(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start {}", words(self)))?;
        ensure!(output.status.success(), "`{}` ended with {}", words(self), output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn words(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// A cargo command with these arguments. The variables that describe xtask's own package are
/// removed, since build scripts that watch them would run again.
pub fn cargo(words: &str) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.args(words.split_whitespace());
    for (name, _) in std::env::vars() {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// The files that a cargo build made, by the names of their targets.
pub struct Built(HashMap<String, PathBuf>);

impl Built {
    pub fn by_running(cargo: &mut Command) -> Result<Self> {
        let messages = cargo.arg("--message-format=json-render-diagnostics").read()?;
        let messages = messages.lines().flat_map(serde_json::from_str::<serde_json::Value>);
        let files = messages.filter_map(|message| {
            Some((
                message["target"]["name"].as_str()?.into(),
                message["filenames"][0].as_str()?.into(),
            ))
        });
        Ok(Self(files.collect()))
    }

    pub fn file(&self, target: &str) -> Result<&PathBuf> {
        self.0.get(target).with_context(|| format!("cargo did not build {target}"))
    }

    pub fn copy_stripped(&self, target: &str, to: &Path) -> Result<()> {
        command!("install", "-D", "--strip", self.file(target)?, to).run()
    }
}

/// Has cargo build Voxcarve's own crates again in a profile's folder, but not their dependencies.
pub fn forget_own_builds(profile_folder: &Path) -> Result<()> {
    for entry in fs::read_dir(profile_folder.join(".fingerprint")).into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("voxcarve-") {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

/// Makes a folder, or empties it.
pub fn empty_folder(path: PathBuf) -> Result<PathBuf> {
    if path.exists() {
        fs::remove_dir_all(&path)?;
    }
    fs::create_dir_all(&path)?;
    Ok(path)
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in crates/")
}

/// Where a chore keeps what it installs or builds.
pub fn work_path(name: &str) -> PathBuf {
    root().join("target/xtask").join(name)
}

/// The files of a folder that have an extension, in order.
pub fn files_in(folder: impl AsRef<Path>, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
