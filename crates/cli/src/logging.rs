//! The program's log, which goes to standard error and is off unless it is asked for.

use std::env;
use std::io::Write;
use std::time::Instant;

/// Holds a level, or levels by crate, in the syntax of `env_logger`.
const FILTER_VARIABLE: &str = "VOXCARVE_LOG";

/// At `debug`, winit writes several lines for every frame, which would bury ours.
const VERBOSE_FILTER: &str = "info,voxcarve=debug";

/// Installs the logger, and logs what is running. `VOXCARVE_LOG` overrides `--verbose`.
pub(crate) fn start(is_verbose: bool) {
    let started = Instant::now();
    let by_flag = if is_verbose { VERBOSE_FILTER } else { "off" };
    let by_variable = env::var(FILTER_VARIABLE).ok().filter(|filter| !filter.is_empty());
    env_logger::Builder::new()
        .parse_filters(by_variable.as_deref().unwrap_or(by_flag))
        .format(move |out, record| {
            let seconds = started.elapsed().as_secs_f64();
            let level = record.level();
            let message = voxcarve_io::printable(record.args());
            writeln!(out, "[{seconds:8.3} {level:5} {}] {message}", record.target())
        })
        .init();
    log::info!("Voxcarve {} on {}", env!("CARGO_PKG_VERSION"), operating_system());
    log::info!("command line: {:?}", env::args_os().collect::<Vec<_>>());
}

/// The system and the processor, and on Linux the kernel's release, which also tells of WSL.
fn operating_system() -> String {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    format!("{} {} {kernel}", env::consts::OS, env::consts::ARCH).trim_end().to_owned()
}
