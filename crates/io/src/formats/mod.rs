//! The file formats of scans, and the traits that they stand behind.
//!
//! A format is one module here and one line in [`FORMATS`]. It has up to four abilities:
//!
//! - Every format is read, through [`Format::open`] and [`VoxelReader`].
//! - With [`WriteNew`], any scan can be saved in it.
//! - With [`Patch`], a scan that was opened from it is saved with the header that it came with.
//! - With [`WriteSegmentation`], label layers are saved in it with their names and colours.

pub(crate) mod dicom;
mod dicom_seg;
mod metaimage;
mod mgh;
mod nifti;
mod nrrd;
mod seg_nrrd;
pub(crate) mod segmentation;
mod slices;
mod tiff;

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crc32fast::Hasher;
use voxcarve_volume::{ByteOrder, Progress, VoxelType};

use self::segmentation::{SegmentLayer, WriteSegmentation};
use crate::HeaderLabel;
use crate::error::{Cause, Result};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::placement::Placement;
use crate::saving::VoxelsToSave;
use crate::{Extension, Header, HeaderText, Metadata, ReadOptions};

pub(crate) const DICOM: &dyn Format = &dicom::Dicom;
pub(crate) const TIFF: &dyn Format = &tiff::Tiff;

/// Every format, most usual first.
pub(crate) const FORMATS: &[&dyn Format] = &[
    &nifti::Nifti,
    &nrrd::Nrrd,
    &seg_nrrd::SegNrrd,
    &metaimage::MetaImage,
    &mgh::Mgh,
    &dicom_seg::DicomSeg,
    DICOM,
    TIFF,
];

/// A file format that scans can be opened from.
pub(crate) trait Format {
    /// What messages call it. No two formats have the same name.
    fn name(&self) -> &'static str;

    /// The endings of its files' names, in lower case with the first dot, most usual first.
    fn endings(&self) -> &'static [&'static str];

    /// The files that a name with one of its endings stands for. They need not exist.
    fn files(&self, path: &Path) -> ScanFiles {
        ScanFiles::single(path)
    }

    /// The data files that the header at `path` names now, wherever they lie.
    fn data_files(&self, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Reads the header. If the file is in another format, it fails with a cause for which
    /// [`Error::is_other_format`](crate::Error::is_other_format) holds, and the next format is tried.
    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>>;

    /// `None` if the format is read-only.
    fn writer(&self) -> Option<&dyn WriteNew> {
        None
    }

    /// `None` unless the format stores segments.
    fn segmentation_writer(&self) -> Option<&dyn WriteSegmentation> {
        None
    }
}

/// What a format is told as it opens a file.
#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    pub options: ReadOptions,
    /// The scan that the file holds labels for, if that is known.
    pub scan: Option<&'a Header>,
    /// For work before the first voxel, such as reading a folder's headers.
    pub progress: &'a Progress,
}

/// A file whose header has been read, and whose voxels come next.
pub(crate) trait VoxelReader: Send {
    fn layout(&self) -> &Layout;

    /// The options that are needed to read the same voxels again. Those that had no effect are left
    /// out.
    fn options_taken(&self) -> ReadOptions {
        ReadOptions::default()
    }

    /// Whether `read_voxels` uses every core itself, and so is best given many slices at once.
    fn is_parallel(&self) -> bool {
        false
    }

    /// Fills `buffer` with the next whole voxels, as the layout describes them.
    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()>;

    /// Checks whatever follows the last voxel. `voxels_crc` covers all the voxels that were read.
    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile>;
}

/// What is known of a file once it has been read to its end.
pub(crate) struct FinishedFile {
    pub header: Header,
    /// The CRC-32 of its uncompressed contents. The journal recognises a save by it, so it must equal
    /// what writing the same file returned.
    pub checksum: u32,
}

/// A header in its format's own terms.
pub(crate) trait FormatHeader: Any + Debug + Send + Sync {
    fn metadata(&self) -> Metadata;

    /// What had to be chosen in reading it, and what other programs read differently.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    fn placement(&self) -> Placement {
        Placement::default()
    }

    /// All the text that could name a person, apart from that in extensions.
    fn texts(&self) -> Vec<HeaderText>;

    fn extensions(&self) -> Vec<Extension<'_>> {
        Vec::new()
    }

    /// The names and colours that a label file gives to its labels.
    fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        BTreeMap::new()
    }

    /// `None` unless it is a segmentation, whose frames are label layers.
    fn segment_layers(&self) -> Option<Vec<SegmentLayer>> {
        None
    }

    /// Whether the voxels were given a size of 1 mm because neither the file nor the user gave one.
    fn lacks_spacing(&self) -> bool {
        false
    }

    /// `None` if every save writes a new header.
    fn as_patchable(&self) -> Option<&dyn Patch> {
        None
    }
}

/// The ability to write a file from a layout and voxels alone.
pub(crate) trait WriteNew {
    /// What its files can hold. Other voxels are converted before `write_new` gets them.
    fn capacity(&self) -> Capacity;

    /// What a user should know of a file with this layout, such as that it loses its position.
    fn losses(&self, _layout: &Layout) -> Vec<String> {
        Vec::new()
    }

    /// Replaces `files` in one step or not at all, and returns their [`FinishedFile::checksum`].
    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause>;
}

/// The voxels that a format's new files can hold.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    /// `None` is every type.
    pub voxel_types: Option<&'static [VoxelType]>,
    /// `None` is either.
    pub byte_order: Option<ByteOrder>,
    /// Whether it has a slope and an intercept.
    pub has_scaling: bool,
}

/// The ability to write a header back as it was read, and to derive others from it that change only
/// the fields that they must.
pub(crate) trait Patch {
    /// The format that it can be written back in.
    fn format(&self) -> &'static dyn Format;

    /// Whether it can be written back under a name of this format.
    fn fits(&self, format: &dyn Format) -> bool {
        self.format().name() == format.name()
    }

    /// What a user should know of a save with this header, such as what it leaves out.
    fn losses(&self, _files: &ScanFiles) -> Vec<String> {
        Vec::new()
    }

    /// Like [`WriteNew::write_new`], but with this header.
    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause>;

    /// This header with no text, extension or padding.
    fn without_text(&self) -> Header;

    /// This header for a smaller or larger box, which has `layout` and starts at voxel `first`.
    fn reframed(&self, layout: Layout, first: [isize; 3]) -> Header;

    /// This header for the grid of `layout`, which has other axes or another spacing.
    fn regridded(&self, layout: Layout) -> Header;

    /// This header with the voxel type and the scaling of `layout`, which its format can hold.
    fn retyped(&self, layout: Layout) -> Header;

    /// A header for labels with `layout`, which keeps only this one's geometry.
    fn for_labels(&self, layout: Layout) -> Header;
}

/// The endings of the names that a scan can be both opened and saved by, most usual first.
pub fn scan_endings() -> &'static [&'static str] {
    static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let writable = FORMATS.iter().filter(|format| format.writer().is_some());
        writable.flat_map(|format| format.endings()).copied().collect()
    });
    &ENDINGS
}

/// The same for label files.
pub fn label_endings() -> &'static [&'static str] {
    static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let holds_labels = |format: &&&dyn Format| {
            format.writer().is_some() || format.segmentation_writer().is_some()
        };
        FORMATS.iter().filter(holds_labels).flat_map(|format| format.endings()).copied().collect()
    });
    &ENDINGS
}

/// The endings of the names that a scan or labels can be opened by. DICOM files often have none.
pub fn readable_endings() -> &'static [&'static str] {
    static ENDINGS: LazyLock<Vec<&str>> =
        LazyLock::new(|| FORMATS.iter().flat_map(|format| format.endings()).copied().collect());
    &ENDINGS
}
