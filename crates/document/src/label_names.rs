//! A layer's table of which labels it has, what they are called and how they look.
//!
//! A name or a colour is the user's work: it is a step of history, and is saved. Being listed,
//! opacity, visibility and locks belong to the view: they are neither undone nor counted as unsaved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use voxcarve_io::{HeaderLabel, LabelNumbers, LabelStyle, LabelTable};

/// No two tables share a revision, so a cache notices when another layer becomes the active one.
fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Relaxed) + 1
}

fn same_name_and_colour(first: &LabelStyle, second: &LabelStyle) -> bool {
    first.name == second.name && first.rgb == second.rgb
}

/// Whether two tables give any label a different name or colour.
fn differ(first: &LabelTable, second: &LabelTable) -> bool {
    let mut labels = first.labels.keys().chain(second.labels.keys());
    labels.any(|&label| !same_name_and_colour(&first.style(label), &second.style(label)))
}

/// Whether a label file with `in_header` in its header, and a names file `beside` it, give each label of
/// `table` its name and colour.
pub(crate) fn are_all_in(
    table: &LabelTable,
    in_header: &BTreeMap<u16, HeaderLabel>,
    beside: &LabelTable,
) -> bool {
    table.labels.iter().all(|(&label, style)| {
        let mut stored = beside.style(label);
        if let Some(own) = in_header.get(&label).filter(|_| !beside.labels.contains_key(&label)) {
            stored = own.over(stored);
        }
        same_name_and_colour(style, &stored)
    })
}

/// The styles that undoing or redoing a step puts back. `None` is a label that was not listed.
pub(crate) type StylesToRestore = BTreeMap<u16, Option<LabelStyle>>;

/// The listed labels by their codes, with their names and looks.
#[derive(Default)]
pub struct LabelNames {
    table: LabelTable,
    /// The names and colours that files hold.
    stored: LabelTable,
    locked: BTreeSet<u16>,
    /// Voxels or history may hold these codes, so they must keep their numbers.
    ever_listed: BTreeSet<u16>,
    is_unsaved: bool,
    revision: u64,
}

impl LabelNames {
    /// Every listed label, by rising number.
    pub fn listed(&self) -> impl Iterator<Item = (u16, &LabelStyle)> {
        let mut listed =
            Vec::from_iter(self.table.labels.iter().map(|(&code, style)| (code, style)));
        if !self.numbers().is_identity() {
            listed.sort_by_cached_key(|&(code, _)| self.number(code));
        }
        listed.into_iter()
    }

    /// What the codes stand for, in this and every other layer of the document.
    pub fn numbers(&self) -> &LabelNumbers {
        &self.table.numbers
    }

    /// The number that files and users know a label by.
    pub fn number(&self, code: u16) -> u32 {
        self.numbers().number(code)
    }

    /// The code that voxels and edits have for a number, if it has one yet.
    pub fn code(&self, number: u32) -> Option<u16> {
        self.numbers().code(number)
    }

    pub(crate) fn default_style(&self, label: u16) -> LabelStyle {
        LabelStyle::default_for(self.number(label))
    }

    pub(crate) fn ever_listed(&self) -> &BTreeSet<u16> {
        &self.ever_listed
    }

    /// Codes that were ever listed must stand for the same numbers as before.
    pub(crate) fn set_numbers(&mut self, numbers: &LabelNumbers) {
        self.table.numbers = numbers.clone();
        self.stored.numbers = numbers.clone();
        self.revision = next_revision();
    }

    /// Whether a label is listed.
    pub fn is_listed(&self, label: u16) -> bool {
        self.table.labels.contains_key(&label)
    }

    /// Whether the user has said that nothing may change a label's voxels.
    pub fn is_locked(&self, label: u16) -> bool {
        self.locked.contains(&label) && self.is_listed(label)
    }

    /// Whether a label is listed, and not drawn.
    pub fn is_hidden(&self, label: u16) -> bool {
        self.table.labels.get(&label).is_some_and(|style| !style.visible)
    }

    /// A label's name and look, whether or not it is listed.
    pub fn style(&self, label: u16) -> LabelStyle {
        self.table.style(label)
    }

    /// The name that a file or the user gave a label, if any.
    pub fn given_name(&self, label: u16) -> Option<String> {
        Some(self.style(label).name).filter(|name| *name != self.default_style(label).name)
    }

    /// What history and messages call a label.
    pub fn name_of(&self, label: u16) -> String {
        let given = self.given_name(label).filter(|name| !name.trim().is_empty());
        given.unwrap_or_else(|| format!("label {}", self.number(label)))
    }

    /// A label's number and name.
    pub fn title(&self, label: u16) -> String {
        match self.given_name(label) {
            Some(name) => format!("{}  {name}", self.number(label)),
            None => self.default_style(label).name,
        }
    }

    /// Whether any name or colour differs from what files hold.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    /// Changes with the table, and differs between tables, so that it can key a cache.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The listed labels as a table.
    pub fn table(&self) -> &LabelTable {
        &self.table
    }

    /// The same labels, for a layer that no file holds.
    pub(crate) fn unsaved_copy(&self) -> Self {
        let mut copy = Self {
            table: self.table.clone(),
            locked: self.locked.clone(),
            ever_listed: self.ever_listed.clone(),
            ..Self::default()
        };
        copy.set_numbers(self.numbers());
        copy.note_change();
        copy
    }

    /// Lists a table's labels with their opacity and visibility, and with their names and colours
    /// where they have none of their own. That leaves nothing unsaved.
    pub(crate) fn suggest(&mut self, table: LabelTable) {
        for (label, suggested) in table.labels.into_iter().filter(|&(label, _)| label != 0) {
            let own = self.style(label);
            let default = self.default_style(label);
            let is_stored = same_name_and_colour(&own, &self.stored.style(label));
            let mut style = suggested;
            if own.name != default.name {
                style.name = own.name;
            }
            if own.rgb != default.rgb {
                style.rgb = own.rgb;
            }
            if is_stored {
                self.stored.labels.insert(label, style.clone());
            }
            self.table.labels.insert(label, style);
            self.ever_listed.insert(label);
        }
        self.note_change();
    }

    pub(crate) fn list(&mut self, label: u16) {
        if label != 0 && !self.is_listed(label) {
            self.table.labels.insert(label, self.default_style(label));
            self.ever_listed.insert(label);
            // A number that is used again does not bring its old lock with it.
            self.locked.remove(&label);
            self.revision = next_revision();
        }
    }

    pub(crate) fn lock(&mut self, label: u16, is_locked: bool) {
        if is_locked {
            self.list(label);
            self.locked.insert(label);
        } else {
            self.locked.remove(&label);
        }
        self.revision = next_revision();
    }

    pub(crate) fn show_only(&mut self, is_shown: impl Fn(u16) -> bool) {
        for (&label, style) in &mut self.table.labels {
            style.visible = is_shown(label);
        }
        self.revision = next_revision();
    }

    /// Sets styles, or with `None` unlists labels. Returns what history needs to undo that.
    pub(crate) fn replace(&mut self, styles: StylesToRestore) -> StylesToRestore {
        let mut before = StylesToRestore::new();
        for (label, style) in styles.into_iter().filter(|&(label, _)| label != 0) {
            self.ever_listed.extend(style.as_ref().map(|_| label));
            let old = match &style {
                Some(style) => self.table.labels.insert(label, style.clone()),
                None => self.table.labels.remove(&label),
            };
            if !is_same(&old, &style) {
                before.insert(label, old);
            }
        }
        self.note_change();
        before
    }

    /// Undoes or redoes a step's names and colours. Opacity and visibility stay as they are now.
    pub(crate) fn swap(&mut self, other: &mut StylesToRestore) {
        let mut styles = std::mem::take(other);
        for (label, style) in &mut styles {
            if let (Some(style), Some(now)) = (style, self.table.labels.get(label)) {
                style.opacity = now.opacity;
                style.visible = now.visible;
            }
        }
        *other = self.replace(styles);
    }

    /// Whether [`Self::swap`] would change nothing.
    pub(crate) fn matches(&self, other: &StylesToRestore) -> bool {
        other.iter().all(|(label, style)| is_same(style, &self.table.labels.get(label).cloned()))
    }

    /// Notes that a file holds these names and colours.
    pub(crate) fn mark_stored(&mut self, stored: LabelTable) {
        self.stored.labels.extend(stored.labels);
        self.note_change();
    }

    /// Notes that a file holds exactly `saved`, which is an earlier copy of the table.
    pub(crate) fn mark_saved_as(&mut self, saved: LabelTable) {
        self.stored.labels = saved.labels;
        self.note_change();
    }

    /// Notes that a file holds the whole table.
    pub(crate) fn mark_saved(&mut self) {
        self.stored = self.table.clone();
        self.is_unsaved = false;
    }

    fn note_change(&mut self) {
        self.is_unsaved = differ(&self.table, &self.stored);
        self.revision = next_revision();
    }
}

fn is_same(first: &Option<LabelStyle>, second: &Option<LabelStyle>) -> bool {
    match (first, second) {
        (Some(first), Some(second)) => same_name_and_colour(first, second),
        _ => first.is_none() && second.is_none(),
    }
}
