//! Finding labels by their names and numbers.

use egui::{Response, TextEdit, Ui};
use voxcarve_document::LabelNames;

/// A search field's text, and the labels that it finds.
#[derive(Clone, Default)]
pub struct LabelSearch {
    pub text: String,
    found: Vec<u16>,
    /// The text and the revision of the names that `found` is for.
    found_for: Option<(String, u64)>,
}

impl LabelSearch {
    pub fn field(&mut self, ui: &mut Ui, name: &str) -> Response {
        let field = TextEdit::singleline(&mut self.text).hint_text("Search by name or number");
        ui.add(field.desired_width(ui.available_width())).accessible_name(name)
    }

    /// Searches again if the text or the names have changed, and returns whether it did.
    pub fn refresh(&mut self, names: &LabelNames) -> bool {
        let key = Some((self.text.clone(), names.revision()));
        if self.found_for == key {
            return false;
        }
        self.found_for = key;
        let words = words_of(&self.text);
        let found = names
            .listed()
            .filter(|(label, style)| matches(&words, names.number(*label), &style.name));
        self.found = found.map(|(label, _)| label).collect();
        true
    }

    /// By rising number.
    pub fn found(&self) -> &[u16] {
        &self.found
    }
}

fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether each word is the label's number, or a part of its name without the separators.
fn matches(words: &[String], number: u32, name: &str) -> bool {
    if words.is_empty() {
        return true;
    }
    let mut name = name.to_lowercase();
    name.retain(char::is_alphanumeric);
    words.iter().all(|word| name.contains(word) || word.parse() == Ok(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_case_and_separators_do_not_matter() {
        let finds = |text| matches(&words_of(text), 3, "Kidney_left");
        for text in ["", "left kidney", "LEFT-Kid", "kidney_left", "kidneyleft", "3", " 3, left "] {
            assert!(finds(text), "{text}");
        }
        for text in ["right kidney", "33", "4 left"] {
            assert!(!finds(text), "{text}");
        }
    }
}
