//! The size and type of a page's pixels, which all the slices of a stack share.

use std::fmt;

use voxcarve_volume::VoxelType;

use super::entry::Directory;
use super::tag;
use crate::error::{Cause, check_limit};

/// Values of the SampleFormat tag.
pub(super) const UNSIGNED: u16 = 1;
pub(super) const SIGNED: u16 = 2;
pub(super) const FLOAT: u16 = 3;
pub(super) const COMPLEX: u16 = 6;

/// Values of the PhotometricInterpretation tag.
pub(super) const WHITE_IS_ZERO: u16 = 0;
pub(super) const BLACK_IS_ZERO: u16 = 1;
pub(super) const RGB: u16 = 2;
pub(super) const PALETTE: u16 = 3;
const YCBCR: u16 = 6;

const MAX_SAMPLES: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pixels {
    pub width: usize,
    pub height: usize,
    pub samples: usize,
    pub bits: usize,
    pub sample_format: u16,
    /// The narrowest type that holds a sample.
    pub sample_type: VoxelType,
    /// Whether the samples are the bytes of a colour.
    pub is_colour: bool,
}

impl Pixels {
    pub fn of(directory: &Directory) -> Result<Self, Cause> {
        let unsupported = |what: &str| Err(Cause::Unsupported(format!("{what} cannot be read")));
        let photometric = directory.integer(tag::PHOTOMETRIC);
        if photometric == Some(YCBCR.into()) {
            return unsupported("a TIFF in YCbCr colours, as JPEG compression has them,");
        }
        if directory.integer(tag::DEPTH).is_some_and(|depth| depth > 1) {
            return unsupported("a TIFF whose pages are themselves volumes (ImageDepth)");
        }
        let mut formats = directory.integers(tag::SAMPLE_FORMAT);
        let mut bits = directory.integers(tag::BITS_PER_SAMPLE);
        formats.dedup();
        bits.dedup();
        if formats.len() > 1 || bits.len() > 1 {
            return unsupported("a TIFF whose channels differ in type");
        }
        let bits = length(directory, tag::BITS_PER_SAMPLE, "bit depth", Some(1))?;
        let sample_format = match formats.first() {
            // 4 is "undefined".
            None | Some(4) => UNSIGNED,
            Some(&format) => format.try_into().unwrap_or(0),
        };
        let sample_type = sample_type(sample_format, bits).ok_or_else(|| {
            Cause::VoxelType(format!("of {bits} bits with TIFF's sample format {sample_format}"))
        })?;
        let samples = length(directory, tag::SAMPLES_PER_PIXEL, "number of channels", Some(1))?;
        check_limit("samples a pixel", samples, MAX_SAMPLES)?;
        let is_bytes = (sample_format, bits) == (UNSIGNED, 8);
        Ok(Self {
            width: length(directory, tag::WIDTH, "width", None)?,
            height: length(directory, tag::HEIGHT, "height", None)?,
            samples,
            bits,
            sample_format,
            sample_type,
            is_colour: photometric == Some(RGB.into()) && is_bytes && matches!(samples, 3 | 4),
        })
    }

    /// The pixels that hold voxels of a type as they are.
    pub fn holding(voxel_type: VoxelType, width: usize, height: usize) -> Self {
        use VoxelType::*;
        let is_colour = matches!(voxel_type, Rgb | Rgba);
        let (samples, sample_type) =
            if is_colour { (voxel_type.bytes(), U8) } else { (1, voxel_type) };
        let sample_format = match sample_type {
            I8 | I16 | I32 | I64 => SIGNED,
            F32 | F64 => FLOAT,
            Complex64 | Complex128 => COMPLEX,
            _ => UNSIGNED,
        };
        let bits = 8 * sample_type.bytes();
        Self { width, height, samples, bits, sample_format, sample_type, is_colour }
    }

    pub fn voxel_type(&self) -> VoxelType {
        match (self.is_colour, self.samples) {
            (true, 3) => VoxelType::Rgb,
            (true, _) => VoxelType::Rgba,
            (false, _) => self.sample_type,
        }
    }

    /// How many of the scan's slices a page holds.
    pub fn planes(&self) -> usize {
        if self.is_colour { 1 } else { self.samples }
    }

    /// Whether samples are stored in fewer bits than their type has.
    pub fn is_packed(&self) -> bool {
        self.bits != 8 * self.sample_type.bytes()
    }
}

impl fmt::Display for Pixels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} x {} pixels of {}", self.width, self.height, self.voxel_type().name())?;
        if self.is_packed() {
            write!(out, " in {} bits", self.bits)?;
        }
        if self.planes() > 1 {
            write!(out, " with {} channels", self.samples)?;
        }
        Ok(())
    }
}

/// A tag's number, which must be from 1 to 2^24.
pub(super) fn length(
    directory: &Directory,
    tag: u16,
    name: &str,
    default: Option<u64>,
) -> Result<usize, Cause> {
    match directory.integer(tag).or(default) {
        Some(length @ 1..=0x100_0000) => Ok(length as usize),
        Some(length) => Err(Cause::Header(format!("a page's {name} is {length}"))),
        None => Err(Cause::Header(format!("a page has no {name}"))),
    }
}

fn sample_type(sample_format: u16, bits: usize) -> Option<VoxelType> {
    Some(match (sample_format, bits) {
        (UNSIGNED, ..=8) => VoxelType::U8,
        (UNSIGNED, ..=16) => VoxelType::U16,
        (UNSIGNED, ..=32) => VoxelType::U32,
        (UNSIGNED, ..=64) => VoxelType::U64,
        (SIGNED, ..=8) => VoxelType::I8,
        (SIGNED, ..=16) => VoxelType::I16,
        (SIGNED, ..=32) => VoxelType::I32,
        (SIGNED, ..=64) => VoxelType::I64,
        (FLOAT, 16 | 32) => VoxelType::F32,
        (FLOAT, 64) => VoxelType::F64,
        (COMPLEX, 64) => VoxelType::Complex64,
        (COMPLEX, 128) => VoxelType::Complex128,
        _ => return None,
    })
}
