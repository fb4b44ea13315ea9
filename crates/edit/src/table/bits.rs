//! Sets of voxels on the host, their islands, and the convex hull of a slice.

use std::ops::Range;

use voxcarve_volume::{check_room, try_zeros};

use crate::backend::MaskShape;
use crate::error::Result;

/// A mask. One of a slice has a depth of 1.
pub struct Bits {
    shape: MaskShape,
    words: Vec<u32>,
}

/// Voxels in a row.
#[derive(Clone, Debug)]
pub struct Run {
    pub xs: Range<usize>,
    pub y: usize,
    pub z: usize,
}

pub struct Island {
    pub runs: Vec<Run>,
}

impl Island {
    pub fn voxels(&self) -> impl Iterator<Item = [usize; 3]> {
        self.runs.iter().flat_map(|run| run.xs.clone().map(|x| [x, run.y, run.z]))
    }

    pub fn touches(&self, other: &Bits) -> bool {
        self.runs
            .iter()
            .any(|run| other.words_of(run).any(|(at, bits)| other.words[at] & bits != 0))
    }

    /// How many of its voxels are in every one of these masks, which have one shape.
    pub fn count_in<const N: usize>(&self, masks: [&Bits; N]) -> usize {
        let mut count = 0;
        for run in &self.runs {
            for (at, bits) in masks[0].words_of(run) {
                let in_all = masks.iter().fold(bits, |bits, mask| bits & mask.words[at]);
                count += in_all.count_ones() as usize;
            }
        }
        count
    }

    pub fn voxel_count(&self) -> usize {
        self.runs.iter().map(|run| run.xs.len()).sum()
    }

    pub fn is_mostly_in(&self, other: &Bits) -> bool {
        2 * self.count_in([other]) > self.voxel_count()
    }

    /// The steps from its first voxel to its last along an axis.
    pub fn span(&self, axis: usize) -> usize {
        let first = self.runs.iter().map(|run| [run.xs.start, run.y, run.z][axis]).min();
        let last = self.runs.iter().map(|run| [run.xs.end - 1, run.y, run.z][axis]).max();
        last.unwrap_or(0) - first.unwrap_or(0)
    }
}

/// Whether runs in neighbouring rows join where only their corners meet.
#[derive(Clone, Copy)]
pub enum Corners {
    Apart,
    Joined,
}

impl Bits {
    pub fn empty(dims: [usize; 3]) -> Result<Self> {
        let shape = MaskShape::new(dims);
        Ok(Self { shape, words: try_zeros(shape.words())? })
    }

    pub fn from_words(dims: [usize; 3], words: Vec<u32>) -> Self {
        Self { shape: MaskShape::new(dims), words }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }

    pub fn dims(&self) -> [usize; 3] {
        self.shape.dims()
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn has(&self, [x, y, z]: [usize; 3]) -> bool {
        self.words[self.shape.row(y, z) + x / 32] >> (x % 32) & 1 == 1
    }

    #[inline]
    pub fn insert(&mut self, [x, y, z]: [usize; 3]) {
        self.words[self.shape.row(y, z) + x / 32] |= 1 << (x % 32);
    }

    /// The index of each word that a run has a part of, and that part's bits.
    #[inline]
    fn words_of(&self, run: &Run) -> impl Iterator<Item = (usize, u32)> + use<> {
        let row = self.shape.row(run.y, run.z);
        let Range { start, end } = run.xs;
        (start / 32..end.div_ceil(32)).map(move |word| {
            let from_start = u32::MAX << start.saturating_sub(word * 32);
            let to_end = u32::MAX >> (word * 32 + 32).saturating_sub(end);
            (row + word, from_start & to_end)
        })
    }

    pub fn add_run(&mut self, run: &Run) {
        self.words_of(run).for_each(|(at, bits)| self.words[at] |= bits);
    }

    pub fn add_island(&mut self, island: &Island) {
        island.runs.iter().for_each(|run| self.add_run(run));
    }

    /// Copies a row, given by its y and z, from a mask of the same width.
    pub fn copy_row(&mut self, [y, z]: [usize; 2], from: &Self, [from_y, from_z]: [usize; 2]) {
        let length = self.shape.row_words();
        let row = &from.words[from.shape.row(from_y, from_z)..][..length];
        self.words[self.shape.row(y, z)..][..length].copy_from_slice(row);
    }

    pub fn add(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    pub fn without(&self, other: &Self) -> Result<Self> {
        let mut rest = Self::empty(self.dims())?;
        for (rest, (word, other)) in rest.words.iter_mut().zip(self.words.iter().zip(&other.words))
        {
            *rest = word & !other;
        }
        Ok(rest)
    }

    /// The runs of a row, in order.
    pub fn runs(&self, y: usize, z: usize) -> impl Iterator<Item = Run> {
        let row = &self.words[self.shape.row(y, z)..][..self.shape.row_words()];
        let end = self.dims()[0];
        // The first set bit from `x` on, after `flip` has turned some bits over.
        let next = move |mut x: usize, flip: u32| {
            while x < end {
                let bits = (row[x / 32] ^ flip) >> (x % 32);
                if bits != 0 {
                    return end.min(x + bits.trailing_zeros() as usize);
                }
                x = (x / 32 + 1) * 32;
            }
            end
        };
        let mut x = 0;
        std::iter::from_fn(move || {
            let start = next(x, 0);
            x = next(start, u32::MAX);
            (start < end).then_some(Run { xs: start..x, y, z })
        })
    }

    /// By union-find over the runs.
    pub fn islands(&self, corners: Corners) -> Result<Vec<Island>> {
        let [_, ny, nz] = self.dims();
        let runs_of = |row: usize| self.runs(row % ny, row / ny);
        let mut first_run = try_zeros::<usize>(ny * nz + 1)?;
        for row in 0..ny * nz {
            first_run[row + 1] = first_run[row] + runs_of(row).count();
        }
        let mut parents = try_zeros::<usize>(first_run[ny * nz])?;
        parents.iter_mut().enumerate().for_each(|(run, parent)| *parent = run);
        let slack = match corners {
            Corners::Apart => 0,
            Corners::Joined => 1,
        };
        for row in 0..ny * nz {
            let before = (row % ny > 0).then(|| row - 1);
            for other in before.into_iter().chain(row.checked_sub(ny)) {
                let mut here = (first_run[row]..).zip(runs_of(row)).peekable();
                let mut there = (first_run[other]..).zip(runs_of(other)).peekable();
                while let (Some((a, run)), Some((b, other))) = (here.peek(), there.peek()) {
                    if run.xs.start < other.xs.end + slack && other.xs.start < run.xs.end + slack {
                        let [a, b] = [*a, *b].map(|run| root(&mut parents, run));
                        parents[a.max(b)] = a.min(b);
                    }
                    if run.xs.end < other.xs.end {
                        here.next();
                    } else {
                        there.next();
                    }
                }
            }
        }
        // The islands take their runs in many small lists.
        check_room(parents.len() * 4 * size_of::<Run>())?;
        // A parent comes before its children, so its entry already holds its island's number.
        let mut islands: Vec<Island> = Vec::new();
        for (index, run) in (0..ny * nz).flat_map(runs_of).enumerate() {
            if parents[index] == index {
                parents[index] = islands.len();
                islands.push(Island { runs: Vec::new() });
            } else {
                parents[index] = parents[parents[index]];
            }
            islands[parents[index]].runs.push(run);
        }
        Ok(islands)
    }

    /// The pixels of a slice that are within its convex hull.
    pub fn convex_hull(&self) -> Result<Self> {
        let mut lefts = Vec::new();
        let mut rights = Vec::new();
        for y in 0..self.dims()[1] {
            if let Some((first, last)) = self.runs(y, 0).next().zip(self.runs(y, 0).last()) {
                lefts.push([y as i64, first.xs.start as i64]);
                // Mirrored, the right side is a left side too.
                rights.push([y as i64, 1 - last.xs.end as i64]);
            }
        }
        let mut hull = Self::empty(self.dims())?;
        for ([y, left], [_, right]) in left_side(&lefts).into_iter().zip(left_side(&rights)) {
            hull.add_run(&Run { xs: left as usize..(1 - right) as usize, y: y as usize, z: 0 });
        }
        Ok(hull)
    }
}

fn root(parents: &mut [usize], mut run: usize) -> usize {
    while parents[run] != run {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    run
}

/// For points `[y, x]` of rising y, the least whole x within their hull at each y. This is one half
/// of Andrew's monotone chain (1979).
fn left_side(points: &[[i64; 2]]) -> Vec<[i64; 2]> {
    let mut corners: Vec<[i64; 2]> = Vec::new();
    for &[y, x] in points {
        while let [.., [y0, x0], [y1, x1]] = corners[..]
            && (x1 - x0) * (y - y0) >= (x - x0) * (y1 - y0)
        {
            corners.pop();
        }
        corners.push([y, x]);
    }
    let mut side = Vec::new();
    for (&[y0, x0], &[y1, x1]) in corners.iter().zip(corners.iter().skip(1)) {
        side.extend((y0..y1).map(|y| [y, x0 - ((x0 - x1) * (y - y0)).div_euclid(y1 - y0)]));
    }
    side.extend(corners.last());
    side
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::VoxelBox;

    use super::*;

    fn bits(dims: [usize; 3], voxels: &[[usize; 3]]) -> Bits {
        let mut bits = Bits::empty(dims).unwrap();
        voxels.iter().for_each(|&voxel| bits.insert(voxel));
        bits
    }

    #[test]
    fn islands_join_across_words_rows_and_planes() {
        let voxels = [[31, 0, 0], [32, 0, 0], [69, 0, 0], [33, 1, 0], [32, 0, 1], [69, 2, 1]];
        let sizes = |corners| -> Vec<usize> {
            let islands = bits([70, 3, 2], &voxels).islands(corners).unwrap();
            islands.iter().map(|island| island.voxels().count()).collect()
        };
        assert_eq!(sizes(Corners::Apart), [3, 1, 1, 1]);
        assert_eq!(sizes(Corners::Joined), [4, 1, 1]);
    }

    #[test]
    fn a_hull_holds_just_the_pixels_between_its_corners() {
        let dims = [41, 30, 1];
        let hull = bits(dims, &[[20, 1, 0], [10, 15, 0], [20, 14, 0], [0, 27, 0], [40, 27, 0]]);
        let hull = hull.convex_hull().unwrap();
        for pixel @ [x, y, _] in VoxelBox::whole(dims).voxels() {
            let is_inside = (1..=27).contains(&y) && x.abs_diff(20) * 26 <= 20 * (y - 1);
            assert_eq!(hull.has(pixel), is_inside, "{pixel:?}");
        }
    }
}
