//! Flags whose value is a list of numbers.

/// Larger numbers could overflow in sums, and no scan needs them.
const LARGEST: f64 = 1e100;

/// Finite numbers with commas between them.
pub(super) fn parse_list(text: &str) -> Option<Vec<f64>> {
    let number =
        |part: &str| part.trim().parse().ok().filter(|number: &f64| number.abs() <= LARGEST);
    text.split(',').map(number).collect()
}

pub(super) fn parse_array<const COUNT: usize>(text: &str) -> Option<[f64; COUNT]> {
    parse_list(text)?.try_into().ok()
}
