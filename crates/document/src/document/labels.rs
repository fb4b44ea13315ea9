//! Making and loading the label layer, and naming its labels.

use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelStyle, LabelTable};

use super::{Document, Restyling};
use crate::error::Result;
use crate::history::Step;
use crate::label_names::{LabelNames, StylesToRestore};
use crate::open::OpenedLabels;

impl Document {
    /// Whether there is a label layer.
    pub fn has_labels(&self) -> bool {
        self.voxels.has_labels()
    }

    /// The listed labels, with their names and looks.
    pub fn label_names(&self) -> &LabelNames {
        &self.labels.names
    }

    /// Makes an empty label layer if there is none.
    pub fn ensure_labels(&mut self) -> Result<()> {
        self.check_not_colour()?;
        self.ensure_label_array()
    }

    /// Even a colour scan can have an empty label file saved for it.
    pub(super) fn ensure_label_array(&mut self) -> Result<()> {
        if !self.has_labels() {
            let layout = self.voxels.layout();
            let empty = layout.volume(Layer::Labels, layout.empty_labels()?)?;
            self.voxels.add_labels(empty)?;
            self.labels.file = self.origin.header().map(LabelFile::new);
        }
        Ok(())
    }

    /// Lists a label, though no voxel may have it yet.
    pub fn list_label(&mut self, label: u16) {
        self.labels.names.list(label);
    }

    /// Shows just the listed labels that `is_shown` picks.
    pub fn show_labels(&mut self, is_shown: impl Fn(u16) -> bool) {
        self.labels.names.show_only(is_shown);
    }

    /// Locks or unlocks a label. The document only keeps the mark; a front end keeps to it.
    pub fn lock_label(&mut self, label: u16, is_locked: bool) {
        self.labels.names.lock(label, is_locked);
    }

    /// Changes how a label looks. A new name or colour becomes a step at [`Self::end_restyling`], or
    /// when anything else is done, so that a typed name is one step.
    pub fn restyle_label(&mut self, label: u16, style: LabelStyle) -> Result<()> {
        let old = self.labels.names.style(label);
        let step_name = if style.name != old.name {
            Some(format!("Rename label {label}"))
        } else {
            (style.rgb != old.rgb).then(|| format!("Recolour label {label}"))
        };
        if let Some(step_name) = step_name {
            // Names are saved beside the labels, so there must be some.
            self.ensure_labels()?;
            if self.labels.restyling.as_ref().is_none_or(|open| open.step_name != step_name) {
                self.end_restyling();
                let styles_before = [(label, Some(old))].into();
                self.labels.restyling = Some(Restyling { step_name, styles_before });
            }
        }
        self.labels.names.replace([(label, Some(style))].into());
        Ok(())
    }

    /// Makes a step of the name or colour that was being changed, unless it is back where it began.
    pub fn end_restyling(&mut self) {
        if let Some(Restyling { step_name, styles_before }) = self.labels.restyling.take()
            && !self.labels.names.matches(&styles_before)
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
        let styles_to_restore = self.labels.names.replace(styles_of(table));
        let name = "Import label names".to_owned();
        self.record(Step { name, styles_to_restore, ..Step::default() }, Vec::new());
        Ok(())
    }

    /// Replaces the label layer by a file's and takes that file's names, as one step.
    pub fn load_labels(&mut self, labels: OpenedLabels) -> Result<()> {
        self.replace_labels("Load labels", &labels, None)?;
        self.editor()?.mark_labels_opened();
        self.labels.files_loaded += 1;
        // The journal must have the step before it hears that a file holds its result.
        self.catch_up_journal();
        self.saved.labels.set_saved_at(Some(self.history.last_writers().labels));
        self.adopt_label_file(&labels);
        Ok(())
    }

    /// Rises when a file is loaded, and so becomes the labels as they were opened.
    pub fn label_files_loaded(&self) -> u32 {
        self.labels.files_loaded
    }

    pub(super) fn start_with_labels(&mut self, labels: OpenedLabels) -> Result<()> {
        self.labels.names.replace(self.styles_after_loading(&labels, None));
        self.adopt_label_file(&labels);
        self.voxels.add_labels(labels.layer)
    }

    /// Makes the step that gives the layer other voxels. `names` overrides those stored with them.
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
        step.styles_to_restore = self.labels.names.replace(styles);
        self.record(step, written);
        Ok(())
    }

    /// Names that the file does not replace stay, as they may have been imported for it.
    fn styles_after_loading(
        &self,
        labels: &OpenedLabels,
        names: Option<LabelTable>,
    ) -> StylesToRestore {
        let now = &self.labels.names;
        let mut styles = StylesToRestore::new();
        if !self.has_labels() {
            // These were listed only to be painted with.
            styles.extend(now.listed().map(|(label, _)| (label, None)));
        }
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

    /// Labels are saved with this file's header from now on, and the journal starts from its voxels.
    pub(super) fn adopt_label_file(&mut self, labels: &OpenedLabels) {
        if let Some(journal) = &self.journal {
            journal.mark().labels_opened(&labels.file);
        }
        self.warnings.extend(labels.notes());
        self.labels.names.mark_stored(labels.stored_names());
        self.labels.names_on_disk = match &labels.names_file {
            Some(Ok(table)) => Some(table.clone()),
            Some(Err(error)) => {
                self.warnings.push(format!("the labels' names were not read: {error}"));
                None
            }
            None => None,
        };
        self.saved.labels.note_read(labels.file.on_disk());
        self.labels.file = Some(labels.file.clone());
    }
}

fn styles_of(table: LabelTable) -> StylesToRestore {
    table.labels.into_iter().map(|(label, style)| (label, Some(style))).collect()
}
