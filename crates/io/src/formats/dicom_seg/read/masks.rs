//! Decodes frames into runs of a grid's voxels.

use std::collections::BTreeMap;
use std::ops::Range;

use dicom_dictionary_std::tags;
use voxcarve_volume::{Grid, VoxelType, try_reserve, try_zeros};

use super::planes::{Footprint, Placed};
use crate::error::Cause;
use crate::formats::dicom::{DataSet, Pixels};
use crate::metadata::readable_text;

/// What a pixel's value means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Any value but 0 puts the pixel in the frame's segment.
    Binary,
    /// The value says how much of the pixel is in the frame's segment.
    Fractional { maximum: u16 },
    /// The value is the number of the pixel's segment.
    LabelMap,
}

/// Neighbouring voxels of one value, by their offsets in the grid.
pub(super) struct Run {
    pub voxels: Range<usize>,
    pub value: u16,
}

pub(super) struct Masks<'a> {
    pub kind: Kind,
    pub pixels: &'a Pixels,
    file: &'a DataSet,
    placed: &'a Placed,
}

impl<'a> Masks<'a> {
    pub fn new(file: &'a DataSet, pixels: &'a Pixels, placed: &'a Placed) -> Result<Self, Cause> {
        let kind = match file.text(tags::SEGMENTATION_TYPE).as_deref() {
            Some("BINARY") => Kind::Binary,
            None if pixels.format.bits_allocated == 1 => Kind::Binary,
            Some("LABELMAP") => Kind::LabelMap,
            Some("FRACTIONAL") => {
                let maximum = file.integer(tags::MAXIMUM_FRACTIONAL_VALUE);
                Kind::Fractional { maximum: maximum.map_or(255, |maximum| maximum as u16) }
            }
            other => {
                let kind = readable_text(other.unwrap_or_default().as_bytes());
                return Err(Cause::Header(format!("its SegmentationType is \"{kind}\"")));
            }
        };
        match pixels.format.voxel_type {
            VoxelType::U8 | VoxelType::U16 => Ok(Self { kind, pixels, file, placed }),
            other => Err(Cause::VoxelType(format!("{} in a SEG", other.name()))),
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.placed.grid
    }

    /// The frames of each of these segments.
    pub fn frames_by_segment(
        &self,
        numbers: impl Iterator<Item = u16>,
    ) -> Result<BTreeMap<u16, Vec<usize>>, Cause> {
        let mut frames = BTreeMap::from_iter(numbers.map(|number| (number, Vec::new())));
        let only = frames.keys().next().copied().filter(|_| frames.len() == 1);
        for frame in 0..self.pixels.format.frame_count {
            let group = self.file.functional_group(frame, tags::SEGMENT_IDENTIFICATION_SEQUENCE);
            let number = match group.and_then(|it| it.integer(tags::REFERENCED_SEGMENT_NUMBER)) {
                Some(number) => u16::try_from(number).ok(),
                None => only,
            };
            let unknown =
                || Cause::Header(format!("frame {} is of no segment that it has", frame + 1));
            number.and_then(|number| frames.get_mut(&number)).ok_or_else(unknown)?.push(frame);
        }
        Ok(frames)
    }

    /// The pixels of a frame that are not 0.
    pub fn runs(&self, frame: usize) -> Result<Vec<Run>, Cause> {
        let format = &self.pixels.format;
        let mut pixels = try_zeros(format.frame_bytes())?;
        self.pixels.decode(frame, &mut pixels)?;
        let mut runs = Vec::new();
        let rows = pixels.chunks_exact(format.frame_bytes() / format.rows).enumerate();
        // Most rows are empty, and this test has no early exit, so that it is vectorised.
        for (row, bytes) in rows.filter(|(_, bytes)| bytes.iter().fold(0, |any, it| any | it) != 0)
        {
            match format.voxel_type {
                VoxelType::U8 => self.add_row(frame, row, bytes, |&byte| byte.into(), &mut runs)?,
                _ => {
                    let value = |&word: &[u8; 2]| u16::from_le_bytes(word);
                    self.add_row(frame, row, bytes.as_chunks().0, value, &mut runs)?;
                }
            }
        }
        Ok(runs)
    }

    fn add_row<T: PartialEq>(
        &self,
        frame: usize,
        row: usize,
        pixels: &[T],
        value_of: impl Fn(&T) -> u16,
        runs: &mut Vec<Run>,
    ) -> Result<(), Cause> {
        let Footprint { corner, slices } = &self.placed.footprints[frame];
        let [mut x, top] = corner.map(|index| index as usize);
        let bounds = self.grid().bounds();
        for alike in pixels.chunk_by(T::eq) {
            let value = value_of(&alike[0]);
            self.check_is_whole(value)?;
            for slice in slices.clone().filter(|_| value != 0) {
                let first = bounds.offset_of([x, top + row, slice as usize]);
                try_reserve(runs, 1)?;
                runs.push(Run { voxels: first..first + alike.len(), value });
            }
            x += alike.len();
        }
        Ok(())
    }

    fn check_is_whole(&self, value: u16) -> Result<(), Cause> {
        match self.kind {
            Kind::Fractional { maximum } if value != 0 && value != maximum => {
                Err(Cause::Unsupported(format!(
                    "its segments are fractional (one voxel is {value} of {maximum}), and a label \
                     is all or nothing; threshold it first, as highdicom can"
                )))
            }
            _ => Ok(()),
        }
    }
}
