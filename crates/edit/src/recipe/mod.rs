//! Reads and writes recipes, which are lists of edits in JSON.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::Edit;
use crate::bounded::at_most;
use crate::validate::MAX_NESTING;

const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;
const MAX_EDITS: usize = 100_000;

/// Why a text could not be read as a recipe.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// The text is past the limit.
    #[error("the recipe has {0} bytes, and the limit is {MAX_BYTES}")]
    TooLong(usize),
    /// The JSON, a key or a value is wrong. The message names it and its line.
    #[error("{0}")]
    Malformed(String),
}

/// Edits to apply in order.
///
/// ```
/// let text = r#"{"version": 1, "edits": [
///     {"name": "Keep bone", "where": {"not": {"range": {"min": 200}}}, "do": {"set": -1024}}
/// ]}"#;
/// let recipe = voxcarve_edit::Recipe::from_json(text)?;
/// assert_eq!(recipe.edits[0].name, "Keep bone");
/// # Ok::<(), voxcarve_edit::RecipeError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The edits.
    pub edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a recipe: an object with \"version\" and \"edits\"")]
struct RecipeFile {
    #[serde(rename = "version")]
    _version: KnownVersion,
    #[serde(deserialize_with = "edits")]
    edits: Vec<CheckedEdit>,
}

fn edits<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<CheckedEdit>, D::Error> {
    at_most(MAX_EDITS, "edits", input)
}

// The version and each edit are checked while they are read, so that the parser adds the line.
#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct KnownVersion;

impl TryFrom<u32> for KnownVersion {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        if version == VERSION {
            return Ok(Self);
        }
        Err(format!("this Voxcarve reads recipes of version {VERSION}, not {version},"))
    }
}

struct CheckedEdit(Edit);

impl<'de> Deserialize<'de> for CheckedEdit {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(EditChecker)
    }
}

/// Checks an edit while the parser is still at its closing brace. With `try_from`, an error would
/// name the line of the next edit.
struct EditChecker;

impl<'de> Visitor<'de> for EditChecker {
    type Value = CheckedEdit;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an edit: an object with \"where\" and \"do\"")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<CheckedEdit, A::Error> {
        let edit = Edit::deserialize(MapAccessDeserializer::new(keys))?;
        let Err(cause) = edit.validate() else { return Ok(CheckedEdit(edit)) };
        let name = if edit.name.is_empty() { String::new() } else { format!(" {:?}", edit.name) };
        Err(A::Error::custom(format!("{cause}, in the edit{name} that ends")))
    }
}

impl Recipe {
    /// A recipe of these edits.
    pub fn new(edits: Vec<Edit>) -> Self {
        Self { edits }
    }

    /// Reads a recipe and checks every edit.
    pub fn from_json(text: &str) -> Result<Self, RecipeError> {
        if text.len() > MAX_BYTES {
            return Err(RecipeError::TooLong(text.len()));
        }
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err(RecipeError::Malformed("the recipe is empty".to_owned()));
        }
        let file: RecipeFile =
            serde_json::from_str(text).map_err(|error| malformed(&error, text))?;
        Ok(Self::new(file.edits.into_iter().map(|checked| checked.0).collect()))
    }

    /// Writes one edit to a line. Numbers read back exactly.
    pub fn to_json(&self) -> String {
        let line = |edit| format!("\n  {}", serde_json::to_string(edit).unwrap_or_default());
        let lines: Vec<String> = self.edits.iter().map(line).collect();
        format!("{{\"version\": {VERSION}, \"edits\": [{}\n]}}\n", lines.join(","))
    }
}

/// For broken JSON the parser gives only a place, so the text at that place is added.
fn malformed(error: &serde_json::Error, text: &str) -> RecipeError {
    if error.to_string().starts_with("recursion limit") {
        let line = error.line();
        return RecipeError::Malformed(format!(
            "regions are nested too deep at line {line}: the limit is {MAX_NESTING} levels"
        ));
    }
    let line = text.lines().nth(error.line().saturating_sub(1)).filter(|_| error.is_syntax());
    RecipeError::Malformed(line.map_or(error.to_string(), |line| {
        let start = line.floor_char_boundary(error.column().saturating_sub(20));
        let near: String = line[start..].trim().chars().take(50).collect();
        format!("not valid JSON: {error}, near `{near}`")
    }))
}

#[cfg(test)]
mod tests;
