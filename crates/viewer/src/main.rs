//! The `voxcarve` command.

fn main() {}
