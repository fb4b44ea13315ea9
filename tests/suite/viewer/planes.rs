//! Turned slices, slabs and measurements.
