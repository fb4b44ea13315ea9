//! Tables of labels as CSV, each with a header row. No name can become a spreadsheet's formula.

use serde::Serialize;

use crate::{LabelComparison, LabelStats};

/// The size and values of each label.
pub fn label_stats_csv(rows: &[LabelStats], name: impl Fn(u16) -> Option<String>) -> String {
    let numbers = |row: &LabelStats| (row.voxels, row.ml, row.mean, row.std, row.min, row.max);
    let rows = rows.iter().map(|row| (row.label, numbers(row)));
    csv_of(&["voxels", "ml", "mean", "std", "min", "max"], rows, name)
}

/// How each label agrees with a reference.
pub fn comparison_csv(rows: &[LabelComparison], name: impl Fn(u16) -> Option<String>) -> String {
    let numbers = |row: &LabelComparison| {
        (row.dice, row.hausdorff_mm, row.hausdorff_95_mm, row.ml, row.reference_ml)
    };
    let rows = rows.iter().map(|row| (row.label, numbers(row)));
    csv_of(&["dice", "hausdorff_mm", "hausdorff_95_mm", "ml", "reference_ml"], rows, name)
}

/// Each line has a label, its name, and then its numbers under `headings`.
fn csv_of(
    headings: &[&str],
    rows: impl Iterator<Item = (u16, impl Serialize)>,
    name: impl Fn(u16) -> Option<String>,
) -> String {
    let write = || -> Result<_, Box<dyn std::error::Error>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(["label", "name"].iter().chain(headings))?;
        for (label, numbers) in rows {
            table.serialize((label, escape_formulas(&name(label).unwrap_or_default()), numbers))?;
        }
        Ok(String::from_utf8(table.into_inner()?)?)
    };
    write().expect("rows of text can be written to memory")
}

/// Puts an apostrophe before a formula's first sign wherever a cell may start. A spreadsheet set to
/// split at semicolons or tabs ignores the quotes around a name.
pub fn escape_formulas(name: &str) -> String {
    let mut text = String::new();
    let mut may_start_cell = true;
    for character in name.chars() {
        if may_start_cell && "=+-@＝＋－＠".contains(character) {
            text.push('\'');
        }
        text.push(character);
        let is_separator = ";\t\r\n".contains(character);
        let may_be_trimmed =
            character.is_whitespace() || character.is_control() || character == '"';
        may_start_cell = is_separator || (may_start_cell && may_be_trimmed);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sign_that_may_start_a_cell_is_guarded() {
        for (name, text) in [
            ("=1+1", "'=1+1"),
            (" \t@SUM(A1)", " \t'@SUM(A1)"),
            ("a;-2", "a;'-2"),
            ("a\n\"+2", "a\n\"'+2"),
            ("L4-L5, Körper", "L4-L5, Körper"),
        ] {
            assert_eq!(escape_formulas(name), text);
        }
    }
}
