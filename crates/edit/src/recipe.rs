use serde::Deserialize;

use crate::Edit;

const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;
const MAX_EDITS: usize = 100_000;

/// Why a text is no recipe.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// The text is past the limit.
    #[error("the recipe has {0} bytes, and the limit is {MAX_BYTES}")]
    TooLong(usize),
    /// There are too many edits.
    #[error("the recipe has {0} edits, and the limit is {MAX_EDITS}")]
    TooManyEdits(usize),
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
    edits: Vec<CheckedEdit>,
}

// These two check while the text is read, so that the parser adds the line to their messages.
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

#[derive(Deserialize)]
#[serde(try_from = "Edit")]
struct CheckedEdit(Edit);

impl TryFrom<Edit> for CheckedEdit {
    type Error = String;

    fn try_from(edit: Edit) -> Result<Self, String> {
        match edit.validate() {
            Ok(()) => Ok(Self(edit)),
            Err(cause) if edit.name.is_empty() => Err(format!("{cause}, in the edit that ends")),
            Err(cause) => Err(format!("{cause}, in the edit {:?} that ends", edit.name)),
        }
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
        let file: RecipeFile =
            serde_json::from_str(text).map_err(|error| malformed(&error, text))?;
        if file.edits.len() > MAX_EDITS {
            return Err(RecipeError::TooManyEdits(file.edits.len()));
        }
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
    let line = text.lines().nth(error.line().saturating_sub(1)).filter(|_| error.is_syntax());
    RecipeError::Malformed(line.map_or(error.to_string(), |line| {
        let start = line.floor_char_boundary(error.column().saturating_sub(20));
        let near: String = line[start..].trim().chars().take(50).collect();
        format!("not valid JSON: {error}, near `{near}`")
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../fixtures/recipe-v1.json");

    fn message(edit: &str) -> String {
        let text = format!("{{\"version\": 1,\n\"edits\": [\n{edit}]}}");
        Recipe::from_json(&text).unwrap_err().to_string()
    }

    #[test]
    fn version_1_opens_whole_and_survives_rewriting() {
        let recipe = Recipe::from_json(VERSION_1).unwrap();
        assert_eq!(recipe.edits.len(), 9);
        assert_eq!(recipe.edits[0].frames, Some(crate::Frames::All));
        assert_eq!(recipe.edits[1].frames, Some(crate::Frames::One(2)));
        assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);
    }

    #[test]
    fn an_editors_marks_change_nothing() {
        let saved = format!("\u{feff}\r\n{}\r\n", VERSION_1.replace('\n', "\r\n\r\n"));
        assert_eq!(Recipe::from_json(&saved).unwrap(), Recipe::from_json(VERSION_1).unwrap());
    }

    #[test]
    fn near_misses_name_the_cause_and_the_line() {
        let ball =
            |radius| format!(r#"{{"stroke": {{"points_mm": [[0,0,0]], "radius_mm": {radius}}}}}"#);
        for (edit, cause) in [
            (r#"{"where": "all", "do": "median", "strenght": 1}"#.to_owned(), "`strenght`"),
            (r#"{“where”: "all", "do": "median"}"#.to_owned(), "near `{“where”"),
            (r#"{"where": {"range": {"mn": 1}}, "do": "median"}"#.to_owned(), "`mn`"),
            (r#"{"where": {"range": {"min": 2, "max": 1}}, "do": "median"}"#.to_owned(), "above"),
            (r#"{"where": "all", "do": "median", "frames": "every"}"#.to_owned(), "frame number"),
            (r#"{"where": "all", "do": {"smooth": {"sigma_mm": 1e9}}}"#.to_owned(), "sigma_mm"),
            (r#"{"where": "all", "do": {"paint": 1}, "strength": 0.5}"#.to_owned(), "labels"),
            (format!(r#"{{"where": {}, "do": "median"}}"#, ball("1e9")), "radius_mm"),
            (format!(r#"{{"where": {}, "do": "median"}}"#, ball("-1")), "radius_mm"),
        ] {
            let message = message(&edit);
            assert!(message.contains(cause) && message.contains("line 3"), "{message}");
        }
    }

    #[test]
    fn deep_nesting_and_later_versions_are_refused() {
        let nested = format!("{}\"all\"{}", "{\"not\": ".repeat(100), "}".repeat(100));
        assert!(message(&format!(r#"{{"where": {nested}, "do": "median"}}"#)).contains("nested"));
        let later = Recipe::from_json(r#"{"version": 2, "steps": []}"#).unwrap_err();
        assert!(later.to_string().contains("version 1, not 2"), "{later}");
    }
}
