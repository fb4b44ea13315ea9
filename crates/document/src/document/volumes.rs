//! Adding and removing the volumes that lie over the scan.

use voxcarve_edit::Layer;
use voxcarve_gl::VolumeTexture;

use super::Document;
use crate::error::{Error, Result};
use crate::volumes::{LoadedVolume, OpenedVolume, VolumeId};

impl Document {
    /// The other volumes, in the order in which they were added.
    pub fn volumes(&self) -> &[LoadedVolume] {
        self.volumes.all()
    }

    /// One of the other volumes, unless it has been removed.
    pub fn volume(&self, id: VolumeId) -> Option<&LoadedVolume> {
        self.volumes().iter().find(|loaded| loaded.id == id)
    }

    /// Lays a volume over the scan. After a failure the document is as it was.
    pub fn add_volume(&mut self, opened: OpenedVolume) -> Result<VolumeId> {
        let upload = |scan: &VolumeTexture| VolumeTexture::from_volume(scan.gl(), &opened.voxels);
        let texture = self.texture(Layer::Scan).map(upload).transpose();
        let texture =
            texture.map_err(|cause| Error::Texture { scan: opened.name.clone(), cause })?;
        self.warnings.extend(opened.notes.iter().cloned());
        Ok(self.volumes.add(opened, texture))
    }

    /// Drops a volume, with its texture.
    pub fn remove_volume(&mut self, id: VolumeId) {
        self.volumes.remove(id);
    }
}
