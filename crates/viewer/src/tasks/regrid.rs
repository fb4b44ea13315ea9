//! Cropping, padding and resampling the scan with its labels.
