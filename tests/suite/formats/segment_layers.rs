//! Files that hold several label layers.
