//! The lookup tables of FreeSurfer, 3D Slicer and MRtrix. A line is a number, a name and usually a
//! colour, separated by spaces. MRtrix may put a short name first.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::columns::Headings;
use super::fourth_number::{AMBIGUOUS, FourthNumber, SLICER_COMMENT};
use super::words::{self, Lines, Row, is_number};
use super::{GREY, LabelDescription, LabelDescriptions, LabelTableError};

const LINE_SHAPE: &str = "a line is NUMBER NAME RED GREEN BLUE ALPHA, separated by spaces, and a \
    table with commas needs a first row such as index,name,color";

/// Slicer writes every number up to the greatest, and gives this name to those that are not in use.
const UNUSED: &str = "(none)";

/// One line, cut into its parts.
struct Entry<'a> {
    line: usize,
    number: u32,
    name: Vec<&'a str>,
    /// The numbers after the name: none, or at least three.
    colour: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    fn parse(row: &Row<'a>) -> Result<Self, LabelTableError> {
        let error = |problem| LabelTableError::new(row.line, format!("{problem}; {LINE_SHAPE}"));
        let mut words: Vec<&str> = row.text.split_whitespace().collect();
        let starts_comment = |at: &usize| {
            words[*at] == "#" || words[*at].starts_with('#') && is_number(words[at - 1])
        };
        words.truncate((2..words.len()).find(starts_comment).unwrap_or(words.len()));
        // AAL's list has its number last.
        if matches!(words[..], [short, _, number] if !is_number(short) && is_number(number)) {
            words.rotate_right(1);
        }
        let number = words::label_number(words.remove(0)).map_err(error)?;
        if words.is_empty() {
            return Err(error(format!("label {number} has no name")));
        }
        let numbers = words[1..].iter().rev().take_while(|word| is_number(word)).count();
        if numbers < 3 && words[1..].iter().filter(|word| is_number(word)).count() >= 3 {
            return Err(error("the colour is not all numbers".to_owned()));
        }
        let colour = words.split_off(words.len() - if numbers < 3 { 0 } else { numbers });
        Ok(Self { line: row.line, number, name: words, colour })
    }

    fn is_unused(&self) -> bool {
        self.name == [UNUSED] && self.colour.iter().all(|&word| word == "0")
    }

    fn error(&self, problem: impl Into<String>) -> LabelTableError {
        LabelTableError::new(self.line, problem)
    }

    fn fourth_number(&self) -> Result<Option<u8>, LabelTableError> {
        let value = self.colour.get(3).map(|word| words::channel("alpha", word));
        value.transpose().map_err(|problem| self.error(problem))
    }
}

pub(super) fn parse(lines: &Lines) -> Result<LabelDescriptions, LabelTableError> {
    if lines.mention("color procedural file") {
        return Err(LabelTableError::new(1, "this is a continuous colour scale, with no labels"));
    }
    let has_headings = lines.rows.first().is_some_and(Headings::are_spaced_in);
    let rows = &lines.rows[usize::from(has_headings)..];
    let mut entries = rows.iter().map(Entry::parse).collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| entry.number != 0 && !entry.is_unused());
    check_colours(lines, &entries)?;
    let has_short_names = drop_other_names(&mut entries);
    let is_mrtrix = has_short_names || lines.mention("mrtrix");

    let mut values = Vec::new();
    for entry in &entries {
        values.extend(entry.fourth_number()?);
    }
    let meaning = FourthNumber::of(lines, &values).or(is_mrtrix.then_some(FourthNumber::Opacity));
    let meaning = meaning.ok_or_else(|| entries[0].error(AMBIGUOUS))?;
    let is_slicer = lines.mention(SLICER_COMMENT)
        || meaning == FourthNumber::Opacity && !values.is_empty() && !is_mrtrix;

    let mut table = LabelDescriptions::default();
    for entry in &entries {
        let rgb = entry.colour.first_chunk().map(|&words| words::rgb(words));
        let rgb = rgb.transpose().map_err(|problem| entry.error(problem))?;
        // MRtrix gives several structures one number, to merge them. The first names it.
        let earlier = table.labels.get(&entry.number);
        if earlier.is_some_and(|earlier| is_mrtrix || rgb.is_some() && earlier.rgb == rgb) {
            continue;
        }
        let name = entry.name.join(" ");
        let name = unquoted(&name).replace('_', if is_slicer { " " } else { "_" });
        let opacity = entry.fourth_number()?.map_or(1.0, |value| meaning.opacity(value));
        let label = LabelDescription { opacity, ..LabelDescription::new(Some(name), rgb) };
        table.add(entry.line, entry.number, label)?;
    }
    Ok(table)
}

/// A line with a number too few or too many would otherwise be read with its channels shifted.
fn check_colours(lines: &Lines, entries: &[Entry]) -> Result<(), LabelTableError> {
    let mut counts = BTreeMap::new();
    for entry in entries {
        *counts.entry(entry.colour.len()).or_insert(0_usize) += 1;
    }
    let usual = counts.into_iter().max_by_key(|&(numbers, count)| (count, numbers == 4));
    // FreeSurfer may add a tissue type.
    let most = if lines.mention("tissuetype") || lines.mention("ctttype") { 5 } else { 4 };
    let wanted = usual.map_or(0, |(numbers, _)| numbers.min(most));
    let Some(entry) = entries.iter().find(|entry| entry.colour.len() != wanted) else {
        return Ok(());
    };
    Err(entry.error(format!(
        "the name must be followed by {wanted} numbers, not {}; if a number is part of the name, \
         join it to the name with _",
        entry.colour.len()
    )))
}

/// Where every name has two words, one may be MRtrix's short name or MRIcron's code, or they may be
/// one name, as in `Left kidney`. A word is dropped only if the other tells the labels apart alone.
/// Returns whether there were short names.
fn drop_other_names(entries: &mut [Entry]) -> bool {
    if entries.iter().any(|entry| entry.name.len() != 2) {
        return false;
    }
    let is_enough = |word: usize| {
        let mut numbers = HashMap::new();
        let mut entries = entries.iter();
        entries
            .all(|entry| *numbers.entry(entry.name[word]).or_insert(entry.number) == entry.number)
    };
    let is_short = |word: &str| word.contains('.') || !word.contains(char::is_lowercase);
    let is_joined = |word: &str| word.contains(['-', '_']);
    let has_codes = entries.len() > 1 && entries.iter().all(|entry| is_number(entry.name[1]));
    let has_short_names = !has_codes
        && entries.iter().all(|entry| is_short(entry.name[0]) || is_joined(entry.name[1]));
    let kept = usize::from(has_short_names);
    if !(has_codes || has_short_names) || !is_enough(kept) {
        return false;
    }
    for entry in entries {
        entry.name = vec![entry.name[kept]];
    }
    has_short_names
}

fn unquoted(name: &str) -> &str {
    let within = |quote| name.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or(within('\'')).unwrap_or(name)
}

/// Slicer's names are single words, in which `_` stands for a space.
pub(super) fn write_slicer(table: &LabelDescriptions) -> String {
    let labels = table.labels.range(1..);
    let count = labels.clone().count() + 1;
    let mut text = format!("# Color table file\n# {count} values\n0 Background 0 0 0 0\n");
    for (&number, label) in labels {
        let name = label.name_to_write(number).trim().replace(char::is_whitespace, "_");
        let name = if name == UNUSED { format!("Label_{number}") } else { name };
        let [red, green, blue] = label.rgb.unwrap_or(GREY);
        let opacity = (label.opacity * 255.0).round() as u8;
        let _ = writeln!(text, "{number} {name} {red} {green} {blue} {opacity}");
    }
    text
}
