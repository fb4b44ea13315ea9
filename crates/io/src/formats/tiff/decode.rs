//! Turns a page's chunks into one slice of voxels.

use std::fs::File;
use std::io::{Cursor, ErrorKind};

use ::tiff::TiffError;
use ::tiff::decoder::{Decoder, Limits};
use voxcarve_volume::{ByteOrder, VoxelFormat, try_zeros};

use super::container::{Flavour, read_at};
use super::entry::{Entry, number_in};
use super::page::{Page, UNCOMPRESSED};
use super::pixels::{BLACK_IS_ZERO, COMPLEX, FLOAT, SIGNED, UNSIGNED};
use super::tag;
use crate::error::Cause;

/// Fills `voxels` with one sample of each pixel, or with all of them if they are a colour. The
/// chunks lie `shift` bytes after where the page says.
pub(super) fn decode(
    page: &Page,
    shift: u64,
    sample: usize,
    voxels: &mut [u8],
    byte_order: ByteOrder,
) -> Result<(), Cause> {
    let pixels = page.pixels;
    let sample_bytes = pixels.sample_type.bytes();
    let voxel_bytes = pixels.voxel_type().bytes();
    let stride = page.samples_in_chunk() * sample_bytes;
    let mut file = File::open(&page.path)?;
    for (index, chunk) in page.chunks.iter().enumerate() {
        let place = page.place(index);
        // Where the bytes that are wanted lie in a chunk's pixel, and where they go in a voxel.
        let (from, to) = match (pixels.is_colour, page.is_planar) {
            (true, _) => (0, place.first_sample),
            (false, false) => (sample * sample_bytes, 0),
            (false, true) if place.first_sample == sample => (0, 0),
            (false, true) => continue,
        };
        let mut stored = try_zeros((chunk.end - chunk.start) as usize)?;
        read_at(&mut file, chunk.start + shift, &mut stored)?;
        let samples = samples_in(page, stored, place.rows, byte_order)?;

        let columns = page.chunk_width.min(pixels.width - place.left);
        let length = stride.min(voxel_bytes);
        for (y, row) in (place.top..).zip(samples.chunks(page.chunk_width * stride)) {
            let start = (y * pixels.width + place.left) * voxel_bytes;
            let target = &mut voxels[start..][..columns * voxel_bytes];
            if stride == voxel_bytes {
                target.copy_from_slice(&row[..target.len()]);
                continue;
            }
            for (voxel, pixel) in target.chunks_mut(voxel_bytes).zip(row.chunks(stride)) {
                voxel[to..][..length].copy_from_slice(&pixel[from..][..length]);
            }
        }
    }
    Ok(())
}

/// A chunk's samples in their type, and in `byte_order`.
fn samples_in(
    page: &Page,
    mut bytes: Vec<u8>,
    rows: usize,
    byte_order: ByteOrder,
) -> Result<Vec<u8>, Cause> {
    let mut format =
        VoxelFormat { voxel_type: page.pixels.sample_type, byte_order: page.byte_order };
    if page.has_reversed_bits {
        bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    }
    if page.compression != UNCOMPRESSED {
        bytes = decompress(page, bytes, rows)?;
        if has_whole_words(page) {
            format.byte_order = ByteOrder::NATIVE;
        }
    }
    if page.pixels.is_packed() {
        bytes = unpack(page, &bytes, format.byte_order)?;
        format.byte_order = ByteOrder::Little;
    }
    format.reorder(&mut bytes, byte_order);
    Ok(bytes)
}

fn has_whole_words(page: &Page) -> bool {
    page.pixels.bits >= 8 && page.pixels.bits.is_power_of_two()
}

/// The `tiff` crate refuses palettes and 12-bit samples, and inverts WhiteIsZero. So it is given the
/// chunk as a grey image of its own, which it only decompresses.
fn decompress(page: &Page, stored: Vec<u8>, rows: usize) -> Result<Vec<u8>, Cause> {
    let pixels = page.pixels;
    let samples = page.samples_in_chunk();
    let (width, samples, bits, sample_format) = if pixels.sample_format == COMPLEX {
        (page.chunk_width, 2 * samples, pixels.bits / 2, FLOAT)
    } else if has_whole_words(page) {
        (page.chunk_width, samples, pixels.bits, pixels.sample_format)
    } else if page.predictor == 1 {
        (page.row_bytes(), 1, 8, UNSIGNED)
    } else {
        return Err(Cause::Pixels(format!("{}-bit samples cannot have a predictor", pixels.bits)));
    };
    let entries = vec![
        Entry::longs(tag::WIDTH, &[width as u64]),
        Entry::longs(tag::HEIGHT, &[rows as u64]),
        Entry::shorts(tag::BITS_PER_SAMPLE, &[bits as u16]),
        Entry::shorts(tag::COMPRESSION, &[page.compression]),
        Entry::shorts(tag::PHOTOMETRIC, &[BLACK_IS_ZERO]),
        Entry::longs(tag::STRIP_OFFSETS, &[Flavour::START_BYTES]),
        Entry::shorts(tag::SAMPLES_PER_PIXEL, &[samples as u16]),
        Entry::longs(tag::STRIP_BYTES, &[stored.len() as u64]),
        Entry::shorts(tag::PREDICTOR, &[page.predictor]),
        Entry::shorts(tag::SAMPLE_FORMAT, &[sample_format]),
    ];
    let flavour = Flavour { byte_order: page.byte_order, is_bigtiff: true };
    let end = Flavour::START_BYTES + stored.len() as u64;
    let image =
        [flavour.encode_start(end), stored, flavour.encode_chain([entries].into_iter(), end)];

    let mut bytes = try_zeros(rows * page.row_bytes())?;
    let decoder = Decoder::new(Cursor::new(image.concat())).map_err(explain)?;
    decoder.with_limits(Limits::unlimited()).read_image_bytes(&mut bytes).map_err(explain)?;
    Ok(bytes)
}

fn explain(error: TiffError) -> Cause {
    Cause::Pixels(match error {
        TiffError::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
            "the compressed data ends early".to_owned()
        }
        TiffError::IoError(error) => format!("the compressed data is corrupt ({error})"),
        error => error.to_string(),
    })
}

/// Widens samples to their type, little-endian. Each row starts on a whole byte.
fn unpack(page: &Page, packed: &[u8], byte_order: ByteOrder) -> Result<Vec<u8>, Cause> {
    let bits = page.pixels.bits;
    let width = page.pixels.sample_type.bytes();
    let row_bytes = page.chunk_width * page.samples_in_chunk() * width;
    let mut wide = try_zeros(packed.len() / page.row_bytes() * row_bytes)?;
    for (row, wide_row) in packed.chunks(page.row_bytes()).zip(wide.chunks_mut(row_bytes)) {
        for (index, sample) in wide_row.chunks_mut(width).enumerate() {
            let end_bit = (index + 1) * bits;
            let bytes = &row[index * bits / 8..end_bit.div_ceil(8)];
            let number = if bits.is_multiple_of(8) {
                number_in(bytes, byte_order)
            } else {
                let all = bytes.iter().fold(0, |all, &byte| all << 8 | u128::from(byte));
                (all >> (end_bit.next_multiple_of(8) - end_bit) & ((1 << bits) - 1)) as u64
            };
            let number = match page.pixels.sample_format {
                SIGNED => ((number << (64 - bits)) as i64 >> (64 - bits)) as u64,
                FLOAT => single_from_half(number as u32).to_bits().into(),
                _ => number,
            };
            sample.copy_from_slice(&number.to_le_bytes()[..width]);
        }
    }
    Ok(wide)
}

fn single_from_half(half: u32) -> f32 {
    let bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
    if half & 0x7c00 == 0x7c00 {
        return f32::from_bits(bits | 0x7f80_0000);
    }
    // The biases of the two exponents differ by 112.
    f32::from_bits(bits) * f32::from_bits((127 + 112) << 23)
}
