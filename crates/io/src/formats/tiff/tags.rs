//! The tags that say nothing of how a stack is stored, which a save carries over.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::description::{Description, descriptions_in};
use super::entry::{Directory, Entry};
use super::pixels::{BLACK_IS_ZERO, PALETTE, WHITE_IS_ZERO};
use super::stack::{SliceAddress, Stack};
use super::tag;
use crate::HeaderText;
use crate::metadata::readable_text;

/// How many different texts of one tag are shown, out of all the pages'.
const TEXTS_SHOWN: usize = 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Tags {
    /// By the scan's slice. The first page's descriptions are not among them.
    by_slice: BTreeMap<usize, Vec<Entry>>,
    /// Tags that cannot be copied to a new file, and survive only if the file is patched.
    left_behind: Vec<Entry>,
    /// How grey values are shown, if not from black to white.
    look: Vec<Entry>,
}

impl Tags {
    pub fn of(stack: &Stack) -> Self {
        let mut tags = Self { look: look_of(&stack.directories[0], stack), ..Self::default() };
        let slices = if stack.directories.len() == 1 { 1 } else { stack.order.count() };
        for slice in 0..slices {
            let SliceAddress { page, sample: 0 } = stack.locate(slice) else { continue };
            let directory = &stack.directories[page];
            let has_words = page > 0 && has_words(directory);
            for entry in &directory.entries {
                if tag::is_storage(entry.tag) || entry.tag == tag::DESCRIPTION && !has_words {
                    continue;
                }
                if tag::points_elsewhere(entry.tag) || !entry.has_plain_type() {
                    tags.left_behind.push(entry.clone());
                } else {
                    tags.by_slice.entry(slice).or_default().push(entry.clone());
                }
            }
        }
        tags
    }

    /// All that goes on a slice's page, including its photometric interpretation.
    pub fn for_slice(&self, slice: usize, photometric: u16) -> Vec<Entry> {
        let mut entries = self.by_slice.get(&slice).cloned().unwrap_or_default();
        if self.look.is_empty() {
            entries.push(Entry::shorts(tag::PHOTOMETRIC, &[photometric]));
        }
        entries.extend_from_slice(&self.look);
        entries
    }

    /// Only the first slice's tags, for a stack whose slices are no longer the opened ones.
    pub fn of_first_slice(&self) -> Self {
        let mut tags = self.clone();
        tags.by_slice.split_off(&1);
        tags
    }

    /// These tags without a palette or inverted greys, which do not fit values of another type.
    pub fn without_look(&self) -> Self {
        Self { look: Vec::new(), ..self.clone() }
    }

    pub fn without_text(&self) -> Self {
        let mut tags = Self { look: self.look.clone(), ..Self::default() };
        for (&slice, entries) in &self.by_slice {
            let kept =
                entries.iter().filter(|entry| entry.tag == tag::ORIENTATION && entry.count() == 1);
            tags.by_slice.insert(slice, kept.cloned().collect());
        }
        tags
    }

    /// The names of those that are lost when the stack is written anew.
    pub fn names_left_behind(&self) -> Vec<String> {
        let tags = BTreeSet::from_iter(self.left_behind.iter().map(|entry| entry.tag));
        tags.into_iter().map(tag::name).collect()
    }

    pub fn texts(&self) -> Vec<HeaderText> {
        let mut seen = HashSet::new();
        let mut by_tag: BTreeMap<u16, Vec<String>> = BTreeMap::new();
        for entry in self.by_slice.values().flatten().chain(&self.left_behind) {
            let texts = by_tag.entry(entry.tag).or_default();
            if texts.len() < TEXTS_SHOWN && seen.insert((entry.tag, &entry.bytes)) {
                texts.extend(text_in(entry));
            }
        }
        by_tag.retain(|_, texts| !texts.is_empty());
        let text = |(tag, texts): (u16, Vec<String>)| HeaderText {
            field: tag::name(tag).into(),
            text: texts.join("; "),
        };
        by_tag.into_iter().map(text).collect()
    }
}

/// Whether a later page's descriptions say more than its shape.
fn has_words(directory: &Directory) -> bool {
    descriptions_in(directory).next().is_some()
        && !Description::of(directory)
            .is_ok_and(|found| found.ome.is_none() && found.texts_besides_omes().is_empty())
}

fn look_of(directory: &Directory, stack: &Stack) -> Vec<Entry> {
    let pixels = stack.pixels();
    let photometric = directory.integer(tag::PHOTOMETRIC).map_or(BLACK_IS_ZERO, |code| code as u16);
    let fits =
        |map: &&Entry| pixels.bits <= 16 && !map.is_bytes() && map.count() == 3 << pixels.bits;
    let map = directory.get(tag::COLOUR_MAP).filter(fits);
    let entry = Entry::shorts(tag::PHOTOMETRIC, &[photometric]);
    match (photometric, map) {
        _ if pixels.is_packed() || pixels.samples > 1 => Vec::new(),
        (WHITE_IS_ZERO, _) => vec![entry],
        (BLACK_IS_ZERO | PALETTE, Some(map)) => vec![entry, map.clone()],
        _ => Vec::new(),
    }
}

/// `None` for numbers that cannot name anybody.
fn text_in(entry: &Entry) -> Option<String> {
    if entry.is_bytes() {
        // Without its zeros, UTF-16 such as ImageJ's can be read too.
        let is_wide = entry.tag >= tag::FIRST_PRIVATE;
        let bytes =
            Vec::from_iter(entry.bytes.iter().copied().filter(|&byte| byte != 0 || !is_wide));
        let text = readable_text(&bytes);
        if !text.is_empty() || entry.tag < tag::FIRST_PRIVATE {
            return Some(text).filter(|text| !text.is_empty());
        }
    }
    let is_data = entry.tag >= tag::FIRST_PRIVATE && entry.tag != tag::IMAGEJ_LENGTHS;
    is_data.then(|| "(data that is not text)".to_owned())
}
