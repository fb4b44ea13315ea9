//! Tells the linker how programs are to load the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // The number is that of the binary interface, which releases only add to.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libvoxcarve_c.so.1");
        // Worker threads outlive every editor, so `dlclose` must leave their code in place.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
