//! Recipes that name labels by numbers of any size.
//!
//! Edits hold 16-bit codes. So the numbers in a recipe's text are exchanged for codes before it is
//! parsed, in place, which keeps the lines and columns that errors give.

use std::collections::BTreeSet;
use std::ops::{Deref, Range};
use std::path::Path;

use voxcarve_edit::{Recipe, RecipeError};
use voxcarve_io::LabelNumbers;

use crate::error::{Error, Result};

/// The keys whose value is a label or a list of labels, wherever they occur.
const LABEL_KEYS: [&str; 5] = ["label", "labels", "paint", "background", "first_label"];

/// A recipe with codes of its own. A document must [adopt](crate::Document::adopt_recipe) it before
/// it runs.
#[derive(Clone, Debug, Default)]
pub struct NumberedRecipe {
    recipe: Recipe,
    numbers: LabelNumbers,
    /// Every number that it names.
    named: BTreeSet<u32>,
}

impl Deref for NumberedRecipe {
    type Target = Recipe;

    fn deref(&self) -> &Recipe {
        &self.recipe
    }
}

impl NumberedRecipe {
    /// Reads a recipe file, and checks each edit by itself.
    pub fn read(path: &Path) -> Result<Self> {
        let text = voxcarve_io::read_text(path)?;
        Self::from_json(&text).map_err(|cause| Error::RecipeFile { path: path.to_owned(), cause })
    }

    /// The same, from its text.
    pub fn from_json(text: &str) -> Result<Self, RecipeError> {
        let mut named = BTreeSet::new();
        for digits in label_spans(text) {
            named.insert(text[digits.clone()].parse().map_err(|_| too_high(text, digits))?);
        }
        let mut numbers = LabelNumbers::default();
        let included = numbers.include(named.iter().copied(), &BTreeSet::new());
        included.map_err(|cause| RecipeError::Malformed(cause.to_string()))?;
        let recipe = parse_as_codes(text, &numbers)?;
        Ok(Self { recipe, numbers, named })
    }

    pub(crate) fn named_numbers(&self) -> impl Iterator<Item = u32> {
        self.named.iter().copied()
    }

    /// The same edits by other codes, which must include [`Self::named_numbers`].
    pub(crate) fn recoded(&self, numbers: &LabelNumbers) -> Result<Recipe, RecipeError> {
        if self.named_numbers().all(|number| numbers.code(number) == self.numbers.code(number)) {
            return Ok(self.recipe.clone());
        }
        parse_as_codes(&recipe_json(&self.recipe, &self.numbers), numbers)
    }
}

fn too_high(text: &str, digits: Range<usize>) -> RecipeError {
    let line = text[..digits.end].lines().count();
    RecipeError::Malformed(format!("a label must be from 0 to {}, at line {line}", u32::MAX))
}

fn parse_as_codes(text: &str, numbers: &LabelNumbers) -> Result<Recipe, RecipeError> {
    if numbers.is_identity() {
        return Recipe::from_json(text);
    }
    let as_code = |digits: &str| {
        let code = numbers.code(digits.parse().ok()?)?;
        Some(format!("{code:width$}", width = digits.len()))
    };
    Recipe::from_json(&with_labels_replaced(text, as_code)).map_err(|error| match error {
        RecipeError::Malformed(message) => RecipeError::Malformed(with_numbers(&message, numbers)),
        other => other,
    })
}

/// The text of a recipe whose edits have these codes.
pub(crate) fn recipe_json(recipe: &Recipe, numbers: &LabelNumbers) -> String {
    let as_number = |digits: &str| Some(numbers.number(digits.parse().ok()?).to_string());
    with_labels_replaced(&recipe.to_json(), as_number)
}

/// A message of the editor, with the number in place of the code wherever it says "label N".
pub(crate) fn with_numbers(message: &str, numbers: &LabelNumbers) -> String {
    let with_number = |part: &str| {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        match part[..part.len() - rest.len()].parse() {
            Ok(code) => format!("{}{rest}", numbers.number(code)),
            Err(_) => part.to_owned(),
        }
    };
    Vec::from_iter(message.split("label ").map(with_number)).join("label ")
}

fn with_labels_replaced(text: &str, replace: impl Fn(&str) -> Option<String>) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    for digits in label_spans(text) {
        if let Some(new) = replace(&text[digits.clone()]) {
            replaced += &text[copied..digits.start];
            replaced += &new;
            copied = digits.end;
        }
    }
    replaced + &text[copied..]
}

/// Where the whole numbers are that follow a label's key. What is malformed is left to the parser.
fn label_spans(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut spans = Vec::new();
    let mut follows_key = false;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                while let Some(&inside) = bytes.get(at).filter(|&&inside| inside != b'"') {
                    at += if inside == b'\\' { 2 } else { 1 };
                }
                follows_key = text.get(start + 1..at).is_some_and(|key| LABEL_KEYS.contains(&key));
                at += 1;
            }
            b'0'..=b'9' => {
                at += bytes[at..].iter().take_while(|digit| digit.is_ascii_digit()).count();
                follows_key &= !matches!(bytes.get(at), Some(b'.' | b'e' | b'E'));
                spans.extend(follows_key.then_some(start..at));
            }
            _ => follows_key &= byte.is_ascii_whitespace() || b":[,".contains(&byte),
        }
    }
    spans
}
