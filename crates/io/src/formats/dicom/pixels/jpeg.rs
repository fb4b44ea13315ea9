//! The streams that share JPEG's markers: baseline, lossless and JPEG-LS.

mod bits;
mod ls;
mod ls_contexts;
mod ls_parameters;

use jpeg_decoder::{ColorTransform, Decoder};

pub(super) use self::bits::Bits;
use super::codec::{StreamHeader, check_end_marker, corrupt, store, truncated, unsupported};
use super::format::Colours;
use super::{PixelFormat, lossless_jpeg};
use crate::error::Cause;

pub(super) const START: [u8; 2] = [0xFF, 0xD8];
pub(super) const LOSSY_12_BITS: &str = "lossy JPEG of 12 bits";

const LOSSLESS_FRAME: u8 = 0xC3;
const JPEG_LS_FRAME: u8 = 0xF7;
const START_OF_SCAN: u8 = 0xDA;

/// A stream, split at its first scan's coded data.
pub(super) struct Stream<'a> {
    /// Each segment's marker and contents, but for the scan's header.
    pub segments: Vec<(u8, &'a [u8])>,
    pub scan_header: &'a [u8],
    pub coded: &'a [u8],
}

impl<'a> Stream<'a> {
    fn split(data: &'a [u8]) -> Result<Self, Cause> {
        let mut rest = data.strip_prefix(&START).ok_or_else(|| corrupt("it is not JPEG"))?;
        let mut segments = Vec::new();
        loop {
            match *rest {
                [0xFF, 0xFF, ..] => rest = &rest[1..],
                [0xFF, marker, high, low, ..] => {
                    let end = 2 + usize::from(u16::from_be_bytes([high, low]));
                    let contents = rest.get(4..end).ok_or_else(truncated)?;
                    rest = &rest[end..];
                    if marker == START_OF_SCAN {
                        return Ok(Self { segments, scan_header: contents, coded: rest });
                    }
                    segments.push((marker, contents));
                }
                _ => return Err(corrupt("a marker is missing")),
            }
        }
    }

    /// The marker of the frame's header, which names the coding, and what that header says.
    fn frame(&self) -> Result<(u8, StreamHeader), Cause> {
        let is_frame =
            |marker| matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | JPEG_LS_FRAME);
        let frames = Vec::from_iter(self.segments.iter().filter(|(marker, _)| is_frame(*marker)));
        let [&(marker, &[precision, y_high, y_low, x_high, x_low, samples, ..])] = frames[..]
        else {
            return Err(corrupt("it must have one frame header"));
        };
        let header = StreamHeader {
            columns: u16::from_be_bytes([x_high, x_low]).into(),
            rows: u16::from_be_bytes([y_high, y_low]).into(),
            samples_per_pixel: samples.into(),
            precision: precision.into(),
        };
        Ok((marker, header))
    }
}

pub(super) fn decode(data: &[u8], format: &PixelFormat, pixels: &mut [u8]) -> Result<(), Cause> {
    let stream = Stream::split(data)?;
    let (marker, header) = stream.frame()?;
    header.check(format)?;
    let mut bits = format.bits_stored;
    match marker {
        LOSSLESS_FRAME => lossless_jpeg::decode(&stream, &header, format, pixels)?,
        JPEG_LS_FRAME => {
            check_end_marker(stream.coded)?;
            ls::decode(&stream, &header, format, pixels)?;
            // The sign is the highest bit that was coded.
            bits = bits.min(header.precision);
        }
        _ if header.precision != 8 => return Err(unsupported(LOSSY_12_BITS)),
        _ => {
            check_end_marker(stream.coded)?;
            decode_lossy(data, format, pixels)?;
        }
    }
    format.keep_bits(pixels, 0, bits);
    Ok(())
}

fn decode_lossy(data: &[u8], format: &PixelFormat, pixels: &mut [u8]) -> Result<(), Cause> {
    let mut decoder = Decoder::new(data);
    if format.colours != Colours::Grey {
        // This leaves the samples as they were coded. The DICOM header says what they mean.
        decoder.set_color_transform(ColorTransform::RGB);
    }
    store(decoder.decode().map_err(corrupt)?.into_iter().map(u16::from), format, pixels);
    Ok(())
}
