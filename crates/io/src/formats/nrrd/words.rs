//! The fields that have a word for each axis.

use super::invalid;
use super::lines::Lines;
use crate::error::Cause;

/// Each such field, and its word for an axis of which nothing is known.
const PER_AXIS_FIELDS: [(&str, &str); 10] = [
    ("sizes", "1"),
    ("kinds", "domain"),
    ("space directions", "none"),
    ("spacings", "nan"),
    ("thicknesses", "nan"),
    ("axis mins", "nan"),
    ("axis maxs", "nan"),
    ("centerings", "???"),
    ("labels", "\"\""),
    ("units", "\"\""),
];

/// Splits a value at the spaces that are not within quotes or brackets.
pub(super) fn words(value: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut characters = value.chars();
    while let Some(first) = characters.find(|character| !character.is_whitespace()) {
        let mut word = String::from(first);
        let last = match first {
            '"' => Some('"'),
            '(' => Some(')'),
            _ => None,
        };
        for character in characters.by_ref() {
            if last.is_none() && character.is_whitespace() {
                break;
            }
            let is_escaped = word.ends_with('\\');
            word.push(character);
            if last == Some(character) && !is_escaped {
                break;
            }
        }
        words.push(word);
    }
    words
}

/// `None` if the field is absent.
pub(super) fn per_axis(
    lines: &Lines,
    field: &'static str,
    count: usize,
) -> Result<Option<Vec<String>>, Cause> {
    match lines.field(field).map(|value| words(&value)) {
        Some(words) if words.len() != count => {
            Err(invalid(format!("it has {count} axes, and {} {field}", words.len())))
        }
        words => Ok(words),
    }
}

/// Each axis's number, unless that is absent or NaN.
pub(super) fn numbers(
    lines: &Lines,
    field: &'static str,
    count: usize,
) -> Result<Vec<Option<f64>>, Cause> {
    let Some(words) = per_axis(lines, field, count)? else { return Ok(vec![None; count]) };
    let number = |word: &String| match word.parse::<f64>() {
        Ok(number) => Ok(Some(number).filter(|number| !number.is_nan())),
        Err(_) => Err(invalid(format!("its {field} hold \"{word}\", which is no number"))),
    };
    words.iter().map(number).collect()
}

/// The step in space along each axis that has one.
pub(super) fn directions(lines: &Lines, count: usize) -> Result<Vec<Option<Vec<f64>>>, Cause> {
    let field = "space directions";
    let Some(words) = per_axis(lines, field, count)? else { return Ok(vec![None; count]) };
    words.iter().map(|word| vector(word, field)).collect()
}

/// Reads `(1,0,0)`. It is `None` for `none`, and if every number is NaN.
pub(super) fn vector(word: &str, field: &str) -> Result<Option<Vec<f64>>, Cause> {
    if word.eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    let parse = |list: &str| list.split(',').map(|part| part.trim().parse().ok()).collect();
    let list = word.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let parts: Vec<f64> = list
        .and_then(parse)
        .ok_or_else(|| invalid(format!("\"{word}\" in its {field} is no vector")))?;
    Ok(Some(parts).filter(|parts| !parts.iter().all(|part| part.is_nan())))
}

impl Lines {
    fn axis_count(&self) -> usize {
        words(&self.field("sizes").unwrap_or_default()).len()
    }

    /// Changes a field's words. A field that is absent, or has too few or too many, starts blank.
    fn edit_words(&mut self, field: &'static str, edit: impl FnOnce(&mut Vec<String>)) {
        let count = self.axis_count();
        let old = per_axis(self, field, count).ok().flatten();
        let mut words = old.clone().unwrap_or_else(|| vec![blank_word(field).into(); count]);
        edit(&mut words);
        if old.as_ref() != Some(&words) {
            self.set_field(field, &words.join(" "));
        }
    }

    pub(super) fn set_word(&mut self, field: &'static str, axis: usize, word: &str) {
        self.edit_words(field, |words| words[axis] = word.to_owned());
    }

    /// Forgets what a field says of these axes, and removes it if it then says nothing.
    pub(super) fn blank_words(&mut self, field: &'static str, axes: &[usize]) {
        let blank = blank_word(field);
        let mut is_blank = true;
        self.edit_words(field, |words| {
            axes.iter().for_each(|&axis| words[axis] = blank.into());
            is_blank = words.iter().all(|word| word.eq_ignore_ascii_case(blank));
        });
        if is_blank {
            self.remove_fields(&[field]);
        }
    }

    /// Adds an axis of size 1, of which nothing else is known.
    pub(super) fn insert_axis(&mut self, axis: usize) {
        self.edit_axes(|words, blank| words.insert(axis, blank.into()));
    }

    pub(super) fn remove_axis(&mut self, axis: usize) {
        self.edit_axes(|words, _| drop(words.remove(axis)));
    }

    fn edit_axes(&mut self, edit: impl Fn(&mut Vec<String>, &str)) {
        // The sizes count the axes, so they change last.
        for (field, blank) in PER_AXIS_FIELDS.into_iter().rev() {
            if self.field(field).is_some() {
                self.edit_words(field, |words| edit(words, blank));
            }
        }
        self.set_field("dimension", &self.axis_count().to_string());
    }
}

fn blank_word(field: &str) -> &'static str {
    let found = PER_AXIS_FIELDS.iter().find(|(name, _)| *name == field);
    found.expect("the field has a word for each axis").1
}
