//! Adding and removing the volumes that lie over the scan.

use std::sync::Arc;

use voxcarve_edit::{Edit, Editor, Layer, check_overlap};
use voxcarve_gl::VolumeTexture;
use voxcarve_volume::Volume;

use super::Document;
use crate::error::{Error, Result};
use crate::label_layer::LabelLayerInfo;
use crate::origin::file_name;
use crate::volumes::{LoadedVolume, NamedFile, OpenedVolume, VolumeId};

impl Document {
    /// The other volumes, in the order in which they were added.
    pub fn volumes(&self) -> &[LoadedVolume] {
        self.volumes.all()
    }

    /// One of the other volumes, unless it has been removed.
    pub fn volume(&self, id: VolumeId) -> Option<&LoadedVolume> {
        self.volumes().iter().find(|loaded| loaded.id == id)
    }

    /// Lays a volume over the scan, unless it misses the scan altogether. After a failure the
    /// document is as it was.
    pub fn add_volume(&mut self, opened: OpenedVolume) -> Result<VolumeId> {
        let texture = self.prepare(&opened)?;
        Ok(self.volumes.add(opened, texture))
    }

    /// Gives a volume other voxels, such as another frame's. It keeps its place in the list, and its
    /// name unless history has used that. After a failure the document is as it was.
    pub fn replace_volume(&mut self, id: VolumeId, opened: OpenedVolume) -> Result<()> {
        let texture = self.prepare(&opened)?;
        let Some((index, earlier)) = self.volumes.remove(id) else { return Ok(()) };
        let opened = OpenedVolume { name: earlier.name.clone(), ..opened };
        self.let_go_of(earlier);
        self.volumes.insert(index, LoadedVolume { id, opened, texture });
        Ok(())
    }

    /// Checks a volume, and uploads it if the document has textures.
    fn prepare(&mut self, opened: &OpenedVolume) -> Result<Option<VolumeTexture>> {
        let title = opened.path.as_deref().map_or_else(|| opened.name.clone(), file_name);
        check_overlap(&title, opened.voxels.grid(), self.grid())?;
        let upload = |scan: &VolumeTexture| VolumeTexture::from_volume(scan.gl(), &opened.voxels);
        let texture = self.texture(Layer::Scan).map(upload).transpose();
        let texture = texture.map_err(|cause| Error::Texture { scan: title, cause })?;
        self.warnings.extend(opened.notes.iter().cloned());
        Ok(texture)
    }

    /// Drops a volume, with its texture. Edits that name it fail from now on.
    pub fn remove_volume(&mut self, id: VolumeId) {
        if let Some((_, file)) = self.volumes.remove(id) {
            self.let_go_of(file);
        }
    }

    /// Lets edits name voxels that are not shown. Returns the name, which is numbered if it was taken.
    pub fn lend_volume(&mut self, wanted_name: &str, voxels: Arc<Volume>) -> String {
        self.volumes.lend(wanted_name, voxels)
    }

    /// The reverse of [`Self::lend_volume`].
    pub fn take_back_volume(&mut self, name: &str) {
        if let Some(file) = self.volumes.take_back(name) {
            self.let_go_of(file);
        }
    }

    /// Gives the voxels that edits mean by exactly this name from now on, or with `None` frees them.
    /// History may then mean two things by the name, so it cannot become a recipe.
    pub fn set_named_volume(&mut self, name: &str, voxels: Option<Volume>) -> Result<()> {
        if let Some(voxels) = &voxels {
            check_overlap(name, voxels.grid(), self.grid())?;
        }
        self.volumes.take_back(name);
        if let Some(editor) = self.voxels.started_mut() {
            editor.remove_volume(name);
        }
        if let Some(voxels) = voxels {
            self.volumes.lend(name, Arc::new(voxels));
        }
        Ok(())
    }

    fn let_go_of(&mut self, file: NamedFile) {
        if let Some(editor) = self.voxels.started_mut() {
            editor.remove_volume(&file.name);
        }
        let steps = self.history.all_steps_done().iter().chain(self.history.steps());
        let mut edits = steps.filter_map(|step| step.edit.as_ref());
        if edits.any(|edit| edit.volume_names().contains(file.name.as_str())) {
            self.volumes.retire(file);
        }
    }

    /// What an edit calls a label layer, to be masked by it while it is not the active one.
    pub fn volume_name_of(layer: &LabelLayerInfo) -> String {
        format!("layer {}", layer.name)
    }

    /// The voxels that an edit means by each name.
    pub(super) fn named_volumes(&self) -> Vec<(String, Arc<Volume>)> {
        let volumes = self.volumes.named().map(|(name, voxels)| (name.to_owned(), voxels.clone()));
        let layers = self.label_layers().into_iter();
        let layers = layers.filter_map(|it| Some((Self::volume_name_of(&it), it.voxels?.clone())));
        volumes.chain(layers).collect()
    }

    /// The file and the frame that a name stands for, or stood for in history.
    pub(super) fn file_named(&self, name: &str) -> Option<NamedFile> {
        self.volumes.file_named(name).or_else(|| {
            let layer =
                self.label_layers().into_iter().find(|it| Self::volume_name_of(it) == name)?;
            Some(NamedFile { name: name.to_owned(), path: layer.file.map(Into::into), frame: 0 })
        })
    }

    /// The names of the masks that a host has given the editor itself.
    pub(super) fn mask_names(&self) -> &[String] {
        self.started_editor().map(Editor::mask_names).unwrap_or_default()
    }

    /// The editor gets a volume only when an edit names it, as most are merely shown.
    pub(super) fn give_volumes_to_editor(&mut self, edit: &Edit) -> Result<()> {
        for name in edit.volume_names() {
            if self.mask_names().iter().any(|mask| mask == name) {
                continue;
            }
            let found = self.named_volumes().into_iter().find(|(known, _)| known == name);
            let (_, voxels) =
                found.ok_or_else(|| voxcarve_edit::Error::NoSuchVolume(name.into()))?;
            self.voxels.editor_of_scan()?.set_volume(name, voxels)?;
        }
        Ok(())
    }
}
