//! Labels above 65535.
