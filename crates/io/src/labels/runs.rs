//! Labels as runs of equal voxels, which for organs take a small part of the memory of an array.
//!
//! A file is cut into runs as it is read, so it is never in memory whole. Only one voxel of each run
//! is then checked and rounded. A length takes one byte, so that even noise costs little more than
//! an array would.

use std::ops::Range;

use voxcarve_volume::{OutOfMemory, try_collect, try_reserve, try_with_capacity, try_zeros};

use super::numbers::LabelNumbers;
use super::wide::round_to_numbered_labels;
use crate::error::Cause;
use crate::layout::Layout;

const LONGEST_RUN: usize = u8::MAX as usize;

const RUNS_PER_BLOCK: usize = 1024;

/// A label layer's codes in the scan's voxel order, to be read a part at a time.
pub struct LabelRuns {
    codes: Vec<u16>,
    lengths: Vec<u8>,
    /// The offset of the voxel after each block of runs.
    block_ends: Vec<usize>,
}

impl LabelRuns {
    /// The runs of an array of codes.
    pub fn of(codes: &[u16]) -> Result<Self, OutOfMemory> {
        let mut runs = StoredRuns::new(size_of::<u16>());
        runs.extend(bytemuck::cast_slice(codes))?;
        let codes = runs.voxels.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes));
        Ok(Self::new(try_collect(codes)?, runs.lengths))
    }

    fn new(codes: Vec<u16>, lengths: Vec<u8>) -> Self {
        let mut end = 0;
        let block_end = |block: &[u8]| {
            end += block.iter().map(|&length| usize::from(length)).sum::<usize>();
            end
        };
        let block_ends = lengths.chunks(RUNS_PER_BLOCK).map(block_end).collect();
        Self { codes, lengths, block_ends }
    }

    /// How many voxels the layer has.
    pub fn voxel_count(&self) -> usize {
        self.block_ends.last().copied().unwrap_or(0)
    }

    /// The code of each run.
    pub fn run_codes(&self) -> &[u16] {
        &self.codes
    }

    /// The codes of the voxels at these offsets. Those past the layer's end are 0.
    pub fn read(&self, offsets: Range<usize>) -> Vec<u16> {
        let block = self.block_ends.partition_point(|&end| end <= offsets.start);
        let mut start = self.block_ends[..block].last().copied().unwrap_or(0);
        let mut voxels = vec![0; offsets.len()];
        for (&code, &length) in self.codes.iter().zip(&self.lengths).skip(block * RUNS_PER_BLOCK) {
            if start >= offsets.end {
                break;
            }
            let end = start + usize::from(length);
            if code != 0 && end > offsets.start {
                let first = start.saturating_sub(offsets.start);
                voxels[first..end.min(offsets.end) - offsets.start].fill(code);
            }
            start = end;
        }
        voxels
    }
}

/// A file's voxels as runs of equal bytes, whatever their type.
pub(super) struct StoredRuns {
    voxel_bytes: usize,
    /// One voxel of each run.
    voxels: Vec<u8>,
    lengths: Vec<u8>,
}

impl StoredRuns {
    pub fn new(voxel_bytes: usize) -> Self {
        Self { voxel_bytes, voxels: Vec::new(), lengths: Vec::new() }
    }

    /// Appends whole voxels.
    pub fn extend(&mut self, mut voxels: &[u8]) -> Result<(), OutOfMemory> {
        let size = self.voxel_bytes;
        while !voxels.is_empty() {
            // Within a run, each byte equals the one a voxel before it.
            let ahead = &voxels[size..voxels.len().min(LONGEST_RUN * size)];
            let length = 1 + common_prefix(voxels, ahead) / size;
            try_reserve(&mut self.voxels, size)?;
            try_reserve(&mut self.lengths, 1)?;
            self.voxels.extend_from_slice(&voxels[..size]);
            self.lengths.push(length as u8);
            voxels = &voxels[length * size..];
        }
        Ok(())
    }

    /// Every voxel again, of which `layout` has as many.
    pub fn into_voxels(self, layout: &Layout) -> Result<Vec<u8>, OutOfMemory> {
        let mut voxels = try_with_capacity(layout.total_bytes())?;
        for (voxel, &length) in self.voxels.chunks(self.voxel_bytes).zip(&self.lengths) {
            let start = voxels.len();
            let end = start + usize::from(length) * self.voxel_bytes;
            voxels.extend_from_slice(voxel);
            // Each copy doubles what the run has so far.
            while voxels.len() < end {
                voxels.extend_from_within(start..voxels.len().min(start + end - voxels.len()));
            }
        }
        Ok(voxels)
    }

    /// The labels, and what their codes stand for.
    pub fn into_labels(self, layout: &Layout) -> Result<(LabelRuns, LabelNumbers), Cause> {
        let mut codes = try_zeros(self.lengths.len())?;
        let numbers =
            round_to_numbered_labels(layout.format, layout.scaling, &self.voxels, &mut codes)?;
        Ok((LabelRuns::new(codes, self.lengths), numbers))
    }
}

/// How many bytes at the start of `shorter` equal those of `longer`.
fn common_prefix(longer: &[u8], shorter: &[u8]) -> usize {
    let (words, rest) = shorter.as_chunks::<16>();
    for (index, (&one, &other)) in words.iter().zip(longer.as_chunks().0).enumerate() {
        if one != other {
            let difference = u128::from_le_bytes(one) ^ u128::from_le_bytes(other);
            return 16 * index + difference.trailing_zeros() as usize / 8;
        }
    }
    let compared = shorter.len() - rest.len();
    compared + rest.iter().zip(&longer[compared..]).take_while(|(one, other)| one == other).count()
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::{ByteOrder, Grid, VoxelFormat, VoxelType};

    use super::*;

    /// Runs of every length up to some that must be split, and then more than a block of short ones.
    fn codes() -> Vec<u16> {
        let long = (0..520).flat_map(|length| vec![length as u16 % 3 * 256; length]);
        long.chain(0..3000).collect()
    }

    #[test]
    fn any_part_of_a_layer_is_read_back() {
        let codes = codes();
        let runs = LabelRuns::of(&codes).unwrap();
        assert_eq!(runs.voxel_count(), codes.len());
        for part_length in [97, 4096, codes.len()] {
            for (index, part) in codes.chunks(part_length).enumerate() {
                let start = index * part_length;
                assert_eq!(runs.read(start..start + part.len()), part);
            }
        }
    }

    #[test]
    fn voxels_of_any_size_survive_in_runs() {
        let codes = codes();
        let grid = Grid::with_spacing([1; 3], [1.0; 3]).unwrap();
        for voxel_type in [VoxelType::U8, VoxelType::Rgb, VoxelType::F32, VoxelType::F64] {
            let size = voxel_type.bytes();
            let voxel = |&code: &u16| (u64::from(code) * 257).to_be_bytes()[8 - size..].to_vec();
            let voxels = Vec::from_iter(codes.iter().flat_map(voxel));
            let mut runs = StoredRuns::new(size);
            voxels.chunks(1000 * size).for_each(|chunk| runs.extend(chunk).unwrap());
            assert!(runs.lengths.len() < codes.len() / 20);
            let format = VoxelFormat { voxel_type, byte_order: ByteOrder::Big };
            let layout = Layout::new(vec![1, 1, 1, codes.len()], format, grid);
            assert!(runs.into_voxels(&layout).unwrap() == voxels, "{voxel_type:?}");
        }
    }
}
