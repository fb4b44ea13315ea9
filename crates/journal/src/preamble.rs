//! The start of a journal, which names the files that its bricks apply to.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use voxcarve_io::{LabelFit, ReadOptions, Saved, Scan, resolved_files};

use crate::Layer;

/// Fields that have a default are absent from the earliest journals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Preamble {
    /// The scan that the viewer was given; `None` for the demo.
    pub opened: Option<JsonPath>,
    #[serde(default)]
    pub opened_checksum: Option<u32>,
    /// How that scan was read, such as which series was chosen.
    #[serde(default, skip_serializing_if = "ReadOptions::is_default")]
    pub opened_options: ReadOptions,
    pub dims: [usize; 3],
    pub scan: Option<LastSave>,
    /// The label layers that a file holds, by their numbers.
    #[serde(default)]
    pub label_layers: BTreeMap<u32, LastSave>,
    /// The codes in label bricks that stand for other numbers, each with its number.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub label_numbers: Vec<(u16, u32)>,
    /// Version 1 had only layer 0, and named its file here.
    #[serde(default, skip_serializing)]
    labels: Option<LastSave>,
}

/// The file that a layer's bricks apply to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastSave {
    pub(crate) name: JsonPath,
    pub(crate) checksum: u32,
    /// How a label file was made to fit the scan.
    #[serde(default)]
    pub(crate) fit: LabelFit,
    /// Which of a segmentation file's layers it is.
    #[serde(default)]
    pub(crate) layer: usize,
    #[serde(default, skip_serializing_if = "ReadOptions::is_default")]
    pub(crate) options: ReadOptions,
}

/// A path that JSON can hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum JsonPath {
    Unicode(String),
    Other(OsString),
}

impl Preamble {
    pub fn new(scan: &Scan) -> Self {
        Self {
            opened: scan.path().map(JsonPath::of),
            opened_checksum: scan.on_disk().map(Saved::checksum),
            opened_options: scan.on_disk().map(Saved::options).unwrap_or_default(),
            dims: scan.grid().dims(),
            scan: scan.on_disk().map(LastSave::of),
            label_layers: BTreeMap::new(),
            label_numbers: Vec::new(),
            labels: None,
        }
    }

    pub fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let mut preamble: Self = serde_json::from_slice(json)?;
        preamble.label_layers.extend(preamble.labels.take().map(|save| (0, save)));
        Ok(preamble)
    }

    /// A preamble for `scan` that names the saves of only these layers, where those files are now.
    pub fn for_layers(&self, layers: &[Layer], scan: &Scan) -> Self {
        let located =
            |save: &LastSave| LastSave { name: JsonPath::of(&self.locate(save, scan)), ..*save };
        let mut kept = Self::new(scan);
        kept.scan = self.scan.as_ref().filter(|_| layers.contains(&Layer::Scan)).map(located);
        kept.label_numbers.clone_from(&self.label_numbers);
        for (&number, save) in &self.label_layers {
            if layers.contains(&Layer::Labels(number)) {
                kept.label_layers.insert(number, located(save));
            }
        }
        kept
    }

    /// Whether the work was begun on this file or last saved to it, by its name or by its contents.
    pub fn is_about(&self, scan: &Scan) -> bool {
        self.names(scan) || self.earlier_name_of(scan).is_some()
    }

    pub fn names(&self, scan: &Scan) -> bool {
        let files = scan.path().map(resolved_files);
        // The series of one folder share its name.
        let series = scan.on_disk().and_then(|file| file.options().series_key);
        let began_on_it = self.opened.as_ref().map(JsonPath::resolved) == files
            && self.opened_options.series_key == series;
        let saved_to_it = self.scan.as_ref().is_some_and(|save| {
            Some(save.name.resolved()) == files && save.options.series_key == series
        });
        began_on_it || saved_to_it
    }

    /// The name by which this journal knows a file with the scan's contents.
    fn earlier_name_of(&self, scan: &Scan) -> Option<&Path> {
        let checksum = scan.on_disk().filter(|_| self.dims == scan.grid().dims())?.checksum();
        let last_save = self.scan.as_ref().filter(|save| save.checksum == checksum);
        let opened = self.opened.as_ref().filter(|_| self.opened_checksum == Some(checksum));
        last_save.map(|save| &save.name).or(opened).map(JsonPath::path)
    }

    /// Where a save is now. If the scan has moved, the files near it may have moved with it.
    pub fn locate(&self, save: &LastSave, scan: &Scan) -> PathBuf {
        let named = save.name.path();
        let moved = || {
            let folders = self.earlier_name_of(scan)?.ancestors().zip(scan.path()?.ancestors());
            let mut candidates = folders
                .skip(1)
                .filter_map(|(old, new)| Some(new.join(named.strip_prefix(old).ok()?)));
            candidates.find(|candidate| candidate.exists())
        };
        if named.exists() { named.to_owned() } else { moved().unwrap_or_else(|| named.to_owned()) }
    }

    /// The scan that brings this work back when it is opened; `None` for the demo.
    pub fn scan_to_open(&self) -> Option<&Path> {
        self.opened.as_ref().or(self.scan.as_ref().map(|save| &save.name)).map(JsonPath::path)
    }
}

impl LastSave {
    /// A file that needs no fitting.
    pub fn of(saved: &Saved) -> Self {
        let name = JsonPath::of(saved.path());
        Self {
            name,
            checksum: saved.checksum(),
            fit: LabelFit::default(),
            layer: 0,
            options: saved.options(),
        }
    }

    /// A label file, with what was allowed to make it fit the scan.
    pub fn fitted(saved: &Saved, fit: LabelFit) -> Self {
        Self { fit, ..Self::of(saved) }
    }

    /// The same file, for one of its layers.
    #[must_use]
    pub fn at_layer(self, layer: usize) -> Self {
        Self { layer, ..self }
    }

    /// Whether `saved` has the same contents.
    pub(crate) fn matches(&self, saved: Option<&Saved>) -> bool {
        saved.is_some_and(|saved| saved.checksum() == self.checksum)
    }
}

impl JsonPath {
    pub fn of(path: &Path) -> Self {
        path.as_os_str().to_owned().into_string().map_or_else(Self::Other, Self::Unicode)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Unicode(name) => name.as_ref(),
            Self::Other(name) => name.as_ref(),
        }
    }

    /// The same for every link to a scan, and for either half of a pair.
    fn resolved(&self) -> Vec<PathBuf> {
        resolved_files(self.path())
    }
}
