//! The application, from launch to the last frame. It needs a GL context but no window.

mod application;
mod commands;
mod keyboard;
mod launch;
mod loaded_scan;
mod program;
mod session;
mod upkeep;

pub use self::application::App;
pub use self::launch::{Launch, LaunchOptions};
pub use self::program::Program;
