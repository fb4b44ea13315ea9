//! The document, which joins the parts of this crate. Each part keeps its own state; the files here
//! hold only what involves several of them.

mod arrays;
mod editing;
mod files;
mod journalling;
mod label_layers;
mod labels;
mod numbering;
mod reading;
mod recipes;
mod recovery;
mod relisting;
mod saved_names;
mod saving;
mod shared_files;
mod undoing;
mod volumes;

use std::path::Path;

use voxcarve_edit::{Backend, Changes, Editor, Layer, Options};
use voxcarve_gl::{Gl, VolumeTexture};
use voxcarve_io::{Header, LabelFile, LabelFit, Saved, Scan, ScanFrames};
use voxcarve_volume::{Encoding, Grid, Progress, Scaling};

pub use self::recovery::Recovery;
pub use self::saved_names::NamesFile;
use crate::cuts::OpenCut;
use crate::differences::DifferenceCounts;
use crate::error::{Error, Result};
use crate::history::History;
use crate::journal::JournalFeed;
use crate::label_layers::LabelLayers;
use crate::label_names::StylesToRestore;
use crate::open::{OpenRequest, Opened};
use crate::opened_labels::OpenedLabels;
use crate::origin::{Origin, file_name};
use crate::saved_files::SavedFiles;
use crate::volumes::Volumes;
use crate::voxels::{Textures, Voxels};

/// An open scan, with its labels and everything that has been done to them.
pub struct Document {
    origin: Origin,
    /// The header before any text was cleared, since some label formats refer to that text.
    scan_header_as_opened: Option<Header>,
    view_only_reason: Option<String>,
    is_scan_locked: bool,
    header_clearings: u32,
    voxels: Voxels,
    labels: LabelLayers,
    restyling: Option<Restyling>,
    label_files_loaded: u32,
    /// The codes that a split may give out, each with the number that it is to have.
    planned_islands: Option<Vec<(u16, u32)>>,
    differences: DifferenceCounts,
    volumes: Volumes,
    history: History,
    saved_scan: SavedFiles,
    journal: Option<JournalFeed>,
    redraw: PendingRedraw,
    open_cut: OpenCut,
    warnings: Vec<String>,
    /// What the edit that is being made reports to.
    progress: Progress,
}

/// A name that is being typed, or a colour that is being dragged. It shows, but is no step yet.
struct Restyling {
    step_name: String,
    styles_before: StylesToRestore,
}

/// What has been written to the textures.
#[derive(Default)]
struct PendingRedraw {
    /// The voxels written since they were last taken.
    unseen: Changes,
    revision: u64,
}

impl Document {
    /// A document that needs no GL.
    pub fn new(opened: Opened, options: Options) -> Result<Self> {
        Self::of_opened(None, opened, options)
    }

    /// A document whose layers are shown in textures of the current context. Use and drop it where
    /// that context is current.
    pub fn with_textures(gl: &Gl, opened: Opened, options: Options) -> Result<Self> {
        Self::of_opened(Some(gl), opened, options)
    }

    fn of_opened(gl: Option<&Gl>, opened: Opened, options: Options) -> Result<Self> {
        let Opened { scan, frame, volume, labels } = opened;
        let view_only_reason = scan.view_only_reason().map(str::to_owned);
        let voxels = Voxels::of_scan(&scan, frame, volume, options);
        let mut document = Self::from_parts(Origin::Kept(scan), voxels, view_only_reason);
        if let Some(gl) = gl {
            let uploaded = document.voxels.upload(gl);
            uploaded.map_err(|cause| Error::Texture { scan: document.name(), cause })?;
        }
        if let Some(labels) = labels {
            document.add_opened_layers(labels)?;
        }
        Ok(document)
    }

    /// Opens a scan to edit it once, holding each voxel only once. It ends with
    /// [`Self::save_and_close`], and has no journal and no other way to save.
    pub fn open_in_place(
        request: &OpenRequest,
        options: Options,
        progress: &Progress,
    ) -> Result<Self> {
        let scan = request.scan.as_deref().ok_or(Error::NoOriginal)?;
        let labels = request.labels.as_deref().map(|path| (path, request.label_fit));
        let stages = 1 + usize::from(labels.is_some());
        let mut file = ScanFrames::open_with(scan, request.options, &progress.stage(0, stages))?;
        let view_only_reason = file.view_only_reason().map(str::to_owned);
        let voxels = Voxels::of_frames(std::mem::take(&mut file.frames), options)?;
        let read_labels =
            |(path, fit)| OpenedLabels::read(path, file.header(), fit, &progress.stage(1, stages));
        let labels = labels.map(read_labels).transpose()?;
        let origin = Origin::InPlace(Box::new(file));
        let mut document = Self::from_parts(origin, voxels, view_only_reason);
        if let Some(labels) = labels {
            document.add_opened_layers(labels)?;
        }
        Ok(document)
    }

    fn from_parts(origin: Origin, voxels: Voxels, view_only_reason: Option<String>) -> Self {
        Self {
            saved_scan: SavedFiles::new(origin.on_disk()),
            warnings: origin.notes(),
            scan_header_as_opened: origin.header().cloned(),
            origin,
            view_only_reason,
            is_scan_locked: false,
            header_clearings: 0,
            voxels,
            labels: LabelLayers::default(),
            restyling: None,
            label_files_loaded: 0,
            planned_islands: None,
            differences: DifferenceCounts::default(),
            volumes: Volumes::default(),
            history: History::default(),
            journal: None,
            redraw: PendingRedraw::default(),
            open_cut: OpenCut::default(),
            progress: Progress::default(),
        }
    }

    /// Ends the document and keeps just its textures, for whoever only draws them from now on.
    pub fn into_textures(self) -> Option<Textures> {
        self.voxels.into_textures()
    }

    /// The name of the file that was last saved, or else opened.
    pub fn name(&self) -> String {
        self.last_written(Layer::Scan).map_or_else(|| self.origin.name(), file_name)
    }

    /// The file that a layer was opened from.
    pub fn opened_path(&self, layer: Layer) -> Option<&Path> {
        let on_disk = match layer {
            Layer::Scan => self.origin.on_disk(),
            Layer::Labels => self.labels.active().source.opened.as_ref(),
        };
        on_disk.map(Saved::path)
    }

    /// How the opened label file was fitted to the scan's grid.
    pub fn label_fit(&self) -> LabelFit {
        self.label_file().map(LabelFile::fit).unwrap_or_default()
    }

    /// The scan as it was opened, but for a header that has been cleared.
    pub fn original(&self) -> Result<&Scan> {
        self.origin.kept()
    }

    /// The header that a layer is saved with.
    pub fn header(&self, layer: Layer) -> Option<&Header> {
        match layer {
            Layer::Scan => self.origin.header(),
            Layer::Labels => self.label_file().map(LabelFile::header),
        }
    }

    /// The scan's header before any clearing, which DICOM SEG files are read and written against.
    pub fn scan_header_as_opened(&self) -> Option<&Header> {
        self.scan_header_as_opened.as_ref()
    }

    fn label_file(&self) -> Option<&LabelFile> {
        self.labels.active().source.file.as_ref()
    }

    /// The size and place of each frame, and of the labels.
    pub fn grid(&self) -> &Grid {
        &self.voxels.layout().grid
    }

    /// What the scan's texels mean.
    pub fn encoding(&self) -> Encoding {
        self.voxels.layout().encoding
    }

    /// How stored values become the scan's units.
    pub fn scaling(&self) -> Scaling {
        self.voxels.layout().scaling
    }

    /// The number of 3D arrays in the scan.
    pub fn frame_count(&self) -> usize {
        self.voxels.frame_count()
    }

    /// The frame that is shown.
    pub fn frame(&self) -> usize {
        self.voxels.frame()
    }

    /// Whether the voxels are colours, which cannot be edited or labelled.
    pub fn is_colour(&self) -> bool {
        self.encoding() == Encoding::Rgba8
    }

    /// Why the scan's voxels can be shown but not edited, if that is so.
    pub fn view_only_reason(&self) -> Option<&str> {
        self.view_only_reason.as_deref()
    }

    /// Fails, with the reason, if the scan's voxels cannot be edited.
    pub fn check_editable(&self) -> Result<()> {
        match &self.view_only_reason {
            Some(reason) => Err(Error::ViewOnly { scan: self.name(), reason: reason.clone() }),
            None => Ok(()),
        }
    }

    /// Locks or unlocks the scan's values. The document only stores the flag; front ends enforce
    /// it.
    pub fn lock_scan(&mut self, is_locked: bool) {
        self.is_scan_locked = is_locked;
    }

    /// Whether the user has said that nothing may change the scan's values.
    pub fn is_scan_locked(&self) -> bool {
        self.is_scan_locked
    }

    /// The texture that shows a layer, if the document has textures and that layer.
    pub fn texture(&self, layer: Layer) -> Option<&VolumeTexture> {
        self.voxels.texture(layer)
    }

    /// Rises whenever the voxels shown change, so that it can key a cache.
    pub fn revision(&self) -> u64 {
        self.redraw.revision
    }

    /// What has been written since the last call, for whoever draws it.
    pub fn take_changes(&mut self) -> Changes {
        std::mem::take(&mut self.redraw.unseen)
    }

    /// What the user should hear of, though it made nothing fail, since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The editor, if it has started.
    pub fn started_editor(&self) -> Option<&Editor> {
        self.voxels.started()
    }

    /// Chooses where the editor starts. One that has started stays where it is.
    pub fn set_backend(&mut self, backend: Backend) {
        self.voxels.set_backend(backend);
    }

    /// Starts the editor now, and not at the first edit.
    pub fn start_editor(&mut self) -> Result<()> {
        self.editor_of_scan().map(drop)
    }

    /// The editor, started now if it was not, to read from or to be given masks. It may lack the labels.
    pub fn editor_of_scan(&mut self) -> Result<&mut Editor> {
        self.check_not_colour()?;
        self.voxels.editor_of_scan()
    }

    /// The editor, for tests, benchmarks and copies to the GPU. Writes made through it bypass
    /// history, the journal and the views.
    pub fn raw_editor(&mut self) -> Result<&mut Editor> {
        self.editor()
    }

    fn editor(&mut self) -> Result<&mut Editor> {
        self.check_not_colour()?;
        self.voxels.editor()
    }

    fn check_not_colour(&self) -> Result<()> {
        if self.is_colour() { self.check_editable() } else { Ok(()) }
    }
}
