//! Exporting lines, angles and points.
