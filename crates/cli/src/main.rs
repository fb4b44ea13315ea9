//! The `voxcarve` command.

fn main() -> std::process::ExitCode {
    voxcarve::cli::main()
}
