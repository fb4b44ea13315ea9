//! Every byte of a NRRD file that is not a voxel, and what those bytes mean.

use std::sync::Arc;

use voxcarve_volume::VoxelFormat;

use super::axes::Axes;
use super::lines::{Kind, Lines};
use super::space::Space;
use super::storage::Storage;
use crate::disk::data::Padding;
use crate::disk::detached::OpenedFiles;
use crate::error::Cause;
use crate::formats::{FormatHeader, Patch};
use crate::layout::Layout;
use crate::placement::Placement;
use crate::{Header, HeaderText, Metadata};

#[derive(Clone, Debug)]
pub(crate) struct NrrdHeader {
    /// Its key/value pairs may be changed freely. Its fields may not, as the members below were
    /// parsed from them.
    pub lines: Lines,
    pub layout: Layout,
    pub(super) storage: Storage,
    pub(super) axes: Axes,
    pub(super) space: Space,
    pub(super) padding: Padding,
    /// The voxels' text, if the file stores them as text.
    pub(super) voxel_text: Option<Arc<Vec<u8>>>,
    pub(super) opened: OpenedFiles,
}

impl NrrdHeader {
    pub(super) fn parse(lines: Lines) -> Result<Self, Cause> {
        let storage = Storage::parse(&lines)?;
        let axes = Axes::parse(&lines, storage.number.voxel_type)?;
        let space = Space::parse(&lines, &axes)?;
        let format = VoxelFormat { voxel_type: axes.voxel_type, ..storage.number };
        let layout = Layout::new(axes.shape(), format, space.grid)
            .with_time_step_s(axes.time_step_s(&lines));
        layout.check_frame_count()?;
        Ok(Self {
            lines,
            layout,
            storage,
            axes,
            space,
            padding: Padding::default(),
            voxel_text: None,
            opened: OpenedFiles::default(),
        })
    }

    pub(super) fn into_header(self) -> Header {
        Header::with_original(self.layout.clone(), self)
    }
}

impl FormatHeader for NrrdHeader {
    fn metadata(&self) -> Metadata {
        let space =
            self.lines.field("space").map(|text| HeaderText { field: "space".into(), text });
        Metadata { placement: Vec::from_iter(space), ..Metadata::of_layout("NRRD", &self.layout) }
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.space.notes.clone();
        if let Some(line) = self.lines.all.iter().find(|line| line.kind == Kind::UnknownField) {
            notes.push(format!("NRRD has no field \"{}\", so it is not read", line.name()));
        }
        notes.extend(self.padding.notes());
        notes
    }

    fn placement(&self) -> Placement {
        self.space.placement.clone()
    }

    fn texts(&self) -> Vec<HeaderText> {
        self.find_texts(|_| false)
    }

    fn lacks_spacing(&self) -> bool {
        self.space.lacks_spacing
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}
