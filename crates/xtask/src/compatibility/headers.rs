//! The declarations of the C header. The C test alone would miss those that it does not use.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Interface;

pub fn interface(tree: &Path) -> Result<Interface> {
    Ok(declarations(&fs::read_to_string(tree.join("crates/capi/include/voxcarve.h"))?))
}

/// A line for each function and each whole struct. An enum may grow, so each value gets a line.
fn declarations(header: &str) -> Interface {
    let mut interface = Interface::new();
    // cbindgen puts a blank line after each item.
    for item in header.split("\n\n") {
        let lines = item.lines().map(str::trim).filter(|line| !line.starts_with(['/', '#']));
        let (enum_values, others): (Vec<_>, Vec<_>) =
            lines.partition(|line| line.starts_with("VOXCARVE_"));
        interface.extend(enum_values.into_iter().map(str::to_owned));
        if !others.is_empty() {
            interface.insert(others.join(" "));
        }
    }
    interface
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_enum_may_grow_but_a_struct_may_not() {
        let header = "enum E {\n  VOXCARVE_A = 0,\n};\n\n// A pair.\nstruct S {\n  int a;\n};\n";
        let survives = |from: &str, to: &str| {
            declarations(header).is_subset(&declarations(&header.replace(from, to)))
        };
        assert!(survives("A pair", "Another comment"));
        assert!(survives("= 0,", "= 0,\n  VOXCARVE_B = 1,"));
        assert!(!survives("= 0,", "= 1,"));
        assert!(!survives("int a;", "int a;\n  int b;"));
    }
}
