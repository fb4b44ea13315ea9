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
pub struct MeshSpec {
    pub voxels: VoxelsVersion,
    pub surfaces: Vec<Surface>,
    pub options: MeshOptions,
}

pub struct MadeMesh {
    pub surface: Surface,
    pub mesh: Mesh,
    pub figures: Figures,
}

/// The result of meshing a [`MeshSpec`].
pub struct MadeMeshes {
    pub meshes: Vec<MadeMesh>,
    /// The surfaces that have no mesh, and why.
    pub failures: Vec<(Surface, MeshError)>,
    /// A copy of the voxels, which serves the next meshes if they have not changed.
    pub mesher: Arc<Mesher>,
}

/// Where the result arrives. Dropping it stops the work.
pub type MeshSlot = Rc<OnceCell<Result<Arc<MadeMeshes>>>>;

pub struct MakeMeshes {
    spec: MeshSpec,
    mesher: Option<Arc<Mesher>>,
    slot: Weak<OnceCell<Result<Arc<MadeMeshes>>>>,
    job: Option<Job<MadeMeshes>>,
}

impl MakeMeshes {
    /// `mesher` holds the spec's voxels, if they have been copied already.
    pub fn new(spec: MeshSpec, mesher: Option<Arc<Mesher>>, slot: &MeshSlot) -> Self {
        Self { spec, mesher, slot: Rc::downgrade(slot), job: None }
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
                let voxels = document.copy_layer(self.spec.voxels.layer)?;
                Arc::new(Mesher::with_numbers(voxels, document.label_numbers().clone()))
            }
        };
        let spec = self.spec.clone();
        let work = move |progress: &Progress| make(mesher, &spec, progress);
        self.job = Some(context.services.jobs.spawn("Making the mesh", work));
        Poll::Pending
    }
}

impl Task for MakeMeshes {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        if let Some(slot) = self.slot.upgrade() {
            let made = ready!(self.poll(context));
            slot.get_or_init(|| made.map(Arc::new));
        } else if let Some(job) = self.job.as_ref().filter(|job| !job.is_finished()) {
            // Dropping the job would hold up the window until it had stopped.
            job.status().progress.cancel();
            return Poll::Pending;
        }
        Poll::Ready(Ok(Outcome::Done))
    }
}

fn make(mesher: Arc<Mesher>, spec: &MeshSpec, progress: &Progress) -> Result<MadeMeshes> {
    let mut meshes = Vec::new();
    let mut failures = Vec::new();
    for (index, &surface) in spec.surfaces.iter().enumerate() {
        match mesher.mesh(surface, &spec.options, &progress.stage(index, spec.surfaces.len())) {
            Ok(mesh) => meshes.push(MadeMesh { surface, figures: mesh.figures()?, mesh }),
            Err(error) => failures.push((surface, error)),
        }
        progress.check()?;
    }
    Ok(MadeMeshes { meshes, failures, mesher })
}
