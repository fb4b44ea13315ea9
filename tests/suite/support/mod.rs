//! What tests need from the machine, found at run time so that the binary can travel.
//!
//! | Variable | Meaning |
//! | --- | --- |
//! | `VOXCARVE_BIN` | The program to test, instead of the one built with the tests |
//! | `VOXCARVE_SHARED` | The folder of scans and jobs, instead of `../shared` |
//! | `VOXCARVE_REQUIRE_GPU` | Set where running without an NVIDIA GPU is a failure |
//! | `VOXCARVE_PYTHON` | A Python with the package and the C library, for `with_hosts` tests |
//! | `VOXCARVE_SCREEN` | The frame buffer file of the Xvfb on `DISPLAY`, to use that server |

mod display;
mod picture;
mod scratch;

use std::env;
use std::path::{Path, PathBuf};

pub use display::{Display, Running};
pub use picture::Picture;
pub use scratch::{CommandExt, Scratch};
use voxcarve_gl::HeadlessContext;

/// Makes the tests `NAME::cpu` and `NAME::cuda` of each `fn NAME(backend)`, whose parameter is a
/// `Backend` or a `String`. Attributes before a name go on both.
macro_rules! on_each_backend {
    ($($(#[$attribute:meta])* $name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            $(#[$attribute])*
            fn cpu() {
                super::$name("cpu".parse().unwrap());
            }

            #[test]
            #[allow(unused_attributes, reason = "there may be two reasons to ignore it")]
            #[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
            $(#[$attribute])*
            fn cuda() {
                super::$name("cuda".parse().unwrap());
            }
        }
    )+};
}

/// The `voxcarve` program.
pub fn binary() -> PathBuf {
    env::var_os("VOXCARVE_BIN")
        .map_or_else(|| env!("CARGO_BIN_EXE_voxcarve-under-test").into(), PathBuf::from)
}

/// A file or folder of the shared material, which must exist.
pub fn shared(relative: impl AsRef<Path>) -> PathBuf {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let folder = env::var_os("VOXCARVE_SHARED").map_or_else(beside_checkout, PathBuf::from);
    let path = folder.join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// Whether `auto` must choose CUDA here.
pub fn gpu_required() -> bool {
    env::var_os("VOXCARVE_REQUIRE_GPU").is_some()
}

/// A GL context, current on this thread. Make it first, so that it is dropped last.
pub fn headless() -> HeadlessContext {
    HeadlessContext::new().expect("headless GL works; `cargo xtask test` installs Mesa")
}
