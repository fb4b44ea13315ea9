//! What all commands share: exit statuses, output and common arguments.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use voxcarve_edit::{Backend, WarmUpGuard};
use voxcarve_io::{LabelFit, printable};
use voxcarve_volume::Progress;

use crate::commands::{Command, refusal, view};
use crate::logging;

/// Carve, cut, threshold and label scans. With no command, opens the viewer.
#[derive(Parser)]
#[command(name = "voxcarve", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::Args,
    /// Log what the program and the drivers do, on standard error
    #[arg(long, global = true, help_heading = "Log")]
    verbose: bool,
}

impl Cli {
    /// Parses this process's arguments, or exits with a message.
    fn from_process() -> Self {
        let mut arguments: Vec<OsString> = std::env::args_os().collect();
        // After any flag, clap would take a command's name for the viewer's FILE.
        let starts_with_verbose = arguments.get(1).is_some_and(|first| first == "--verbose");
        if starts_with_verbose {
            arguments.remove(1);
        }
        let mut cli = Self::try_parse_from(&arguments).unwrap_or_else(|error| {
            // clap quotes what it was given, and would pass an escape sequence on to the terminal.
            let is_printable =
                |word: &OsString| printable(word.display()) == word.to_string_lossy();
            if !error.use_stderr() || arguments.iter().all(is_printable) {
                error.exit();
            }
            let _ = write!(stderr(), "{}", printable(error));
            std::process::exit(2)
        });
        cli.verbose |= starts_with_verbose;
        cli
    }
}

/// Arguments that parse but make no sense together. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    // The process must not end, even by a panic, while a thread is starting CUDA.
    let _warm_up = WarmUpGuard;
    let Cli { command, view, verbose } = Cli::from_process();
    logging::start(verbose);
    match command.map_or_else(|| view::run(view), Command::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

/// Prints a failure and its causes on standard error.
pub fn report(error: &anyhow::Error) {
    let _ = writeln!(stderr(), "error: {}", printable(refusal::describe(error)));
}

/// Prints a remark that is not an error on standard error.
pub fn note(text: impl Display) {
    let _ = writeln!(stderr(), "note: {}", printable(text));
}

/// Prints a result on standard output. It is not an error if the reader has closed the pipe, as
/// `head` does.
pub fn print(result: impl Display) -> Result<()> {
    match writeln!(stdout(), "{}", printable(result)) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a result as JSON.
pub fn print_json(result: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(result)?)
}

/// Three decimals, unless they would hide a small value or spell out a huge one that is not exact.
pub fn readable(value: f64) -> String {
    let is_exact_integer = value.fract() == 0.0 && value.abs() < 2_f64.powi(53);
    if is_exact_integer || (0.01..1e9).contains(&value.abs()) {
        format!("{value:.3}")
    } else {
        format!("{value:.3e}")
    }
}

/// Does slow work, showing its progress on standard error if that is a terminal.
pub fn with_progress_bar<T>(title: &str, work: impl FnOnce(&Progress) -> T) -> T {
    const STEPS: f32 = 1000.0;
    let progress = &Progress::default();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%");
    let bar = ProgressBar::new(STEPS as u64).with_style(style.expect("the template is valid"));
    if bar.is_hidden() {
        return work(progress);
    }
    thread::scope(|scope| {
        // The sender is dropped when the work ends, which stops the thread that draws the bar.
        let (_sender, done) = channel::<()>();
        // The work goes on without a bar if there is no thread for one.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            while done.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(title.to_owned());
                bar.set_position((progress.fraction() * STEPS) as u64);
            }
            bar.finish_and_clear();
        });
        work(progress)
    })
}

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct BackendArg {
    /// Where edits run; cuda fails rather than fall back
    #[arg(long, value_name = "auto|cuda|cpu", default_value_t)]
    pub backend: Backend,
}

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct FrameArg {
    /// The frame of a 4D scan, counted from 0 over dimensions 4 and up
    #[arg(long, value_name = "N")]
    pub frame: Option<usize>,
}

impl FrameArg {
    /// The frame asked for, or the first.
    pub fn or_first(self) -> usize {
        self.frame.unwrap_or(0)
    }
}

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct LabelFitArg {
    /// Resample labels that are on another grid, by nearest neighbour
    #[arg(long, requires = "labels", conflicts_with = "labels_by_index")]
    resample_labels: bool,
    /// Match labels that have the scan's shape voxel for voxel, wherever their header puts them
    #[arg(long, requires = "labels")]
    labels_by_index: bool,
}

impl LabelFitArg {
    pub fn fit(self) -> LabelFit {
        match self {
            Self { resample_labels: true, .. } => LabelFit::Resample,
            Self { labels_by_index: true, .. } => LabelFit::ByIndex,
            _ => LabelFit::AsTheyLie,
        }
    }
}
