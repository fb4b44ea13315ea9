//! Project files and recent files.
