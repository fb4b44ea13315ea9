//! The CSV file of a review, with a row for each case.
//!
//! Users open it in a spreadsheet between runs of the viewer and during them. So it is read again before each
//! change, and rows and columns that are theirs stay as they are.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use voxcarve_stats::escape_formulas;

use super::folders::Case;

const FILE_NAME: &str = "review.csv";
const CASE: &str = "case";
const COLUMNS: [&str; 6] = [CASE, "scan", "reviewed", "mark", "note", "voxels_changed"];

/// What a review has found out about one case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// Whether its labels have been saved among the results.
    pub is_reviewed: bool,
    /// The name of a [`Mark`], whatever else was typed in the file, or nothing.
    pub mark: String,
    pub note: String,
    /// How many voxels differ between the saved labels and the input, once they are counted.
    pub voxels_changed: Option<u64>,
}

impl Record {
    pub fn has_mark(&self, mark: Mark) -> bool {
        self.mark.eq_ignore_ascii_case(mark.name())
    }
}

/// The marks that the viewer offers.
#[derive(Clone, Copy)]
pub enum Mark {
    Good,
    Unsure,
    Bad,
}

impl Mark {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Unsure => "unsure",
            Self::Bad => "bad",
        }
    }
}

pub(super) struct Table {
    path: PathBuf,
    /// Spreadsheets in many languages save CSV with semicolons.
    delimiter: u8,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    row_of_case: HashMap<String, usize>,
}

impl Table {
    pub fn path_in(out: &Path) -> PathBuf {
        out.join(FILE_NAME)
    }

    /// The table in a folder of results, with a row for each of these cases.
    pub fn read(out: &Path, cases: &[Case]) -> Result<Self> {
        let path = Self::path_in(out);
        let text = if path.exists() { voxcarve_io::read_text(&path)? } else { String::new() };
        let text = if text.trim().is_empty() { CASE } else { &text };
        let mut table = Self::parse(&path, text).with_context(|| path.display().to_string())?;
        for name in COLUMNS {
            if column_in(&table.header, name).is_none() {
                table.header.push(name.to_owned());
            }
        }
        for case in cases {
            let key = key_of(&case.name);
            if !table.row_of_case.contains_key(&key) {
                table.row_of_case.insert(key, table.rows.len());
                table.rows.push(Vec::new());
                table.set_cell(case, CASE, &case.name);
                table.set_cell(case, "scan", &case.scan_name);
                table.set(case, &Record::default());
            }
        }
        Ok(table)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        // Writing it again would lose those letters for good.
        ensure!(
            !text.contains(char::REPLACEMENT_CHARACTER),
            "its text is not UTF-8; save it again as \"CSV UTF-8\""
        );
        let with_case_column = |delimiter| {
            let mut rows = rows_of(text, delimiter).ok()?.into_iter();
            let header = rows.next()?;
            Some((delimiter, column_in(&header, CASE)?, header, rows.collect::<Vec<_>>()))
        };
        let found = b",;\t".iter().copied().find_map(with_case_column);
        let (delimiter, column, mut header, rows) =
            found.context("its first row names no column \"case\"")?;
        // A column that is added must not take over cells that have no heading.
        let width = rows.iter().map(Vec::len).fold(header.len(), usize::max);
        header.resize(width, String::new());
        let mut row_of_case = HashMap::new();
        for (index, row) in rows.iter().enumerate() {
            let Some(name) = row.get(column).filter(|name| !name.trim().is_empty()) else {
                continue;
            };
            let earlier = row_of_case.insert(key_of(name), index);
            ensure!(earlier.is_none(), "it has two rows for the case {name}");
        }
        Ok(Self { path: path.to_owned(), delimiter, header, rows, row_of_case })
    }

    pub fn record(&self, case: &Case) -> Record {
        let reviewed = self.cell(case, "reviewed").trim().to_lowercase();
        Record {
            is_reviewed: ["yes", "true", "1"].contains(&reviewed.as_str()),
            mark: voxcarve_io::unescape_formulas(self.cell(case, "mark").trim()),
            note: voxcarve_io::unescape_formulas(self.cell(case, "note")),
            voxels_changed: self.cell(case, "voxels_changed").trim().parse().ok(),
        }
    }

    pub fn set(&mut self, case: &Case, record: &Record) {
        let changed = record.voxels_changed.map(|count| count.to_string());
        self.set_cell(case, "reviewed", if record.is_reviewed { "yes" } else { "no" });
        self.set_cell(case, "mark", &record.mark);
        self.set_cell(case, "note", &record.note);
        self.set_cell(case, "voxels_changed", &changed.unwrap_or_default());
    }

    fn place(&self, case: &Case, column: &str) -> Option<(usize, usize)> {
        let row = self.row_of_case.get(&key_of(&case.name))?;
        Some((*row, column_in(&self.header, column)?))
    }

    fn cell(&self, case: &Case, column: &str) -> &str {
        let cell = self.place(case, column).and_then(|(row, column)| self.rows[row].get(column));
        cell.map_or("", String::as_str)
    }

    fn set_cell(&mut self, case: &Case, column: &str, text: &str) {
        if let Some((row, column)) = self.place(case, column) {
            self.rows[row].resize(self.header.len(), String::new());
            self.rows[row][column] = cell_of(text);
        }
    }

    pub fn write(mut self) -> Result<()> {
        Ok(voxcarve_io::write_atomically(&self.path, |out| {
            let mut writer = csv::WriterBuilder::new().delimiter(self.delimiter).from_writer(out);
            writer.write_record(&self.header)?;
            for row in &mut self.rows {
                row.resize(self.header.len(), String::new());
                writer.write_record(&*row)?;
            }
            writer.flush()
        })?)
    }
}

/// Text as a cell holds it. U+FFFD becomes `?`, since the next reading would take it as a sign that
/// the file is not UTF-8.
fn cell_of(text: &str) -> String {
    escape_formulas(&text.replace(char::REPLACEMENT_CHARACTER, "?"))
}

/// The key of a case's row. The case's name and the cell that holds it give the same key.
fn key_of(name: &str) -> String {
    cell_of(name).trim().to_owned()
}

fn rows_of(text: &str, delimiter: u8) -> csv::Result<Vec<Vec<String>>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true);
    reader.from_reader(text.as_bytes()).into_deserialize().collect()
}

fn column_in(header: &[String], name: &str) -> Option<usize> {
    header.iter().position(|heading| heading.trim().eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use voxcarve_io::{escape_formulas, unescape_formulas};

    #[test]
    fn a_note_comes_back_as_it_was_typed() {
        for note in ["=1+1", "-2 slices; +1 on top", "it's the 5'-end", "'quoted'"] {
            assert_eq!(unescape_formulas(&escape_formulas(note)), note);
        }
    }
}
