//! The few controls that every panel is built from, so that all of them line up.

mod controls;
mod dialogs;
mod number_text;
mod numbers;

pub use self::controls::*;
pub use self::dialogs::{close_button, dialog_buttons, modal, take_key};
pub use self::number_text::{count, finite, rounded, voxel_value};
pub use self::numbers::*;
