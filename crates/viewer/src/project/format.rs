//! What a project holds. These types are the keys of its file, where a missing one has its default.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use voxcarve_canvas::{Measurement, OverlayStyle, SlicesState, ViewId};
use voxcarve_document::OpenRequest;
use voxcarve_io::{LabelFit, ReadOptions};
use voxcarve_raycast::{SliceStyle, ViewSettings};

pub(super) const VERSION: u32 = 1;

/// Paths are usable as they are. Only in a file are they relative to that file's folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Project {
    version: u32,
    pub scan: ScanEntry,
    #[serde(default)]
    pub label_layers: Vec<LabelLayerEntry>,
    #[serde(default)]
    pub overlays: Vec<OverlayEntry>,
    #[serde(default)]
    pub measurements: Vec<Measurement>,
    #[serde(default)]
    pub views: Option<ViewsEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScanEntry {
    /// `None` is the demo phantom. The key must be there, so that leaving it out by mistake does
    /// not open the phantom.
    #[serde(deserialize_with = "Option::deserialize")]
    pub file: Option<PathBuf>,
    /// The series that was chosen, and the like.
    #[serde(default, skip_serializing_if = "ReadOptions::is_default")]
    pub read: ReadOptions,
    #[serde(default)]
    pub frame: usize,
    /// Whether Save goes to this file without asking, as it did when the project was saved.
    #[serde(default)]
    pub saved_in_place: bool,
    /// Without it, the scan is locked if it has labels.
    #[serde(default)]
    pub locked: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabelLayerEntry {
    pub file: PathBuf,
    /// Which of the file's layers, from 0. Without it, every layer is opened, and the keys below
    /// describe the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layer: Option<usize>,
    /// Without it, the layer is named after its file.
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default)]
    pub fit: LabelFit,
    #[serde(default)]
    pub saved_in_place: bool,
    /// If no layer is, the first is active.
    #[serde(default)]
    pub active: bool,
    /// Whether the active layer is compared with this one.
    #[serde(default)]
    pub reference: bool,
    #[serde(default)]
    pub hidden: bool,
    #[serde(default)]
    pub hidden_labels: Vec<u32>,
    #[serde(default)]
    pub locked_labels: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OverlayEntry {
    pub file: PathBuf,
    /// The series that was chosen, and the like.
    #[serde(default, skip_serializing_if = "ReadOptions::is_default")]
    pub read: ReadOptions,
    /// Without it, the overlay is named after its file.
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default)]
    pub frame: usize,
    /// Without it, one is chosen from the values.
    #[serde(default)]
    pub style: Option<OverlayStyle>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewsEntry {
    #[serde(rename = "3d")]
    pub volume: ViewSettings,
    pub slices: SlicesState,
    pub slice_style: SliceStyle,
    /// The name of the view that fills the window, if one does.
    #[serde(default)]
    pub maximised: Option<String>,
    /// Where the four views meet, as shares of the width and the height.
    #[serde(default)]
    pub split: Option<[f32; 2]>,
    #[serde(default)]
    pub active_label: Option<u32>,
    #[serde(default)]
    pub highlights_changes: bool,
}

impl ViewsEntry {
    pub fn maximised_view(&self) -> Result<Option<ViewId>> {
        let view_named = |name: &String| {
            let view = ViewId::ALL.into_iter().find(|view| view.name().eq_ignore_ascii_case(name));
            view.with_context(|| format!("maximised: no view is named {name:?}"))
        };
        self.maximised.as_ref().map(view_named).transpose()
    }

    fn validate(&self) -> Result<()> {
        self.volume.validate().context("3d")?;
        self.slices.validate().context("slices")?;
        self.slice_style.validate().context("slice_style")?;
        self.maximised_view()?;
        let is_share = |share: &f32| (0.0..=1.0).contains(share);
        ensure!(self.split.iter().flatten().all(is_share), "split: must be from 0 to 1");
        ensure!(self.active_label != Some(0), "active_label: must be 1 or more");
        Ok(())
    }
}

impl LabelLayerEntry {
    pub fn new(file: PathBuf, fit: LabelFit) -> Self {
        Self { file, fit, ..Self::default() }
    }
}

impl OverlayEntry {
    pub fn new(file: PathBuf) -> Self {
        Self { file, ..Self::default() }
    }
}

impl From<OpenRequest> for Project {
    fn from(OpenRequest { scan, options, labels, label_fit, frame }: OpenRequest) -> Self {
        Self {
            version: VERSION,
            scan: ScanEntry {
                file: scan,
                read: options,
                frame,
                saved_in_place: false,
                locked: None,
            },
            label_layers: Vec::from_iter(labels.map(|file| LabelLayerEntry::new(file, label_fit))),
            overlays: Vec::new(),
            measurements: Vec::new(),
            views: None,
        }
    }
}

impl Project {
    /// Every file that it names, the scan first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let labels = self.label_layers.iter().map(|layer| layer.file.as_path());
        let overlays = self.overlays.iter().map(|overlay| overlay.file.as_path());
        self.scan.file.as_deref().into_iter().chain(labels).chain(overlays)
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let labels = self.label_layers.iter_mut().map(|layer| &mut layer.file);
        let overlays = self.overlays.iter_mut().map(|overlay| &mut overlay.file);
        self.scan.file.iter_mut().chain(labels).chain(overlays)
    }

    pub(super) fn validate(&self) -> Result<()> {
        ensure!(self.files().all(|file| !file.as_os_str().is_empty()), "a file has no name");
        let active = self.label_layers.iter().filter(|layer| layer.active).count();
        ensure!(active <= 1, "{active} label layers are active, and only one can be");
        for (number, overlay) in (1..).zip(&self.overlays) {
            let checked = overlay.style.iter().try_for_each(OverlayStyle::validate);
            checked.with_context(|| format!("overlay {number}"))?;
        }
        for (number, measurement) in (1..).zip(&self.measurements) {
            measurement.validate().with_context(|| format!("measurement {number}"))?;
        }
        self.views.iter().try_for_each(ViewsEntry::validate).context("views")
    }
}
