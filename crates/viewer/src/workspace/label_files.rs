//! Loading labels, and their names and colours. A label file keeps its header as it was, so those
//! are saved beside it as an ITK-SNAP label description.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_edit::Layer;
use voxcarve_io::{LabelFile, LabelTable};

use super::{Question, Then, Workspace};
use crate::ui::file_dialog::{FileRequest, file_name};

const DESCRIPTION_ENDINGS: &[&str] = &[".txt", ".label"];

/// `head_labels.nii.gz` has its names in `head_labels.names.txt`.
fn names_path(labels: &Path) -> PathBuf {
    let stem = voxcarve_io::nifti_stem(labels).unwrap_or_else(|| file_name(labels));
    labels.with_file_name(format!("{stem}.names.txt"))
}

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
        // Or Save would put these labels over the others.
        if self.canvas.document.last_written(Layer::Labels).is_some() {
            self.destinations.labels = None;
        }
        self.canvas.load_labels(file, values)?;
        self.welcome_labels();
        Ok(())
    }

    /// Turns the tools to labels that were just opened, and reads the names in and beside them.
    pub(super) fn welcome_labels(&mut self) {
        let opened = self.canvas.document.label_file().and_then(LabelFile::on_disk);
        let Some(path) = opened.map(|file| names_path(file.path())) else { return };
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

    fn describe_labels(&mut self, table: LabelTable) {
        table.labels.into_iter().for_each(|(label, style)| self.set_style(label, style));
    }

    /// Saves names and colours beside labels that were just saved, and then runs `then`.
    pub(super) fn save_label_names(&mut self, labels: &Path, then: Then) -> Result<()> {
        let path = names_path(labels);
        let found = path.exists().then(|| LabelTable::open(&path).ok());
        if found.is_none() && !self.labels.differ_from(&self.names_in_header()) {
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
            workspace.describe_labels(table);
            Ok(())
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
