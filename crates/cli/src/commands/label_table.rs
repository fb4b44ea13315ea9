//! Tables with a line for each label, as `stats` and `compare` print them.

use std::array::from_fn;

/// Right-aligns the cells under their headings, and ends each line with its label's name.
pub(super) fn aligned<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: impl Iterator<Item = ([String; COLUMNS], Option<String>)>,
) -> String {
    let mut lines = vec![(headings.map(String::from), String::new())];
    for (cells, name) in rows {
        lines.push((cells, name.unwrap_or_default().replace(char::is_control, " ")));
    }
    let widths: [usize; COLUMNS] =
        from_fn(|column| lines.iter().map(|(cells, _)| cells[column].len()).max().unwrap_or(0));
    let line = |(cells, name): &([String; COLUMNS], String)| {
        let cells: String =
            cells.iter().zip(widths).map(|(cell, width)| format!("{cell:>width$}  ")).collect();
        (cells + name).trim_end().to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
