//! Voxcarve's GLSL sources.
