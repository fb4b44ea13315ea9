//! What a header says of its pixels: their number, their type and which of their bits count.

use dicom_core::Tag;
use dicom_dictionary_std::tags;
use voxcarve_volume::VoxelType;

use super::super::DataSet;
use crate::error::Cause;

const MAX_FRAMES_IN_A_FILE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PixelFormat {
    pub columns: usize,
    pub rows: usize,
    pub frame_count: usize,
    pub bits_allocated: u32,
    pub bits_stored: u32,
    /// The type of a decoded pixel.
    pub voxel_type: VoxelType,
    /// How many unused bits lie below the stored ones.
    pub(super) low_bit: u32,
    pub(super) colours: Colours,
    /// Whether a frame holds all of one colour before the next.
    pub(super) is_planar: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colours {
    Grey,
    Rgb,
    Ybr,
    /// Each two pixels share their two chroma samples.
    Ybr422,
}

impl PixelFormat {
    pub(super) fn of(data_set: &DataSet, pixel_tag: Tag) -> Result<Self, Cause> {
        let optional = |tag| data_set.integer(tag).and_then(|number| u16::try_from(number).ok());
        let required = |tag, name| {
            let missing = || Cause::Header(format!("its {name} is missing or 0"));
            optional(tag).filter(|&number| number > 0).ok_or_else(missing)
        };
        let bits_allocated = u32::from(required(tags::BITS_ALLOCATED, "BitsAllocated")?);
        let bits_stored = optional(tags::BITS_STORED)
            .map(u32::from)
            .filter(|bits| (1..=bits_allocated).contains(bits))
            .unwrap_or(bits_allocated);
        let low_bit = optional(tags::HIGH_BIT)
            .map(u32::from)
            .filter(|&bit| bit < bits_allocated)
            .map_or(0, |bit| (bit + 1).saturating_sub(bits_stored));
        let samples = optional(tags::SAMPLES_PER_PIXEL).unwrap_or(1);
        let is_signed = optional(tags::PIXEL_REPRESENTATION) == Some(1);
        let voxel_type = match (pixel_tag, samples, bits_allocated, is_signed) {
            (tags::FLOAT_PIXEL_DATA, 1, 32, _) => VoxelType::F32,
            (tags::DOUBLE_FLOAT_PIXEL_DATA, 1, 64, _) => VoxelType::F64,
            (tags::PIXEL_DATA, 1, 1, _) | (tags::PIXEL_DATA, 1, 8, false) => VoxelType::U8,
            (tags::PIXEL_DATA, 1, 8, true) => VoxelType::I8,
            (tags::PIXEL_DATA, 1, 16, false) => VoxelType::U16,
            (tags::PIXEL_DATA, 1, 16, true) => VoxelType::I16,
            (tags::PIXEL_DATA, 1, 32, false) => VoxelType::U32,
            (tags::PIXEL_DATA, 1, 32, true) => VoxelType::I32,
            (tags::PIXEL_DATA, 3, 8, _) => VoxelType::Rgb,
            _ => return Err(Cause::VoxelType(format!("of {samples} x {bits_allocated} bits"))),
        };
        let colours = match data_set.text(tags::PHOTOMETRIC_INTERPRETATION).as_deref() {
            _ if samples == 1 => Colours::Grey,
            // JPEG 2000 undoes its own two transforms.
            None | Some("RGB" | "YBR_RCT" | "YBR_ICT") => Colours::Rgb,
            Some("YBR_FULL") => Colours::Ybr,
            Some("YBR_FULL_422") => Colours::Ybr422,
            Some(other) => return Err(Cause::VoxelType(format!("{other:.16}"))),
        };
        Ok(Self {
            columns: required(tags::COLUMNS, "Columns")?.into(),
            rows: required(tags::ROWS, "Rows")?.into(),
            frame_count: frame_count(data_set)?,
            bits_allocated,
            bits_stored,
            voxel_type,
            low_bit,
            colours,
            is_planar: samples > 1 && optional(tags::PLANAR_CONFIGURATION) == Some(1),
        })
    }

    pub fn pixel_count(&self) -> usize {
        self.columns * self.rows
    }

    /// The length of a decoded frame.
    pub fn frame_bytes(&self) -> usize {
        self.pixel_count() * self.voxel_type.bytes()
    }

    pub(super) fn samples_per_pixel(&self) -> usize {
        if self.colours == Colours::Grey { 1 } else { 3 }
    }

    pub(super) fn sample_bytes(&self) -> usize {
        self.voxel_type.bytes() / self.samples_per_pixel()
    }

    /// The length of an uncompressed frame in the file.
    pub(super) fn native_frame_bits(&self) -> u64 {
        let samples = if self.colours == Colours::Ybr422 { 2 } else { self.samples_per_pixel() };
        (self.pixel_count() * samples) as u64 * u64::from(self.bits_allocated)
    }

    pub fn is_signed(&self) -> bool {
        matches!(self.voxel_type, VoxelType::I8 | VoxelType::I16 | VoxelType::I32)
    }

    /// Moves each pixel's `count` bits down from `low_bit`, and fills the others with its sign. They
    /// may have held an overlay, or anything.
    pub(super) fn keep_bits(&self, pixels: &mut [u8], low_bit: u32, count: u32) {
        if count >= self.bits_allocated {
            return;
        }
        let unused = self.bits_allocated - count;
        let above = unused - low_bit;
        macro_rules! keep_bits_of {
            ($integer:ty) => {
                for pixel in pixels.as_chunks_mut().0 {
                    *pixel = (<$integer>::from_le_bytes(*pixel) << above >> unused).to_le_bytes();
                }
            };
        }
        match self.voxel_type {
            VoxelType::U8 => keep_bits_of!(u8),
            VoxelType::I8 => keep_bits_of!(i8),
            VoxelType::U16 => keep_bits_of!(u16),
            VoxelType::I16 => keep_bits_of!(i16),
            VoxelType::U32 => keep_bits_of!(u32),
            VoxelType::I32 => keep_bits_of!(i32),
            _ => {}
        }
    }
}

fn frame_count(data_set: &DataSet) -> Result<usize, Cause> {
    if data_set.text(tags::NUMBER_OF_FRAMES).is_none() {
        return Ok(1);
    }
    let count = data_set.integer(tags::NUMBER_OF_FRAMES).and_then(|count| count.try_into().ok());
    match count {
        None => Err(Cause::Header("its NumberOfFrames is not a count".to_owned())),
        Some(count @ 0..=MAX_FRAMES_IN_A_FILE) => Ok(count.max(1) as usize),
        Some(count) => {
            Err(Cause::Limit { what: "frames", found: count.into(), limit: MAX_FRAMES_IN_A_FILE })
        }
    }
}
