//! A scan that is one row of 1 mm voxels, and labels for it by their numbers.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use voxcarve_document::{
    Document, DocumentLayer, LabelLayerId, NamesFile, OpenRequest, OpenedLabels, Recovery,
    label_values,
};
use voxcarve_edit::{Action, Backend, Edit, Options, Region};
use voxcarve_io::{LabelFit, Scan};
use voxcarve_volume::Progress;

use crate::files::{Nii, UINT8};
use crate::support::Scratch;

pub const UINT32: i16 = 768;
pub const LENGTH: usize = 8;

pub type Row = [u32; LENGTH];

pub struct Rig(pub Scratch);

impl Rig {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        scratch.write("scan.nii", Nii::new(&[LENGTH as i16], UINT8, &[9_u8; LENGTH]));
        Self(scratch)
    }

    pub fn write(&self, name: &str, labels: Row) -> PathBuf {
        self.0.write(name, Nii::new(&[LENGTH as i16], UINT32, &labels))
    }

    pub fn read(&self, name: &str) -> OpenedLabels {
        let progress = &Progress::default();
        let scan = Scan::open(self.0.path("scan.nii"), progress).unwrap();
        OpenedLabels::read(&self.0.path(name), scan.header(), LabelFit::AsTheyLie, progress)
            .unwrap()
    }

    /// The numbers in each layer of a file.
    pub fn rows(&self, name: &str) -> Vec<Vec<u32>> {
        let row = |labels: OpenedLabels| {
            label_values(&labels.layer).iter().map(|&code| labels.numbers().number(code)).collect()
        };
        self.read(name).into_layers().into_iter().map(row).collect()
    }

    /// Each label that a file describes, as its layer, its number and its name.
    pub fn names(&self, name: &str) -> Vec<String> {
        let mut names = Vec::new();
        for (index, labels) in self.read(name).into_layers().iter().enumerate() {
            for (number, style) in labels.names().by_number() {
                names.push(format!("{index} {number} {}", style.name));
            }
        }
        names
    }

    pub fn open(&self, labels: Option<&str>) -> Document {
        let mut request = OpenRequest::scan(self.0.path("scan.nii"));
        request.labels = labels.map(|name| self.0.path(name));
        let opened = request.read(&Progress::default()).unwrap();
        Document::new(opened, Options::default().with_backend(Backend::Cpu)).unwrap()
    }

    pub fn open_journalled(&self, labels: Option<&str>) -> Document {
        let mut document = self.open(labels);
        assert!(document.start_journal(&self.0.path("journals")).unwrap().is_none());
        document
    }

    /// Saves layers to one name, as the viewer does. Returns the warnings.
    pub fn save(
        &self,
        document: &mut Document,
        layers: &[LabelLayerId],
        name: &str,
    ) -> Vec<String> {
        let path = self.0.path(name);
        let files = layers.iter().map(|&id| (DocumentLayer::Labels(id), path.clone())).collect();
        let snapshot = document.snapshot_of(&files).unwrap();
        let warnings = snapshot.warnings.clone();
        document.finish_save(snapshot.write(&Progress::default())).unwrap();
        for &id in layers {
            assert_eq!(document.save_names_beside(id, &path).unwrap(), NamesFile::Saved);
        }
        warnings
    }

    pub fn crash_and_recover(&self, crashed: Document, labels: Option<&str>) -> Document {
        self.recover_into(self.open(labels), crashed)
    }

    pub fn recover_into(&self, mut document: Document, mut crashed: Document) -> Document {
        assert!(crashed.flush_journal());
        drop(crashed);
        let abandoned = document.start_journal(&self.0.path("journals")).unwrap().unwrap();
        let recovery =
            Recovery::read(abandoned, document.original().unwrap(), &Progress::default());
        document.recover(recovery.unwrap()).unwrap();
        document
    }

    pub fn apply(&self, edits: Value, words: &str) -> Command {
        self.0.write("recipe.json", json!({"version": 1, "edits": edits}).to_string());
        let mut command = self.0.voxcarve();
        command.args(["apply", "recipe.json", "scan.nii", "--backend", "cpu"]);
        command.args(words.split_whitespace());
        command
    }
}

pub fn ids(document: &Document) -> Vec<LabelLayerId> {
    document.label_layers().iter().map(|layer| layer.id).collect()
}

/// The numbers in each of a document's layers.
pub fn rows(document: &mut Document) -> Vec<Vec<u32>> {
    let layers = ids(document);
    let row = |id| {
        let layer = document.copy_label_layer(id).unwrap();
        label_values(&layer).iter().map(|&code| document.label_numbers().number(code)).collect()
    };
    layers.into_iter().map(row).collect()
}

pub fn paint(document: &mut Document, x: usize, number: u32) {
    let action = Action::Paint(document.code_for(number).unwrap());
    document.apply(&Edit::new("Paint", Region::ball([x as f64, 0.0, 0.0], 0.2), action)).unwrap();
}

pub fn rename(document: &mut Document, number: u32, name: &str) {
    let code = document.code_for(number).unwrap();
    let mut style = document.label_names().style(code);
    style.name = name.to_owned();
    document.restyle_label(code, style).unwrap();
    document.end_restyling();
}

pub fn titles(document: &Document) -> Vec<String> {
    let names = document.label_names();
    names.listed().map(|(code, _)| names.title(code)).collect()
}
