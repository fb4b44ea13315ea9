//! Finds a file's frames, and decodes them one at a time.

mod codec;
mod format;
mod jpeg;
mod jpeg2000;
mod lossless_jpeg;
mod rle;
mod storage;

use std::ops::Range;
use std::path::Path;

use dicom_core::VR;

use self::codec::Codec;
use self::format::Colours;
pub(crate) use self::format::PixelFormat;
use self::storage::Storage;
use super::file::{DicomFile, PixelExtent};
use crate::error::Cause;

/// A file's pixel data, which stays on disk.
#[derive(Debug)]
pub(crate) struct Pixels {
    pub format: PixelFormat,
    storage: Storage,
    frames: Frames,
}

#[derive(Debug)]
enum Frames {
    /// One after another from `start`. Each `swapped_bytes` bytes are in reverse order.
    Native { start: u64, swapped_bytes: usize },
    /// The fragments of each frame.
    Compressed { codec: Codec, frames: Vec<Vec<Range<u64>>> },
}

impl Pixels {
    pub(super) fn of(file: &DicomFile) -> Result<Self, Cause> {
        let missing = || Cause::Pixels("there is none, so the file may be truncated".to_owned());
        let element = file.pixel_element.as_ref().ok_or_else(missing)?;
        let format = PixelFormat::of(&file.data_set, element.tag)?;
        let mut storage = Storage::plain(file.path.clone());
        let frames = match &element.extent {
            PixelExtent::Native(range) => {
                let word_bytes = if element.vr == VR::OW { 2 } else { 1 };
                let swapped_bytes =
                    if file.is_big_endian { format.sample_bytes().max(word_bytes) } else { 1 };
                check_length(&format, range.end - range.start, swapped_bytes)?;
                if let Some(start) = file.deflated_from {
                    let kept_length = if format.frame_count > 1 { range.end as usize } else { 0 };
                    storage = Storage::deflated(file.path.clone(), start, kept_length);
                }
                Frames::Native { start: range.start, swapped_bytes }
            }
            PixelExtent::Encapsulated(fragments) => {
                let codec = Codec::of(&file.transfer_syntax().unwrap_or_default(), &format)?;
                Frames::Compressed { codec, frames: codec.find_frames(fragments, &format)? }
            }
        };
        Ok(Self { format, storage, frames })
    }

    pub fn path(&self) -> &Path {
        &self.storage.path
    }

    /// Fills `pixels`, of [`PixelFormat::frame_bytes`], with little-endian stored values or with RGB.
    /// A pixel of one bit takes a byte.
    pub fn decode(&self, frame: usize, pixels: &mut [u8]) -> Result<(), Cause> {
        let format = &self.format;
        match &self.frames {
            &Frames::Native { start, swapped_bytes } => {
                self.read_native(start, swapped_bytes, frame, pixels)?;
                format.keep_bits(pixels, format.low_bit, format.bits_stored);
            }
            Frames::Compressed { codec, frames } => {
                codec.decode(&self.storage.read(&frames[frame])?, format, pixels)?;
            }
        }
        if matches!(format.colours, Colours::Ybr | Colours::Ybr422) {
            pixels.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = rgb_from_ybr(*pixel));
        }
        Ok(())
    }

    fn read_native(
        &self,
        start: u64,
        swapped_bytes: usize,
        frame: usize,
        pixels: &mut [u8],
    ) -> Result<(), Cause> {
        let format = &self.format;
        let frame_bits = format.native_frame_bits();
        let first_bit = frame as u64 * frame_bits;
        if swapped_bytes == 1 && !format.is_planar && frame_bits == 8 * pixels.len() as u64 {
            return self.storage.read_into(start + first_bit / 8, pixels);
        }
        // A frame need not start or end with a word, or even with a byte.
        let word_bits = 8 * swapped_bytes as u64;
        let bits_before = first_bit % word_bits;
        let end_bit = (first_bit + frame_bits).next_multiple_of(word_bits);
        let range = start + (first_bit - bits_before) / 8..start + end_bit / 8;
        let mut words = self.storage.read(&[range])?;
        words.chunks_exact_mut(swapped_bytes).for_each(<[u8]>::reverse);
        let stored = &words[bits_before as usize / 8..];
        if format.bits_allocated == 1 {
            for (pixel, bit) in pixels.iter_mut().zip(bits_before as usize..) {
                *pixel = (words[bit / 8] >> (bit % 8)) & 1;
            }
        } else if format.colours == Colours::Ybr422 {
            for (pair, &[first, second, blue, red]) in
                pixels.as_chunks_mut().0.iter_mut().zip(stored.as_chunks().0)
            {
                *pair = [first, blue, red, second, blue, red];
            }
        } else if format.is_planar {
            for (index, sample) in pixels.iter_mut().enumerate() {
                *sample = stored[index % 3 * format.pixel_count() + index / 3];
            }
        } else {
            pixels.copy_from_slice(&stored[..pixels.len()]);
        }
        Ok(())
    }
}

/// Too many bytes are as wrong as too few, if rows would be cut in the wrong places or frames lost.
fn check_length(format: &PixelFormat, found: u64, swapped_bytes: usize) -> Result<(), Cause> {
    let bits = format.native_frame_bits() * format.frame_count as u64;
    let needed = bits.div_ceil(8).next_multiple_of(swapped_bytes as u64);
    let frame_bytes = format.native_frame_bits().div_ceil(8);
    // Frames of bits follow one another without a gap. Each would be misread by the padding before it.
    let if_padded = frame_bytes * format.frame_count as u64;
    if if_padded > needed + 2 && (if_padded..=if_padded + 1).contains(&found) {
        let cause = "each frame seems to be padded to a whole byte, which DICOM does not allow";
        return Err(Cause::Pixels(cause.to_owned()));
    }
    if found < needed || found > needed + (frame_bytes / 4).max(8) {
        let PixelFormat { columns, rows, frame_count, .. } = format;
        return Err(Cause::Pixels(format!(
            "{columns} x {rows} x {frame_count} pixels take {needed} bytes, and there are {found}"
        )));
    }
    Ok(())
}

/// The inverse of the equations in PS3.3, C.7.6.3.1.2.
fn rgb_from_ybr(pixel: [u8; 3]) -> [u8; 3] {
    let [luma, blue, red] = pixel.map(f32::from);
    let [blue, red] = [blue - 128.0, red - 128.0];
    let rgb = [luma + 1.402 * red, luma - 0.344136 * blue - 0.714136 * red, luma + 1.772 * blue];
    rgb.map(|sample| sample.round() as u8)
}
