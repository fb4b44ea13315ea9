//! GPU volume editor: carve, cut, threshold and label NIfTI scans in a ray-cast view.
//!
//! This library exists for the `voxcarve` binary and its tests. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

pub mod cli;
mod commands;
mod logging;
mod numbers;
mod outputs;
mod reading;
