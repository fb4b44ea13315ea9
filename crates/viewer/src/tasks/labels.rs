//! Tasks about the labels: naming, finding and measuring them.

use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::label_values;
use voxcarve_edit::Layer;
use voxcarve_io::{LabelTable, TableFormat};
use voxcarve_stats::{LabelStats, label_stats};
use voxcarve_volume::Volume;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use super::with_file::WithFile;
use crate::scan::OpenScan;
use crate::services::{Job, Jobs};
use crate::ui::file_dialog::{FileRequest, file_name};

pub fn import_label_names() -> impl Task {
    let request = FileRequest::open("Import a table of labels", TableFormat::READABLE_ENDINGS);
    WithFile::new(request, |path, context| {
        let table = LabelTable::open(path)?;
        let count = table.labels.len();
        context.scan.canvas.document.import_label_names(table)?;
        context.services.notices.info(format!("Read {count} labels' names."));
        Ok(())
    })
}

pub fn export_label_names(format: TableFormat, scan: &OpenScan) -> impl Task + use<> {
    let suffix = if format == TableFormat::Bids { "dseg" } else { "labels" };
    let name = format!("{}_{suffix}{}", scan.stem(), format.endings()[0]);
    let request =
        FileRequest::save(&format!("Export as {}", format.name()), format.endings(), name);
    WithFile::new(request, |path, context| {
        // The dialog has given the name an ending of the format.
        let format = TableFormat::named_by(path).unwrap_or(TableFormat::ItkSnap);
        context.scan.canvas.document.export_label_names_as(path, format)?;
        context.services.notices.info(format!("Saved {}", file_name(path)));
        Ok(())
    })
}

/// Moves the crosshair to the voxel of a label that is nearest its middle.
pub struct FindLabel {
    number: u32,
    search: Job<Option<Point3<f64>>>,
}

impl FindLabel {
    pub fn start(label: u16, scan: &mut OpenScan, jobs: &mut Jobs) -> Result<Self> {
        let layer = scan.canvas.document.copy_layer(Layer::Labels)?;
        let search = jobs.spawn("Finding the label", move |_| Ok(middle_voxel_mm(&layer, label)));
        Ok(Self { number: scan.canvas.document.label_numbers().number(label), search })
    }
}

impl Task for FindLabel {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        match ready!(self.search.poll())? {
            Some(world_mm) => context.scan.canvas.slices.set_crosshair(world_mm),
            None => {
                context.services.notices.info(format!("No voxel has label {} yet.", self.number))
            }
        }
        Poll::Ready(Ok(Outcome::Done))
    }
}

/// A label's centroid may lie outside it, so this is the centre of its voxel nearest to that.
fn middle_voxel_mm(layer: &Volume, label: u16) -> Option<Point3<f64>> {
    let [width, height, _] = layer.grid().dims();
    let centre_mm = |offset: usize| {
        let voxel = [offset % width, offset / width % height, offset / width / height];
        layer.grid().world_mm(voxel.map(|index| index as f64))
    };
    let centres = || {
        let voxels = label_values(layer).iter().enumerate();
        voxels.filter(|&(_, &own)| own == label).map(|(offset, _)| centre_mm(offset))
    };
    let sum: Vector3<f64> = centres().map(|centre| centre.coords).sum();
    let centroid = Point3::from(sum / centres().count() as f64);
    let distance = |centre: &Point3<f64>| (centre - centroid).norm_squared();
    centres().min_by(|first, second| distance(first).total_cmp(&distance(second)))
}

/// Measures every label in the frame shown.
#[derive(Default)]
pub struct MeasureLabels {
    settle: SettlePreview,
    job: Option<Job<Vec<LabelStats>>>,
}

impl Task for MeasureLabels {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        if let Some(job) = &mut self.job {
            return job.poll().map_ok(Outcome::ShowLabelStats);
        }
        ready!(self.settle.advance(context))?;
        let document = &mut context.scan.canvas.document;
        // On the GPU this is quicker than copying the layers for another thread would be.
        if document.started_editor().is_some_and(|editor| editor.path().is_cuda()) {
            return Poll::Ready(Ok(Outcome::ShowLabelStats(document.label_stats()?)));
        }
        let labels = document.copy_layer(Layer::Labels)?;
        let scan = document.copy_layer(Layer::Scan)?;
        let measure = move |_: &_| Ok(label_stats(&scan, label_values(&labels))?);
        self.job = Some(context.services.jobs.spawn("Measuring", measure));
        Poll::Pending
    }
}
