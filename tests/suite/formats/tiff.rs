//! TIFF stacks.
