//! ITK-SNAP's label description: one label a line, as
//! `INDEX RED GREEN BLUE OPACITY VISIBLE MESH_VISIBLE "NAME"`, with `#` starting a comment line.

use std::fmt::Write;
use std::str::FromStr;

use super::words::{Lines, is_number, must_be};
use super::{GREY, LabelDescription, LabelDescriptions, LabelTableError};

const PREAMBLE: &str = "\
# ITK-SnAP Label Description File
# IDX   -R-  -G-  -B-  -A--  VIS MSH  LABEL
    0     0    0    0     0    0   0  \"Clear Label\"
";

/// Only ITK-SNAP puts the colour before the name, so its lines start with at least four numbers. A
/// line of another table does that only if the name is a number, and it then has at most six words.
pub(super) fn is_description(lines: &Lines) -> bool {
    let Some(row) = lines.rows.first() else { return true };
    let words: Vec<&str> = row.text.split_whitespace().collect();
    let numbers = words.iter().take_while(|word| is_number(word)).count();
    let is_all_numbers = numbers == words.len() && numbers <= 6;
    lines.mention("itk-snap label description") && (numbers >= 2 || row.text.contains('"'))
        || numbers >= 4 && !is_all_numbers && !lines.mention(super::fourth_number::SLICER_COMMENT)
}

pub(super) fn parse(lines: &Lines) -> Result<LabelDescriptions, LabelTableError> {
    let mut table = LabelDescriptions::default();
    for row in &lines.rows {
        let parsed = parse_line(row.text.trim());
        let (number, label) = parsed.map_err(|problem| LabelTableError::new(row.line, problem))?;
        table.add(row.line, number, label)?;
    }
    Ok(table)
}

/// The format cannot escape a quote, so that becomes an apostrophe. ITK-SNAP refuses a whole file
/// for one empty name.
pub(super) fn write(table: &LabelDescriptions) -> String {
    let mut text = PREAMBLE.to_owned();
    for (&number, label) in table.labels.range(1..) {
        let [red, green, blue] = label.rgb.unwrap_or(GREY);
        let opacity = label.opacity;
        let [visible, mesh] = [label.visible, label.mesh_visible].map(u8::from);
        let name = label.name_to_write(number).replace('"', "'");
        let _ = writeln!(
            text,
            "{number:5} {red:5} {green:4} {blue:4} {opacity:5} {visible:4} {mesh:3}  \"{name}\""
        );
    }
    text
}

fn parse_line(mut rest: &str) -> Result<(u32, LabelDescription), String> {
    let rest = &mut rest;
    let number = take_number(rest, "the label", "a whole number from 0 to 4294967295", |_| true)?;
    let mut rgb = [0; 3];
    for (channel, name) in rgb.iter_mut().zip(["red", "green", "blue"]) {
        *channel = take_number(rest, name, "a whole number from 0 to 255", |_| true)?;
    }
    let opacity = take_number(rest, "the opacity", "a number from 0 to 1", |opacity| {
        (0.0..=1.0).contains(opacity)
    })?;
    let mut flag =
        |name| take_number(rest, name, "0 or 1", |&flag: &u8| flag <= 1).map(|flag| flag == 1);
    let visible = flag("the visibility")?;
    let mesh_visible = flag("the mesh visibility")?;
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.rsplit_once('"').ok_or("the name has no closing quote")?.0,
        None => rest.trim_matches(['“', '”']),
    };
    let name = Some(name.to_owned());
    Ok((number, LabelDescription { name, rgb: Some(rgb), opacity, visible, mesh_visible }))
}

/// Takes the next word off a line, and parses it.
fn take_number<T: FromStr>(
    rest: &mut &str,
    name: &str,
    wanted: &str,
    is_allowed: impl Fn(&T) -> bool,
) -> Result<T, String> {
    let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    *rest = after.trim_start();
    word.parse().ok().filter(is_allowed).ok_or_else(|| {
        format!(
            "{}; a line is INDEX RED GREEN BLUE OPACITY VISIBLE MESH_VISIBLE \"NAME\", separated \
             by spaces",
            must_be(name, wanted, word)
        )
    })
}
