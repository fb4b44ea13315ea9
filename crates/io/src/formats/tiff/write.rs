//! Writes a stack anew: the voxels, and then a directory for each page.

use std::io::{Seek, Write};
use std::ops::Range;

use crc32fast::Hasher;
use voxcarve_volume::Progress;

use super::container::Flavour;
use super::entry::Entry;
use super::header::TiffHeader;
use super::order::PlaneOrder;
use super::page::{DEFLATE, UNCOMPRESSED};
use super::pixels::{BLACK_IS_ZERO, Pixels, RGB};
use super::plan::Plan;
use super::sinks::{Deflater, Scatter, write_at, write_voxels};
use super::{checksum, tag};
use crate::disk::atomic::stage;
use crate::error::Cause;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// About how much goes in a strip that is compressed.
const STRIP_BYTES: usize = 1 << 18;

/// Where the voxels went.
struct Strips {
    compression: u16,
    rows: usize,
    /// In the scan's order, with as many for each slice.
    ranges: Vec<Range<u64>>,
    voxels_crc: Hasher,
}

pub(super) fn write(
    files: &ScanFiles,
    header: &TiffHeader,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<u32, Cause> {
    let layout = &header.layout;
    let [width, height, _] = layout.grid.dims();
    let pixels = Pixels::holding(layout.format.voxel_type, width, height);
    let plan = Plan::new(header, pixels, &files.header)?;
    let mut file = stage(&files.header)?;
    let strips = match header.is_compressed {
        true => write_compressed(&mut file, voxels, progress)?,
        false => write_uncompressed(&mut file, &plan.order, voxels, progress)?,
    };

    let mut slices = Vec::from_iter(0..plan.order.count());
    slices.sort_by_cached_key(|&slice| plan.order.plane_of(slice));
    let entries_of = |&slice: &usize| {
        let mut entries = storage_entries(pixels, &strips, slice);
        entries.extend_from_slice(plan.resolution.entries());
        if slice == 0 {
            entries
                .extend(plan.descriptions.iter().map(|text| Entry::ascii(tag::DESCRIPTION, text)));
        }
        entries.extend(
            header.tags.for_slice(slice, if pixels.is_colour { RGB } else { BLACK_IS_ZERO }),
        );
        entries
    };
    let end = strips.ranges.iter().map(|range| range.end).max().unwrap_or(0).next_multiple_of(2);
    let mut flavour = Flavour { byte_order: layout.format.byte_order, is_bigtiff: false };
    let mut chain = flavour.encode_chain(slices.iter().map(entries_of), end);
    if end + chain.len() as u64 > u32::MAX.into() {
        flavour.is_bigtiff = true;
        chain = flavour.encode_chain(slices.iter().map(entries_of), end);
    }
    write_at(&mut file, end, &chain)?;
    write_at(&mut file, 0, &flavour.encode_start(end))?;
    file.commit()?;
    Ok(checksum(strips.voxels_crc, layout, plan.descriptions.first().map_or(&[], Vec::as_slice)))
}

/// ImageJ reads only the first directory of such a stack, so the pages must lie in their order.
fn write_uncompressed(
    file: impl Write + Seek + Send,
    order: &PlaneOrder,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<Strips, Cause> {
    let rows = voxels.layout().grid.dims()[1];
    let slice_bytes = (voxels.layout().total_bytes() / order.count()) as u64;
    let starts = (0..order.count())
        .map(|slice| Flavour::START_BYTES + order.plane_of(slice) as u64 * slice_bytes);
    let ranges: Vec<_> = starts.map(|start| start..start + slice_bytes).collect();
    let voxels_crc = write_voxels(voxels, Scatter::new(file, ranges.iter().cloned()), progress)?;
    Ok(Strips { compression: UNCOMPRESSED, rows, ranges, voxels_crc })
}

fn write_compressed(
    file: impl Write + Seek + Send,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<Strips, Cause> {
    let [width, height, _] = voxels.layout().grid.dims();
    let row_bytes = width * voxels.layout().bytes_per_voxel();
    let rows = (STRIP_BYTES / row_bytes).clamp(1, height);
    let mut deflater = Deflater {
        file,
        slice_bytes: height * row_bytes,
        strip_bytes: rows * row_bytes,
        offset: Flavour::START_BYTES,
        strips: Vec::new(),
        pending: Vec::new(),
    };
    let voxels_crc = write_voxels(voxels, &mut deflater, progress)?;
    Ok(Strips { compression: DEFLATE, rows, ranges: deflater.strips, voxels_crc })
}

fn storage_entries(pixels: Pixels, strips: &Strips, slice: usize) -> Vec<Entry> {
    const UNASSOCIATED_ALPHA: u16 = 2;
    let count = pixels.height.div_ceil(strips.rows);
    let ranges = strips.ranges[slice * count..][..count].iter();
    let (offsets, lengths): (Vec<_>, Vec<_>) =
        ranges.map(|range| (range.start, range.end - range.start)).unzip();
    let mut entries = vec![
        Entry::longs(tag::WIDTH, &[pixels.width as u64]),
        Entry::longs(tag::HEIGHT, &[pixels.height as u64]),
        Entry::shorts(tag::BITS_PER_SAMPLE, &vec![pixels.bits as u16; pixels.samples]),
        Entry::shorts(tag::COMPRESSION, &[strips.compression]),
        Entry::longs(tag::STRIP_OFFSETS, &offsets),
        Entry::shorts(tag::SAMPLES_PER_PIXEL, &[pixels.samples as u16]),
        Entry::longs(tag::ROWS_PER_STRIP, &[strips.rows as u64]),
        Entry::longs(tag::STRIP_BYTES, &lengths),
        Entry::shorts(tag::SAMPLE_FORMAT, &vec![pixels.sample_format; pixels.samples]),
    ];
    if pixels.samples == 4 {
        entries.push(Entry::shorts(tag::EXTRA_SAMPLES, &[UNASSOCIATED_ALPHA]));
    }
    entries
}
