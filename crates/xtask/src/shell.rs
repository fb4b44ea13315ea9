//! Running programs and moving files. Chores run in the root of the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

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
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot start {self:?}"))?;
        ensure!(status.success(), "{self:?} ended with {status}");
        Ok(())
    }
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
