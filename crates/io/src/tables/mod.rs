//! Files that give label numbers their names and colours. Their endings say little, since four
//! programs use `.txt`, so the kind of table is told from its contents.

mod columns;
mod fourth_number;
mod fsl;
mod itk_snap;
mod lookup;
mod words;

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{At, Result};
use crate::{read_text, write_atomically};

/// For a label with no colour, in a format that needs one.
const GREY: [u8; 3] = [128; 3];

/// What a table says of one label.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelDescription {
    /// What users call it.
    pub name: Option<String>,
    /// Its colour.
    pub rgb: Option<[u8; 3]>,
    /// From 0, clear, to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether ITK-SNAP draws it in 3D.
    pub mesh_visible: bool,
}

impl LabelDescription {
    /// An opaque, visible label.
    pub fn new(name: Option<String>, rgb: Option<[u8; 3]>) -> Self {
        Self { name, rgb, opacity: 1.0, visible: true, mesh_visible: true }
    }

    /// Its name on one line, and never empty.
    fn name_to_write(&self, number: u32) -> String {
        let name = self.name.as_deref().unwrap_or_default().replace(char::is_control, " ");
        if name.trim().is_empty() { format!("Label {number}") } else { name }
    }
}

/// The contents of a label table's file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelDescriptions {
    /// By number. 0 is no label, and is left out.
    pub labels: BTreeMap<u32, LabelDescription>,
}

/// What is wrong with a label table, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct LabelTableError {
    line: usize,
    problem: String,
}

impl LabelTableError {
    fn new(line: usize, problem: impl Into<String>) -> Self {
        Self { line, problem: problem.into() }
    }
}

/// A kind of table that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// ITK-SNAP's label description, which alone holds visibility.
    ItkSnap,
    /// 3D Slicer's colour table.
    Slicer,
    /// A BIDS `dseg.tsv`, which holds no opacity.
    Bids,
}

impl TableFormat {
    /// Every one, most usual first.
    pub const ALL: [Self; 3] = [Self::ItkSnap, Self::Slicer, Self::Bids];

    /// The endings of the names that tables are usually read from.
    pub const READABLE_ENDINGS: &[&str] =
        &[".txt", ".label", ".ctbl", ".tsv", ".csv", ".xml", ".lut", ".ctab"];

    /// The endings of the names that tables are written to.
    pub const WRITABLE_ENDINGS: &[&str] = &[".txt", ".label", ".ctbl", ".tsv"];

    /// The format that the ending of a file's name asks for.
    pub fn named_by(path: impl AsRef<Path>) -> Option<Self> {
        let ending = format!(".{}", path.as_ref().extension()?.to_str()?.to_lowercase());
        Self::ALL.into_iter().find(|format| format.endings().contains(&ending.as_str()))
    }

    /// The endings of its files' names, with the dot, most usual first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::ItkSnap => &[".txt", ".label"],
            Self::Slicer => &[".ctbl"],
            Self::Bids => &[".tsv"],
        }
    }

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ItkSnap => "ITK-SNAP label description",
            Self::Slicer => "3D Slicer colour table",
            Self::Bids => "BIDS table",
        }
    }
}

impl LabelDescriptions {
    /// Reads a table of any kind.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(&path)?).at(path.as_ref())
    }

    /// Reads the text of a table of any kind.
    pub fn parse(text: &str) -> Result<Self, LabelTableError> {
        if text.trim().is_empty() {
            return Err(LabelTableError::new(1, "the file is empty"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = words::Lines::of(&text);
        let mut table = if text.trim_start().starts_with('<') {
            fsl::parse(&text)?
        } else if let Some(headings) = columns::Headings::find(&lines) {
            columns::parse(&text, &lines, &headings)?
        } else if itk_snap::is_description(&lines) {
            itk_snap::parse(&lines)?
        } else {
            lookup::parse(&lines)?
        };
        table.labels.remove(&0);
        Ok(table)
    }

    /// Writes a table. A label with no name becomes `Label N`, and one with no colour is grey where
    /// the format needs a colour.
    pub fn save(&self, path: impl AsRef<Path>, format: TableFormat) -> Result<()> {
        write_atomically(path, |out| out.write_all(self.to_text(format).as_bytes()))
    }

    /// The text that [`save`](Self::save) writes.
    pub fn to_text(&self, format: TableFormat) -> String {
        match format {
            TableFormat::ItkSnap => itk_snap::write(self),
            TableFormat::Slicer => lookup::write_slicer(self),
            TableFormat::Bids => columns::write_bids(self),
        }
    }

    /// Adds the label that a line describes. It may be repeated, but not contradicted.
    fn add(
        &mut self,
        line: usize,
        number: u32,
        label: LabelDescription,
    ) -> Result<(), LabelTableError> {
        let problem = if label.name.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            "the name is not UTF-8; save the file with that encoding".to_owned()
        } else if *self.labels.entry(number).or_insert_with(|| label.clone()) != label {
            format!("label {number} was already described differently")
        } else {
            return Ok(());
        };
        Err(LabelTableError::new(line, problem))
    }
}
