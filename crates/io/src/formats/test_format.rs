//! A tiny format that exists only in tests, to show that a format needs nothing outside its module.
//! It is read and written anew, but not patched.
//!
//! A file is `TINY`, one byte for the length of each of three axes, and then uint8 voxels of 1 mm.

use std::fs;
use std::io::Write;

use crc32fast::Hasher;
use voxcarve_volume::{
    ByteOrder, Encoding, Grid, Progress, Scaling, Volume, VoxelBox, VoxelFormat, VoxelType,
};

use super::{FinishedFile, Format, FormatHeader, VoxelReader, WriteNew};
use crate::disk::atomic::stage;
use crate::disk::block::VoxelBlock;
use crate::disk::gzip::{Compression, PieceWriter};
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;
use crate::{Header, HeaderText, LabelFile, Metadata, Scan, ScanFrames};

const MAGIC: &[u8] = b"TINY";
const HEADER_BYTES: u64 = 7;

pub(super) struct TestFormat;

impl Format for TestFormat {
    fn name(&self) -> &'static str {
        "Tiny"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".tiny"]
    }

    fn open(&self, files: &ScanFiles) -> Result<Box<dyn VoxelReader>> {
        let path = &files.header;
        let mut stream = Stream::open_uncompressed(path).at(path)?;
        let mut bytes = Vec::new();
        stream.fill(&mut bytes, HEADER_BYTES).at(path)?;
        let Some(&[x, y, z]) = bytes.strip_prefix(MAGIC) else {
            return Err(Cause::UnknownFormat).at(path);
        };
        let dims = [x, y, z].map(usize::from);
        let layout = Layout {
            shape: dims.into(),
            format: VoxelFormat { voxel_type: VoxelType::U8, byte_order: ByteOrder::Little },
            grid: Grid::with_spacing(dims, [1.0; 3]).map_err(Cause::Size).at(path)?,
            scaling: Scaling::IDENTITY,
        };
        let block = VoxelBlock::new(stream, path, HEADER_BYTES, &layout, &mut bytes)?;
        Ok(Box::new(TinyReader { bytes, layout, block }))
    }

    fn writer(&self) -> Option<&dyn WriteNew> {
        Some(self)
    }
}

struct TinyReader {
    bytes: Vec<u8>,
    layout: Layout,
    block: VoxelBlock,
}

impl VoxelReader for TinyReader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.block.read(buffer)
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let mut crc = Hasher::new();
        crc.update(&self.bytes);
        crc.combine(&voxels_crc);
        let header = Header::with_original(self.layout.clone(), TinyHeader(self.layout));
        Ok(FinishedFile { header, checksum: crc.finalize() })
    }
}

#[derive(Debug)]
struct TinyHeader(Layout);

impl FormatHeader for TinyHeader {
    fn metadata(&self) -> Metadata {
        Metadata::of_layout("Tiny 1", &self.0)
    }

    fn texts(&self) -> Vec<HeaderText> {
        Vec::new()
    }
}

impl WriteNew for TestFormat {
    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let mut header = MAGIC.to_vec();
        header.write_all(&voxels.layout().grid.dims().map(|length| length as u8))?;
        let mut out = PieceWriter::new(stage(&files.header)?, Compression::None)?;
        out.write_bytes(&header)?;
        voxels.write_to(&mut out, progress)?;
        let (staged, crc) = out.finish()?;
        staged.commit()?;
        Ok(crc.finalize())
    }
}

const ROW: &[u8] = b"TINY\x04\x01\x01\x05\x06\x07\x08";

/// A folder that holds [`ROW`] under this name.
fn folder_with_row(name: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), ROW).unwrap();
    folder
}

#[test]
fn a_listed_format_opens_by_its_ending_or_by_its_contents() {
    for name in ["row.TINY", "no ending", "misnamed.nii"] {
        let folder = folder_with_row(name);
        let scan = Scan::open(folder.path().join(name), &Progress::default()).unwrap();
        assert_eq!(scan.stored_voxels(), [5, 6, 7, 8], "{name}");
        assert_eq!(scan.header().metadata().format_name, "Tiny 1");
    }
}

#[test]
fn names_and_messages_follow_the_list_of_formats() {
    let endings = [".nii.gz", ".nii", ".hdr", ".hdr.gz", ".img", ".img.gz", ".tiny"];
    assert_eq!(crate::scan_endings(), endings);
    assert_eq!(crate::scan_stem("sub.01.tiny"), Some("sub.01".into()));
    let message = crate::check_savable("scan.png").unwrap_err().to_string();
    assert!(message.ends_with(".img, .img.gz or .tiny"), "{message}");
}

#[test]
fn the_ending_of_an_output_chooses_its_format() {
    let folder = folder_with_row("row.tiny");
    let path = |name| folder.path().join(name);
    let progress = &Progress::default();
    let mut scan = ScanFrames::open(path("row.tiny"), progress).unwrap();
    scan.frames[0] = Volume::from_fn(*scan.header().grid(), Encoding::U8, |[x, ..]| x as f64);
    scan.save(path("edited.nii.gz"), progress).unwrap();

    let converted = Scan::open(path("edited.nii.gz"), progress).unwrap();
    assert_eq!(converted.header().metadata().format_name, "NIfTI-1");
    assert_eq!(converted.frame(0), scan.frames[0]);

    let saved = converted.save(path("back.tiny"), &[], progress).unwrap();
    assert_eq!(fs::read(path("back.tiny")).unwrap(), b"TINY\x04\x01\x01\x00\x01\x02\x03");
    let reopened = Scan::open(path("back.tiny"), progress).unwrap();
    assert_eq!(reopened.on_disk().unwrap().checksum(), saved.checksum());
}

#[test]
fn crops_and_labels_need_nothing_more_of_a_format() {
    let folder = folder_with_row("row.tiny");
    let path = |name| folder.path().join(name);
    let progress = &Progress::default();
    let scan = Scan::open(path("row.tiny"), progress).unwrap();

    let crop = scan.cropped(&VoxelBox { min: [2, 0, 0], end: [4, 1, 1] }, &[]).unwrap();
    crop.save(path("crop.hdr"), &[], progress).unwrap();
    let crop = Scan::open(path("crop.img"), progress).unwrap();
    assert_eq!(crop.stored_voxels(), [7, 8]);
    assert_eq!(crop.grid().world_mm([0.0; 3]), scan.grid().world_mm([2.0, 0.0, 0.0]));

    let layer = Volume::from_labels(*scan.grid(), vec![0, 3, 3, 0]).unwrap();
    for name in ["labels.tiny", "labels.nii"] {
        LabelFile::new(scan.header()).save(path(name), &layer, progress).unwrap();
        let (_, labels) =
            LabelFile::open(path(name), scan.header(), Default::default(), progress).unwrap();
        assert_eq!(labels, [0, 3, 3, 0], "{name}");
    }
}
