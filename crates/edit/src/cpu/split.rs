//! Every island of a mask at once. This runs on the host on every path.

use std::cmp::Reverse;

use voxcarve_volume::{Progress, VoxelBox, try_reserve, try_zeros};

use super::for_each_chunk;
use super::islands::{Runs, ones};
use crate::backend::{FieldShape, Joins, MaskShape};
use crate::error::Result;

/// The islands of a mask. Each is known by the number of its first run.
pub struct Islands<'a> {
    runs: Runs<'a>,
    /// A box around the mask's voxels.
    bounds: VoxelBox,
}

impl<'a> Islands<'a> {
    pub fn find(
        shape: MaskShape,
        mask: &'a [u32],
        bounds: VoxelBox,
        joins: Joins,
        progress: &Progress,
    ) -> Result<Self> {
        Ok(Self { runs: Runs::joined(shape, mask, joins, progress)?, bounds })
    }

    /// The islands of at least a size, largest first. A tie goes to the first in file order.
    pub fn by_size(&self, min_voxels: u64) -> Result<Vec<u32>> {
        let mut sizes = try_zeros::<u64>(self.runs.count())?;
        for (y, z) in self.bounds.rows() {
            for (island, _, bits) in self.parts_of_row(y, z) {
                sizes[island as usize] += u64::from(bits.count_ones());
            }
        }
        let large = (0..sizes.len() as u32).filter(|&run| sizes[run as usize] >= min_voxels.max(1));
        let mut islands = Vec::new();
        try_reserve(&mut islands, large.clone().count())?;
        islands.extend(large);
        islands.sort_unstable_by_key(|&island| (Reverse(sizes[island as usize]), island));
        Ok(islands)
    }

    /// The values of a field around the mask, in which each island has its label from `labels`, or
    /// else `otherwise`.
    pub fn field_values(
        &self,
        labels: impl Iterator<Item = (u32, u16)>,
        otherwise: u16,
        progress: &Progress,
    ) -> Result<(FieldShape, Vec<f32>)> {
        let mut label_of = try_zeros::<u16>(self.runs.count())?;
        label_of.fill(otherwise);
        for (island, label) in labels {
            label_of[island as usize] = label;
        }
        let shape = FieldShape::around(self.bounds);
        let min = shape.bounds().min;
        let mut values = try_zeros::<f32>(shape.len())?;
        for_each_chunk(&mut values, shape.plane_len(), progress, |z, plane| {
            for (y, row) in plane.chunks_mut(shape.pitch()).enumerate() {
                for (island, first_x, bits) in self.parts_of_row(min[1] + y, min[2] + z) {
                    let label = f32::from(label_of[island as usize]);
                    ones(bits).for_each(|bit| row[first_x + bit as usize - min[0]] = label);
                }
            }
        })?;
        Ok((shape, values))
    }

    /// The voxels of the islands that contain none of `voxels`. All of `voxels` must be in the
    /// mask.
    pub fn apart_from(
        &self,
        voxels: impl Iterator<Item = [usize; 3]>,
    ) -> Result<impl Iterator<Item = [usize; 3]>> {
        let mut is_held = try_zeros::<bool>(self.runs.count())?;
        for [x, y, z] in voxels {
            let runs = self.runs.word([x / 32, y, z]).runs();
            for (run, _) in runs.filter(|(_, bits)| bits >> (x % 32) & 1 == 1) {
                is_held[self.runs.root(run) as usize] = true;
            }
        }
        let parts = (self.bounds.rows())
            .flat_map(|(y, z)| self.parts_of_row(y, z).map(move |part| (part, y, z)));
        let apart = parts.filter(move |&((island, ..), ..)| !is_held[island as usize]);
        Ok(apart.flat_map(|((_, first_x, bits), y, z)| {
            ones(bits).map(move |bit| [first_x + bit as usize, y, z])
        }))
    }

    /// For each run in each word of a row: its island, the word's first x, and its bits.
    fn parts_of_row(&self, y: usize, z: usize) -> impl Iterator<Item = (u32, usize, u32)> {
        (self.bounds.min[0] / 32..self.bounds.end[0].div_ceil(32)).flat_map(move |word_x| {
            let runs = self.runs.word([word_x, y, z]).runs();
            runs.map(move |(run, bits)| (self.runs.root(run), word_x * 32, bits))
        })
    }
}
