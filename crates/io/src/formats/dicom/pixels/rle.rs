//! DICOM's run-length coding (PS3.5, annex G).

use super::PixelFormat;
use super::codec::{corrupt, truncated};
use crate::error::Cause;

/// A frame has one segment for each byte of a pixel, and a sample's highest byte comes first.
pub(super) fn decode(data: &[u8], format: &PixelFormat, pixels: &mut [u8]) -> Result<(), Cause> {
    let header = data.first_chunk::<64>().ok_or_else(truncated)?.as_chunks().0;
    let number = |index: usize| u32::from_le_bytes(header[index]) as usize;
    let pixel_bytes = format.voxel_type.bytes();
    if number(0) != pixel_bytes {
        return Err(corrupt(format!("it has {} segments, not {pixel_bytes}", number(0))));
    }
    let sample_bytes = format.sample_bytes();
    let mut plane = vec![0; format.pixel_count()];
    for segment in 0..pixel_bytes {
        let end = if segment + 1 < pixel_bytes { number(segment + 2) } else { data.len() };
        unpack(data.get(number(segment + 1)..end).ok_or_else(truncated)?, &mut plane)?;
        let byte_in_sample = segment % sample_bytes;
        let offset = segment - byte_in_sample + (sample_bytes - 1 - byte_in_sample);
        for (pixel, &byte) in pixels.chunks_exact_mut(pixel_bytes).zip(&plane) {
            pixel[offset] = byte;
        }
    }
    format.keep_bits(pixels, format.low_bit, format.bits_stored);
    Ok(())
}

fn unpack(mut segment: &[u8], mut plane: &mut [u8]) -> Result<(), Cause> {
    while !plane.is_empty() {
        let code = usize::from(*segment.split_off_first().ok_or_else(truncated)?);
        let length = match code {
            ..128 => code + 1,
            128 => continue,
            _ => 257 - code,
        };
        // The last run may reach into padding.
        let (run, rest) = plane.split_at_mut(length.min(plane.len()));
        if code < 128 {
            run.copy_from_slice(segment.split_off(..run.len()).ok_or_else(truncated)?);
        } else {
            run.fill(*segment.split_off_first().ok_or_else(truncated)?);
        }
        plane = rest;
    }
    Ok(())
}
