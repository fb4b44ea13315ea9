//! JPEG 2000.

use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};

use super::PixelFormat;
use super::codec::{StreamHeader, check_end_marker, corrupt, store, truncated, unsupported};
use crate::error::Cause;

const CODESTREAM_START: [u8; 4] = [0xFF, 0x4F, 0xFF, 0x51];

/// Some writers wrap the codestream in a JP2 file, though the standard forbids it.
pub(super) const STARTS: [[u8; 4]; 2] = [CODESTREAM_START, [0, 0, 0, 12]];

/// The bytes of a tile's two markers.
const LEAST_TILE_BYTES: usize = 14;

pub(super) fn decode(data: &[u8], format: &PixelFormat, pixels: &mut [u8]) -> Result<(), Cause> {
    let start = data.array_windows().position(|bytes| *bytes == CODESTREAM_START);
    let codestream = &data[start.ok_or_else(|| corrupt("it is not JPEG 2000"))?..];
    let (header, is_signed) = read_header(codestream)?;
    header.check(format)?;
    check_end_marker(codestream)?;
    let settings = DecodeSettings { strict: true, ..DecodeSettings::default() };
    let image = Image::new(codestream, &settings).map_err(corrupt)?;
    let mut context = DecoderContext::default();
    let decoded = image.decode(&mut context).map_err(corrupt)?;
    let planes = Vec::from_iter(decoded.components().iter().map(|component| component.samples()));
    let is_whole = |plane: &&[f32]| plane.len() == format.pixel_count();
    if planes.len() != header.samples_per_pixel || !planes.iter().all(is_whole) {
        return Err(truncated());
    }
    // The decoder takes every sample for unsigned, and so has added half of the range.
    let added = if is_signed { 1 << (header.precision - 1) } else { 0 };
    let greatest = ((1 << header.precision) - 1) as f32;
    let whole = |sample: f32| ((sample.clamp(0.0, greatest) + 0.5) as u16).wrapping_sub(added);
    if let [plane] = planes[..] {
        store(plane.iter().copied().map(whole), format, pixels);
    } else {
        store((0..pixels.len()).map(|index| whole(planes[index % 3][index / 3])), format, pixels);
    }
    // Signed pixels are often coded as unsigned ones, with the sign in their highest bit.
    format.keep_bits(pixels, 0, format.bits_stored.min(header.precision));
    Ok(())
}

/// Reads the SIZ segment (ITU-T T.800, A.5.1), and whether the samples are signed.
fn read_header(codestream: &[u8]) -> Result<(StreamHeader, bool), Cause> {
    let (fixed, components) = codestream.split_first_chunk::<42>().ok_or_else(truncated)?;
    let numbers = fixed[8..].as_chunks().0;
    let [right, bottom, left, top, tile_width, tile_height] =
        std::array::from_fn(|index| u32::from_be_bytes(numbers[index]) as usize);
    let samples_per_pixel = usize::from(u16::from_be_bytes([fixed[40], fixed[41]]));
    let components = components.get(..3 * samples_per_pixel).ok_or_else(truncated)?;
    let depth = *components.first().ok_or_else(truncated)?;
    if components.chunks(3).any(|component| component != [depth, 1, 1]) {
        return Err(unsupported("JPEG 2000 with subsampled or unlike components"));
    }
    let header = StreamHeader {
        columns: right.saturating_sub(left),
        rows: bottom.saturating_sub(top),
        samples_per_pixel,
        precision: u32::from(depth & 0x7F) + 1,
    };
    let tiles_across = header.columns.div_ceil(tile_width.max(1));
    let tiles_down = header.rows.div_ceil(tile_height.max(1));
    if tiles_across.saturating_mul(tiles_down) > codestream.len() / LEAST_TILE_BYTES {
        return Err(truncated());
    }
    Ok((header, depth & 0x80 != 0))
}
