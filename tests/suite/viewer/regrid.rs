//! Cropping, padding and resampling, and volumes as masks.
