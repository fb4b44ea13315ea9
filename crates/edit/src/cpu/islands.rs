//! Connected components of a mask, by union-find over its runs along x.
//! The twin of kernels/islands.cu, which explains the method.

use std::cmp::Reverse;
use std::iter::from_fn;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use rayon::prelude::*;
use voxcarve_volume::{Progress, try_collect, try_with_capacity, try_zeros};

use super::for_each_chunk;
use crate::backend::{Joins, Keep, MaskShape, run_count};
use crate::error::Result;

pub fn keep_islands(
    shape: MaskShape,
    mask: &[u32],
    joins: Joins,
    keep: Keep,
    progress: &Progress,
) -> Result<Vec<u32>> {
    let runs = Runs::joined(shape, mask, joins, &progress.stage(0, 3))?;

    let sizes = try_collect(runs.parents.iter().map(|_| AtomicU64::new(0)))?;
    let size = |run: u32| &sizes[run as usize];
    match keep {
        Keep::At(_) => {}
        // Here a size of 1 only marks an island that touches the border.
        Keep::Enclosed => runs.for_each_word(&progress.stage(1, 3), |word, at| {
            let border = runs.border(at);
            let open = word.runs().filter(|(_, bits)| bits & border != 0);
            open.for_each(|(run, _)| size(runs.root(run)).store(1, Relaxed));
        })?,
        Keep::Largest | Keep::AtLeast(_) => {
            runs.for_each_word(&progress.stage(1, 3), |word, _| {
                word.runs().for_each(|(run, bits)| {
                    _ = size(run).fetch_add(bits.count_ones().into(), Relaxed)
                });
            })?;
            // One thread adds up the runs, since many would contend for the largest island's total.
            for run in 0..sizes.len() as u32 {
                let voxels = size(run).swap(0, Relaxed);
                size(runs.root(run)).fetch_add(voxels, Relaxed);
            }
        }
    }

    let chosen = match keep {
        Keep::Largest => {
            (0..sizes.len() as u32).min_by_key(|&run| Reverse(size(run).load(Relaxed)))
        }
        Keep::At([x, y, z]) => {
            let word = runs.word([x / 32, y, z]);
            (word.bits >> (x % 32) & 1 == 1).then(|| runs.root(word.run_at(x as u32 % 32)))
        }
        _ => None,
    };
    let is_kept = |root: u32| match keep {
        Keep::Largest | Keep::At(_) => Some(root) == chosen,
        Keep::AtLeast(voxels) => size(root).load(Relaxed) >= voxels,
        Keep::Enclosed => size(root).load(Relaxed) == 0,
    };
    let mut kept = try_zeros::<u32>(mask.len())?;
    for_each_chunk(&mut kept, shape.plane_words(), &progress.stage(2, 3), |z, plane| {
        for (at, kept) in runs.words_of_plane(z).zip(plane) {
            *kept = runs
                .word(at)
                .runs()
                .filter(|&(run, _)| is_kept(runs.root(run)))
                .map(|(_, bits)| bits)
                .sum();
        }
    })?;
    Ok(kept)
}

pub struct Runs<'a> {
    shape: MaskShape,
    mask: &'a [u32],
    joins: Joins,
    /// For each word, how many runs start before it.
    before_word: Vec<u32>,
    parents: Vec<AtomicU32>,
}

#[derive(Clone, Copy)]
pub struct Word {
    bits: u32,
    /// The bits at which a run starts.
    starts: u32,
    runs_before: u32,
}

/// The positions of the set bits.
pub fn ones(mut bits: u32) -> impl Iterator<Item = u32> {
    from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl Word {
    #[inline]
    fn run_at(&self, bit: u32) -> u32 {
        self.runs_before + (self.starts << (31 - bit)).count_ones() - 1
    }

    /// Each run and its bits in this word.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = (u32, u32)> {
        ones(self.starts | self.bits & 1).map(move |bit| {
            let later_starts = self.starts & (u32::MAX << bit << 1);
            let before_next = (later_starts & later_starts.wrapping_neg()).wrapping_sub(1);
            (self.run_at(bit), self.bits & u32::MAX << bit & before_next)
        })
    }
}

impl<'a> Runs<'a> {
    /// A mask's runs, of which those in one island have the same root.
    pub fn joined(
        shape: MaskShape,
        mask: &'a [u32],
        joins: Joins,
        progress: &Progress,
    ) -> Result<Self> {
        let runs = Self::number(shape, mask, joins)?;
        runs.for_each_word(progress, |word, at| runs.join(word, at))?;
        Ok(runs)
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    fn number(shape: MaskShape, mask: &'a [u32], joins: Joins) -> Result<Self> {
        let before_word = try_with_capacity(mask.len())?;
        let mut runs = Self { shape, mask, joins, before_word, parents: Vec::new() };
        let mut count = 0_u64;
        let words = (0..mask.len()).zip((0..shape.row_words()).cycle());
        for (index, word_x) in words {
            runs.before_word.push(count as u32);
            count += u64::from(runs.starts(index, word_x).count_ones());
        }
        let count = run_count(count)?;
        runs.parents = try_collect((0..count).map(AtomicU32::new))?;
        Ok(runs)
    }

    #[inline]
    fn starts(&self, index: usize, word_x: usize) -> u32 {
        let bits = self.mask[index];
        let carry = if word_x > 0 { self.mask[index - 1] >> 31 } else { 0 };
        if self.joins.axes[0] { bits & !(bits << 1 | carry) } else { bits }
    }

    #[inline]
    pub fn word(&self, [word_x, y, z]: [usize; 3]) -> Word {
        let index = self.shape.row(y, z) + word_x;
        Word {
            bits: self.mask[index],
            starts: self.starts(index, word_x),
            runs_before: self.before_word[index],
        }
    }

    fn words_of_plane(&self, z: usize) -> impl Iterator<Item = [usize; 3]> {
        (0..self.shape.dims()[1])
            .flat_map(move |y| (0..self.shape.row_words()).map(move |word_x| [word_x, y, z]))
    }

    /// Visits each word that has a voxel.
    fn for_each_word(
        &self,
        progress: &Progress,
        visit: impl Fn(Word, [usize; 3]) + Sync,
    ) -> Result<()> {
        let planes = self.shape.dims()[2];
        (0..planes).into_par_iter().try_for_each(|z| {
            let words = self.words_of_plane(z).map(|at| (self.word(at), at));
            words.filter(|(word, _)| word.bits != 0).for_each(|(word, at)| visit(word, at));
            progress.check()
        })?;
        Ok(progress.report(1, 1)?)
    }

    #[inline]
    pub fn root(&self, mut run: u32) -> u32 {
        let parent_of = |run: u32| &self.parents[run as usize];
        loop {
            let parent = parent_of(run).load(Relaxed);
            let grandparent = parent_of(parent).load(Relaxed);
            if grandparent == parent {
                return parent;
            }
            parent_of(run).store(grandparent, Relaxed);
            run = grandparent;
        }
    }

    fn unite(&self, mut a: u32, mut b: u32) {
        loop {
            a = self.root(a);
            b = self.root(b);
            let low = a.min(b);
            let high = a.max(b);
            if a == b
                || self.parents[high as usize].compare_exchange(high, low, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }

    fn join(&self, word: Word, [word_x, y, z]: [usize; 3]) {
        if self.joins.axes[1] && y > 0 {
            self.join_row(word, [word_x, y - 1, z]);
        }
        if self.joins.axes[2] && z > 0 {
            let reach = usize::from(self.joins.diagonals);
            let rows = y.saturating_sub(reach)..(y + reach + 1).min(self.shape.dims()[1]);
            rows.for_each(|y| self.join_row(word, [word_x, y, z - 1]));
        }
    }

    fn join_row(&self, word: Word, at @ [word_x, y, z]: [usize; 3]) {
        let other = self.word(at);
        // Two runs first touch where the later of them starts.
        ones(word.bits & other.bits & (word.starts | other.starts))
            .for_each(|bit| self.unite(word.run_at(bit), other.run_at(bit)));
        let unmatched = word.bits & !other.bits;
        if !self.joins.diagonals || unmatched == 0 {
            return;
        }
        ones(unmatched & other.bits << 1)
            .for_each(|bit| self.unite(word.run_at(bit), other.run_at(bit - 1)));
        ones(unmatched & other.bits >> 1)
            .for_each(|bit| self.unite(word.run_at(bit), other.run_at(bit + 1)));
        for (beside_x, bit) in [(word_x.wrapping_sub(1), 0), (word_x + 1, 31)] {
            if beside_x < self.shape.row_words() && unmatched >> bit & 1 == 1 {
                let beside = self.word([beside_x, y, z]);
                if beside.bits >> (31 - bit) & 1 == 1 {
                    self.unite(word.run_at(bit), beside.run_at(31 - bit));
                }
            }
        }
    }

    /// A word's voxels at either end of an axis that joins.
    fn border(&self, at: [usize; 3]) -> u32 {
        let dims = self.shape.dims();
        let joins = self.joins.axes;
        if (1..3).any(|axis| joins[axis] && (at[axis] == 0 || at[axis] == dims[axis] - 1)) {
            return u32::MAX;
        }
        let last = u32::from(at[0] == self.shape.row_words() - 1) << ((dims[0] - 1) % 32);
        if joins[0] { u32::from(at[0] == 0) | last } else { 0 }
    }
}
