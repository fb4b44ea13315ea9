//! What the viewer remembers between runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use voxcarve_canvas::figure::{MAX_MOSAIC_SLICES, TEXT_PERCENTS};
use voxcarve_edit::HistoryBudget;
use voxcarve_io::{LabelFit, ReadOptions, header_path};
use voxcarve_raycast::{Convention, MAX_PICTURE_EDGE, Sampling, SliceAxes};

const VERSION: u32 = 1;
const MOST_RECENT_FILES: usize = 10;

/// The least and the greatest width of a side panel, in points.
pub const PANEL_WIDTHS: [f32; 2] = [240.0, 480.0];

/// Which views the window opens with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Three slices and the 3D view
    Quad,
    /// The 3D view alone
    #[serde(rename = "3d")]
    Volume,
}

/// A key that is missing takes its default, so a new one needs no new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    /// Scans and projects, the latest first.
    pub recent_files: Vec<PathBuf>,
    /// The label layers that each recent scan last had.
    recent_labels: BTreeMap<PathBuf, Vec<RecentLabels>>,
    /// The series, voxel size and so on that each recent scan was last read with.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    recent_options: BTreeMap<PathBuf, ReadOptions>,
    pub recent_review: Option<ReviewFolders>,
    pub window_size: [f32; 2],
    /// The widths of the tool panel and of the display panel.
    pub panel_widths: [f32; 2],
    pub interface_scale: f32,
    pub convention: Convention,
    pub slice_axes: SliceAxes,
    pub sampling: Sampling,
    pub crosshair: bool,
    pub annotations: bool,
    pub orthographic: bool,
    pub occlusion: bool,
    pub shadows: bool,
    pub brush_hardness: f64,
    /// Without it, Carve has [`Self::brush_hardness`] if the user has changed that.
    pub carve_hardness: Option<f64>,
    pub history_gpu_mib: u32,
    pub history_host_mib: u32,
    pub screenshot: ScreenshotSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecentLabels {
    pub file: PathBuf,
    #[serde(default)]
    pub fit: LabelFit,
}

/// Where a review's scans and labels are, and where its results go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReviewFolders {
    pub scans: PathBuf,
    pub labels: PathBuf,
    pub out: PathBuf,
}

/// The choices of the last screenshot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScreenshotSettings {
    /// Width and height in pixels. Until one is chosen, it follows the view.
    pub size: Option<[u32; 2]>,
    /// Whether width and height keep their ratio.
    pub linked: bool,
    pub background: Background,
    pub letters: bool,
    pub scale_bar: bool,
    pub colour_bar: bool,
    pub positions: bool,
    pub measurements: bool,
    pub text_percent: u32,
    pub mosaic_slices: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Background {
    AsShown,
    White,
    Transparent,
}

impl Default for ScreenshotSettings {
    fn default() -> Self {
        Self {
            size: None,
            linked: false,
            background: Background::AsShown,
            letters: true,
            scale_bar: true,
            colour_bar: true,
            positions: true,
            measurements: true,
            text_percent: 100,
            mosaic_slices: 12,
        }
    }
}

impl ScreenshotSettings {
    fn keep_within_limits(&mut self) {
        self.size = self.size.map(|size| size.map(|edge| edge.clamp(1, MAX_PICTURE_EDGE)));
        self.text_percent = self.text_percent.clamp(*TEXT_PERCENTS.start(), *TEXT_PERCENTS.end());
        self.mosaic_slices = self.mosaic_slices.clamp(1, MAX_MOSAIC_SLICES);
    }
}

impl Default for Settings {
    fn default() -> Self {
        let history = HistoryBudget::default();
        Self {
            version: VERSION,
            recent_files: Vec::new(),
            recent_labels: BTreeMap::new(),
            recent_options: BTreeMap::new(),
            recent_review: None,
            window_size: [1440.0, 900.0],
            panel_widths: [268.0, 300.0],
            interface_scale: 1.0,
            convention: Convention::Radiological,
            slice_axes: SliceAxes::Grid,
            sampling: Sampling::Linear,
            crosshair: true,
            annotations: true,
            orthographic: false,
            occlusion: true,
            shadows: true,
            brush_hardness: 0.7,
            carve_hardness: None,
            history_gpu_mib: (history.device_bytes >> 20) as u32,
            history_host_mib: (history.host_bytes >> 20) as u32,
            screenshot: ScreenshotSettings::default(),
        }
    }
}

impl Settings {
    /// The defaults if there is no such file yet.
    pub fn load(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::from_json(&voxcarve_io::read_text(path)?).with_context(|| path.display().to_string())
    }

    fn from_json(text: &str) -> Result<Self> {
        let mut settings: Self = serde_json::from_str(text)?;
        let version = settings.version;
        ensure!(version == VERSION, "these settings are version {version}, not {VERSION}");
        settings.window_size = settings.window_size.map(|edge| edge.clamp(480.0, 8192.0));
        let [least, greatest] = PANEL_WIDTHS;
        settings.panel_widths = settings.panel_widths.map(|width| width.clamp(least, greatest));
        settings.interface_scale = settings.interface_scale.clamp(0.5, 3.0);
        settings.brush_hardness = settings.brush_hardness.clamp(0.0, 1.0);
        settings.carve_hardness = settings.carve_hardness.map(|share| share.clamp(0.0, 1.0));
        settings.screenshot.keep_within_limits();
        Ok(settings)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let text = serde_json::to_string_pretty(self)?;
        Ok(voxcarve_io::write_atomically(path, |out| writeln!(out, "{text}"))?)
    }

    /// Carve is fully hard by default. In a saved file, the wall of a soft cut cannot always be
    /// told from skin.
    pub fn carve_hardness(&self) -> f64 {
        let is_changed = self.brush_hardness != Self::default().brush_hardness;
        self.carve_hardness.unwrap_or(if is_changed { self.brush_hardness } else { 1.0 })
    }

    pub fn remember_file(&mut self, path: &Path) {
        if let Some(path) = storable(path) {
            self.recent_files.retain(|recent| header_path(recent) != header_path(&path));
            self.recent_files.insert(0, path);
            self.recent_files.truncate(MOST_RECENT_FILES);
            self.recent_labels.retain(|scan, _| self.recent_files.contains(scan));
            self.recent_options.retain(|scan, _| self.recent_files.contains(scan));
        }
    }

    /// Notes the labels that a recent scan has now. An empty list leaves the earlier one as it is.
    pub fn remember_labels(&mut self, scan: &Path, labels: Vec<RecentLabels>) {
        let whole = |RecentLabels { file, fit }| Some(RecentLabels { file: storable(&file)?, fit });
        let labels: Vec<_> = labels.into_iter().filter_map(whole).collect();
        let scan = storable(scan).filter(|scan| self.recent_files.contains(scan));
        if let Some(scan) = scan.filter(|_| !labels.is_empty()) {
            self.recent_labels.insert(scan, labels);
        }
    }

    /// Notes how a recent scan was read.
    pub fn remember_options(&mut self, scan: &Path, options: ReadOptions) {
        let Some(scan) = storable(scan).filter(|it| self.recent_files.contains(it)) else { return };
        // Another series of the same folder has other labels.
        if self.options_of(&scan).series_key != options.series_key {
            self.recent_labels.remove(&scan);
        }
        if options.is_default() {
            self.recent_options.remove(&scan);
        } else {
            self.recent_options.insert(scan, options);
        }
    }

    pub fn options_of(&self, recent_scan: &Path) -> ReadOptions {
        self.recent_options.get(recent_scan).copied().unwrap_or_default()
    }

    pub fn labels_of(&self, recent_scan: &Path) -> &[RecentLabels] {
        self.recent_labels.get(recent_scan).map_or(&[], Vec::as_slice)
    }

    /// Forgets label files that are gone, once the user has opened their scan without them.
    pub fn forget_missing_labels(&mut self, recent_scan: &Path) {
        if let Some(labels) = self.recent_labels.get_mut(recent_scan) {
            labels.retain(|labels| labels.file.exists());
        }
    }

    pub fn remember_review(&mut self, folders: &ReviewFolders) {
        let whole = [&folders.scans, &folders.labels, &folders.out].map(|folder| storable(folder));
        if let [Some(scans), Some(labels), Some(out)] = whole {
            self.recent_review = Some(ReviewFolders { scans, labels, out });
        }
    }

    pub fn forget_recent(&mut self) {
        self.recent_files.clear();
        self.recent_labels.clear();
        self.recent_options.clear();
        self.recent_review = None;
    }

    pub fn history_budget(&self) -> HistoryBudget {
        let bytes = |mib: u32| u64::from(mib) << 20;
        HistoryBudget {
            device_bytes: bytes(self.history_gpu_mib),
            host_bytes: bytes(self.history_host_mib),
        }
    }
}

/// The absolute path, unless it is not Unicode, which JSON cannot hold.
fn storable(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
}

/// Where the viewer keeps its own files. With `None` it keeps nothing of that kind.
#[derive(Clone, Debug, Default)]
pub struct Places {
    pub settings_file: Option<PathBuf>,
    pub journal_folder: Option<PathBuf>,
}

impl Places {
    pub fn of_user() -> Self {
        directories::ProjectDirs::from("", "", "voxcarve").map_or_else(Self::default, |user| Self {
            settings_file: Some(user.config_dir().join("settings.json")),
            journal_folder: Some(
                user.state_dir().unwrap_or(user.data_local_dir()).join("journals"),
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_opens() {
        let settings = Settings::from_json(include_str!("../fixtures/settings-v1.json")).unwrap();
        assert_eq!(settings.recent_files, [Path::new("/scans/tête.nii.gz")]);
        assert_eq!(settings.convention, Convention::Neurological);
        assert_eq!((settings.slice_axes, settings.sampling), (SliceAxes::World, Sampling::Nearest));
        assert_eq!(settings.history_budget().host_bytes, 300 << 20);
        assert_eq!((settings.brush_hardness, settings.carve_hardness()), (0.5, 0.5));
        assert_eq!(settings.screenshot, ScreenshotSettings::default());
    }

    #[test]
    fn every_key_of_version_1_keeps_its_value() {
        let text = include_str!("../fixtures/settings-v1-all-keys.json");
        let written = serde_json::to_value(Settings::from_json(text).unwrap()).unwrap();
        let stored: BTreeMap<String, serde_json::Value> = serde_json::from_str(text).unwrap();
        for (key, value) in stored {
            assert_eq!(written[&key], value, "{key}");
        }
    }

    #[test]
    fn a_later_version_is_refused_and_wild_numbers_are_tamed() {
        let error = Settings::from_json(r#"{"version": 2}"#).unwrap_err();
        assert!(error.to_string().contains("version 2"));
        let settings = Settings::from_json(r#"{"interface_scale": 0}"#).unwrap();
        assert_eq!(settings.interface_scale, 0.5);
        let settings = Settings::from_json(r#"{"screenshot": {"size": [0, 99999]}}"#).unwrap();
        assert_eq!(settings.screenshot.size, Some([1, MAX_PICTURE_EDGE]));
    }
}
