//! The open scan: its file, its textures, and the editor that writes them.

mod journalling;
mod ledger;
mod opened;
mod saving;
mod steps;

use anyhow::{Context, Result, bail};
use voxcarve_edit::{Attachment, Changes, Editor, Layer, Options};
use voxcarve_gl::{Gl, VolumeTexture};
use voxcarve_io::{LabelFile, NiftiFile};
use voxcarve_raycast::ScanProfile;
use voxcarve_volume::{Encoding, Grid, Histogram, Volume, try_zeros};

use self::journalling::Journalling;
pub use self::ledger::Entry;
use self::ledger::Ledger;
pub use self::opened::{Opened, Source};
use self::saving::SaveState;
pub use self::saving::{Destinations, Snapshot};

const HISTOGRAM_BINS: usize = 256;

/// Who answers for the voxels.
enum Voxels {
    /// Starting CUDA must not hold up the first frame, so the editor comes later. A colour scan
    /// never gets one.
    Unattached {
        frame: usize,
        volume: Box<Volume>,
    },
    Attached(Box<Editor>),
}

struct Labels {
    file: LabelFile,
    texture: VolumeTexture,
}

/// Fields drop in order: the editor goes before the textures that it is attached to.
pub struct Document {
    voxels: Voxels,
    texture: VolumeTexture,
    labels: Option<Labels>,
    file: NiftiFile,
    profile: ScanProfile,
    options: Options,
    ledger: Ledger,
    saves: [SaveState; 2],
    journalling: Option<Journalling>,
    header_clearings: u32,
    /// Whether labels have names or colours that no file holds.
    pub(crate) has_unsaved_names: bool,
}

impl Document {
    pub fn new(gl: &Gl, opened: Opened, options: Options) -> Result<Self> {
        let Opened { file, frame, volume, profile, labels } = opened;
        let texture = VolumeTexture::from_volume(gl, &volume).with_context(|| name_of(&file))?;
        let labels = labels.map(|(file, values)| Labels::new(gl, volume.grid(), file, values));
        let labels = labels.transpose()?;
        let on_disk = [file.on_disk(), labels.as_ref().and_then(|labels| labels.file.on_disk())];
        Ok(Self {
            saves: on_disk.map(SaveState::of_opened),
            voxels: Voxels::Unattached { frame, volume: Box::new(volume) },
            texture,
            labels,
            file,
            profile,
            options,
            ledger: Ledger::default(),
            journalling: None,
            header_clearings: 0,
            has_unsaved_names: false,
        })
    }

    /// The file as it was opened.
    pub fn file(&self) -> &NiftiFile {
        &self.file
    }

    pub fn label_file(&self) -> Option<&LabelFile> {
        self.labels.as_ref().map(|labels| &labels.file)
    }

    /// The name of the file that was last saved, or else opened.
    pub fn name(&self) -> String {
        let saved = self.last_written(Layer::Scan).map(crate::ui::file_dialog::file_name);
        saved.unwrap_or_else(|| name_of(&self.file))
    }

    pub fn grid(&self) -> &Grid {
        self.file.grid()
    }

    /// The value range, background value and kind of the scan as it was opened.
    pub fn profile(&self) -> &ScanProfile {
        &self.profile
    }

    pub fn texture(&self) -> &VolumeTexture {
        &self.texture
    }

    pub fn label_texture(&self) -> Option<&VolumeTexture> {
        self.labels.as_ref().map(|labels| &labels.texture)
    }

    /// The frame that the texture holds.
    pub fn frame(&self) -> usize {
        match &self.voxels {
            Voxels::Unattached { frame, .. } => *frame,
            Voxels::Attached(editor) => editor.frame(),
        }
    }

    pub fn is_colour(&self) -> bool {
        self.file.encoding() == Encoding::Rgba8
    }

    /// The editor, if it is attached yet.
    pub fn attached(&self) -> Option<&Editor> {
        match &self.voxels {
            Voxels::Attached(editor) => Some(editor),
            Voxels::Unattached { .. } => None,
        }
    }

    /// The editor, attached now if it was not. Use it to read: a write must go through the
    /// [`Canvas`](crate::canvas::Canvas), or the views will not know of it.
    pub fn editor(&mut self) -> Result<&mut Editor> {
        if self.attached().is_none() {
            self.voxels = Voxels::Attached(Box::new(self.attach()?));
        }
        match &mut self.voxels {
            Voxels::Attached(editor) => Ok(editor),
            Voxels::Unattached { .. } => unreachable!("it was just attached"),
        }
    }

    fn attach(&self) -> Result<Editor> {
        if self.is_colour() {
            self.check_editable()?;
        }
        let attachment = Attachment::new(self.texture.name(), *self.grid().world_from_voxel())
            .with_scaling(self.file.scaling())
            .with_encoding(self.file.encoding());
        let mut editor = Editor::attach(self.texture.gl(), attachment, self.options)?;
        if let Some(labels) = &self.labels {
            editor.attach_labels(labels.texture.name())?;
        }
        if self.file.frame_count() > 1 {
            let file = self.file.clone();
            let load = move |frame| file.frame_texels(frame);
            editor.set_frames(self.file.frame_count(), self.frame(), load)?;
        }
        Ok(editor)
    }

    /// Fails, with the reason, if the scan's voxels cannot be edited.
    pub fn check_editable(&self) -> Result<()> {
        match self.file.view_only_reason() {
            Some(reason) => bail!("{} is view-only: {reason}", self.name()),
            None => Ok(()),
        }
    }

    /// Makes an empty label layer if there is none.
    pub(crate) fn ensure_labels(&mut self) -> Result<()> {
        if self.labels.is_none() {
            let (file, values) = (LabelFile::new(self.file.header()), self.grid().voxel_count());
            let labels = Labels::new(self.texture.gl(), self.grid(), file, try_zeros(values)?)?;
            self.editor()?.attach_labels(labels.texture.name())?;
            self.labels = Some(labels);
        }
        Ok(())
    }

    pub(crate) fn show_frame(&mut self, wanted: usize) -> Result<Changes> {
        if !self.is_colour() {
            return Ok(self.editor()?.show_frame(wanted)?);
        }
        let (volume, mut changes) = (Box::new(self.file.frame(wanted)), Changes::default());
        changes.scan.bounds = self.grid().bounds();
        self.texture.write_box(&changes.scan.bounds, volume.texels())?;
        self.voxels = Voxels::Unattached { frame: wanted, volume };
        Ok(changes)
    }

    /// A voxel as it is shown, or `None` if that cannot be had at once.
    pub fn value_at(&mut self, layer: Layer, voxel: [usize; 3]) -> Option<f64> {
        match &mut self.voxels {
            Voxels::Unattached { volume, .. } if layer == Layer::Scan => volume.value(voxel),
            Voxels::Attached(editor) if editor.progress().is_none() => {
                editor.value_at(layer, voxel).ok()
            }
            _ => None,
        }
    }

    /// Red, green and blue, if it is a colour scan.
    pub fn colour_at(&self, voxel: [usize; 3]) -> Option<[u8; 3]> {
        let Voxels::Unattached { volume, .. } = &self.voxels else { return None };
        let bits = volume.texels().bits(self.grid().bounds().offset_of(voxel));
        let [red, green, blue, _] = bits.to_ne_bytes();
        self.is_colour().then_some([red, green, blue])
    }

    pub(crate) fn histogram(&mut self) -> Result<Histogram> {
        let opened = self.profile.range();
        let mut range = opened;
        if let Voxels::Attached(editor) = &mut self.voxels {
            let now = editor.value_range()?.unwrap_or(opened);
            range = [now[0].min(opened[0]), now[1].max(opened[1])];
        }
        // More bins than stored values would leave a comb of empty ones.
        let levels = (range[1] - range[0]) / self.file.scaling().slope.abs() + 1.0;
        let most = if self.file.encoding().is_integer() { levels as usize } else { usize::MAX };
        let bins = HISTOGRAM_BINS.min(most);
        Ok(match &mut self.voxels {
            Voxels::Unattached { volume, .. } => volume.histogram(range, bins),
            Voxels::Attached(editor) => editor.histogram(range, bins)?,
        })
    }
}

impl Labels {
    fn new(gl: &Gl, grid: &Grid, file: LabelFile, values: Vec<u16>) -> Result<Self> {
        let volume = Volume::from_labels(*grid, values)?;
        Ok(Self { file, texture: VolumeTexture::from_labels(gl, &volume)? })
    }
}

fn name_of(file: &NiftiFile) -> String {
    file.path().map_or("Demo phantom".to_owned(), crate::ui::file_dialog::file_name)
}
