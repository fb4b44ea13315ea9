//! The application, driven by synthetic input with no window, and in a real one.

mod brushes;
pub mod driver;
mod files;
mod fonts;
mod hiding;
mod labels;
mod layout;
mod odd_input;
mod panels;
mod recovery;
mod replacing;
mod safety;
pub mod scenes;
mod screenshots;
mod tools;
mod views;
mod window;
