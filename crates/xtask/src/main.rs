//! Test, PTX and packaging chores: `cargo xtask`.

mod bundle;
mod checks;
mod compatibility;
mod hosts;
mod install;
mod ptx;
mod rehearse;
mod shell;
mod stage;

use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask CHORE

  test [rust|c|python]  Install the packages that are missing, and run all tests or one kind
  hosts                 Install PyVista, Slicer and napari, and test the Python package in them
  setup                 Only install what the tests need
  lint                  Run rustfmt, clippy, rustdoc, ruff and mypy
  compatibility         Check that every earlier release keeps working
  list-commands PROGRAM Print the flags and JSON keys of a voxcarve program, for a new release
  ptx [--check]         Compile the CUDA kernels to PTX, or check that the PTX is current
  gpu-bundle [--dev] [--parts=scans,imports,window,hosts,vtk]
                        Pack the tests into gpu-bundle/, for a GPU machine with no Rust
  install-c PREFIX      Install the C library, its header and its CMake and pkg-config files
  installs              Rehearse each way of installing, outside the checkout
  windows               Check that the workspace compiles for Windows";

fn main() -> ExitCode {
    let result = run().inspect_err(|error| eprintln!("error: {error:#}"));
    if result.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn run() -> Result<()> {
    let started_in = std::env::current_dir()?;
    std::env::set_current_dir(shell::root())?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match &arguments[..] {
        ["setup"] => install::test_tools(),
        ["test"] => {
            install::test_tools()?;
            checks::rust_tests()?;
            hosts::c_tests()?;
            hosts::python_tests(&[])
        }
        ["test", "rust"] => checks::rust_tests(),
        ["test", "c"] => hosts::c_tests(),
        ["test", "python", pytest_arguments @ ..] => hosts::python_tests(pytest_arguments),
        ["hosts", pytest_arguments @ ..] => hosts::host_tests(pytest_arguments),
        ["lint"] => checks::lint(),
        ["compatibility"] => compatibility::check(),
        ["list-commands", program] => compatibility::print_commands(&started_in.join(program)),
        ["ptx"] => ptx::write(),
        ["ptx", "--check"] => ptx::check(),
        ["gpu-bundle", flags @ ..] => bundle::pack(flags),
        ["install-c", prefix] => stage::install_c(&started_in.join(prefix)),
        ["installs"] => rehearse::installs(),
        ["windows"] => checks::windows(),
        _ => bail!("{USAGE}"),
    }
}
