//! Opens a stack, and hands over its voxels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crc32fast::Hasher;
use voxcarve_volume::{Scaling, VoxelFormat};

use super::decode::decode;
use super::description::descriptions_in;
use super::header::TiffHeader;
use super::original::Original;
use super::page::UNCOMPRESSED;
use super::spacing::{Resolution, Spacing, grid_of};
use super::stack::{SliceAddress, Stack};
use super::tags::Tags;
use super::{checksum, folder, tag};
use crate::error::{At, Cause, Result};
use crate::formats::slices::{DecodeSlices, SliceQueue};
use crate::formats::{FinishedFile, Opening, VoxelReader};
use crate::layout::Layout;
use crate::{Header, ReadOptions};

pub(super) struct TiffReader {
    header: TiffHeader,
    slices: SliceQueue<Stack>,
}

impl TiffReader {
    pub fn open(path: &Path, opening: &Opening) -> Result<Self> {
        let mut stack = match path.is_dir() {
            true => folder::stack_in(path, opening.progress)?,
            false => Stack::of_file(path, opening.progress)?,
        };
        if let Some(scan) = opening.scan {
            stack.take_as_slices(scan.grid().dims()[2]);
        }
        let header = header_of(&stack, opening).at(path)?;
        let count = stack.order.count();
        let slices = SliceQueue::new(stack, count, header.layout.total_bytes() / count);
        Ok(Self { header, slices })
    }
}

fn header_of(stack: &Stack, opening: &Opening) -> Result<TiffHeader, Cause> {
    let mut notes = stack.notes.clone();
    let first = &stack.directories[0];
    if first.integer(tag::ORIENTATION).is_some_and(|orientation| orientation != 1) {
        notes.push(
            "its Orientation tag is not applied, as in Fiji; 3D Slicer may flip the slices"
                .to_owned(),
        );
    }
    let resolution = Resolution::of(first);
    let mut spacing = stack.description.spacing(&resolution);
    match opening.options.voxel_size_mm {
        Some(sizes_mm) if spacing.known.contains(&None) => spacing = Spacing::new(sizes_mm),
        Some(_) => notes.push("it states its voxel size, so --voxel-size is not used".to_owned()),
        None => {}
    }

    let pixels = stack.pixels();
    let voxel_type = pixels.voxel_type();
    let [slices, times, channels] = stack.order.lengths();
    // Labels take their scan's voxel size.
    notes.extend(spacing.note(slices).filter(|_| opening.scan.is_none()));
    let dims = [pixels.width, pixels.height, slices];
    let frame_lengths = [times, channels].into_iter().filter(|&length| length > 1);
    let imagej = stack.description.imagej.as_ref().filter(|_| stack.description.ome.is_none());
    let scaling = imagej.map_or(Scaling::IDENTITY, |imagej| imagej.scaling(voxel_type, &mut notes));
    let shape = dims.into_iter().chain(frame_lengths).collect();
    let format = VoxelFormat { voxel_type, byte_order: stack.pages[0].byte_order };
    let layout = Layout::new(shape, format, grid_of(dims, spacing.sizes_mm())?)
        .with_scaling(scaling)
        .with_time_step_s(stack.description.time_step_s().filter(|_| times > 1));
    layout.check_frame_count()?;

    let shaped = stack.description.shaped.as_ref();
    let shaped_order = shaped.and_then(|shaped| shaped.order(&stack.pages[0])).filter(|order| {
        order.count() == stack.order.count() && pixels.planes() == 1 && !stack.pages[0].is_planar
    });
    Ok(TiffHeader {
        layout,
        channels,
        spacing,
        resolution,
        description: stack.description.clone(),
        shaped_order,
        tags: Arc::new(Tags::of(stack)),
        is_compressed: stack.pages[0].compression != UNCOMPRESSED,
        has_other_images: stack.has_other_images,
        file_count: stack.file_count,
        notes,
        original: None,
    })
}

impl DecodeSlices for Stack {
    fn decode(&self, index: usize, voxels: &mut [u8]) -> Result<()> {
        let SliceAddress { page, sample } = self.locate(index);
        let (page, shift) = self.page(page);
        decode(page, shift, sample, voxels, self.pages[0].byte_order).at(&page.path)
    }

    fn path(&self, index: usize) -> PathBuf {
        let (page, _) = self.page(self.locate(index).page);
        page.path.to_path_buf()
    }
}

impl VoxelReader for TiffReader {
    fn layout(&self) -> &Layout {
        &self.header.layout
    }

    fn options_taken(&self) -> ReadOptions {
        let spacing = self.header.spacing;
        ReadOptions {
            voxel_size_mm: spacing.is_new.then(|| spacing.sizes_mm()),
            ..ReadOptions::default()
        }
    }

    fn is_parallel(&self) -> bool {
        true
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.slices.read(buffer)
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { mut header, slices } = *self;
        let stack = slices.decoder;
        let description = descriptions_in(&stack.directories[0]).next().unwrap_or_default();
        if !header.spacing.is_new {
            let original = Original::of(&stack, description).at(&stack.pages[0].path)?;
            header.original = original.map(Arc::new);
        }
        let checksum = checksum(voxels_crc, &header.layout, description);
        Ok(FinishedFile { header: Header::with_original(header.layout.clone(), header), checksum })
    }
}
