//! The window of the Voxcarve volume editor.
//!
//! The modules are listed from the bottom up, and a test checks that they form no cycle.
//! This library exists for the `voxcarve` binary and its tests. It has no stable API.
#![doc(hidden)]
#![allow(missing_docs)]

// Controls, keys and preferences, which know nothing of a scan.
pub mod bindings;
pub mod settings;
pub mod ui;

// What lasts from one scan to the next.
pub mod services;

// From the window's points to a scan's millimetres.
pub mod view_space;

// Which files belong together: in a project, and in the cases of a review.
pub mod project;
pub mod review;

// The state of one open scan.
pub mod scan;

// The open scan as a project, and a project or a case as an open scan.
pub mod restoring;

// Choosing a label, which tools and panels both offer.
mod label_picker;

// Work that takes several frames, such as saving.
pub mod tasks;

// What tools and panels ask of the application.
pub mod request;

// Gestures and controls that make edits.
pub mod tools;

// What the window is filled with.
mod panels;
mod views;

// One frame of the application.
pub mod app;

// The event loop and the GL context.
pub mod window;

#[cfg(test)]
mod layering;
