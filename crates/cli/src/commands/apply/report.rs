//! What a recipe did to one scan, as text and as JSON.

use std::fmt;

use serde::Serialize;
use voxcarve_document::EditReport;
use voxcarve_edit::Backend;

#[derive(Serialize)]
pub(super) struct Report {
    backend: String,
    edits: Vec<Row>,
    /// What the user should know of how the files were read and written.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    changed: u64,
    #[serde(skip)]
    title: String,
}

impl Report {
    pub fn new(backend: Backend, edits: Vec<EditReport>) -> Self {
        let row = |EditReport { name, changed, title }| Row { name, changed, title };
        let edits = edits.into_iter().map(row).collect();
        Self { backend: backend.to_string(), edits, notes: Vec::new() }
    }

    pub fn changed(&self) -> u64 {
        self.edits.iter().map(|edit| edit.changed).sum()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |edit: &Row| format!("{}: {} voxels changed", edit.title, edit.changed);
        out.write_str(&self.edits.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}
