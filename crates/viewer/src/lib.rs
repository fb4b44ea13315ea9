//! GPU volume editor: carve, cut, threshold and label NIfTI scans in a ray-cast view.
