//! Finds out what this machine offers, so that tests which need more show as ignored.
//!
//! A binary that is taken to a better machine runs those tests with `--include-ignored`.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    let shared = Path::new("../../shared/volumes/expected.json");
    if shared.exists() {
        println!("cargo::rerun-if-changed={}", shared.display());
    }
    // Installing a driver or an X server rewrites this file.
    if Path::new("/etc/ld.so.cache").exists() {
        println!("cargo::rerun-if-changed=/etc/ld.so.cache");
    }
    println!("cargo::rerun-if-env-changed=VOXCARVE_REQUIRE_GPU");
    println!("cargo::rerun-if-env-changed=VOXCARVE_SHARED");

    let gpu = Path::new("/dev/nvidiactl").exists() || env::var_os("VOXCARVE_REQUIRE_GPU").is_some();
    declare("has_shared", shared.exists() || env::var_os("VOXCARVE_SHARED").is_some());
    declare("has_gpu", gpu);
    declare("has_display", is_installed("Xvfb") && is_installed("xdotool"));
    declare("has_root", is_root());
    declare("has_access_lists", has_access_lists());
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n")
}

/// A file system without access lists fails the query. One with them answers that none is set.
#[cfg(target_os = "linux")]
fn has_access_lists() -> bool {
    let answers = |name| xattr::get(env::temp_dir(), name).is_ok();
    answers("system.posix_acl_access") && answers("user.any")
}

#[cfg(not(target_os = "linux"))]
fn has_access_lists() -> bool {
    false
}

fn declare(name: &str, holds: bool) {
    println!("cargo::rustc-check-cfg=cfg({name})");
    if holds {
        println!("cargo::rustc-cfg={name}");
    }
}

fn is_installed(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
