//! The numbers that files and users know labels by.
//!
//! Voxels and the editor hold 16-bit codes. A code is its own number unless it is an alias. Aliases
//! stand for numbers over 65535, and for any number whose own code has become an alias.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

const VOXELS_PER_TASK: usize = 1 << 20;

/// Which number each code stands for. No two codes have the same number, and clones are cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelNumbers(Arc<Aliases>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Aliases {
    numbers: BTreeMap<u16, u32>,
    codes: BTreeMap<u32, u16>,
}

/// Every code is in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there would be more than 65535 different labels")]
pub struct TooManyLabels;

impl LabelNumbers {
    /// Whether every code is its own number.
    pub fn is_identity(&self) -> bool {
        self.0.numbers.is_empty()
    }

    /// The number that a code stands for.
    pub fn number(&self, code: u16) -> u32 {
        self.0.numbers.get(&code).copied().unwrap_or(code.into())
    }

    /// The code that stands for a number, if any does.
    pub fn code(&self, number: u32) -> Option<u16> {
        let own = u16::try_from(number).ok().filter(|code| !self.0.numbers.contains_key(code));
        self.0.codes.get(&number).copied().or(own)
    }

    /// The codes that are not their own numbers, each with its number.
    pub fn aliases(&self) -> impl Iterator<Item = (u16, u32)> {
        self.0.numbers.iter().map(|(&code, &number)| (code, number))
    }

    /// Makes a code stand for a number, unless it is 0 or an alias, or the number has an alias.
    pub fn add_alias(&mut self, code: u16, number: u32) {
        let is_new = !self.0.numbers.contains_key(&code) && !self.0.codes.contains_key(&number);
        if is_new && code != 0 && number != 0 && number != code.into() {
            let aliases = Arc::make_mut(&mut self.0);
            aliases.numbers.insert(code, number);
            aliases.codes.insert(number, code);
        }
    }

    /// The codes that could become aliases, highest first, as small numbers are the usual ones.
    pub fn free_codes(&self, in_use: &BTreeSet<u16>) -> impl Iterator<Item = u16> {
        let is_free = |code: &u16| !in_use.contains(code) && !self.0.numbers.contains_key(code);
        (1..=u16::MAX).rev().filter(is_free)
    }

    /// Gives a code to each of these numbers, or fails and changes nothing. Codes that are `in_use`
    /// keep their numbers.
    pub fn include(
        &mut self,
        numbers: impl IntoIterator<Item = u32>,
        in_use: &BTreeSet<u16>,
    ) -> Result<(), TooManyLabels> {
        let mut wanted_codes = BTreeSet::new();
        let mut missing = BTreeSet::new();
        for number in numbers {
            match self.code(number) {
                Some(code) => wanted_codes.insert(code),
                None => missing.insert(number),
            };
        }
        let free = self.free_codes(in_use).filter(|code| !wanted_codes.contains(code));
        let free = Vec::from_iter(free.take(missing.len()));
        if free.len() < missing.len() {
            return Err(TooManyLabels);
        }
        // Codes rise with their numbers, so that ties between labels end as they would by number.
        for (code, number) in free.into_iter().rev().zip(missing) {
            self.add_alias(code, number);
        }
        Ok(())
    }

    /// The code here for a code of `other`, if its number has one.
    pub fn translate(&self, other: &Self, code: u16) -> Option<u16> {
        self.code(other.number(code))
    }

    /// Rewrites voxels from the codes of `other` to these, which must [include](Self::include) all of
    /// their numbers.
    pub fn recode(&self, other: &Self, voxels: &mut [u16]) {
        if self != other {
            let translate = |code| self.translate(other, code).unwrap_or(0);
            let new_codes = Vec::from_iter((0..=u16::MAX).map(translate));
            voxels.par_iter_mut().for_each(|code| *code = new_codes[usize::from(*code)]);
        }
    }

    /// Includes and recodes the voxels of `other`, so that they can be mixed with `own` voxels.
    pub(super) fn adopt(
        &mut self,
        other: &Self,
        voxels: &mut [u16],
        own: &[u16],
    ) -> Result<(), TooManyLabels> {
        if self != other {
            let numbers = codes_in(voxels).into_iter().map(|code| other.number(code));
            self.include(numbers, &codes_in(own))?;
            self.recode(other, voxels);
        }
        Ok(())
    }
}

impl FromIterator<(u16, u32)> for LabelNumbers {
    fn from_iter<I: IntoIterator<Item = (u16, u32)>>(aliases: I) -> Self {
        let mut numbers = Self::default();
        aliases.into_iter().for_each(|(code, number)| numbers.add_alias(code, number));
        numbers
    }
}

/// Every code but 0 that some voxel has.
pub fn codes_in(voxels: &[u16]) -> BTreeSet<u16> {
    let in_chunk = |chunk: &[u16]| {
        let mut found = BTreeSet::new();
        found.extend(chunk.chunk_by(u16::eq).map(|run| run[0]).filter(|&code| code != 0));
        found
    };
    voxels.par_chunks(VOXELS_PER_TASK).flat_map_iter(in_chunk).collect()
}
