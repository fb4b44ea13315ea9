//! Files made from the document that are not the document: masks and tables.

use std::path::{Path, PathBuf};
use std::task::ready;

use anyhow::{Result, ensure};
use voxcarve_document::{Document, label_values};
use voxcarve_edit::Layer;
use voxcarve_io::{Scan, scan_endings};
use voxcarve_stats::{LabelStats, comparison_csv, label_stats_csv, stats_rows};
use voxcarve_volume::Progress;

use super::settle::SettlePreview;
use super::task::{Advance, Comparison, Task, TaskContext};
use super::write_file::WriteFile;
use crate::scan::OpenScan;
use crate::services::Reply;
use crate::ui::file_dialog::FileRequest;

/// What to export.
pub enum Exported {
    /// One label as 1, and all else as 0.
    Mask {
        label: u16,
    },
    LabelStats(Vec<LabelStats>),
    Comparison(Comparison),
}

/// Writes a file from copies of the voxels, and returns what to tell the user about it.
type Writer = Box<dyn FnOnce(&Path, &Progress) -> Result<String> + Send>;

pub struct Export {
    exported: Exported,
    state: State,
}

enum State {
    Settling(SettlePreview),
    ChoosingFile(Reply<PathBuf>),
    Writing(WriteFile),
}

impl Export {
    pub fn new(exported: Exported) -> Self {
        Self { exported, state: State::Settling(SettlePreview::default()) }
    }
}

impl Task for Export {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        loop {
            self.state = match &mut self.state {
                State::Settling(settle) => {
                    ready!(settle.advance(context))?;
                    let request = self.exported.file_request(context.scan)?;
                    State::ChoosingFile(context.services.dialogs.choose_file(request))
                }
                State::ChoosingFile(reply) => {
                    let path = ready!(reply.poll())?;
                    let document = &mut context.scan.canvas.document;
                    check_not_open(&path, document)?;
                    let writer = self.exported.writer(document)?;
                    State::Writing(WriteFile::start(path, &mut context.services.jobs, writer))
                }
                State::Writing(write) => return write.advance(context),
            };
        }
    }
}

pub(super) fn check_not_open(path: &Path, document: &Document) -> Result<()> {
    let is_open = |layer| document.known_file_of(layer, path).is_some();
    ensure!(
        !document.layers().into_iter().any(is_open),
        "{}: an export cannot replace the scan or the labels being edited",
        path.display()
    );
    let mut overlays = document.volumes().iter().filter_map(|it| it.opened.path.as_deref());
    ensure!(
        !overlays.any(|overlay| voxcarve_io::overwrites(path, overlay)),
        "{}: an export cannot replace an overlay that is open",
        path.display()
    );
    Ok(())
}

impl Exported {
    /// Fails if there is nothing to export, so that the user is not asked for a file in vain.
    fn file_request(&self, scan: &OpenScan) -> Result<FileRequest> {
        let document = &scan.canvas.document;
        if matches!(self, Self::Mask { .. }) && !document.has_labels() {
            return Err(voxcarve_document::Error::NoLabels.into());
        }
        let stem = scan.stem();
        Ok(match *self {
            Self::Mask { label } => {
                let names = document.label_names();
                let title = format!("Export {} as a mask", names.style(label).name);
                let name = scan.file_name().name_with(&format!("_mask{}", names.number(label)));
                FileRequest::save(&title, scan_endings(), name)
            }
            Self::LabelStats(_) => FileRequest::save(
                "Export the measurements",
                &[".csv"],
                format!("{stem}_labels.csv"),
            ),
            Self::Comparison(_) => {
                let name = format!("{stem}_comparison.csv");
                FileRequest::save("Export the comparison", &[".csv"], name)
            }
        })
    }

    fn writer(&self, document: &mut Document) -> Result<Writer> {
        match *self {
            Self::Mask { label } => mask_writer(document, label),
            Self::LabelStats(ref rows) => {
                let names = document.label_names();
                let name = |number| names.given_name(names.code(number)?);
                let rows = stats_rows(rows, |label| names.number(label), name);
                Ok(text_writer(label_stats_csv(&rows)))
            }
            Self::Comparison(ref comparison) => Ok(text_writer(comparison_csv(&comparison.rows))),
        }
    }
}

fn text_writer(text: String) -> Writer {
    Box::new(move |path, _| {
        voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
        Ok(String::new())
    })
}

fn mask_writer(document: &mut Document, label: u16) -> Result<Writer> {
    let layer = document.copy_layer(Layer::Labels)?;
    let scan = document.original()?.clone();
    let number = document.label_numbers().number(label);
    Ok(Box::new(move |path, progress| {
        ensure!(label_values(&layer).contains(&label), "no voxel has label {number}");
        let saved = Scan::mask(scan.header(), &layer, label)?.save(path, &[], progress)?;
        Ok(saved.notes().iter().map(|note| format!("; {note}")).collect())
    }))
}
