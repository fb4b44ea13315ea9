use std::fmt::Debug;
use std::ops::RangeInclusive;

use voxcarve_gl::GlError;

use crate::MAX_PICTURE_EDGE;

/// Why something could not be drawn or read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// GL refused.
    #[error(transparent)]
    Gl(#[from] GlError),
    /// A borrowed texture has the wrong size or format.
    #[error("the {role} texture is {found}, but {needed} is needed")]
    Texture {
        /// What the texture was given as.
        role: &'static str,
        /// Its size and format.
        found: String,
        /// The size and format that would do.
        needed: String,
    },
    /// A picture is empty or past the limit.
    #[error(
        "a picture of {} x {} pixels is outside the limits of 1 to {MAX_PICTURE_EDGE} along each \
         side", .0[0], .0[1]
    )]
    PictureSize([u32; 2]),
    /// A setting is out of range.
    #[error("{key} {rule}")]
    Setting {
        /// Its name, as in a file.
        key: &'static str,
        /// What is wrong, worded to follow the key in one sentence.
        rule: String,
    },
    /// A point of a transfer function is out of range.
    #[error("point {} of the transfer function needs {needed}", .index + 1)]
    TransferPoint {
        /// Its place in the list, from 0.
        index: usize,
        /// What it should have, and what it has.
        needed: String,
    },
    /// A preset or a saved view is malformed.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// A name is none of those known.
    #[error("there is no {kind} named {name:?}; there are {known}")]
    UnknownName {
        /// What was looked for.
        kind: &'static str,
        /// The name given.
        name: String,
        /// The names that exist.
        known: String,
    },
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Fails unless `condition` holds. The message is the key and then the rule, as one sentence.
pub(crate) fn require(condition: bool, key: &'static str, rule: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Setting { key, rule: rule.to_owned() }) }
}

pub(crate) fn require_within<T: Debug + PartialOrd>(
    key: &'static str,
    number: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&number) {
        return Ok(());
    }
    let (least, greatest) = range.into_inner();
    let rule = format!("must be from {least:?} to {greatest:?}, not {number:?}");
    Err(Error::Setting { key, rule })
}

pub(crate) fn require_colour(key: &'static str, parts: &[f32]) -> Result<()> {
    require(are_fractions(parts), key, "needs a colour whose parts are from 0 to 1")
}

pub(crate) fn are_finite(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| number.is_finite())
}

pub(crate) fn are_fractions(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| (0.0..=1.0).contains(number))
}
