//! Voxcarve's GLSL sources.
//!
//! Each constant is one pass, with the helpers that it uses in front. The ray caster adds the
//! version line and the definitions that choose a variant.
//!
//! This library exists for the `voxcarve` program. It has no stable API.
#![doc(hidden)]

macro_rules! joined {
    ($($file:literal),+) => {
        concat!($("#line 1\n", include_str!(concat!("../glsl/", $file))),+)
    };
}

/// The range of samples in each cell.
pub const CELL_RANGES: &str = joined!("scan.glsl", "labels.glsl", "cell_ranges.comp");

/// Which cells hold something visible.
pub const OCCUPANCY: &str =
    joined!("scan.glsl", "material.glsl", "emptiness.glsl", "cells.glsl", "occupancy.comp");

/// The distance to such a cell, along one axis.
pub const DISTANCE: &str = joined!("cells.glsl", "distance.comp");

/// The coarse volume of what stops light.
pub const BLOCKERS: &str = joined!(
    "scan.glsl",
    "material.glsl",
    "labels.glsl",
    "space.glsl",
    "cells.glsl",
    "blockers.comp"
);

/// The next level of that volume.
pub const HALVE: &str = joined!("cells.glsl", "halve.comp");

/// Rays for the composite and isosurface modes.
pub const COMPOSITE: &str = joined!(
    "scan.glsl",
    "spline.glsl",
    "material.glsl",
    "labels.glsl",
    "label_surface.glsl",
    "space.glsl",
    "ray.glsl",
    "lighting.glsl",
    "emptiness.glsl",
    "march.glsl",
    "surface.glsl",
    "probes.glsl",
    "walls.glsl",
    "colour_map.glsl",
    "faces.glsl",
    "layer.glsl",
    "wall_passing.glsl",
    "composite.glsl",
    "pixels.glsl",
    "pixel_rays.glsl",
    "cast.comp"
);

/// Rays for the maximum, minimum and average modes.
pub const PROJECTION: &str = joined!(
    "scan.glsl",
    "labels.glsl",
    "label_surface.glsl",
    "colour_map.glsl",
    "space.glsl",
    "ray.glsl",
    "tally.glsl",
    "projection.glsl",
    "pixels.glsl",
    "pixel_rays.glsl",
    "cast.comp"
);

/// A reduced draft at full size.
pub const ENLARGE: &str = joined!("pixels.glsl", "reduced.glsl", "enlarge.comp");

/// A slice.
pub const SLICE: &str = joined!(
    "scan.glsl",
    "labels.glsl",
    "colour_map.glsl",
    "pixels.glsl",
    "plane.glsl",
    "slab.glsl",
    "slice.comp"
);

/// As `joined`, after what every pass of an overlay needs.
macro_rules! overlay_pass {
    ($($file:literal),+) => {
        joined!("scan.glsl", "labels.glsl", "colour_map.glsl", "overlay.glsl", $($file),+)
    };
}

/// An overlay on a slice.
pub const OVERLAY_SLICE: &str =
    overlay_pass!("pixels.glsl", "plane.glsl", "slab.glsl", "overlay_slice.comp");

/// Which of an overlay's cells hold something visible.
pub const OVERLAY_OCCUPANCY: &str = overlay_pass!("cells.glsl", "overlay_occupancy.comp");

/// Rays to an overlay's surface.
pub const OVERLAY_SURFACE: &str = overlay_pass!(
    "space.glsl",
    "ray.glsl",
    "lighting.glsl",
    "pixels.glsl",
    "pixel_rays.glsl",
    "overlay_surface.glsl",
    "overlay_cast.comp"
);

/// Rays to an overlay's strongest value.
pub const OVERLAY_PROJECTION: &str = overlay_pass!(
    "space.glsl",
    "ray.glsl",
    "tally.glsl",
    "pixels.glsl",
    "pixel_rays.glsl",
    "overlay_projection.glsl",
    "overlay_cast.comp"
);

/// The overlays' picture over the scan's.
pub const OVERLAY_BLEND: &str = joined!("pixels.glsl", "reduced.glsl", "overlay_blend.comp");

/// The corners of a mesh's triangles. Unlike the passes above, it is a whole shader.
pub const MESH_VERTEX: &str = include_str!("../glsl/mesh.vert");

/// Their flat shading, also whole.
pub const MESH_FRAGMENT: &str = include_str!("../glsl/mesh.frag");
