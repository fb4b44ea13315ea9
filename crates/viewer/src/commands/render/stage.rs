//! Gets a scan from its file onto the GPU.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_gl::{HeadlessContext, VolumeTexture};
use voxcarve_io::{LabelFile, NiftiFile};
use voxcarve_raycast::{ScanProfile, Scene};
use voxcarve_volume::{Encoding, Scaling, Volume};

use crate::cli::{FrameArg, with_progress_bar};

#[derive(clap::Args)]
pub(super) struct InputArgs {
    /// The scan
    pub file: PathBuf,
    /// A label file to draw with it
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    frame: FrameArg,
}

impl InputArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.file].into_iter().chain(&self.labels).map(PathBuf::as_path)
    }
}

/// A scene with all that it borrows. Fields drop in order, so the context goes last.
pub(super) struct Stage {
    pub scene: Scene,
    /// Of the scan as it was opened, so that a recipe changes nothing but voxels.
    pub profile: ScanProfile,
    _textures: (VolumeTexture, Option<VolumeTexture>),
    _context: HeadlessContext,
}

impl Stage {
    pub fn open(args: &InputArgs) -> Result<Self> {
        let file = with_progress_bar("Opening", |progress| NiftiFile::open(&args.file, progress))?;
        let scan = file.frame(args.frame.index(&file)?);
        drop(file);
        let open = |path| {
            with_progress_bar("Opening labels", |progress| {
                LabelFile::open(path, scan.grid(), progress)
            })
        };
        let labels = args.labels.as_ref().map(open).transpose()?.map(|(_, labels)| labels);
        let labels = labels
            .map(|labels| {
                Volume::new(*scan.grid(), Encoding::U16, Scaling::IDENTITY, labels.into())
            })
            .transpose()?;
        let profile = ScanProfile::of(&scan);
        Self::upload(&scan, labels.as_ref(), profile)
            .with_context(|| args.file.display().to_string())
    }

    fn upload(scan: &Volume, labels: Option<&Volume>, profile: ScanProfile) -> Result<Self> {
        let context = HeadlessContext::new()?;
        let gl = context.gl();
        let texture = VolumeTexture::from_volume(gl, scan)?;
        let labels = labels.map(|labels| VolumeTexture::from_labels(gl, labels)).transpose()?;
        let mut scene =
            Scene::new(gl, texture.name(), *scan.grid(), scan.encoding(), scan.scaling())?;
        scene.set_labels(labels.as_ref().map(|labels| labels.name()))?;
        Ok(Self { scene, profile, _textures: (texture, labels), _context: context })
    }
}
