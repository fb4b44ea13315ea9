//! The rows that users get, in which a label has its number and its name in place of its code.

use serde::Serialize;

use crate::{LabelComparison, LabelStats};

/// Figures of one label. They are the keys of a row in JSON, after the label's own.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LabelRow<Figures> {
    /// The number that files and users know it by.
    pub label: u32,
    /// The name that a file or the user gave it.
    pub name: Option<String>,
    /// Its layer, from 0, if the file has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<usize>,
    /// What was measured.
    #[serde(flatten)]
    pub figures: Figures,
}

/// A row of `stats`.
pub type StatsRow = LabelRow<SizeAndValues>;

/// A row of `compare`.
pub type ComparisonRow = LabelRow<LabelComparison>;

/// The figures of [`LabelStats`], without the code that the layer's voxels have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[expect(missing_docs, reason = "they are those of `LabelStats`")]
pub struct SizeAndValues {
    pub voxels: u64,
    pub ml: f64,
    pub mean: Option<f64>,
    pub std: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// One layer's rows by rising number. `number` gives a code's number, and `name` a number's name.
pub fn stats_rows(
    stats: &[LabelStats],
    number: impl Fn(u16) -> u32,
    name: impl Fn(u32) -> Option<String>,
) -> Vec<StatsRow> {
    let figures = |&LabelStats { label, voxels, ml, mean, std, min, max, .. }: &LabelStats| {
        (number(label), SizeAndValues { voxels, ml, mean, std, min, max })
    };
    rows_of(stats.iter().map(figures), name)
}

/// As [`stats_rows`].
pub fn comparison_rows(
    compared: &[LabelComparison],
    number: impl Fn(u16) -> u32,
    name: impl Fn(u32) -> Option<String>,
) -> Vec<ComparisonRow> {
    rows_of(compared.iter().map(|&figures| (number(figures.label), figures)), name)
}

fn rows_of<Figures>(
    figures: impl Iterator<Item = (u32, Figures)>,
    name: impl Fn(u32) -> Option<String>,
) -> Vec<LabelRow<Figures>> {
    let row = |(label, figures)| LabelRow { label, name: name(label), layer: None, figures };
    let mut rows = Vec::from_iter(figures.map(row));
    rows.sort_by_key(|row| row.label);
    rows
}
