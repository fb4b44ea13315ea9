//! The interop crate's examples, and its refusals.

#![allow(dead_code, clippy::duplicate_mod, reason = "each example brings a `main` and `common`")]

#[path = "../../../crates/interop/examples/advect.rs"]
mod advect;
#[path = "../../../crates/interop/examples/buffer.rs"]
mod buffer;
#[path = "../../../crates/interop/examples/common/mod.rs"]
mod common;
#[path = "../../../crates/interop/examples/compose.rs"]
mod compose;
#[path = "../../../crates/interop/examples/framebuffer.rs"]
mod framebuffer;

mod examples;
mod misuse;
mod streams;
