//! What tools work on: the scan's material, or the active label. They share this one choice, and
//! say only what to add to it or take from it.

use anyhow::{Context, Result};
use voxcarve_canvas::Canvas;
use voxcarve_document::Document;
use voxcarve_edit::{Action, Edit, Layer, Region};

use super::regions::limited;

/// Between air and fat, so that a body is one piece.
const CT_MATERIAL_HU: f64 = -300.0;

pub struct Subject {
    pub layer: Layer,
    /// The scan's material is its voxels with at least this value.
    pub level: f64,
    /// What is taken from the scan becomes this.
    pub clear_to: f64,
    /// What is added to the scan gets this.
    pub fill_with: f64,
    active_label: u16,
}

impl Subject {
    pub fn new(canvas: &mut Canvas) -> Self {
        let Canvas { document, profile, .. } = canvas;
        let clear_to = profile.background();
        let bright = profile.window().ends()[1];
        let fill_with = bright.min(profile.range()[1]);
        let level = if profile.is_ct() {
            CT_MATERIAL_HU
        } else if profile.is_atlas() {
            1.0
        } else {
            clear_to + (fill_with - clear_to) / 5.0
        };
        let starts_on_labels = document.has_labels() || document.view_only_reason().is_some();
        let mut subject = Self {
            layer: if starts_on_labels { Layer::Labels } else { Layer::Scan },
            level,
            clear_to,
            fill_with,
            active_label: 1,
        };
        subject.follow_label_list(document);
        subject
    }

    pub fn is_label(&self) -> bool {
        self.layer == Layer::Labels
    }

    /// The code of the label that tools paint and change.
    pub fn active_label(&self) -> u16 {
        self.active_label
    }

    pub fn choose_label(&mut self, label: u16, document: &mut Document) {
        document.list_label(label);
        self.active_label = label;
    }

    /// Chooses a label by the number that users know it by.
    pub fn choose_number(&mut self, number: u32, document: &mut Document) -> Result<()> {
        let label = document.code_for(number)?;
        self.choose_label(label, document);
        Ok(())
    }

    /// Makes the next listed label the active one, or after the last the first.
    pub fn choose_next_label(&mut self, document: &mut Document) {
        let listed = || document.label_names().listed().map(|(label, _)| label);
        let later = listed().skip_while(|&label| label != self.active_label).nth(1);
        let next = later.or_else(|| listed().next());
        self.step_to(next, document);
    }

    /// Makes the previous listed label the active one, or before the first the last.
    pub fn choose_previous_label(&mut self, document: &mut Document) {
        let listed = || document.label_names().listed().map(|(label, _)| label);
        let earlier = listed().take_while(|&label| label != self.active_label);
        let previous = earlier.last().or_else(|| listed().last());
        self.step_to(previous, document);
    }

    /// If the active label was shown alone, so is the one that takes its place.
    fn step_to(&mut self, label: Option<u16>, document: &mut Document) {
        let Some(label) = label else { return };
        let shows_alone = (document.label_names().listed())
            .all(|(listed, style)| style.visible == (listed == self.active_label));
        if shows_alone {
            document.show_labels(|listed| listed == label);
        }
        self.active_label = label;
    }

    /// Keeps the active label a listed one, when a file or an undo has changed the list.
    pub fn follow_label_list(&mut self, document: &mut Document) {
        let names = document.label_names();
        if !names.is_listed(self.active_label) {
            let first = names.listed().next().map_or(1, |(label, _)| label);
            self.choose_label(first, document);
        }
    }

    /// Makes the lowest free label the active one. The first call makes the layer, for the label
    /// that is active already.
    pub fn new_label(&mut self, document: &mut Document) -> Result<()> {
        if document.has_labels() {
            let names = document.label_names();
            let is_free = |&number: &u32| names.code(number).is_none_or(|it| !names.is_listed(it));
            let free = (1..=u32::MAX).find(is_free).context("every label number is in use")?;
            self.choose_number(free, document)?;
        } else {
            document.ensure_labels()?;
        }
        self.layer = Layer::Labels;
        Ok(())
    }

    /// The subject's voxels.
    pub fn region(&self) -> Region {
        match self.layer {
            Layer::Scan => Region::at_least(self.level),
            Layer::Labels => Region::Label(self.active_label),
        }
    }

    /// Clears the scan in a region, or erases the active label there.
    pub fn remove(&self, name: &str, within: Region) -> Edit {
        match self.layer {
            Layer::Scan => Edit::new(name, within, Action::Set(self.clear_to)),
            Layer::Labels => Edit::new(name, limited(within, [self.region()]), Action::Paint(0)),
        }
    }

    /// Makes a region part of the subject. What is part of it already stays as it is.
    pub fn add(&self, name: &str, within: Region) -> Edit {
        match self.layer {
            Layer::Scan => {
                Edit::new(name, limited(within, [!self.region()]), Action::Set(self.fill_with))
            }
            Layer::Labels => Edit::new(name, within, Action::Paint(self.active_label)),
        }
    }
}
