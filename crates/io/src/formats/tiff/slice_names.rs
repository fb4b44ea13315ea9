//! Tells from their names which of a folder's files are slices, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::order::{Axis, PlaneOrder};
use crate::error::Cause;

/// More files than this with like names are a set of slices, and no previews.
const MAX_PREVIEWS: usize = 9;

/// A file's name, cut at its numbers.
struct Name {
    path: PathBuf,
    /// The words before each number and after the last, in lower case.
    words: Vec<String>,
    numbers: Vec<u128>,
}

impl Name {
    fn of(path: PathBuf) -> Self {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let mut words = vec![String::new()];
        let mut numbers = Vec::new();
        for run in stem.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let run = String::from_utf8_lossy(run);
            if run.starts_with(|first: char| first.is_ascii_digit()) {
                numbers.push(run.parse().unwrap_or(u128::MAX));
                words.push(String::new());
            } else {
                words[numbers.len()] = run.into_owned();
            }
        }
        Self { path, words, numbers }
    }

    /// Whether it is like `bone_rec0001`, as SkyScan names the slices beside its projections.
    fn is_reconstruction(&self) -> bool {
        matches!(&self.words[..], [.., before, after] if before.ends_with("_rec") && after.is_empty())
    }

    /// What a number counts, by the letters before it, as in `t01_z002_ch1`.
    fn axis_of(&self, field: usize) -> Axis {
        let before = self.words[field].trim_end_matches(|sign: char| !sign.is_alphabetic());
        match before.rsplit(|sign: char| !sign.is_alphabetic()).next() {
            Some("c" | "ch" | "channel") => Axis::Channel,
            Some("t" | "time") => Axis::Time,
            _ => Axis::Z,
        }
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Picks the slices from `paths`, which is not empty. Returns them sorted, and how they are
/// arranged in that order.
pub(super) fn arrange(
    paths: Vec<PathBuf>,
    notes: &mut Vec<String>,
) -> Result<(Vec<PathBuf>, PlaneOrder), Cause> {
    let mut names = slices_among(paths.into_iter().map(Name::of).collect(), notes)?;
    let order = if names.iter().all(|name| name.words == names[0].words) {
        names.sort_by(|one, other| one.numbers.cmp(&other.numbers));
        order_of(&names, notes)?
    } else {
        names.sort_by(|one, other| alphanumeric_sort::compare_path(&one.path, &other.path));
        PlaneOrder::of_slices(names.len())
    };
    Ok((names.into_iter().map(|name| name.path).collect(), order))
}

/// How slices are arranged, given sorted names that differ only in their numbers.
fn order_of(names: &[Name], notes: &mut Vec<String>) -> Result<PlaneOrder, Cause> {
    if let Some(pair) = names.windows(2).find(|pair| pair[0].numbers == pair[1].numbers) {
        return Err(Cause::Unsupported(format!(
            "{} and {} have the same number; move one out of the folder",
            file_name(&pair[0].path),
            file_name(&pair[1].path)
        )));
    }
    let values = |field: usize| BTreeSet::from_iter(names.iter().map(|name| name.numbers[field]));
    let fields = (0..names[0].numbers.len()).map(|field| (names[0].axis_of(field), values(field)));
    let varying: Vec<_> = fields.filter(|(_, numbers)| numbers.len() > 1).collect();
    if let Some((_, numbers)) = varying.first().filter(|(_, all)| all.len() == names.len()) {
        notes.extend(note_on_gaps(numbers));
        return Ok(PlaneOrder::of_slices(names.len()));
    }
    let along_z: Vec<_> = varying.iter().filter(|(axis, _)| *axis == Axis::Z).collect();
    if along_z.len() > 1 {
        notes.push(
            "several numbers vary in the files' names, and all are taken to count slices"
                .to_owned(),
        );
        return Ok(PlaneOrder::of_slices(names.len()));
    }
    let order = PlaneOrder(varying.iter().rev().map(|(axis, all)| (*axis, all.len())).collect());
    if order.count() != names.len() {
        return Err(Cause::Unsupported(format!(
            "the numbers in its files' names call for {} slices, and it has {} files",
            order.count(),
            names.len()
        )));
    }
    notes.extend(along_z.first().and_then(|(_, numbers)| note_on_gaps(numbers)));
    Ok(order)
}

/// The files whose names differ only in their numbers, without previews and the like. If no two
/// names are alike, every file is taken.
fn slices_among(names: Vec<Name>, notes: &mut Vec<String>) -> Result<Vec<Name>, Cause> {
    let mut by_pattern: BTreeMap<Vec<String>, Vec<Name>> = BTreeMap::new();
    for name in names {
        by_pattern.entry(name.words.clone()).or_default().push(name);
    }
    let mut sets: Vec<_> = by_pattern.into_values().collect();
    let is_reconstruction = |set: &[Name]| set.len() > 1 && set[0].is_reconstruction();
    sets.sort_by_key(|set| std::cmp::Reverse((is_reconstruction(set), set.len())));
    if sets[0].len() == 1 {
        return Ok(sets.into_iter().flatten().collect());
    }
    let slices = sets.remove(0);
    let Some(second) = sets.first() else { return Ok(slices) };
    let example = file_name(&second[0].path);
    let is_few = second.len() <= (slices.len() / 2).min(MAX_PREVIEWS);
    if !is_few && is_reconstruction(second) == is_reconstruction(&slices) {
        return Err(Cause::Unsupported(format!(
            "it holds more than one set of slices, such as {} and {example}; give each set a \
             folder of its own",
            file_name(&slices[0].path)
        )));
    }
    notes.push(match sets.iter().map(Vec::len).sum() {
        1 => format!("{example} is not named as the slices are, and is passed over"),
        count => format!(
            "{count} TIFFs, such as {example}, are not named as the slices are, and are passed over"
        ),
    });
    Ok(slices)
}

fn note_on_gaps(numbers: &BTreeSet<u128>) -> Option<String> {
    let pairs = || numbers.iter().zip(numbers.iter().skip(1));
    let step = pairs().map(|(one, next)| next - one).min()?;
    let mut gaps = pairs().filter(|&(one, next)| next - one > step);
    let (before, after) = gaps.next()?;
    let others = match gaps.count() {
        0 => String::new(),
        count => format!(", and in {count} more places"),
    };
    Some(format!(
        "slices may be missing: the files' numbers skip from {before} to {after}{others}. The \
         slices are stacked without a gap"
    ))
}
