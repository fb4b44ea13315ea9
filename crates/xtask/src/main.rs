//! Test, PTX and packaging chores: `cargo xtask`.

mod ptx;
mod shell;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask CHORE

  ptx [--check]    Compile kernels/*.cu to kernels/ptx, or check that those files are current";

fn main() -> Result<()> {
    std::env::set_current_dir(shell::root())?;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["ptx"] => ptx::write(),
        ["ptx", "--check"] => ptx::check(),
        _ => bail!("{USAGE}"),
    }
}
