//! Every byte of a NRRD file that is not a voxel, and what those bytes mean.

use std::sync::Arc;

use voxcarve_volume::{Scaling, VoxelFormat};

use super::axes::Axes;
use super::lines::{Kind, Lines};
use super::space::Space;
use super::storage::Storage;
use crate::disk::detached::OpenedFiles;
use crate::disk::gzip::TRAILING_BYTES_NOTE;
use crate::error::Cause;
use crate::formats::{FormatHeader, Patch};
use crate::layout::Layout;
use crate::placement::Placement;
use crate::{Header, HeaderText, Metadata};

#[derive(Clone, Debug)]
pub(crate) struct NrrdHeader {
    /// Its keys and their values may be changed at will. Its fields say what the rest does.
    pub lines: Lines,
    pub layout: Layout,
    pub(super) storage: Storage,
    pub(super) axes: Axes,
    pub(super) space: Space,
    pub(super) padding: Padding,
    /// The voxels as the file spelled them, if they are text.
    pub(super) spelled: Option<Arc<Vec<u8>>>,
    pub(super) opened: Option<OpenedFiles>,
    /// Whether it names data files that no save replaces.
    pub(super) has_read_only_data: bool,
}

/// The bytes that readers pass over.
#[derive(Clone, Debug, Default)]
pub(super) struct Padding {
    /// What follows the blank line in a detached header.
    pub after_header: Vec<u8>,
    /// These precede any compressed data.
    pub skipped_lines: Vec<u8>,
    /// These are compressed with the voxels.
    pub skipped_bytes: Vec<u8>,
    pub after_voxels: Vec<u8>,
    /// Whether bytes that are not gzip followed the compressed data.
    pub had_trailing_bytes: bool,
}

impl NrrdHeader {
    pub(super) fn parse(lines: Lines) -> Result<Self, Cause> {
        let storage = Storage::parse(&lines)?;
        let axes = Axes::parse(&lines, storage.number.voxel_type)?;
        let space = Space::parse(&lines, &axes)?;
        let layout = Layout {
            shape: axes.shape(),
            format: VoxelFormat { voxel_type: axes.voxel_type, ..storage.number },
            grid: space.grid,
            scaling: Scaling::IDENTITY,
        };
        layout.check_frame_count()?;
        Ok(Self {
            lines,
            layout,
            storage,
            axes,
            space,
            padding: Padding::default(),
            spelled: None,
            opened: None,
            has_read_only_data: false,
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
        if self.has_read_only_data {
            let note = "its voxels are in several files or outside its folder, so a save leaves those \
                        as they are and writes a new data file";
            notes.push(note.to_owned());
        }
        let extra = &self.padding.after_voxels;
        if !extra.trim_ascii().is_empty() {
            let count = extra.len();
            notes.push(format!("{count} bytes follow its voxels; they are not shown or edited"));
        }
        if self.padding.had_trailing_bytes {
            notes.push(TRAILING_BYTES_NOTE.to_owned());
        }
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
