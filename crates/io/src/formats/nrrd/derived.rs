//! New headers, and those derived from an opened one by changing only the fields that they must.

use voxcarve_volume::{Progress, VoxelFormat};

use super::Nrrd;
use super::axes::numbers_of;
use super::header::NrrdHeader;
use super::lines::{Kind, Lines};
use super::placing::set_vectors;
use super::space::{LPS, LPS_NAME, number_text};
use super::storage::set_number_format;
use crate::Header;
use crate::disk::data::Voxels;
use crate::error::Cause;
use crate::formats::{Format, Patch};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// What a header says of the values of voxels that it no longer has.
pub(super) const RANGE_FIELDS: [&str; 2] = ["min", "max"];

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
        if let Some(seconds) = layout.step_between_frames_s() {
            lines.set_word("spacings", first + 3, &number_text(seconds));
            lines.set_word("units", first + 3, "\"s\"");
        }
        lines.set_field("encoding", "gzip");
        let header = Self::parse(lines).expect("NRRD can describe every layout");
        Self { layout: layout.clone(), ..header }
    }

    /// A header of these lines, if they describe `layout`.
    pub(super) fn with_lines(lines: Lines, layout: &Layout) -> Option<Self> {
        let parsed = Self::parse(lines).ok()?;
        let own = &parsed.layout;
        let own_from_wanted = own.grid.voxel_from_world() * layout.grid.world_from_voxel();
        let fits = own.grid.dims() == layout.grid.dims()
            && own.frame_count() == layout.frame_count()
            && own.format.voxel_type == layout.format.voxel_type
            && own_from_wanted.is_identity(1e-7);
        fits.then(|| Self { layout: layout.clone(), ..parsed })
    }

    /// This header with other lines or, if those do not describe `layout`, a new header with the same
    /// keys and values.
    pub(super) fn derived(&self, lines: Lines, layout: &Layout) -> Self {
        let Some(mut header) = Self::with_lines(lines, layout) else {
            let mut new = Self::new(layout);
            let pairs = self.lines.all.iter().filter(|line| line.kind == Kind::Pair);
            new.lines.add_pairs(new.lines.all.len(), pairs.cloned().collect());
            return new;
        };
        header.opened = self.opened.clone();
        header.opened.mark_rearranged();
        // What was skipped is often another format's header, which would now be untrue.
        header.padding = self.padding.clone();
        header.drop_padding();
        header
    }

    pub(super) fn drop_padding(&mut self) {
        self.opened.drop_padding(&mut self.padding);
        self.lines.remove_fields(&["line skip", "byte skip"]);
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
        Self::with_lines(lines, layout).unwrap_or_else(|| Self::new(layout))
    }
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
