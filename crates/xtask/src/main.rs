//! Test, PTX and packaging chores: `cargo xtask`.

mod bundle;
mod checks;
mod install;
mod ptx;
mod shell;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask CHORE

  test                  Install the system packages that are missing, and run the tests
  lint                  Run rustfmt, clippy, ruff and mypy
  ptx [--check]         Compile the CUDA kernels to PTX, or check that the PTX is current
  gpu-bundle [--dev] [--parts=scans,window,vtk]
                        Pack the tests into gpu-bundle/, for a GPU machine with no Rust";

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match &arguments[..] {
        ["test"] => checks::rust_tests(),
        ["lint"] => checks::lint(),
        ["ptx"] => ptx::write(),
        ["ptx", "--check"] => ptx::check(),
        ["gpu-bundle", flags @ ..] => bundle::pack(flags),
        _ => bail!("{USAGE}"),
    }
}
