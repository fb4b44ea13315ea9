//! The list of labels: their names and looks, and which one the tools work on.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use voxcarve_edit::{Action, Edit, Layer, Region};
use voxcarve_io::{LabelStyle, LabelTable};
use voxcarve_raycast::LabelStyles;
use voxcarve_volume::Volume;
use voxcarve_volume::nalgebra::Point3;

use super::Workspace;

/// The label of seeds that mark what is not wanted. Growing turns it into no label.
pub const OUTSIDE_SEEDS: u16 = u16::MAX;

pub struct Labels {
    active: u16,
    /// Every label that is listed, which includes the active one.
    pub(super) table: LabelTable,
    /// What the names file beside the labels held when it was last read or written.
    pub(super) on_disk: Option<LabelTable>,
    /// How many times the whole layer had been replaced when its labels were last listed.
    listed_after: Option<usize>,
    /// Set when the layer appears, until its panel has come forward.
    pub(crate) wants_panel: bool,
}

impl Default for Labels {
    fn default() -> Self {
        let table = LabelTable { labels: [(1, default_style(1))].into() };
        Self { active: 1, table, on_disk: None, listed_after: None, wants_panel: false }
    }
}

fn default_style(label: u16) -> LabelStyle {
    match label {
        OUTSIDE_SEEDS => LabelStyle::new("Outside seeds", [110, 120, 150]),
        _ => LabelStyle::new(format!("Label {label}"), LabelStyles::default().get(label).colour),
    }
}

fn same_name_and_colour(a: &LabelStyle, b: &LabelStyle) -> bool {
    (&a.name, a.rgb) == (&b.name, b.rgb)
}

/// The voxels of a snapshot of the label layer.
pub(super) fn label_values(layer: &Volume) -> &[u16] {
    bytemuck::cast_slice(layer.texels().as_bytes())
}

impl Labels {
    /// The label that tools paint and change.
    pub fn active(&self) -> u16 {
        self.active
    }

    pub fn listed(&self) -> impl Iterator<Item = (u16, &LabelStyle)> {
        self.table.labels.iter().map(|(&label, style)| (label, style))
    }

    pub fn is_listed(&self, label: u16) -> bool {
        self.table.labels.contains_key(&label)
    }

    pub fn style(&self, label: u16) -> LabelStyle {
        self.table.labels.get(&label).cloned().unwrap_or_else(|| default_style(label))
    }

    /// The name that the user gave a label, if any.
    pub fn given_name(&self, label: u16) -> Option<String> {
        Some(self.style(label).name).filter(|name| *name != default_style(label).name)
    }

    /// Its number and its name.
    pub fn title(&self, label: u16) -> String {
        self.given_name(label).map_or(self.style(label).name, |name| format!("{label}  {name}"))
    }

    /// Whether any label has a name or a colour that a file with these names would not give it.
    pub(super) fn differ_from(&self, names: &BTreeMap<u16, String>) -> bool {
        self.listed().any(|(label, style)| {
            let plain = default_style(label);
            (&style.name, style.rgb) != (names.get(&label).unwrap_or(&plain.name), plain.rgb)
        })
    }
}

impl Workspace {
    pub fn choose_label(&mut self, label: u16) {
        self.list_label(label);
        self.labels.active = label;
    }

    pub fn list_label(&mut self, label: u16) {
        if label != 0 && !self.labels.is_listed(label) {
            self.set_style(label, default_style(label));
        }
    }

    /// Lists the lowest label that is free, and makes it the active one.
    pub fn new_label(&mut self) -> Result<()> {
        let is_first = self.canvas.document.label_file().is_none();
        self.canvas.ensure_labels()?;
        if !is_first {
            let free = (1..OUTSIDE_SEEDS).find(|&label| !self.labels.is_listed(label));
            self.choose_label(free.context("every label number is in use")?);
        }
        self.subject.layer = Layer::Labels;
        Ok(())
    }

    /// Changes how a label looks. A new name or colour is work to be saved.
    pub fn restyle_label(&mut self, label: u16, style: LabelStyle) -> Result<()> {
        if !same_name_and_colour(&style, &self.labels.style(label)) {
            self.canvas.ensure_labels()?;
            self.canvas.document.has_unsaved_names = true;
        }
        self.set_style(label, style);
        Ok(())
    }

    pub(super) fn set_style(&mut self, label: u16, style: LabelStyle) {
        let drawn = voxcarve_raycast::LabelLook::new(style.rgb, style.opacity, style.visible);
        self.canvas.label_styles.set(label, drawn);
        self.labels.table.labels.insert(label, style);
    }

    /// Shows just the labels that `shows` picks.
    pub fn show_labels(&mut self, shows: impl Fn(u16) -> bool) {
        for (label, mut style) in self.labels.table.labels.clone() {
            style.visible = shows(label);
            self.set_style(label, style);
        }
    }

    /// Erases every voxel of the active label, whatever the masking. It stays listed for undo.
    pub fn erase_label(&mut self) {
        let edit = Edit::new("Erase label", Region::Label(self.labels.active), Action::Paint(0));
        self.after_preview(|workspace| {
            workspace.run_unmasked(edit, |_| Ok(()));
            Ok(())
        });
    }

    /// Moves the crosshair to the voxel of the active label that is nearest its middle.
    pub fn find_label(&mut self) -> Result<()> {
        let (layer, label) = (self.snapshot(Layer::Labels)?, self.labels.active);
        let search = move |_: &_| {
            let [nx, ny, _] = layer.grid().dims();
            let places = || {
                let own = label_values(&layer).iter().enumerate().filter(|(_, of)| **of == label);
                own.map(|(at, _)| [at % nx, at / nx % ny, at / nx / ny].map(|index| index as f64))
                    .map(|voxel| layer.grid().world_mm(voxel))
            };
            let (sum, count) = places()
                .fold((Point3::origin(), 0.0), |(sum, count), at| (sum + at.coords, count + 1.0));
            let distance = |at: &Point3<f64>| (at - sum / count).norm_squared();
            Ok(places().min_by(|a, b| distance(a).total_cmp(&distance(b))))
        };
        self.spawn("Finding the label", search, move |workspace, found| {
            match found {
                Some(world_mm) => workspace.canvas.slices.set_crosshair(world_mm),
                None => workspace.notices.info(format!("No voxel has label {label} yet.")),
            }
            Ok(())
        });
        Ok(())
    }

    /// Lists the labels that a file, a recovery or an undo of either has brought. Edits list their
    /// own, so the layer need not be read after each.
    pub(crate) fn follow_labels(&mut self) -> Result<()> {
        let document = &self.canvas.document;
        let Some(file) = document.label_file() else { return Ok(()) };
        let replaced = document.all_steps_done().iter().filter(|step| step.edit.is_none()).count();
        if self.labels.listed_after == Some(replaced) || document.attached().is_none() {
            return Ok(());
        }
        let is_new = self.labels.listed_after.replace(replaced).is_none();
        self.labels.wants_panel |= is_new;
        if replaced == 0 && file.on_disk().is_none() {
            return Ok(());
        }
        let layer = self.snapshot(Layer::Labels)?;
        let runs = label_values(&layer).chunk_by(u16::eq).map(|run| run[0]);
        let present: BTreeSet<u16> = runs.filter(|&label| label != 0).collect();
        if is_new && !present.is_empty() && self.labels.style(1) == default_style(1) {
            self.labels.table.labels.remove(&1);
        }
        present.iter().for_each(|&label| self.list_label(label));
        if !self.labels.is_listed(self.labels.active) {
            self.choose_label(present.first().copied().unwrap_or(1));
        }
        Ok(())
    }
}
