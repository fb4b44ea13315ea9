//! Going to a label in the views.

use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::label_values;
use voxcarve_edit::Layer;
use voxcarve_volume::Volume;
use voxcarve_volume::nalgebra::{Point3, Vector3};

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::scan::OpenScan;
use crate::services::{Job, Jobs};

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
