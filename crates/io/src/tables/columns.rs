//! Tables with a row of headings: BIDS's `dseg.tsv`, FastSurfer's, 3D Slicer's `.csv`, and what a
//! spreadsheet makes of them.

use csv::StringRecord;

use super::fourth_number::{AMBIGUOUS, FourthNumber};
use super::words::{self, Lines, Row, is_number};
use super::{LabelDescription, LabelDescriptions, LabelTableError};
use crate::text::{escape_formulas, unescape_formulas};

/// How far down the headings may be, below a title.
const ROWS_SEARCHED: usize = 20;

/// Headings in lower case, with letters only, best first.
const NUMBER: &[&str] =
    &["index", "labelvalue", "id", "labelid", "idx", "number", "no", "value", "label"];
const NAME: &[&str] =
    &["name", "labelname", "structname", "label", "region", "structure", "typecodemeaning"];
const HEX: &[&str] = &["color", "colour", "hex", "hexcolor", "colorhex", "colorhextriplet"];
const CHANNELS: [&[&str]; 3] =
    [&["r", "red", "colorr"], &["g", "green", "colorg"], &["b", "blue", "colorb"]];
const OPACITY: &[&str] = &["colora"];
/// These may head an opacity or, as in FastSurfer's tables, a transparency.
const ALPHA: &[&str] = &["a", "alpha"];

/// Which column holds what.
pub(super) struct Headings {
    line: usize,
    delimiter: u8,
    count: usize,
    number: usize,
    /// The first that is filled in gives the name.
    names: Vec<usize>,
    hex: Option<usize>,
    channels: Option<[usize; 3]>,
    opacity: Option<usize>,
    alpha: Option<usize>,
}

/// What one row says.
struct Entry {
    number: u32,
    label: LabelDescription,
    /// The value in the alpha column, whose meaning is known only once every row is read.
    alpha: Option<u8>,
}

impl Headings {
    pub fn find(lines: &Lines) -> Option<Self> {
        let is_label = |row: &&Row| row.text.split_whitespace().take(2).all(is_number);
        let rows = lines.rows.iter().take(ROWS_SEARCHED).take_while(|row| !is_label(row));
        rows.flat_map(|row| b"\t,;".iter().map(move |&delimiter| (row, delimiter)))
            .find_map(|(row, delimiter)| Self::of(row, delimiter))
    }

    /// Whether a row is headings with spaces between them.
    pub fn are_spaced_in(row: &Row) -> bool {
        Self::of(row, b' ').is_some()
    }

    fn of(row: &Row, delimiter: u8) -> Option<Self> {
        let cells = records(row.text, delimiter).next()?.ok()?;
        let key =
            |cell: &str| cell.to_lowercase().replace(|sign: char| !sign.is_alphanumeric(), "");
        let keys: Vec<String> = cells.iter().map(key).collect();
        // A label may be called `name` or `index`.
        if row.text.split_whitespace().next().is_some_and(is_number) {
            return None;
        }
        let column = |heading: &&str| keys.iter().position(|key| key == heading);
        let first = |headings: &[&str]| headings.iter().find_map(column);
        let number = first(NUMBER)?;
        let names: Vec<_> = NAME.iter().filter_map(column).filter(|&at| at != number).collect();
        let hex = first(HEX);
        let channels = match CHANNELS.map(first) {
            [Some(red), Some(green), Some(blue)] => Some([red, green, blue]),
            _ => None,
        };
        (!names.is_empty() || hex.is_some() || channels.is_some()).then(|| Self {
            line: row.line,
            delimiter,
            count: keys.len(),
            number,
            names,
            hex,
            channels,
            opacity: first(OPACITY),
            alpha: channels.and(first(ALPHA)),
        })
    }

    fn read(&self, cells: &StringRecord) -> Result<Entry, String> {
        let delimiter = char::from(self.delimiter);
        if cells.iter().any(|cell| cell.contains('\n') && cell.contains(delimiter)) {
            return Err("a quote is not closed on this line".to_owned());
        }
        if cells.iter().skip(self.count).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "this row has more than the {} columns of the headings; put quotes around a name \
                 that has {delimiter:?} in it",
                self.count
            ));
        }
        let text = |column: usize| cells.get(column).unwrap_or_default();
        let is_filled = |cell: &&str| !cell.is_empty() && !cell.eq_ignore_ascii_case("n/a");
        let filled = |column: usize| Some(text(column)).filter(is_filled);
        let byte = |column: Option<usize>| {
            column.and_then(filled).map(|cell| words::channel("alpha", cell)).transpose()
        };

        let number = words::label_number(text(self.number))?;
        let name = self.names.iter().find_map(|&column| filled(column));
        let name = name.map(|name| between_commas(&words::on_one_line(name), unescape_formulas));
        let mut label = LabelDescription::new(name, None);
        let mut opacity = byte(self.opacity)?;
        if let Some(columns) =
            self.channels.filter(|all| all.iter().any(|&at| filled(at).is_some()))
        {
            label.rgb = Some(words::rgb(columns.map(text))?);
        } else if let Some(cell) = self.hex.and_then(filled) {
            let (rgb, alpha) = words::hex_colour(cell)?;
            label.rgb = Some(rgb);
            opacity = opacity.or(Some(alpha));
        }
        label.opacity = FourthNumber::Opacity.opacity(opacity.unwrap_or(255));
        Ok(Entry { number, label, alpha: byte(self.alpha)? })
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    reader.from_reader(text.as_bytes()).into_records()
}

pub(super) fn parse(
    text: &str,
    lines: &Lines,
    headings: &Headings,
) -> Result<LabelDescriptions, LabelTableError> {
    let body = text.splitn(headings.line + 1, '\n').nth(headings.line).unwrap_or_default();
    let mut rows = Vec::new();
    for cells in records(body, headings.delimiter) {
        let cells =
            cells.map_err(|error| LabelTableError::new(headings.line, error.to_string()))?;
        let start = cells.position().expect("a record that was read has a position");
        let blank_lines =
            body.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n');
        let line = headings.line + start.line() as usize + blank_lines.count();
        // A first cell may also be a colour, or a spreadsheet's #N/A.
        let has_number = cells.get(headings.number).is_some_and(is_number);
        let is_error =
            |after: &str| after.starts_with(char::is_uppercase) && after.contains(['/', '!', '?']);
        let comment = cells[0].strip_prefix('#').filter(|after| !has_number && !is_error(after));
        if cells.iter().all(str::is_empty) || comment.is_some() {
            continue;
        }
        let entry = headings.read(&cells).map_err(|problem| LabelTableError::new(line, problem))?;
        rows.push((line, entry));
    }
    rows.retain(|(_, entry)| entry.number != 0);

    let values: Vec<u8> = rows.iter().filter_map(|(_, entry)| entry.alpha).collect();
    let meaning = FourthNumber::of(lines, &values);
    let mut table = LabelDescriptions::default();
    for (line, Entry { number, mut label, alpha }) in rows {
        if let Some(alpha) = alpha {
            label.opacity = meaning.ok_or(LabelTableError::new(line, AMBIGUOUS))?.opacity(alpha);
        }
        table.add(line, number, label)?;
    }
    Ok(table)
}

pub(super) fn write_bids(table: &LabelDescriptions) -> String {
    let write = || -> Result<_, Box<dyn std::error::Error>> {
        let mut rows = csv::WriterBuilder::new().delimiter(b'\t').from_writer(Vec::new());
        rows.write_record(["index", "name", "color"])?;
        for (&number, label) in table.labels.range(1..) {
            let name = between_commas(label.name_to_write(number).trim(), escape_formulas);
            let hex =
                label.rgb.map(|[red, green, blue]| format!("#{red:02x}{green:02x}{blue:02x}"));
            rows.serialize((number, name, hex.as_deref().unwrap_or("n/a")))?;
        }
        Ok(String::from_utf8(rows.into_inner()?)?)
    };
    write().expect("rows of text can be written to memory")
}

/// Nothing quotes a comma in a file with tabs, so a spreadsheet may start a cell there.
fn between_commas(name: &str, change: fn(&str) -> String) -> String {
    name.split(',').map(change).collect::<Vec<_>>().join(",")
}
