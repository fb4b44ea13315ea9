//! Making and loading the active label layer, and naming its labels.

use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelStyle, LabelTable, Saved, overwrites};

use super::{Document, Restyling};
use crate::error::Result;
use crate::history::Step;
use crate::label_layer::{LabelSource, StoredLabels};
use crate::label_names::{LabelNames, StylesToRestore};
use crate::opened_labels::OpenedLabels;

impl Document {
    /// Whether there is a label layer.
    pub fn has_labels(&self) -> bool {
        self.voxels.has_labels()
    }

    /// The listed labels, with their names and looks.
    pub fn label_names(&self) -> &LabelNames {
        &self.labels.active().names
    }

    /// Makes an empty label layer if there is none.
    pub fn ensure_labels(&mut self) -> Result<()> {
        self.check_not_colour()?;
        self.ensure_label_array()
    }

    /// Even a colour scan can have an empty label file saved for it.
    pub(super) fn ensure_label_array(&mut self) -> Result<()> {
        if !self.has_labels() {
            self.voxels.add_empty_labels()?;
            self.note_new_labels();
        }
        Ok(())
    }

    /// Gives a first label layer that has no file the header that it will be saved with.
    pub(super) fn note_new_labels(&mut self) {
        self.labels.active_mut().source.file = self.origin.header().map(LabelFile::new);
        self.labels.note_change();
    }

    /// Lists a label, though no voxel may have it yet.
    pub fn list_label(&mut self, label: u16) {
        self.names_mut().list(label);
    }

    /// Shows just the listed labels that `is_shown` picks.
    pub fn show_labels(&mut self, is_shown: impl Fn(u16) -> bool) {
        self.names_mut().show_only(is_shown);
    }

    /// Locks or unlocks a label. The document only stores the flag; front ends enforce it.
    pub fn lock_label(&mut self, label: u16, is_locked: bool) {
        self.names_mut().lock(label, is_locked);
    }

    /// Changes how a label looks. A new name or colour becomes a step at [`Self::end_restyling`], or
    /// when anything else is done, so that a typed name is one step.
    pub fn restyle_label(&mut self, label: u16, style: LabelStyle) -> Result<()> {
        let old = self.label_names().style(label);
        let number = self.label_numbers().number(label);
        let step_name = if style.name != old.name {
            Some(format!("Rename label {number}"))
        } else {
            (style.rgb != old.rgb).then(|| format!("Recolour label {number}"))
        };
        if let Some(step_name) = step_name {
            // Names are saved beside the labels, so there must be some.
            self.ensure_labels()?;
            if self.restyling.as_ref().is_none_or(|open| open.step_name != step_name) {
                self.end_restyling();
                let styles_before = [(label, Some(old))].into();
                self.restyling = Some(Restyling { step_name, styles_before });
            }
        }
        self.names_mut().replace([(label, Some(style))].into());
        Ok(())
    }

    /// Makes a step of the name or colour that was being changed, unless it is back where it began.
    pub fn end_restyling(&mut self) {
        if let Some(Restyling { step_name, styles_before }) = self.restyling.take()
            && !self.label_names().matches(&styles_before)
        {
            let step =
                Step { name: step_name, styles_to_restore: styles_before, ..Step::default() };
            self.record(step, Vec::new());
        }
    }

    /// Takes the names and looks of a table's labels, as one step.
    pub fn import_label_names(&mut self, table: LabelTable) -> Result<()> {
        self.ensure_labels()?;
        self.end_restyling();
        let table = self.adopt_table(table)?;
        let styles_to_restore = self.names_mut().replace(styles_of(table));
        let name = "Import label names".to_owned();
        self.record(Step { name, styles_to_restore, ..Step::default() }, Vec::new());
        Ok(())
    }

    /// Lists a table's labels with their opacity and visibility, and with their names and colours
    /// where the layer has none. It is no step and no unsaved work, but a save writes them.
    pub fn suggest_label_names(&mut self, table: LabelTable) {
        match self.adopt_table(table) {
            Ok(table) => self.names_mut().suggest(table),
            Err(error) => self.warnings.push(format!("the labels' names were not taken: {error}")),
        }
    }

    /// Replaces the active layer by a file's and takes that file's names, as one step. The file's
    /// further layers are added.
    pub fn load_labels(&mut self, mut labels: OpenedLabels) -> Result<()> {
        let further = std::mem::take(&mut labels.further_layers);
        let labels = self.adopt_labels(labels)?;
        self.replace_labels("Load labels", &labels, None)?;
        self.editor()?.mark_labels_opened();
        self.label_files_loaded += 1;
        let layer = self.layer_of(Layer::Labels);
        let last_writer = self.history.last_writer(layer);
        self.labels.active_mut().saved.set_saved_at(Some(last_writer));
        self.journal_layer_afresh(self.labels.active().id);
        further.into_iter().try_for_each(|labels| self.add_label_layer("", Some(labels)).map(drop))
    }

    /// Rises when the baseline for counting changed labels is replaced: when a file is loaded, or
    /// another layer becomes the active one.
    pub fn label_files_loaded(&self) -> u32 {
        self.label_files_loaded
    }

    /// Gives a document that has no labels those of a file, with no step.
    pub(super) fn start_with_labels(&mut self, labels: OpenedLabels) -> Result<()> {
        let styles = self.styles_after_loading(&labels, None);
        let stored = StoredLabels::of(&labels, self.labels.place_of(&labels.file));
        self.voxels.add_labels(labels.layer)?;
        self.names_mut().replace(styles);
        self.adopt_label_file(stored);
        self.journal_layer_afresh(self.labels.active().id);
        Ok(())
    }

    /// Makes the step that gives the layer a file's voxels and header. `names` overrides those stored
    /// with them.
    pub(super) fn replace_labels(
        &mut self,
        step_name: &str,
        labels: &OpenedLabels,
        names: Option<LabelTable>,
    ) -> Result<()> {
        self.end_restyling();
        let styles = self.styles_after_loading(labels, names);
        self.ensure_labels()?;
        let (mut step, written) =
            self.overwrite(step_name, Layer::Labels, labels.layer.texels())?;
        step.styles_to_restore = self.names_mut().replace(styles);
        self.keep_save_off_replaced_file(labels);
        let stored = StoredLabels::of(labels, self.labels.place_of(&labels.file));
        step.source_to_restore = Some(Box::new(self.adopt_label_file(stored)));
        self.record(step, written);
        Ok(())
    }

    /// Save must not put the labels that are coming over the file that holds the present ones.
    fn keep_save_off_replaced_file(&mut self, coming: &OpenedLabels) {
        let layer = self.labels.active_mut();
        let Some(destination) = &layer.saved.destination else { return };
        let is_destination =
            |file: Option<&Saved>| file.is_some_and(|file| overwrites(destination, file.path()));
        let present = [layer.source.opened.as_ref(), layer.saved.last_written()];
        if present.into_iter().any(is_destination) && !is_destination(coming.file.on_disk()) {
            layer.saved.destination = None;
        }
    }

    fn styles_after_loading(
        &self,
        labels: &OpenedLabels,
        names: Option<LabelTable>,
    ) -> StylesToRestore {
        let mut styles = StylesToRestore::new();
        // Unlist the present labels. With no layer yet, they were listed only to be painted with.
        // With a segmentation file, they would be saved as its segments.
        if !self.has_labels() || labels.file.is_segmentation() {
            styles.extend(self.label_names().listed().map(|(label, _)| (label, None)));
        }
        styles.extend(styles_after_loading(self.label_names(), labels, names));
        styles
    }

    /// Labels are saved with this file's header from now on. Returns their earlier source.
    fn adopt_label_file(&mut self, mut stored: StoredLabels) -> LabelSource {
        self.warnings.append(&mut stored.notes);
        self.labels.active_mut().note_read(&stored);
        self.labels.swap_source(&mut stored.source);
        stored.source
    }

    pub(super) fn names_mut(&mut self) -> &mut LabelNames {
        &mut self.labels.active_mut().names
    }
}

/// Names that the file does not replace stay, as they may have been imported for it.
pub(super) fn styles_after_loading(
    now: &LabelNames,
    labels: &OpenedLabels,
    names: Option<LabelTable>,
) -> StylesToRestore {
    let mut styles = StylesToRestore::new();
    for &label in &labels.present {
        styles.insert(label, Some(now.style(label)));
    }
    if let Some(names) = names {
        styles.extend(styles_of(names));
        return styles;
    }
    for (label, described) in labels.file.described_labels() {
        styles.insert(label, Some(described.over(now.style(label))));
    }
    if let Some(Ok(beside)) = &labels.names_file {
        styles.extend(styles_of(beside.clone()));
    }
    styles
}

fn styles_of(table: LabelTable) -> StylesToRestore {
    table.labels.into_iter().map(|(label, style)| (label, Some(style))).collect()
}
