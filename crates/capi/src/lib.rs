//! The Voxcarve volume editor as a C library. `include/voxcarve.h` is generated from this crate.
//!
//! That header is the interface. The crate has no stable Rust API.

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

/// The version of the library that is loaded, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_matches_the_source() {
        let mut config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
        config.after_includes = Some(format!(
            "\n// The version of this header.\n#define VOXCARVE_VERSION_MAJOR {}\n\
             #define VOXCARVE_VERSION_MINOR {}\n#define VOXCARVE_VERSION_PATCH {}",
            env!("CARGO_PKG_VERSION_MAJOR"),
            env!("CARGO_PKG_VERSION_MINOR"),
            env!("CARGO_PKG_VERSION_PATCH"),
        ));
        let header = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate();
        let was_rewritten = header.unwrap().write_to_file("include/voxcarve.h");
        assert!(!was_rewritten, "include/voxcarve.h was out of date; commit the new one");
    }
}
