//! Label files that a command opens with no scan.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use voxcarve_document::OpenedLabels;
use voxcarve_io::ReadOptions;

use crate::cli::{note, with_progress_bar};

/// Every layer of the file, on its own grid. There is at least one.
pub(super) fn open_layers(file: &Path, options: ReadOptions) -> Result<Vec<OpenedLabels>> {
    let opened = with_progress_bar("Opening", |progress| {
        OpenedLabels::read_alone_with(file, options, progress)
    })?;
    opened.notes().into_iter().for_each(note);
    Ok(opened.into_layers())
}

/// The names that a layer's file and its names file give, by number.
pub(super) fn names_of<Layer>(layer: &OpenedLabels<Layer>) -> BTreeMap<u32, String> {
    let names = layer.given_names().into_iter();
    names.map(|(code, name)| (layer.numbers().number(code), name)).collect()
}

/// Says if the names file beside a layer could not be read.
pub(super) fn note_unread_names<Layer>(layer: &OpenedLabels<Layer>) {
    if let Some(Err(error)) = &layer.names_file {
        note(format_args!("the labels' names were not read: {error}"));
    }
}
