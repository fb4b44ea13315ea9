use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A temporary folder in which the program runs, with settings and journals of its own.
pub struct Scratch(TempDir);

impl Scratch {
    /// An empty folder, removed when this is dropped.
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    /// A path in the folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder().join(name)
    }

    /// Writes a file in the folder.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::write(&path, contents).unwrap();
        path
    }

    /// The program, set to run in the folder with no display.
    pub fn voxcarve(&self) -> Command {
        let mut command = Command::new(super::binary());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::arg0(&mut command, "voxcarve");
        command.current_dir(self.folder()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env_remove("VOXCARVE_LOG");
        for variable in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            command.env(variable, self.path(".home"));
        }
        command
    }
}

/// Runs a command to its end and checks how it ended.
pub trait CommandExt {
    /// The standard output of a command that must succeed.
    fn succeeds(&mut self) -> String;

    /// The standard error of a command that must fail, without a panic or a signal.
    fn fails(&mut self) -> String;
}

impl CommandExt for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let Finished { code, stdout, stderr } = finish(self);
        assert_eq!(code, Some(0), "{self:?} failed:\n{stdout}{stderr}");
        stdout
    }

    #[track_caller]
    fn fails(&mut self) -> String {
        let Finished { code, stdout, stderr } = finish(self);
        let is_clean = code.is_some_and(|code| code != 0) && !stderr.contains("panicked");
        assert!(is_clean, "{self:?} ended with {code:?}:\n{stdout}{stderr}");
        stderr
    }
}

/// How a command ended, and what it printed.
struct Finished {
    /// `None` after a signal.
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Finished {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}
