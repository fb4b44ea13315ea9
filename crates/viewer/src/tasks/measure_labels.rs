//! Computing the size of each label, and the statistics of the values under it.

use std::task::{Poll, ready};

use voxcarve_document::label_values;
use voxcarve_edit::Layer;
use voxcarve_stats::{LabelStats, label_stats};

use super::settle::SettlePreview;
use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Job;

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
