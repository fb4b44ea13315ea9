//! Tells from their names which of a folder's files are slices, and in what order.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::order::{Axis, PlaneOrder};
use crate::error::Cause;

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

/// The slices among at least one file, in the order that is returned.
pub(super) fn arrange(
    paths: Vec<PathBuf>,
    notes: &mut Vec<String>,
) -> Result<(Vec<PathBuf>, PlaneOrder), Cause> {
    let mut names = largest_set(paths.into_iter().map(Name::of).collect(), notes)?;
    let is_one_pattern = names.iter().all(|name| name.words == names[0].words);
    let values = |field: usize| BTreeSet::from_iter(names.iter().map(|name| name.numbers[field]));
    let fields = 0..if is_one_pattern { names[0].numbers.len() } else { 0 };
    let varying: Vec<_> =
        fields.map(|field| (field, values(field))).filter(|(_, all)| all.len() > 1).collect();

    let mut order = PlaneOrder::of_slices(names.len());
    let axes: Vec<_> =
        varying.iter().map(|(field, all)| (names[0].axis_of(*field), all.len())).collect();
    let mut along_z = varying.first().filter(|(_, all)| all.len() == names.len());
    if along_z.is_none() && varying.len() > 1 {
        let slice_fields = axes.iter().filter(|(axis, _)| *axis == Axis::Z).count();
        if slice_fields > 1 {
            notes.push(
                "several numbers vary in the files' names, and all are taken to count slices"
                    .to_owned(),
            );
        } else {
            along_z = varying.iter().find(|(field, _)| names[0].axis_of(*field) == Axis::Z);
            order = PlaneOrder(axes.into_iter().rev().collect());
        }
    }
    let distinct = BTreeSet::from_iter(names.iter().map(|name| &name.numbers)).len();
    if is_one_pattern && (order.count() != names.len() || distinct != names.len()) {
        return Err(Cause::Unsupported(format!(
            "the numbers in its files' names call for {} slices, and it has {} files",
            if distinct < names.len() { distinct } else { order.count() },
            names.len()
        )));
    }
    notes.extend(along_z.and_then(|(_, numbers)| note_on_gaps(numbers)));
    if is_one_pattern {
        names.sort_by(|one, other| one.numbers.cmp(&other.numbers));
    } else {
        names.sort_by(|one, other| alphanumeric_sort::compare_path(&one.path, &other.path));
    }
    Ok((names.into_iter().map(|name| name.path).collect(), order))
}

/// The files whose names differ only in their numbers, without previews and the like. If no two do,
/// it is all of them.
fn largest_set(names: Vec<Name>, notes: &mut Vec<String>) -> Result<Vec<Name>, Cause> {
    let mut by_pattern: BTreeMap<Vec<String>, Vec<Name>> = BTreeMap::new();
    for name in names {
        by_pattern.entry(name.words.clone()).or_default().push(name);
    }
    let mut sets: Vec<_> = by_pattern.into_values().collect();
    sets.sort_by_key(|set| std::cmp::Reverse(set.len()));
    if sets[0].len() == 1 {
        return Ok(sets.into_iter().flatten().collect());
    }
    let largest = sets.remove(0);
    let Some(second) = sets.first() else { return Ok(largest) };
    let example = file_name(&second[0].path);
    if second.len() > 1 && 2 * second.len() > largest.len() {
        return Err(Cause::Unsupported(format!(
            "it holds more than one set of slices, such as {} and {example}; give each set a \
             folder of its own",
            file_name(&largest[0].path)
        )));
    }
    notes.push(match sets.iter().map(Vec::len).sum() {
        1 => format!("{example} is not named as the slices are, and is passed over"),
        count => format!(
            "{count} TIFFs, such as {example}, are not named as the slices are, and are passed over"
        ),
    });
    Ok(largest)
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
