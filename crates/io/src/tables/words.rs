//! The lines of a table, and the numbers and colours in them.

/// A line that is neither empty nor a comment.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    /// From 1.
    pub line: usize,
    pub text: &'a str,
}

pub(super) struct Lines<'a> {
    pub rows: Vec<Row<'a>>,
    /// The comments before the first row, in lower case with single spaces.
    comments: String,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut rows = Vec::new();
        let mut comments = Vec::new();
        for (line, text) in (1..).zip(text.lines()) {
            match text.trim().strip_prefix('#') {
                Some(comment) if rows.is_empty() => comments.extend(comment.split_whitespace()),
                None if !text.trim().is_empty() => rows.push(Row { line, text }),
                _ => {}
            }
        }
        Self { rows, comments: comments.join(" ").to_lowercase() }
    }

    /// Whether the opening comments have this phrase, which is in lower case.
    pub fn mention(&self, phrase: &str) -> bool {
        self.comments.contains(phrase)
    }
}

pub(super) fn is_number(word: &str) -> bool {
    word.starts_with(|first: char| !first.is_alphabetic()) && word.parse::<f64>().is_ok()
}

/// Says what a word should have been.
pub(super) fn must_be(what: &str, wanted: &str, word: &str) -> String {
    let found: String = word.chars().take(40).collect();
    format!("{what} must be {wanted}, not {found:?}")
}

/// Takes `7.0` and `7.00e+00` too, as pandas and NumPy write it. It refuses `7.000`, which may be seven
/// thousand, and `6.14E+08`, which has lost digits.
pub(super) fn label_number(word: &str) -> Result<u32, String> {
    let digits = word.strip_suffix(".0").or(word.strip_suffix(".00")).unwrap_or(word);
    let scientific = || {
        let mantissa = word.split_once(['e', 'E'])?.0;
        let number: u32 = word.parse::<f64>().ok()?.to_string().parse().ok()?;
        let is_exact = mantissa.matches(char::is_numeric).count() >= number.to_string().len();
        is_exact.then_some(number)
    };
    let number = digits.parse().ok().or_else(scientific);
    number.ok_or_else(|| must_be("the label", "a whole number from 0 to 4294967295", word))
}

/// Text with single, ordinary spaces and no control characters.
pub(super) fn on_one_line(text: &str) -> String {
    let words = text.split(|sign: char| sign.is_whitespace() || sign.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Slicer writes fractions such as 127.5. One under 1 is more likely on a scale from 0 to 1.
pub(super) fn channel(what: &str, word: &str) -> Result<u8, String> {
    let is_allowed = |value: &f64| *value == 0.0 || (1.0..=255.0).contains(value);
    let value = word.parse().ok().filter(is_allowed);
    let value = value.ok_or_else(|| must_be(what, "a whole number from 0 to 255", word))?;
    Ok(value.round() as u8)
}

pub(super) fn rgb([red, green, blue]: [&str; 3]) -> Result<[u8; 3], String> {
    Ok([channel("red", red)?, channel("green", green)?, channel("blue", blue)?])
}

/// Reads `#rrggbb`, `rrggbb`, `#rgb` or `#rrggbbaa`, as a colour and an opacity.
pub(super) fn hex_colour(word: &str) -> Result<([u8; 3], u8), String> {
    let digits = word.strip_prefix('#').unwrap_or(word).chars();
    let digits: Option<Vec<u8>> = digits.map(|digit| Some(digit.to_digit(16)? as u8)).collect();
    let digits = digits.unwrap_or_default();
    let byte = |index: usize| digits[2 * index] * 16 + digits[2 * index + 1];
    match (digits.len(), word.starts_with('#')) {
        (3, true) => Ok(([0, 1, 2].map(|index| digits[index] * 17), 255)),
        (6, _) => Ok(([0, 1, 2].map(byte), 255)),
        (8, true) => Ok(([0, 1, 2].map(byte), byte(3))),
        _ => Err(must_be("the colour", "like #ff8000", word)),
    }
}
