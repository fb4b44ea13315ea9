//! The kinds of compression, and what their decoders share.

use std::fmt::Display;
use std::ops::Range;

use voxcarve_volume::check_room;

use super::super::file::Fragment;
use super::{PixelFormat, jpeg, jpeg2000, rle};
use crate::error::{Cause, check_limit};
use crate::formats::slices::catch_decoder_panic;

/// A blank frame of any size compresses to almost nothing, so a file's size is no bound.
const MAX_PIXELS: u64 = 1 << 27;

/// The most that any of the decoders allocates for each sample.
const WORKING_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Codec {
    Rle,
    /// Baseline, lossless or JPEG-LS. The stream itself says which.
    Jpeg,
    Jpeg2000,
}

impl Codec {
    pub fn of(transfer_syntax: &str, format: &PixelFormat) -> Result<Self, Cause> {
        let codec = match transfer_syntax.strip_prefix("1.2.840.10008.1.2.") {
            Some("5") => Self::Rle,
            Some("4.50" | "4.51") if format.bits_stored > 8 => {
                return Err(unsupported(jpeg::LOSSY_12_BITS));
            }
            Some("4.50" | "4.51" | "4.57" | "4.70" | "4.80" | "4.81") => Self::Jpeg,
            Some("4.90" | "4.91") => Self::Jpeg2000,
            Some("4.201" | "4.202" | "4.203") => {
                return Err(unsupported("high-throughput JPEG 2000"));
            }
            _ => return Err(unsupported(format!("transfer syntax \"{transfer_syntax:.64}\""))),
        };
        let most_bits = if codec == Self::Rle { 64 } else { 16 };
        if !(8..=most_bits).contains(&format.bits_allocated) && !codec.takes_single_bits(format) {
            return Err(unsupported(format!("pixels of {} bits", format.bits_allocated)));
        }
        check_limit("pixels in a compressed frame", format.pixel_count(), MAX_PIXELS)?;
        Ok(codec)
    }

    /// JPEG 2000 with one bit a pixel is used for binary segmentations.
    fn takes_single_bits(self, format: &PixelFormat) -> bool {
        self == Self::Jpeg2000 && format.bits_allocated == 1
    }

    /// Gives each frame its fragments.
    pub fn find_frames(
        self,
        fragments: &[Fragment],
        format: &PixelFormat,
    ) -> Result<Vec<Vec<Range<u64>>>, Cause> {
        let one_each = fragments.len() == format.frame_count;
        let mut frames = Vec::<Vec<_>>::new();
        for Fragment { range, first_bytes } in fragments {
            let starts_frame = match self {
                Self::Rle => format.frame_count > 1,
                Self::Jpeg => first_bytes.starts_with(&jpeg::START),
                Self::Jpeg2000 => jpeg2000::STARTS.contains(first_bytes),
            };
            match frames.last_mut() {
                Some(frame) if !(one_each || starts_frame) => frame.push(range.clone()),
                _ => frames.push(vec![range.clone()]),
            }
        }
        if frames.len() != format.frame_count {
            let stated = format.frame_count;
            let found = frames.len();
            return Err(Cause::Pixels(format!("it should have {stated} frames, and has {found}")));
        }
        Ok(frames)
    }

    pub fn decode(self, data: &[u8], format: &PixelFormat, pixels: &mut [u8]) -> Result<(), Cause> {
        check_room(format.pixel_count() * format.samples_per_pixel() * WORKING_BYTES)?;
        let outcome = catch_decoder_panic(|| match self {
            Self::Rle => rle::decode(data, format, pixels),
            Self::Jpeg => jpeg::decode(data, format, pixels),
            Self::Jpeg2000 => jpeg2000::decode(data, format, pixels),
        });
        outcome?
    }
}

/// What a compressed stream says of itself. Its decoder allocates by this.
pub(super) struct StreamHeader {
    pub columns: usize,
    pub rows: usize,
    pub samples_per_pixel: usize,
    pub precision: u32,
}

impl StreamHeader {
    pub fn check(&self, format: &PixelFormat) -> Result<(), Cause> {
        let found = [self.columns, self.rows, self.samples_per_pixel];
        let stated = [format.columns, format.rows, format.samples_per_pixel()];
        if found != stated {
            let [found, stated] = [found, stated].map(|[x, y, z]| format!("{x} x {y} x {z}"));
            return Err(Cause::Pixels(format!(
                "the header states {stated} samples, and the compressed frame has {found}"
            )));
        }
        if !(1..=8 * format.sample_bytes() as u32).contains(&self.precision) {
            return Err(Cause::Pixels(format!(
                "the header states {} bits for a sample, and the compressed frame has {}",
                format.bits_allocated, self.precision
            )));
        }
        Ok(())
    }
}

/// Writes decoded samples in the size that the header gives them.
pub(super) fn store(samples: impl Iterator<Item = u16>, format: &PixelFormat, pixels: &mut [u8]) {
    if format.sample_bytes() == 1 {
        pixels.iter_mut().zip(samples).for_each(|(stored, sample)| *stored = sample as u8);
    } else {
        let words = pixels.as_chunks_mut().0.iter_mut();
        words.zip(samples).for_each(|(stored, sample)| *stored = sample.to_le_bytes());
    }
}

/// Fails unless a stream ends as all JPEG streams do, since decoders make up what is missing.
pub(super) fn check_end_marker(data: &[u8]) -> Result<(), Cause> {
    // Padding may follow, and is not always zeros. The marker cannot occur in coded data.
    if data.array_windows().rev().any(|pair| *pair == [0xFF, 0xD9]) {
        Ok(())
    } else {
        Err(truncated())
    }
}

pub(super) fn truncated() -> Cause {
    Cause::Pixels("a compressed frame is truncated".to_owned())
}

pub(super) fn corrupt(detail: impl Display) -> Cause {
    Cause::Pixels(format!("a compressed frame is corrupt ({detail})"))
}

pub(super) fn unsupported(compression: impl Display) -> Cause {
    Cause::Unsupported(format!(
        "its compression ({compression}) is not supported; decompress the files first, as with \
         `gdcmconv --raw`"
    ))
}
