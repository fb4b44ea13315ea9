//! Voxcarve's presets, label colours and example recipes.
