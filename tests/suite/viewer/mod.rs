//! The application, driven by synthetic input with no window, and in a real one.

mod brushes;
pub mod driver;
mod files;
mod panels;
mod safety;
pub mod scenes;
mod tools;
mod views;
mod window;
