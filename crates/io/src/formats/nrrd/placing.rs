//! Changes to a header's axes and to where they lie.
//!
//! A derived header keeps its space and its units, so a measurement frame and the gradients that are
//! given in it stay true.

use nalgebra::Vector3;
use voxcarve_volume::Grid;

use super::derived::RANGE_FIELDS;
use super::header::NrrdHeader;
use super::lines::Lines;
use super::space::{LPS, LPS_NAME, number_text};
use super::words::{vector, words};
use crate::error::Cause;
use crate::layout::Layout;

/// What depends on how many coordinates a space has.
const SPACE_FIELDS: [&str; 4] =
    ["space dimension", "space directions", "space origin", "space units"];

impl NrrdHeader {
    /// This header for another box or grid.
    pub fn placed(&self, layout: &Layout) -> Self {
        let mut lines = self.lines.clone();
        lines.remove_fields(&RANGE_FIELDS);
        let mut spacings = self.layout.grid.spacing_mm().into_iter().zip(layout.grid.spacing_mm());
        if spacings.any(|(old, new)| (old / new - 1.0).abs() > 1e-6) {
            lines.blank_words("thicknesses", &self.axes.spatial);
        }
        let mut in_place = lines.clone();
        set_sizes(&mut in_place, &self.axes.spatial, &layout.grid);
        if let Some(coordinates) = self.space.coordinates {
            let Self { axes, space, .. } = self;
            set_vectors(&mut in_place, &axes.spatial, &layout.grid, space.scale, coordinates);
        }
        // The ends of an axis would no longer agree with its size.
        let has_ends = lines.field("axis maxs").is_some() && self.space.coordinates.is_none();
        if !has_ends && Self::with_lines(in_place.clone(), layout).is_some() {
            return self.derived(in_place, layout);
        }
        self.derived(self.in_three_dimensions(lines, &layout.grid), layout)
    }

    /// Gives `lines` three spatial axes with directions, which describe any grid.
    fn in_three_dimensions(&self, mut lines: Lines, grid: &Grid) -> Lines {
        let mut spatial = self.axes.spatial.clone();
        while spatial.len() < 3 {
            let axis = spatial[spatial.len() - 1] + 1;
            lines.insert_axis(axis);
            spatial.push(axis);
        }
        for field in ["spacings", "axis mins", "axis maxs", "units"] {
            lines.blank_words(field, &spatial);
        }
        let mut scale = self.space.scale;
        let mut coordinates = self.space.coordinates.unwrap_or_default();
        if coordinates < 3 {
            let name = match (scale.x > 0.0, scale.y > 0.0) {
                (true, true) => "right-anterior-superior",
                (false, true) => "left-anterior-superior",
                _ => LPS_NAME,
            };
            lines.remove_fields(&SPACE_FIELDS);
            if lines.field("space").is_none() {
                lines.remove_fields(&["measurement frame"]);
            }
            lines.require_version_4();
            lines.set_field("space", name);
            scale = scale.map(f64::signum);
            coordinates = 3;
        }
        set_sizes(&mut lines, &spatial, grid);
        set_vectors(&mut lines, &spatial, grid, scale, coordinates);
        lines
    }

    /// This header with three spatial axes and, if there are several layers, a first axis of them.
    pub fn with_layers(&self, count: usize) -> Self {
        let grid = self.layout.grid;
        let mut layout = self.layout.clone();
        layout.shape = grid.dims().into_iter().chain((count > 1).then_some(count)).collect();
        if self.axes.spatial.len() < 3 || self.space.coordinates.is_none() {
            let lines = self.in_three_dimensions(self.lines.clone(), &grid);
            return self.derived(lines, &self.layout).with_layers(count);
        }
        if count == self.layout.frame_count() {
            return self.clone();
        }
        let mut lines = self.lines.clone();
        self.axes.frames.iter().rev().for_each(|&axis| lines.remove_axis(axis));
        if count > 1 {
            lines.insert_axis(0);
            lines.set_word("sizes", 0, &count.to_string());
            lines.set_word("kinds", 0, "list");
        }
        if self.space.coordinates != Some(3) {
            lines.remove_fields(&SPACE_FIELDS);
            lines.remove_fields(&["measurement frame"]);
            lines.set_field("space", LPS_NAME);
            let first = usize::from(count > 1);
            let spatial = [first, first + 1, first + 2];
            set_vectors(&mut lines, &spatial, &grid, LPS, 3);
        }
        self.derived(lines, &layout)
    }

    /// This header with a voxel size that it lacked.
    pub(super) fn with_voxel_size(&self, size_mm: [f64; 3]) -> Result<Self, Cause> {
        let mut lines = self.lines.clone();
        for (coordinate, &axis) in self.axes.spatial.iter().enumerate() {
            let spacing = size_mm[coordinate] / self.space.scale[coordinate].abs();
            lines.set_word("spacings", axis, &number_text(spacing));
        }
        Self::parse(lines)
    }
}

fn set_sizes(lines: &mut Lines, spatial: &[usize], grid: &Grid) {
    for (&axis, size) in spatial.iter().zip(grid.dims()) {
        lines.set_word("sizes", axis, &size.to_string());
    }
}

/// Sets the directions and the origin. `scale` takes the header's coordinates to the grid's. A
/// vector that is already right keeps its text. Coordinates past the third are never changed.
pub(super) fn set_vectors(
    lines: &mut Lines,
    spatial: &[usize],
    grid: &Grid,
    scale: Vector3<f64>,
    coordinates: usize,
) {
    let word = |column: usize, old_word: Option<&String>| {
        let old = old_word.and_then(|word| vector(word, "").ok().flatten());
        let mut new = old.clone().unwrap_or_default();
        new.resize(coordinates, 0.0);
        for (row, number) in new.iter_mut().enumerate().take(3) {
            let wanted = grid.world_from_voxel()[(row, column)];
            if *number * scale[row] != wanted {
                *number = wanted / scale[row];
            }
        }
        match old_word.filter(|_| old.as_ref() == Some(&new)) {
            Some(word) => word.clone(),
            None => format!("({})", Vec::from_iter(new.into_iter().map(number_text)).join(",")),
        }
    };
    let directions = words(&lines.field("space directions").unwrap_or_default());
    for (column, &axis) in spatial.iter().enumerate() {
        lines.set_word("space directions", axis, &word(column, directions.get(axis)));
    }
    lines.set_field("space origin", &word(3, lines.field("space origin").as_ref()));
}
