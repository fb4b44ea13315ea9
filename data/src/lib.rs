//! Voxcarve's presets, label colours and example recipes.

mod presets;

pub use presets::PRESETS;
