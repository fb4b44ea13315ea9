//! What the preset and view formats share.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The `version` of a file. Reading any number but 1 fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "u64")]
pub(crate) struct Version;

impl TryFrom<f64> for Version {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        match number {
            1.0 => Ok(Self),
            _ => Err(format!("this Voxcarve reads version 1, not version {number}")),
        }
    }
}

impl From<Version> for u64 {
    fn from(_: Version) -> Self {
        1
    }
}

/// A file's version is read before the rest, so that a newer file is refused for its version and
/// not for its unknown keys.
#[derive(Deserialize)]
#[serde(expecting = "an object with a version")]
struct Versioned {
    #[serde(rename = "version")]
    _version: Option<Version>,
}

/// Reads a file and checks its numbers. An error names its line.
pub(crate) fn read<T: DeserializeOwned>(
    text: &str,
    validate: impl FnOnce(&T) -> Result<()>,
) -> Result<T> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str::<Versioned>(text)?;
    let value = serde_json::from_str(text)?;
    validate(&value).map_err(|error| with_line(error, text))?;
    Ok(value)
}

/// Adds to an error the line of the key that it is about, if that key can be found.
fn with_line(error: Error, text: &str) -> Error {
    let (key, occurrence) = match error {
        Error::Setting { key, .. } => (key, 0),
        // Each point has one `value` key, and nothing else has one.
        Error::TransferPoint { index, .. } => ("value", index),
        _ => return error,
    };
    let quoted = format!("\"{key}\"");
    let is_key = |&(at, _): &(usize, &str)| text[at + quoted.len()..].trim_start().starts_with(':');
    let found = text.match_indices(&quoted).filter(is_key).nth(occurrence);
    let Some((at, _)) = found else { return error };
    let line = text[..=at].lines().count();
    Error::Json(serde::de::Error::custom(format!("{error} (line {line})")))
}

pub(crate) fn write(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("plain structs always serialise") + "\n"
}
