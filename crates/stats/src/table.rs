//! Tables of labels as CSV, each with a header row. No name can become a spreadsheet's formula.

use serde::Serialize;
use voxcarve_io::escape_formulas;

use crate::{ComparisonRow, LabelComparison, LabelRow, SizeAndValues, StatsRow};

/// The size and values of each label.
pub fn label_stats_csv(rows: &[StatsRow]) -> String {
    let numbers = |it: &SizeAndValues| (it.voxels, it.ml, it.mean, it.std, it.min, it.max);
    csv_of(&["voxels", "ml", "mean", "std", "min", "max"], rows, numbers)
}

/// How each label agrees with a reference.
pub fn comparison_csv(rows: &[ComparisonRow]) -> String {
    let numbers = |it: &LabelComparison| {
        (it.dice, it.hausdorff_mm, it.hausdorff_95_mm, it.ml, it.reference_ml)
    };
    csv_of(&["dice", "hausdorff_mm", "hausdorff_95_mm", "ml", "reference_ml"], rows, numbers)
}

/// Each line has a label, its name, and then its numbers under `headings`. The layer comes last, so
/// that no column moves for a file that has several.
fn csv_of<Figures, Numbers: Serialize>(
    headings: &[&str],
    rows: &[LabelRow<Figures>],
    numbers: impl Fn(&Figures) -> Numbers,
) -> String {
    let write = || -> Result<_, Box<dyn std::error::Error>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        let layer_heading = rows.iter().find_map(|row| row.layer).map(|_| &"layer");
        table.write_record(["label", "name"].iter().chain(headings).chain(layer_heading))?;
        for row in rows {
            let name = escape_formulas(row.name.as_deref().unwrap_or_default());
            table.serialize((row.label, name, numbers(&row.figures), row.layer.as_slice()))?;
        }
        Ok(String::from_utf8(table.into_inner()?)?)
    };
    write().expect("rows of text can be written to memory")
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
