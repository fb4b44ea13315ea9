//! Numbers as the window writes them and as users type them.

pub use voxcarve_canvas::numbers::rounded;

/// The most characters that a number's field has room for.
const FIELD_CHARACTERS: usize = 7;

/// A typed number, unless it is NaN or so large that sums with it could overflow.
pub fn finite(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.abs() <= 1e100)
}

/// As [`rounded`], but a large whole number keeps all its digits, since it may be an atlas's code.
pub fn voxel_value(value: f64, span: f64) -> String {
    let is_large_and_whole = value.fract() == 0.0 && (1e7..9e15).contains(&value.abs());
    if is_large_and_whole { format!("{value:.0}") } else { rounded(value, span) }
}

/// As [`rounded`], but a number that may have been typed keeps all its digits.
pub(super) fn as_typed(value: f64, span: f64) -> String {
    let exact = value.to_string();
    let rounded = rounded(value, span);
    if exact.len() <= FIELD_CHARACTERS && finite(&rounded) != Some(value) { exact } else { rounded }
}

/// A count with its thousands set apart.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_size_are_short_and_keep_their_meaning() {
        for (value, span, text) in [
            (-993.4, 4000.0, "-993"),
            (-0.01, 50.0, "0.0"),
            (7.0, 0.0, "7.00"),
            (0.0, 0.0, "0"),
            (2.5e-10, 1e-9, "2.50e-10"),
            (f64::NAN, 1.0, "NaN"),
        ] {
            assert_eq!(rounded(value, span), text);
        }
        assert_eq!(
            [614_454_277.0, 1e300].map(|value| voxel_value(value, 1e3)),
            ["614454277", "1.00e300"]
        );
        assert_eq!([0.5, 1.0 / 3.0].map(|value| as_typed(value, 200.0)), ["0.5", "0"]);
    }
}
