//! Everything that runs end to end or needs GL, CUDA or real scans, as one binary that can be
//! taken to another machine.

#![allow(unsafe_code, reason = "tests play the host, which calls GL, CUDA and C")]

#[macro_use]
mod support;

mod diagnostics;
mod document;
mod editor;
mod embedding;
mod exits;
mod files;
mod formats;
mod front_ends;
mod interop;
mod machine;
mod memory;
mod render;
mod shapes;
mod video;
mod viewer;
mod wide_types;
