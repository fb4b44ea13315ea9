//! The application, driven by synthetic input with no window, and in a real one.

mod brushes;
pub mod driver;
mod files;
mod fonts;
mod hiding;
mod label_layers;
mod labels;
mod layout;
mod odd_input;
mod opening;
mod overlays;
mod panels;
mod planes;
mod projects;
mod recovery;
mod regrid;
mod replacing;
mod review;
mod safety;
pub mod scenes;
mod screenshots;
mod tools;
mod views;
mod window;
