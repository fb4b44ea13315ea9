//! Makes meshes off the window's thread, so that they can be looked at before they are saved.

use std::cell::OnceCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_document::Document;
use voxcarve_edit::Layer;
use voxcarve_mesh::{Figures, Mesh, MeshError, MeshOptions, Mesher, Surface};
use voxcarve_volume::Progress;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Job;

/// Tells apart the states of the voxels that a mesh can be made from.
#[derive(Clone, Copy, PartialEq)]
pub struct VoxelsVersion {
    layer: Layer,
    frame: usize,
    revision: u64,
}

impl VoxelsVersion {
    pub fn of(layer: Layer, document: &Document) -> Self {
        Self { layer, frame: document.frame(), revision: document.revision() }
    }
}

/// All that decides the meshes. When it changes, they are out of date.
#[derive(Clone, PartialEq)]
pub struct MeshOrder {
    pub voxels: VoxelsVersion,
    pub surfaces: Vec<Surface>,
    pub options: MeshOptions,
}

pub struct MadeMesh {
    pub surface: Surface,
    pub mesh: Mesh,
    pub figures: Figures,
}

/// What became of an order.
pub struct MadeMeshes {
    pub meshes: Vec<MadeMesh>,
    /// The surfaces that have no mesh, and why.
    pub failures: Vec<(Surface, MeshError)>,
    /// A copy of the voxels, which serves the next order if they have not changed.
    pub mesher: Arc<Mesher>,
}

/// Where the result arrives. Dropping it stops the work.
pub type MeshDelivery = Rc<OnceCell<Result<Arc<MadeMeshes>>>>;

pub struct MakeMeshes {
    order: MeshOrder,
    mesher: Option<Arc<Mesher>>,
    delivery: Weak<OnceCell<Result<Arc<MadeMeshes>>>>,
    job: Option<Job<MadeMeshes>>,
}

impl MakeMeshes {
    /// `mesher` holds the order's voxels, if they have been copied already.
    pub fn new(order: MeshOrder, mesher: Option<Arc<Mesher>>, delivery: &MeshDelivery) -> Self {
        Self { order, mesher, delivery: Rc::downgrade(delivery), job: None }
    }

    fn poll(&mut self, context: &mut TaskContext) -> Advance<MadeMeshes> {
        if let Some(job) = &mut self.job {
            return job.poll();
        }
        ready!(context.poll_idle());
        let document = &mut context.scan.canvas.document;
        let mesher = match self.mesher.take() {
            Some(mesher) => mesher,
            None => {
                let voxels = document.copy_layer(self.order.voxels.layer)?;
                Arc::new(Mesher::with_numbers(voxels, document.label_numbers().clone()))
            }
        };
        let order = self.order.clone();
        let work = move |progress: &Progress| make(mesher, &order, progress);
        self.job = Some(context.services.jobs.spawn("Making the mesh", work));
        Poll::Pending
    }
}

impl Task for MakeMeshes {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        if let Some(delivery) = self.delivery.upgrade() {
            let made = ready!(self.poll(context));
            delivery.get_or_init(|| made.map(Arc::new));
        } else if let Some(job) = self.job.as_ref().filter(|job| !job.is_finished()) {
            // Dropping the job would hold up the window until it had stopped.
            job.status().progress.cancel();
            return Poll::Pending;
        }
        Poll::Ready(Ok(Outcome::Done))
    }
}

fn make(mesher: Arc<Mesher>, order: &MeshOrder, progress: &Progress) -> Result<MadeMeshes> {
    let mut meshes = Vec::new();
    let mut failures = Vec::new();
    for (index, &surface) in order.surfaces.iter().enumerate() {
        match mesher.mesh(surface, &order.options, &progress.stage(index, order.surfaces.len())) {
            Ok(mesh) => meshes.push(MadeMesh { surface, figures: mesh.figures()?, mesh }),
            Err(error) => failures.push((surface, error)),
        }
        progress.check()?;
    }
    Ok(MadeMeshes { meshes, failures, mesher })
}
