//! GPU volume editor: carve, cut, threshold and label NIfTI scans in a ray-cast view.
//!
//! This library exists for the `voxcarve` binary and its tests. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

pub mod app;
pub mod bindings;
pub mod canvas;
pub mod cli;
mod commands;
pub mod document;
mod job;
mod panels;
pub mod settings;
pub mod tools;
pub mod ui;
mod video;
pub mod views;
mod window;
pub mod workspace;
