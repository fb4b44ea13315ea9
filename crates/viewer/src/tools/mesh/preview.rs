//! Keeps the meshes in step with the controls and the voxels.

use std::sync::Arc;

use voxcarve_volume::Cancelled;

use crate::tasks::{MadeMeshes, MakeMeshes, MeshDelivery, MeshOrder};

pub(super) enum Status {
    Making,
    /// By an error, or else by the user.
    Stopped(Option<String>),
    /// These are the meshes of the latest order.
    Ready(Arc<MadeMeshes>),
}

#[derive(Default)]
pub(super) struct MeshPreview {
    wanted: Option<MeshOrder>,
    /// Where the wanted meshes arrive, once work on them has begun.
    delivery: Option<MeshDelivery>,
    /// The last meshes that arrived before those, with their order.
    earlier: Option<(MeshOrder, Arc<MadeMeshes>)>,
}

impl MeshPreview {
    /// Stops any work on another order.
    pub fn want(&mut self, order: MeshOrder) {
        if self.wanted.as_ref() == Some(&order) {
            return;
        }
        let delivered = self.delivered().cloned();
        let outdated = self.wanted.take().zip(delivered).or(self.earlier.take());
        self.earlier = outdated.filter(|(earlier, _)| earlier.voxels == order.voxels);
        self.wanted = Some(order);
        self.delivery = None;
    }

    /// The task that makes the wanted meshes, unless it has been started.
    pub fn start(&mut self) -> Option<MakeMeshes> {
        let order = self.wanted.as_ref().filter(|_| self.delivery.is_none())?.clone();
        let mesher = self.earlier.as_ref().map(|(_, made)| made.mesher.clone());
        Some(MakeMeshes::new(order, mesher, self.delivery.insert(MeshDelivery::default())))
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn status(&self) -> Status {
        match self.delivery.as_ref().and_then(|delivery| delivery.get()) {
            None => Status::Making,
            Some(Ok(made)) => Status::Ready(made.clone()),
            Some(Err(error)) if error.is::<Cancelled>() => Status::Stopped(None),
            Some(Err(error)) => Status::Stopped(Some(format!("{error:#}"))),
        }
    }

    /// The meshes to draw. Earlier ones stand in while they are of the same surfaces, cut the same
    /// way. Otherwise the scan says more about what is coming.
    pub fn shown(&self) -> Option<&Arc<MadeMeshes>> {
        let wanted = self.wanted.as_ref()?;
        let stand_in = self.earlier.as_ref().filter(|(earlier, _)| {
            earlier.surfaces == wanted.surfaces && earlier.options.hidden == wanted.options.hidden
        });
        self.delivered().or(stand_in.map(|(_, made)| made)).filter(|made| !made.meshes.is_empty())
    }

    fn delivered(&self) -> Option<&Arc<MadeMeshes>> {
        self.delivery.as_ref()?.get()?.as_ref().ok()
    }
}
