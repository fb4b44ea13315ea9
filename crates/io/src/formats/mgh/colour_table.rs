//! The names and colours that FreeSurfer puts in the footer of a segmentation.

use std::collections::BTreeMap;

use super::footer::Bytes;
use crate::HeaderLabel;

/// In place of this, a table of the first version starts with its number of entries.
const SECOND_VERSION: i32 = -2;

pub(super) struct ColourTable<'a> {
    /// The path of the table that it was copied from.
    pub file_name: &'a [u8],
    pub labels: BTreeMap<u32, HeaderLabel>,
    before_file_name: &'a [u8],
    after_file_name: &'a [u8],
}

impl<'a> ColourTable<'a> {
    /// `None` if it is malformed.
    pub fn read(bytes: &mut Bytes<'a>) -> Option<Self> {
        let start = bytes.0;
        let first = bytes.integer()?;
        let has_numbers = first == SECOND_VERSION;
        if has_numbers {
            let _highest_number = bytes.integer()?;
        }
        let before_file_name = &start[..start.len() - bytes.0.len()];
        let file_name = bytes.counted()?;

        let start = bytes.0;
        let count = u32::try_from(if has_numbers { bytes.integer()? } else { first }).ok()?;
        let mut labels = BTreeMap::new();
        for index in 0..count {
            let number = if has_numbers { bytes.integer()?.try_into().ok()? } else { index };
            labels.insert(number, read_entry(bytes)?);
        }
        labels.remove(&0);
        let after_file_name = &start[..start.len() - bytes.0.len()];
        Some(Self { file_name, labels, before_file_name, after_file_name })
    }

    pub fn without_file_name(&self) -> Vec<u8> {
        // The length counts the zero that ends the name.
        const EMPTY_NAME: [u8; 5] = [0, 0, 0, 1, 0];
        [self.before_file_name, &EMPTY_NAME, self.after_file_name].concat()
    }
}

fn read_entry(bytes: &mut Bytes) -> Option<HeaderLabel> {
    let name = bytes.counted()?.split(|&byte| byte == 0).next()?;
    let name = Some(String::from_utf8_lossy(name).into_owned()).filter(|name| !name.is_empty());
    let mut channel = || Some(bytes.integer()?.clamp(0, 255) as u8);
    let rgb = [channel()?, channel()?, channel()?];
    let _transparency = channel()?;
    Some(HeaderLabel { name, rgb: Some(rgb) })
}
