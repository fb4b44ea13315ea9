//! Keeps the ray caster's scene true to a document.

use anyhow::{Context, Result};
use voxcarve_document::{Document, LabelNames};
use voxcarve_edit::Layer;
use voxcarve_gl::VolumeTexture;
use voxcarve_raycast::{LabelLook, LabelStyles, ScanProfile, Scene};

use crate::other_labels::{LayerVoxels, OtherLabels};
use crate::overlays::Overlays;

/// A scene of a document's textures as they are now, with every label layer that is shown.
pub fn scene_of(document: &Document, profile: &ScanProfile) -> Result<Scene> {
    let mut scene = scene_of_active_layers(document, profile)?;
    OtherLabels::default().update_scene(&mut scene, document.label_layers())?;
    Ok(scene)
}

fn scene_of_active_layers(document: &Document, profile: &ScanProfile) -> Result<Scene> {
    let texture = document.texture(Layer::Scan).context("the document has no textures")?;
    scene_of_textures(document, texture, document.texture(Layer::Labels), profile)
}

/// A scene of a document's scan and active labels, which the caller has uploaded.
pub fn scene_of_textures(
    document: &Document,
    texture: &VolumeTexture,
    labels: Option<&VolumeTexture>,
    profile: &ScanProfile,
) -> Result<Scene> {
    let grid = *document.grid();
    let mut scene =
        Scene::new(texture.gl(), texture.name(), grid, document.encoding(), document.scaling())?;
    scene.set_labels(labels.map(|labels| labels.name()))?;
    scene.set_label_styles(&styles_of(document.label_names()));
    scene.find_walls(profile)?;
    scene.set_cut_bounds(&document.cut_bounds());
    Ok(scene)
}

fn label_texture(document: &Document) -> Option<u32> {
    document.texture(Layer::Labels).map(|texture| texture.name())
}

fn reference_of(document: &Document) -> Option<LayerVoxels> {
    LayerVoxels::of(&document.label_layer(document.reference_label_layer()?)?)
}

/// A scene that follows its document's changes.
pub(crate) struct LiveScene {
    scene: Scene,
    /// The labels that the scene draws.
    label_texture: Option<u32>,
    /// The revision of the label names that the scene has the colours of.
    names_revision: Option<u64>,
    other_labels: OtherLabels,
    /// What differences are highlighted against, if they are.
    baseline: Option<Baseline>,
    hides_labels: bool,
}

struct Baseline {
    frame: usize,
    _texture: VolumeTexture,
    _labels: Option<VolumeTexture>,
    had_labels: bool,
    /// The layer that the labels are compared with, in place of those that were opened.
    reference: Option<LayerVoxels>,
    label_files_loaded: u32,
}

impl LiveScene {
    pub fn new(document: &Document, profile: &ScanProfile) -> Result<Self> {
        Ok(Self {
            scene: scene_of_active_layers(document, profile)?,
            label_texture: label_texture(document),
            names_revision: None,
            other_labels: OtherLabels::default(),
            baseline: None,
            hides_labels: false,
        })
    }

    pub fn share_programs_of(&mut self, other: &Self) {
        self.scene.share_programs_of(&other.scene);
    }

    /// The scene, once it has heard of all that has changed in the document.
    pub fn updated(
        &mut self,
        document: &mut Document,
        overlays: &mut Overlays,
    ) -> Result<&mut Scene> {
        let changes = document.take_changes();
        // An edit of the labels shows them again, so that no change goes unseen.
        self.hides_labels &= changes.labels.bounds.is_empty();
        let shown_labels = label_texture(document).filter(|_| !self.hides_labels);
        if self.label_texture != shown_labels {
            self.scene.set_labels(shown_labels)?;
            self.label_texture = shown_labels;
        }
        self.scene.set_cut_bounds(&document.cut_bounds());
        if !changes.scan.bounds.is_empty() {
            self.scene.invalidate(&changes.scan.bounds, &changes.scan.bricks);
        }
        if !changes.labels.bounds.is_empty() {
            self.scene.invalidate_labels(&changes.labels.bounds, &changes.labels.bricks);
        }
        let names = document.label_names();
        if self.names_revision != Some(names.revision()) {
            self.scene.set_label_styles(&styles_of(names));
            self.names_revision = Some(names.revision());
        }
        let is_outdated = |baseline: &Baseline| {
            baseline.frame != document.frame()
                || baseline.had_labels != document.has_labels()
                || baseline.reference != reference_of(document)
                || baseline.label_files_loaded != document.label_files_loaded()
        };
        if self.baseline.as_ref().is_some_and(is_outdated) {
            self.highlight_differences(document)?;
        }
        overlays.update_scene(&mut self.scene, document)?;
        let layers = if self.hides_labels { Vec::new() } else { document.label_layers() };
        self.other_labels.update_scene(&mut self.scene, layers)?;
        Ok(&mut self.scene)
    }

    pub fn hides_labels(&self) -> bool {
        self.hides_labels
    }

    pub fn hide_labels(&mut self, hides_labels: bool) {
        self.hides_labels = hides_labels;
    }

    pub fn highlights_differences(&self) -> bool {
        self.baseline.is_some()
    }

    pub fn highlight_differences(&mut self, document: &mut Document) -> Result<()> {
        self.stop_highlighting()?;
        let reference = reference_of(document);
        let had_labels = document.has_labels();
        let labels =
            (had_labels && reference.is_none()).then(|| document.opened_labels()).transpose()?;
        let shown = document.texture(Layer::Scan).context("the document has no textures")?;
        let frame = document.frame();
        let texture =
            VolumeTexture::from_volume(shown.gl(), &document.original()?.try_frame(frame)?)?;
        let labels =
            labels.map(|labels| VolumeTexture::from_labels(shown.gl(), &labels)).transpose()?;
        self.scene.set_opened(Some(texture.name()))?;
        let opened_labels = labels.as_ref().map(|labels| labels.name());
        self.scene.set_opened_labels(reference.map(|layer| layer.texture).or(opened_labels))?;
        self.baseline = Some(Baseline {
            frame,
            _texture: texture,
            _labels: labels,
            had_labels,
            reference,
            label_files_loaded: document.label_files_loaded(),
        });
        Ok(())
    }

    pub fn stop_highlighting(&mut self) -> Result<()> {
        self.scene.set_opened(None)?;
        self.scene.set_opened_labels(None)?;
        self.baseline = None;
        Ok(())
    }
}

/// Default looks are left out, so that merely listing a label redraws nothing.
pub(crate) fn styles_of(names: &LabelNames) -> LabelStyles {
    let mut styles = LabelStyles::default();
    for (label, style) in names.listed() {
        let look = LabelLook::new(style.rgb, style.opacity, style.visible);
        if look != styles.get(label) {
            styles.set(label, look);
        }
    }
    styles
}
