//! The connected components of a mask.

use voxcarve_volume::{check_room, try_zeros};

use super::bits::{Bits, Run};
use crate::error::Result;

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
            .any(|run| other.words_of(run).any(|(at, bits)| other.words()[at] & bits != 0))
    }

    /// How many of its voxels are in every one of these masks, which have one shape.
    pub fn count_in<const N: usize>(&self, masks: [&Bits; N]) -> usize {
        let mut count = 0;
        for run in &self.runs {
            for (at, bits) in masks[0].words_of(run) {
                let in_all = masks.iter().fold(bits, |bits, mask| bits & mask.words()[at]);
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
    pub fn add_island(&mut self, island: &Island) {
        island.runs.iter().for_each(|run| self.add_run(run));
    }

    /// The connected components, found by union-find over the runs.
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
}

fn root(parents: &mut [usize], mut run: usize) -> usize {
    while parents[run] != run {
        parents[run] = parents[parents[run]];
        run = parents[run];
    }
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn islands_join_across_words_rows_and_planes() {
        let voxels = [[31, 0, 0], [32, 0, 0], [69, 0, 0], [33, 1, 0], [32, 0, 1], [69, 2, 1]];
        let sizes = |corners| -> Vec<usize> {
            let islands = Bits::of_voxels([70, 3, 2], &voxels).islands(corners).unwrap();
            islands.iter().map(|island| island.voxels().count()).collect()
        };
        assert_eq!(sizes(Corners::Apart), [3, 1, 1, 1]);
        assert_eq!(sizes(Corners::Joined), [4, 1, 1]);
    }
}
