//! Cropping, padding and resampling a scan with its labels.
