//! Keeps the meshes in step with the controls and the voxels.

use std::sync::Arc;

use voxcarve_volume::Cancelled;

use crate::tasks::{MadeMeshes, MakeMeshes, MeshSlot, MeshSpec};

pub(super) enum Status {
    Making,
    /// Stopped by this error or, with `None`, by the user.
    Stopped(Option<String>),
    /// These are the meshes of the latest spec.
    Ready(Arc<MadeMeshes>),
}

#[derive(Default)]
pub(super) struct MeshPreview {
    wanted: Option<MeshSpec>,
    /// Where the wanted meshes arrive, once work on them has begun.
    slot: Option<MeshSlot>,
    /// The last meshes that arrived before those, with their spec.
    earlier: Option<(MeshSpec, Arc<MadeMeshes>)>,
}

impl MeshPreview {
    /// Stops any work on another spec.
    pub fn want(&mut self, spec: MeshSpec) {
        if self.wanted.as_ref() == Some(&spec) {
            return;
        }
        let finished = self.finished().cloned();
        let outdated = self.wanted.take().zip(finished).or(self.earlier.take());
        self.earlier = outdated.filter(|(earlier, _)| earlier.voxels == spec.voxels);
        self.wanted = Some(spec);
        self.slot = None;
    }

    /// The task that makes the wanted meshes, unless it has been started.
    pub fn start(&mut self) -> Option<MakeMeshes> {
        let spec = self.wanted.as_ref().filter(|_| self.slot.is_none())?.clone();
        let mesher = self.earlier.as_ref().map(|(_, made)| made.mesher.clone());
        Some(MakeMeshes::new(spec, mesher, self.slot.insert(MeshSlot::default())))
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn status(&self) -> Status {
        match self.slot.as_ref().and_then(|slot| slot.get()) {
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
        self.finished().or(stand_in.map(|(_, made)| made)).filter(|made| !made.meshes.is_empty())
    }

    fn finished(&self) -> Option<&Arc<MadeMeshes>> {
        self.slot.as_ref()?.get()?.as_ref().ok()
    }
}
