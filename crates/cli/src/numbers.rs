//! Parsers for the lengths and counts that flags take.

use std::str::FromStr;

pub type Parsed<T> = Result<T, &'static str>;

fn number<T: FromStr>(text: &str, is_valid: fn(&T) -> bool, advice: &'static str) -> Parsed<T> {
    text.trim().parse().ok().filter(is_valid).ok_or(advice)
}

pub fn finite(text: &str) -> Parsed<f64> {
    number(text, |value: &f64| value.is_finite(), "give a finite number")
}

pub fn length(text: &str) -> Parsed<f64> {
    number(text, |mm: &f64| mm.is_finite() && *mm >= 0.0, "give millimetres, from 0 up")
}

pub fn spacing(text: &str) -> Parsed<f64> {
    number(text, |mm: &f64| mm.is_finite() && *mm > 0.0, "give millimetres, above 0")
}

pub fn voxel_count(text: &str) -> Parsed<usize> {
    number(text, |&count| count > 0, "give a whole number of voxels, from 1 up")
}

pub fn per_axis<T: Copy>(text: &str, parse: fn(&str) -> Parsed<T>) -> Parsed<[T; 3]> {
    match text.split(',').map(parse).collect::<Parsed<Vec<T>>>()?[..] {
        [all] => Ok([all; 3]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("give one number, or three with commas between"),
    }
}
