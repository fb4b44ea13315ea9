//! New headers, and those derived from an opened one by changing only the fields that they must.
//!
//! A derived header keeps its space and its units, so a measurement frame and the gradients that are
//! given in it stay true.

use nalgebra::Vector3;
use voxcarve_volume::{Grid, Progress, VoxelFormat};

use super::axes::{self, numbers_of};
use super::header::{NrrdHeader, Padding};
use super::lines::{Kind, Lines};
use super::space::{LPS, LPS_NAME, number_text};
use super::storage::set_number_format;
use super::{Nrrd, Voxels};
use crate::Header;
use crate::error::Cause;
use crate::formats::{Format, Patch};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// What a header says of the values of voxels that it no longer has.
const RANGE_FIELDS: [&str; 2] = ["min", "max"];

/// What depends on how many coordinates a space has.
const SPACE_FIELDS: [&str; 4] =
    ["space dimension", "space directions", "space origin", "space units"];

/// All that labels keep of their scan's header.
const GEOMETRY_FIELDS: [&str; 14] = [
    "type",
    "dimension",
    "sizes",
    "kinds",
    "space",
    "space dimension",
    "space directions",
    "space origin",
    "space units",
    "spacings",
    "axis mins",
    "axis maxs",
    "centerings",
    "units",
];

impl NrrdHeader {
    /// A header as Slicer and ITK write them, with any frames along a last axis.
    pub fn new(layout: &Layout) -> Self {
        let (voxel_type, components) = numbers_of(layout.format.voxel_type);
        let grid_axes = layout.grid.dims().map(|size| (size, "domain"));
        let frames = (layout.frame_count() > 1).then(|| (layout.frame_count(), "list"));
        let axes = Vec::from_iter(components.into_iter().chain(grid_axes).chain(frames));
        let sizes = Vec::from_iter(axes.iter().map(|(size, _)| size.to_string()));
        let kinds = Vec::from_iter(axes.iter().map(|(_, kind)| *kind));
        let first = usize::from(components.is_some());

        let mut lines = Lines::new();
        set_number_format(&mut lines, VoxelFormat { voxel_type, ..layout.format });
        lines.set_field("dimension", &axes.len().to_string());
        lines.set_field("space", LPS_NAME);
        lines.set_field("sizes", &sizes.join(" "));
        lines.set_field("kinds", &kinds.join(" "));
        let spatial = [first, first + 1, first + 2];
        set_vectors(&mut lines, &spatial, &layout.grid, LPS, 3);
        lines.set_field("encoding", "gzip");
        let header = Self::parse(lines).expect("NRRD can describe every layout");
        Self { layout: layout.clone(), ..header }
    }

    /// This header with other lines, if they describe `layout`.
    fn with_lines(&self, lines: Lines, layout: &Layout) -> Option<Self> {
        let parsed = Self::parse(lines).ok()?;
        let own = &parsed.layout;
        let own_from_wanted = own.grid.voxel_from_world() * layout.grid.world_from_voxel();
        let fits = own.grid.dims() == layout.grid.dims()
            && own.frame_count() == layout.frame_count()
            && own.format.voxel_type == layout.format.voxel_type
            && own_from_wanted.is_identity(1e-7);
        fits.then(|| Self {
            layout: layout.clone(),
            padding: self.padding.clone(),
            opened: self.opened.clone(),
            ..parsed
        })
    }

    /// As [`Self::with_lines`], or else a new header with the same keys and values.
    fn derived(&self, lines: Lines, layout: &Layout) -> Self {
        let mut header = self.with_lines(lines, layout).unwrap_or_else(|| {
            let mut new = Self::new(layout);
            let pairs = self.lines.all.iter().filter(|line| line.kind == Kind::Pair);
            new.lines.add_pairs(new.lines.all.len(), pairs.cloned().collect());
            new
        });
        // What was skipped is often another format's header, which would now be untrue.
        header.drop_padding();
        header
    }

    pub(super) fn drop_padding(&mut self) {
        let padding = std::mem::take(&mut self.padding);
        // A data file with more than voxels in it serves another program too, and must stay whole.
        if !(padding.skipped_lines.is_empty() && padding.skipped_bytes.is_empty()) {
            self.opened = None;
        }
        self.lines.remove_fields(&["line skip", "byte skip"]);
    }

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
        if !has_ends && self.with_lines(in_place.clone(), layout).is_some() {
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

    /// This header for voxels of another type.
    pub fn with_type(&self, layout: &Layout) -> Self {
        let mut lines = self.lines.clone();
        let (voxel_type, _) = numbers_of(layout.format.voxel_type);
        set_number_format(&mut lines, VoxelFormat { voxel_type, ..layout.format });
        lines.remove_fields(&RANGE_FIELDS);
        lines.remove_fields(&["old min", "old max"]);
        self.derived(lines, layout)
    }

    /// A compressed header for one frame, with this one's geometry and nothing else.
    pub fn with_geometry_only(&self, layout: &Layout) -> Self {
        // ITK refuses a space with more coordinates than the file has axes.
        if self.space.coordinates.is_some_and(|coordinates| coordinates > 3) {
            return Self::new(layout);
        }
        let mut lines = self.lines.clone();
        lines.all.retain(|line| match line.kind {
            Kind::Field(name) => GEOMETRY_FIELDS.contains(&name),
            kind => kind == Kind::Magic,
        });
        let axes = 0..self.axes.sizes.len();
        for axis in axes.rev().filter(|axis| !self.axes.spatial.contains(axis)) {
            lines.remove_axis(axis);
        }
        set_number_format(&mut lines, layout.format);
        lines.set_field("encoding", "gzip");
        let mut header = self.with_lines(lines, layout).unwrap_or_else(|| Self::new(layout));
        header.padding = Padding::default();
        header.opened = None;
        header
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
/// vector that is right already keeps its text, and any keeps its coordinates past the third.
fn set_vectors(
    lines: &mut Lines,
    spatial: &[usize],
    grid: &Grid,
    scale: Vector3<f64>,
    coordinates: usize,
) {
    let word = |column: usize, old_word: Option<&String>| {
        let old = old_word.and_then(|word| axes::vector(word, "").ok().flatten());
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
    let directions = axes::words(&lines.field("space directions").unwrap_or_default());
    for (column, &axis) in spatial.iter().enumerate() {
        lines.set_word("space directions", axis, &word(column, directions.get(axis)));
    }
    lines.set_field("space origin", &word(3, lines.field("space origin").as_ref()));
}

impl Patch for NrrdHeader {
    fn format(&self) -> &'static dyn Format {
        &Nrrd
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        self.write(&files.header, Voxels::Streamed(voxels), progress)
    }

    fn without_text(&self) -> Header {
        let mut header = self.clone();
        header.clear_text(|_| false);
        header.into_header()
    }

    fn reframed(&self, layout: Layout, _: [isize; 3]) -> Header {
        self.placed(&layout).into_header()
    }

    fn regridded(&self, layout: Layout) -> Header {
        self.placed(&layout).into_header()
    }

    fn retyped(&self, layout: Layout) -> Header {
        self.with_type(&layout).into_header()
    }

    fn for_labels(&self, layout: Layout) -> Header {
        self.with_geometry_only(&layout).into_header()
    }
}
