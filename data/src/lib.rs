//! Voxcarve's presets, label colours and example recipes.
//!
//! This library exists for the `voxcarve` program. It has no stable API.
#![doc(hidden)]

mod label_colours;
mod presets;
mod recipes;

pub use label_colours::label_colour;
pub use presets::PRESETS;
pub use recipes::{BuiltinRecipe, RECIPES};
