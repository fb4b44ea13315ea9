//! The Voxcarve volume editor as a C library. `include/voxcarve.h` is generated from this crate.

#![expect(unsafe_code, reason = "C passes raw pointers")]
#![expect(clippy::missing_safety_doc, reason = "the header's opening gives the one contract")]

mod editor;
mod edits;
mod status;
mod types;
mod voxels;

use std::ffi::c_char;

pub use editor::*;
pub use edits::*;
pub use status::{Status, voxcarve_last_error};
pub use types::*;
pub use voxels::*;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_matches_the_source() {
        let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
        let header = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
        let was_rewritten = header.unwrap().write_to_file("include/voxcarve.h");
        assert!(!was_rewritten, "include/voxcarve.h was out of date; commit the new one");
    }
}
