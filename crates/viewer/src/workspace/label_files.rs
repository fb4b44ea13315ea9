//! Loading labels, and their names and colours. A label file keeps its header as it was, so those
//! are saved beside it as an ITK-SNAP label description.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelTable, Saved, label_names_path, overwrites};

use super::{Question, Then, Workspace};
use crate::ui::file_dialog::{FileRequest, file_name};

const DESCRIPTION_ENDINGS: &[&str] = &[".txt", ".label"];

impl Workspace {
    /// Asks for a label file, and replaces the layer by it as one step.
    pub fn choose_labels(&mut self) {
        let request = FileRequest::open("Load labels", Self::SCAN_ENDINGS);
        self.request_file(request, |workspace, path| {
            let grid = *workspace.canvas.document.grid();
            workspace.spawn(
                format!("Opening {}", file_name(&path)),
                move |progress| Ok(LabelFile::open(path, &grid, progress)?),
                |workspace, (file, values)| {
                    workspace.when_idle(|workspace| workspace.confirm_labels(file, values));
                    Ok(())
                },
            );
            Ok(())
        });
    }

    fn confirm_labels(&mut self, file: LabelFile, values: Vec<u16>) -> Result<()> {
        if !self.canvas.document.is_unsaved(Layer::Labels) {
            return self.replace_labels(file, values);
        }
        let text = "The present labels are not saved. Undo brings their voxels back, but not \
                    names or colours that the file replaces.";
        let question = Question::new("Replace the labels?", text);
        self.ask(question.answer("Replace", |workspace| workspace.replace_labels(file, values)));
        Ok(())
    }

    fn replace_labels(&mut self, file: LabelFile, values: Vec<u16>) -> Result<()> {
        self.cancel_preview()?;
        self.protect_present_labels(&file);
        self.canvas.load_labels(file, values)?;
        self.welcome_labels();
        Ok(())
    }

    /// Save must not put labels from elsewhere over the file that holds the present ones.
    pub(super) fn protect_present_labels(&mut self, coming: &LabelFile) {
        let document = &self.canvas.document;
        let opened = document.label_file().and_then(LabelFile::on_disk).map(Saved::path);
        let present = [opened, document.last_written(Layer::Labels)];
        self.destinations.labels.take_if(|out| {
            let is_out = |path: Option<&Path>| path.is_some_and(|path| overwrites(out, path));
            present.into_iter().any(is_out) && !is_out(coming.on_disk().map(Saved::path))
        });
    }

    /// Turns the tools to labels that were just opened, and reads the names in and beside them.
    pub(super) fn welcome_labels(&mut self) {
        let opened = self.canvas.document.label_file().and_then(LabelFile::on_disk);
        let Some(path) = opened.map(|file| label_names_path(file.path())) else { return };
        self.subject.layer = Layer::Labels;
        self.labels.on_disk = None;
        for (label, name) in self.names_in_header() {
            let mut style = self.labels.style(label);
            style.name = name;
            self.set_style(label, style);
        }
        if path.exists() {
            let table = LabelTable::open(path).context("the labels' names were not read");
            self.labels.on_disk = self.notices.report(table);
            self.describe_labels(self.labels.on_disk.clone().unwrap_or_default());
        }
    }

    fn names_in_header(&self) -> BTreeMap<u16, String> {
        self.canvas.document.label_file().map(LabelFile::names).unwrap_or_default()
    }

    /// Takes names and colours that are yet to be saved beside the labels.
    pub(super) fn adopt_label_names(&mut self, table: LabelTable) -> Result<()> {
        table.labels.into_iter().try_for_each(|(label, style)| self.restyle_label(label, style))
    }

    fn describe_labels(&mut self, table: LabelTable) {
        table.labels.into_iter().for_each(|(label, style)| self.set_style(label, style));
    }

    /// Saves names and colours beside labels that were just saved, and then runs `then`.
    pub(super) fn save_label_names(&mut self, labels: &Path, then: Then) -> Result<()> {
        let path = label_names_path(labels);
        let found = path.exists().then(|| LabelTable::open(&path).ok());
        let is_cleared = self.canvas.document.has_cleared_header();
        let in_file = if is_cleared { BTreeMap::new() } else { self.names_in_header() };
        if found.is_none() && !self.labels.differ_from(&in_file) {
            self.canvas.document.has_unsaved_names = false;
            return then(self);
        }
        let is_foreign = found.is_some_and(|found| found.is_none() || found != self.labels.on_disk);
        let title = format!("Replace {}?", file_name(&path));
        let text = format!(
            "The labels are saved. Their names and colours go in {}, which holds something else.",
            path.display()
        );
        let write = move |workspace: &mut Self| {
            let table = &workspace.labels.table;
            table.save(&path).context("the labels are saved, but not their names and colours")?;
            workspace.labels.on_disk = LabelTable::parse(&table.to_itk_snap()).ok();
            workspace.canvas.document.has_unsaved_names = false;
            then(workspace)
        };
        if !is_foreign {
            return write(self);
        }
        self.ask(Question::new(title, text).answer("Replace", write));
        Ok(())
    }

    pub fn import_label_names(&mut self) {
        let request =
            FileRequest::open("Import an ITK-SNAP label description", DESCRIPTION_ENDINGS);
        self.request_file(request, |workspace, path| {
            let table = LabelTable::open(&path)?;
            workspace.notices.info(format!("Read {} labels' names.", table.labels.len()));
            workspace.adopt_label_names(table)
        });
    }

    pub fn export_label_names(&mut self) {
        let name = format!("{}_labels.txt", self.scan_stem());
        let title = "Export an ITK-SNAP label description";
        self.request_file(
            FileRequest::save(title, DESCRIPTION_ENDINGS, name),
            |workspace, path| {
                workspace.labels.table.save(&path)?;
                workspace.canvas.document.has_unsaved_names = false;
                workspace.notices.info(format!("Saved {}", file_name(&path)));
                Ok(())
            },
        );
    }
}
