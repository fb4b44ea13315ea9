//! Label statistics as CSV.

use crate::LabelStats;

/// A table of labels as CSV, with a header row. No name can become a spreadsheet's formula.
pub fn label_stats_csv(rows: &[LabelStats], name: impl Fn(u16) -> Option<String>) -> String {
    let write = || -> Result<_, Box<dyn std::error::Error>> {
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(["label", "name", "voxels", "ml", "mean", "std", "min", "max"])?;
        for row in rows {
            let name = escape_formulas(&name(row.label).unwrap_or_default());
            table.serialize((
                row.label, name, row.voxels, row.ml, row.mean, row.std, row.min, row.max,
            ))?;
        }
        Ok(String::from_utf8(table.into_inner()?)?)
    };
    write().expect("rows of text can be written to memory")
}

/// Puts an apostrophe before a formula's first sign wherever a cell may start. A spreadsheet set to
/// split at semicolons or tabs ignores the quotes around a name.
fn escape_formulas(name: &str) -> String {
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
