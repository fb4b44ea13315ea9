//! Saving labels' names and colours beside their file.

use std::path::{Path, PathBuf};

use voxcarve_io::{LabelTable, TableFormat, label_names_path};

use super::Document;
use crate::error::Result;
use crate::label_layer::{LabelLayer, LabelLayerId};
use crate::names_file::NamesToCarry;

/// What became of the names and colours of labels that were just saved.
#[derive(Debug, PartialEq, Eq)]
pub enum NamesFile {
    /// They are saved, or the label file says all that there is to say.
    Saved,
    /// They are not saved, as their place holds something that this document did not put there.
    HoldsSomethingElse(PathBuf),
}

impl Document {
    /// The names and colours that go with the active labels when those are saved to this file.
    pub fn names_to_carry(&self, labels: &Path) -> NamesToCarry {
        self.names_of(self.labels.active(), labels)
    }

    fn names_of(&self, layer: &LabelLayer, labels: &Path) -> NamesToCarry {
        let with_file = |file| NamesToCarry::with_file(layer.names.table().clone(), &file, labels);
        self.label_file_to_save(layer).map(with_file).unwrap_or_default()
    }

    /// Saves names and colours beside a layer that was just saved. A label file keeps its header as
    /// it was, so they go in an ITK-SNAP label description. A segmentation holds its own.
    pub fn save_names_beside(&mut self, id: LabelLayerId, labels: &Path) -> Result<NamesFile> {
        let path = label_names_path(labels);
        let layer = self.labels.get(id)?;
        if layer.holds_layers_in(labels) {
            return Ok(NamesFile::Saved);
        }
        if path.exists() {
            let found = LabelTable::open(&path).ok();
            if found.is_none() || found != layer.source.names_on_disk {
                return Ok(NamesFile::HoldsSomethingElse(path));
            }
        } else if !self.names_of(layer, labels).needs_file(labels) {
            self.labels.get_mut(id)?.names.mark_saved();
            return Ok(NamesFile::Saved);
        }
        self.replace_names_file(id, &path)?;
        Ok(NamesFile::Saved)
    }

    /// Writes the names file that belongs beside a layer's labels, whatever is there.
    pub fn replace_names_file(&mut self, id: LabelLayerId, path: &Path) -> Result<()> {
        let layer = self.labels.get_mut(id)?;
        layer.names.table().save(path)?;
        layer.names.mark_saved();
        // The format cannot hold every name, so this is what reading it back will give.
        let text = layer.names.table().to_itk_snap();
        layer.source.names_on_disk = LabelTable::parse(&text).ok();
        Ok(())
    }

    /// Writes the active layer's names and looks as a label table.
    pub fn export_label_names_as(&mut self, path: &Path, format: TableFormat) -> Result<()> {
        self.label_names().table().save_as(path, format)?;
        self.names_mut().mark_saved();
        Ok(())
    }
}
