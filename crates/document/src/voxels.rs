//! Who holds a document's voxels: the host at first, and the editor from the first edit on.
//!
//! The editor starts late because starting CUDA takes half a second, which neither a first picture
//! nor a command that edits nothing should wait for. A colour scan never gets one.

use std::sync::Arc;

use voxcarve_edit::{Attachment, Backend, Editor, HistoryBudget, Layer, Options};
use voxcarve_gl::{Gl, GlError, VolumeTexture};
use voxcarve_io::Scan;
use voxcarve_volume::{Texels, Volume};

use crate::error::{Error, Result};
use crate::label_layer::ParkedLabels;
use crate::layers::FrameLayout;

/// The voxels that the editor has not taken yet.
struct OnHost {
    /// The frame that is shown or, if there is no original to load others from, every frame.
    frames: Vec<Volume>,
    shown: usize,
    labels: Option<Volume>,
}

/// The textures that show the layers.
pub struct Textures {
    scan: VolumeTexture,
    labels: Option<VolumeTexture>,
}

/// Fields drop in order: the editor goes before the textures that it is attached to.
pub(crate) struct Voxels {
    editor: Option<Editor>,
    textures: Option<Textures>,
    on_host: OnHost,
    /// Where frames that are not shown are loaded from.
    original: Option<Scan>,
    layout: FrameLayout,
    frame_count: usize,
    has_labels: bool,
    /// Whether the voxels came from GPU memory, and are to stay there.
    is_gpu_array: bool,
    options: Options,
}

impl Voxels {
    /// One frame of a scan that stays in memory.
    pub fn of_scan(scan: &Scan, shown: usize, volume: Volume, options: Options) -> Self {
        Self {
            editor: None,
            textures: None,
            layout: FrameLayout::of(&volume),
            on_host: OnHost { frames: vec![volume], shown, labels: None },
            original: Some(scan.clone()),
            frame_count: scan.frame_count(),
            has_labels: false,
            is_gpu_array: false,
            options,
        }
    }

    /// All frames, with no other copy of them anywhere.
    pub fn of_frames(frames: Vec<Volume>, options: Options) -> Result<Self> {
        let none = voxcarve_edit::Error::NoSuchFrame { frame: 0, count: 0 };
        Ok(Self {
            editor: None,
            textures: None,
            layout: FrameLayout::of(frames.first().ok_or(none)?),
            frame_count: frames.len(),
            on_host: OnHost { frames, shown: 0, labels: None },
            original: None,
            has_labels: false,
            is_gpu_array: false,
            options,
        })
    }

    /// Those that an editor has taken from arrays on the GPU.
    pub fn of_gpu_editor(editor: Editor, options: Options) -> Self {
        let layout = FrameLayout {
            grid: *editor.grid(),
            encoding: editor.encoding(),
            scaling: editor.scaling(),
        };
        Self {
            textures: None,
            layout,
            frame_count: 1,
            on_host: OnHost { frames: Vec::new(), shown: 0, labels: None },
            original: None,
            has_labels: editor.has_labels(),
            is_gpu_array: true,
            options,
            editor: Some(editor),
        }
    }

    /// Shows the scan in a texture from now on. This comes before any labels and any edit.
    pub fn upload(&mut self, gl: &Gl) -> Result<(), GlError> {
        let scan = VolumeTexture::from_volume(gl, &self.on_host.frames[0])?;
        self.textures = Some(Textures { scan, labels: None });
        Ok(())
    }

    pub fn layout(&self) -> &FrameLayout {
        &self.layout
    }

    pub fn frame_count(&self) -> usize {
        self.frame_count
    }

    pub fn frame(&self) -> usize {
        self.editor.as_ref().map_or(self.on_host.shown, Editor::frame)
    }

    pub fn has_labels(&self) -> bool {
        self.has_labels
    }

    /// Whether the editor keeps old voxels, which transactions need.
    pub fn keeps_history(&self) -> bool {
        self.options.keeps_history()
    }

    pub fn texture(&self, layer: Layer) -> Option<&VolumeTexture> {
        let textures = self.textures.as_ref()?;
        match layer {
            Layer::Scan => Some(&textures.scan),
            Layer::Labels => textures.labels.as_ref(),
        }
    }

    /// A layer as it is shown, unless the editor has it.
    pub fn on_host(&self, layer: Layer) -> Option<&Volume> {
        match layer {
            Layer::Scan => self.on_host.frames.first(),
            Layer::Labels => self.on_host.labels.as_ref(),
        }
    }

    pub fn started(&self) -> Option<&Editor> {
        self.editor.as_ref()
    }

    pub fn started_mut(&mut self) -> Option<&mut Editor> {
        self.editor.as_mut()
    }

    /// The editor with both layers, started now if it was not.
    pub fn editor(&mut self) -> Result<&mut Editor> {
        self.editor_of_scan()?;
        let labels = self.on_host.labels.take();
        let editor = self.editor_of_scan()?;
        if let Some(labels) = labels {
            editor.set_labels(into_label_values(labels))?;
        }
        Ok(editor)
    }

    /// The editor, for work that needs no labels. Those in an array stay on the host.
    pub fn editor_of_scan(&mut self) -> Result<&mut Editor> {
        let editor = match self.editor.take() {
            Some(editor) => editor,
            None => self.start_editor()?,
        };
        Ok(self.editor.insert(editor))
    }

    fn start_editor(&mut self) -> Result<Editor> {
        let mut editor = match &self.textures {
            Some(textures) => self.on_host.attach(textures, &self.layout, self.options)?,
            None => self.on_host.move_into_editor(self.options)?,
        };
        if let Some(original) = self.original.clone().filter(|_| self.frame_count > 1) {
            let load = move |frame| original.try_frame(frame).map(Volume::into_texels);
            editor.set_fallible_frames(self.frame_count, self.on_host.shown, load)?;
        }
        if let Some(original) = &self.original
            && let Some(exact) =
                (0..self.frame_count).map(|frame| original.exact_values(frame)).collect()
        {
            editor.set_exact_values(exact)?;
        }
        Ok(editor)
    }

    /// Adds the label layer, of which there is none yet.
    pub fn add_labels(&mut self, labels: Volume) -> Result<()> {
        let texture = self.label_texture_of(&labels)?;
        match (&mut self.editor, &texture) {
            (Some(editor), Some(texture)) => {
                editor.attach_labels_holding(texture.name(), &mut Some(labels.into_texels()))?;
            }
            _ => self.on_host.labels = Some(labels),
        }
        if let Some(textures) = &mut self.textures {
            textures.labels = texture;
        }
        self.has_labels = true;
        Ok(())
    }

    /// As [`Self::add_labels`], with all labels 0.
    pub fn add_empty_labels(&mut self) -> Result<()> {
        if !self.is_gpu_array {
            return self.add_labels(self.layout.empty_labels()?);
        }
        self.editor_of_scan()?.add_empty_labels_on_gpu()?;
        self.has_labels = true;
        Ok(())
    }

    /// A new texture of a label layer, if the document has textures.
    pub fn label_texture_of(&self, labels: &Volume) -> Result<Option<VolumeTexture>> {
        if labels.grid().dims() != self.layout.grid.dims() {
            return Err(voxcarve_edit::Error::LabelsDoNotFit(self.layout.grid.dims()).into());
        }
        let upload = |scan: &VolumeTexture| VolumeTexture::from_labels(scan.gl(), labels);
        Ok(self.texture(Layer::Scan).map(upload).transpose()?)
    }

    /// Exchanges the active labels with another layer's. After a failure both are as they were.
    pub fn exchange_labels(&mut self, other: &mut ParkedLabels) -> Result<()> {
        let coming = other.voxels.try_clone()?;
        let leaving = match self.on_host.labels.take() {
            // No editor is attached to their texture yet, so that can change hands too.
            Some(leaving) => {
                self.on_host.labels = Some(coming);
                if let Some(textures) = &mut self.textures {
                    std::mem::swap(&mut textures.labels, &mut other.texture);
                }
                leaving
            }
            None => self.exchange_in_editor(coming, other)?,
        };
        other.voxels = Arc::new(leaving);
        Ok(())
    }

    /// Returns the labels that the editor had.
    fn exchange_in_editor(&mut self, coming: Volume, other: &mut ParkedLabels) -> Result<Volume> {
        let editor = self.editor.as_mut().ok_or(Error::VoxelsLost)?;
        let leaving = editor.snapshot(Layer::Labels)?;
        let bounds = self.layout.grid.bounds();
        let active = self.textures.as_ref().and_then(|textures| textures.labels.as_ref());
        if let (Some(spare), Some(active)) = (&other.texture, active) {
            spare.copy_box_from(active, &bounds)?;
        }
        let mut texels = Some(coming.into_texels());
        match (editor.replace_labels(&mut texels, &mut other.opened_bricks), texels) {
            (Ok(()), _) => {}
            (Err(error), None) => log::warn!("the labels show only after the next edit: {error}"),
            (Err(error), Some(unused)) => {
                if let Some(spare) = &other.texture {
                    spare.write_box(&bounds, &unused)?;
                }
                return Err(error.into());
            }
        }
        Ok(leaving)
    }

    /// Shows another frame of a scan that has no editor.
    pub fn load_frame(&mut self, frame: usize) -> Result<()> {
        let count = self.frame_count;
        if frame >= count {
            return Err(voxcarve_edit::Error::NoSuchFrame { frame, count }.into());
        }
        let volume = self.original.as_ref().ok_or(Error::NoOriginal)?.try_frame(frame)?;
        if let Some(textures) = &self.textures {
            textures.scan.write_box(&self.layout.grid.bounds(), volume.texels())?;
        }
        self.on_host.frames = vec![volume];
        self.on_host.shown = frame;
        Ok(())
    }

    pub fn set_backend(&mut self, backend: Backend) {
        self.options = self.options.with_backend(backend);
    }

    pub fn set_history_budget(&mut self, budget: HistoryBudget) -> Result<()> {
        self.options = self.options.with_history(budget);
        if let Some(editor) = &mut self.editor {
            editor.set_history_budget(budget)?;
        }
        Ok(())
    }

    pub fn into_textures(mut self) -> Option<Textures> {
        self.editor = None;
        self.textures
    }

    /// Ends the editor of what [`Self::of_frames`] took, and holds the voxels on the host again.
    pub fn return_to_host(&mut self) -> Result<()> {
        let (frames, labels) = self.take_frames()?;
        self.on_host = OnHost { frames, shown: 0, labels };
        Ok(())
    }

    /// Gives back what [`Self::of_frames`] took, as it is now, and the labels.
    pub fn take_frames(&mut self) -> Result<(Vec<Volume>, Option<Volume>)> {
        match self.editor.take() {
            Some(editor) => {
                let (frames, labels) = editor.into_frames()?;
                Ok((frames, labels.or(self.on_host.labels.take())))
            }
            None if self.on_host.frames.is_empty() => Err(Error::VoxelsLost),
            None => Ok((std::mem::take(&mut self.on_host.frames), self.on_host.labels.take())),
        }
    }
}

impl OnHost {
    /// An editor that cannot share the textures takes these voxels, and so reads nothing back.
    /// After a failure, those that it did not take are still here.
    fn attach(
        &mut self,
        textures: &Textures,
        layout: &FrameLayout,
        options: Options,
    ) -> Result<Editor> {
        let attachment = Attachment::new(textures.scan.name(), *layout.grid.world_from_voxel())
            .with_scaling(layout.scaling)
            .with_encoding(layout.encoding);
        let exact = self.frames.last().and_then(Volume::exact_values).cloned();
        let mut texels = self.frames.pop().map(Volume::into_texels);
        let attached = Editor::attach_holding(textures.scan.gl(), attachment, &mut texels, options);
        if let Some(left) = texels {
            self.frames.push(layout.volume(Layer::Scan, left)?.with_exact_values(exact));
        }
        let mut editor = attached?;

        if let Some(texture) = &textures.labels {
            let mut texels = self.labels.take().map(Volume::into_texels);
            let attached = editor.attach_labels_holding(texture.name(), &mut texels);
            self.labels = texels.map(|left| layout.volume(Layer::Labels, left)).transpose()?;
            attached?;
        }
        Ok(editor)
    }

    fn move_into_editor(&mut self, options: Options) -> Result<Editor> {
        let mut frames = std::mem::take(&mut self.frames);
        Ok(match frames.len() {
            0 => return Err(Error::VoxelsLost),
            1 => Editor::from_volume(frames.remove(0), options)?,
            _ => Editor::from_frames(frames, options)?,
        })
    }
}

fn into_label_values(layer: Volume) -> Vec<u16> {
    match layer.into_texels() {
        Texels::Bits16(labels) => labels,
        // The editor refuses this for its length.
        _ => Vec::new(),
    }
}
