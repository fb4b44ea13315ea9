//! Keeps labels' names and colours with a copy of the labels, in `NAME.names.txt` beside it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voxcarve_io::{
    HeaderLabel, LabelFile, LabelTable, check_writable, label_names_path, scan_stem,
};

use crate::error::Result;
use crate::label_names::are_all_in;

/// The table that names the labels in a file: its names file, or else a BIDS table.
pub(crate) fn names_beside(labels: &Path) -> Option<voxcarve_io::Result<LabelTable>> {
    let own = Some(label_names_path(labels)).filter(|path| path.exists());
    own.or_else(|| bids_table_of(labels)).map(LabelTable::open)
}

/// `sub-1_dseg.tsv` for `sub-1_dseg.nii.gz`, or else the `dseg.tsv` that serves its whole folder.
fn bids_table_of(labels: &Path) -> Option<PathBuf> {
    let mut own = scan_stem(labels).filter(|stem| stem.as_encoded_bytes().ends_with(b"dseg"))?;
    own.push(".tsv");
    let mut candidates =
        [own, "dseg.tsv".into()].map(|name| labels.with_file_name(name)).into_iter();
    candidates.find(|path| path.is_file())
}

/// Labels' names and colours, to be saved without prompting the user. Any thread can write them.
#[derive(Default)]
pub struct NamesToCarry {
    table: LabelTable,
    /// The names and colours that the label file's own header will hold.
    in_header: BTreeMap<u16, HeaderLabel>,
}

enum Plan {
    Nothing,
    Write(PathBuf),
    /// Leave what is there, and tell the user this.
    Leave(String),
}

impl NamesToCarry {
    /// The names that go with labels that are saved through `file` to `path`.
    pub(crate) fn with_file(table: LabelTable, file: &LabelFile, path: &Path) -> Self {
        if file.holds_layers_in(path) {
            return Self::default();
        }
        Self { in_header: file.described_when_saved(path, &table.numbers), table }
    }

    /// Whether there are names or colours that neither the label file nor a BIDS table will give it.
    pub(crate) fn needs_file(&self, labels: &Path) -> bool {
        let bids = bids_table_of(labels).and_then(|path| LabelTable::open(path).ok());
        !self.are_held_with(&bids.unwrap_or_default())
    }

    fn are_held_with(&self, beside: &LabelTable) -> bool {
        are_all_in(&self.table, &self.in_header, &beside.clone().recoded(&self.table.numbers))
    }

    fn plan(&self, labels: &Path) -> Plan {
        let path = label_names_path(labels);
        let needs_file = self.needs_file(labels);
        match path.exists().then(|| LabelTable::open(&path)) {
            None if needs_file => Plan::Write(path),
            None => Plan::Nothing,
            // It stays as it is, with its comments.
            Some(Ok(found)) if self.are_held_with(&found) => Plan::Nothing,
            Some(Ok(_)) if needs_file => Plan::Write(path),
            Some(Ok(_)) => Plan::Leave(format!(
                "{} was there before, and now names the new labels",
                path.display()
            )),
            Some(Err(error)) if needs_file => {
                Plan::Leave(format!("the labels' names were not saved over {error}"))
            }
            Some(Err(_)) => Plan::Nothing,
        }
    }

    /// Says, before any work is done, if the names could not be saved beside these labels.
    pub fn check_beside(&self, labels: &Path) -> Result<()> {
        match self.plan(labels) {
            Plan::Write(path) => Ok(check_writable(path)?),
            Plan::Nothing | Plan::Leave(_) => Ok(()),
        }
    }

    /// Saves the names, unless the label file holds them all. Returns a note for the user, if any.
    pub fn save_beside(&self, labels: &Path) -> Result<Option<String>> {
        match self.plan(labels) {
            Plan::Nothing => Ok(None),
            Plan::Write(path) => Ok(self.table.save(path).map(|()| None)?),
            Plan::Leave(note) => Ok(Some(note)),
        }
    }
}
