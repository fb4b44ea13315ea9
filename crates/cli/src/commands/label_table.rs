//! Tables with a line for each label, as `stats` and `compare` print them.

use voxcarve_stats::LabelRow;

/// Right-aligns each label's layer, number and figures under their headings, and ends its line with
/// its name.
pub(super) fn aligned<Figures, const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    rows: &[LabelRow<Figures>],
    cells: impl Fn(&Figures) -> [String; COLUMNS],
) -> String {
    let layer_heading = rows.iter().find_map(|row| row.layer).map(|_| "layer");
    let headings = layer_heading.into_iter().chain(["label"]).chain(headings);
    let mut lines = vec![(Vec::from_iter(headings.map(String::from)), String::new())];
    for row in rows {
        let mut line = Vec::from_iter(row.layer.map(|layer| layer.to_string()));
        line.push(row.label.to_string());
        line.extend(cells(&row.figures));
        lines.push((line, row.name.as_deref().unwrap_or_default().replace(char::is_control, " ")));
    }
    let width_of = |column: usize| lines.iter().map(|(cells, _)| cells[column].len()).max();
    let widths = Vec::from_iter((0..lines[0].0.len()).filter_map(width_of));
    let line = |(cells, name): &(Vec<String>, String)| {
        let cells: String =
            cells.iter().zip(&widths).map(|(cell, width)| format!("{cell:>width$}  ")).collect();
        (cells + name).trim_end().to_owned()
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
