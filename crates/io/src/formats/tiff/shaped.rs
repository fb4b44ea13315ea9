//! tifffile's description of an array: JSON such as `{"shape": [2, 30, 64, 64], "axes": "TZYX"}`, or
//! `shape=(30,64,64)` in old versions.

use super::order::{Axis, PlaneOrder};
use super::page::Page;

#[derive(Clone, Debug)]
pub(super) struct Shaped {
    pub bytes: Vec<u8>,
    shape: Vec<usize>,
    /// A letter for each axis, or none.
    axes: String,
    /// Whether it says more than those two.
    pub has_text: bool,
}

impl Shaped {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let text = str::from_utf8(bytes).ok().filter(|text| text.starts_with(['{', 's']))?;
        let text: String = text.split_whitespace().collect();
        let between = |start, end| Some(text.split_once(start)?.1.split_once(end)?.0);
        let lengths = between("\"shape\":[", ']').or(between("shape=(", ')'))?;
        let shape: Vec<_> =
            lengths.split(',').map(|length| length.parse().ok()).collect::<Option<_>>()?;
        let axes = between("\"axes\":\"", '"').filter(|axes| axes.len() == shape.len());
        let axes = axes.unwrap_or_default().to_owned();
        let bare = [
            format!("shape=({lengths})"),
            format!(r#"{{"shape":[{lengths}]}}"#),
            format!(r#"{{"shape":[{lengths}],"axes":"{axes}"}}"#),
            format!(r#"{{"axes":"{axes}","shape":[{lengths}]}}"#),
        ];
        Some(Self { bytes: bytes.to_vec(), shape, axes, has_text: !bare.contains(&text) })
    }

    /// Whether the array has just three axes, none of them named.
    pub fn is_bare_volume(&self) -> bool {
        self.shape.len() == 3 && self.axes.is_empty()
    }

    /// How its pages are arranged; `None` if the array is not made of such pages.
    pub fn order(&self, page: &Page) -> Option<PlaneOrder> {
        let Self { shape, axes, .. } = self;
        let letters = axes.chars().chain(std::iter::repeat('Q'));
        let mut axes: Vec<(char, usize)> = letters.zip(shape.iter().copied()).collect();
        let pixels = page.pixels;
        let mut in_page = 1_usize;
        while in_page < pixels.width * pixels.height * pixels.samples {
            in_page = in_page.checked_mul(axes.pop()?.1)?;
        }
        axes.retain(|&(_, length)| length != 1);
        if in_page != pixels.width * pixels.height * pixels.samples || shape.contains(&0) {
            return None;
        }
        // Axes without a name are z, time and channel, from the fastest on.
        let named = |letter: char| match letter.to_ascii_uppercase() {
            'Z' => Some(Axis::Z),
            'T' => Some(Axis::Time),
            'C' => Some(Axis::Channel),
            _ => None,
        };
        let is_free = |axis: &Axis| axes.iter().all(|&(letter, _)| named(letter) != Some(*axis));
        let mut free = Axis::ALL.into_iter().filter(is_free);
        let axis_for = |&(letter, length): &(char, usize)| {
            (named(letter).or_else(|| free.next()).unwrap_or(Axis::Channel), length)
        };
        Some(PlaneOrder(axes.iter().rev().map(axis_for).collect()))
    }
}
