//! `voxcarve convert`, and volumes that recipes name.
