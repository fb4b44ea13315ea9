//! Reads the header, the voxels as a stream, and the footer.

use std::path::Path;

use crc32fast::Hasher;

use super::fixed::{FixedHeader, HEADER_BYTES};
use super::footer::Footer;
use super::header::MghHeader;
use crate::disk::block::VoxelBlock;
use crate::disk::stream::Stream;
use crate::error::{At, Result};
use crate::formats::{FinishedFile, VoxelReader};
use crate::layout::Layout;

/// FreeSurfer writes 13 kB for each frame.
const MAX_FOOTER_BYTES: u64 = 128 << 20;

pub(super) struct MghReader {
    fixed: FixedHeader,
    layout: Layout,
    block: VoxelBlock,
}

impl MghReader {
    pub fn open(path: &Path) -> Result<Self> {
        let start = HEADER_BYTES as u64;
        let mut stream = Stream::open(path).at(path)?;
        let mut bytes = Vec::new();
        stream.fill(&mut bytes, start).at(path)?;
        let fixed = FixedHeader::parse(&bytes).at(path)?;
        let layout = fixed.layout().at(path)?;
        let block = VoxelBlock::new(stream, path, start, &layout, &mut bytes)?;
        Ok(Self { fixed, layout, block })
    }
}

impl VoxelReader for MghReader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.block.read(buffer)
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { fixed, layout, mut block } = *self;
        let footer = Footer(block.read_rest_up_to(MAX_FOOTER_BYTES)?);
        let mut crc = Hasher::new();
        crc.update(fixed.bytes());
        crc.combine(&voxels_crc);
        crc.update(&footer.0);
        let layout = layout.with_time_step_s(footer.repetition_time_s());
        let had_trailing_bytes = block.has_trailing_bytes();
        let header = MghHeader { layout, fixed, footer, had_trailing_bytes }.into_header();
        Ok(FinishedFile { header, checksum: crc.finalize() })
    }
}
