//! `--volume`: the files of the volumes that a recipe names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use voxcarve_document::{Document, OpenedVolume, check_volumes};
use voxcarve_edit::{Edit, Recipe};
use voxcarve_io::scan_name;
use voxcarve_volume::Progress;

use crate::cli::{Usage, note};
use crate::commands::refusal::with_advice;

/// In a file's name, this stands for that of each scan without its ending.
const SCAN_NAME: &str = "{scan}";

#[derive(clap::Args)]
pub(super) struct VolumeArgs {
    /// The file of a volume that the recipe names; {scan} in it stands for each scan's name without
    /// its ending
    #[arg(id = "volume", long = "volume", value_name = "NAME=FILE", value_parser = parse_file)]
    files: Vec<(String, PathBuf)>,
    /// The frame of a 4D volume, counted from 0; otherwise the first
    #[arg(long = "volume-frame", value_name = "NAME=N", value_parser = parse_frame)]
    frames: Vec<(String, usize)>,
}

fn parse_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(name, file)| !name.is_empty() && !file.is_empty());
    let (name, file) = parts.ok_or("give a name, = and a file, such as brain=mask.nii.gz")?;
    Ok((name.to_owned(), file.into()))
}

fn parse_frame(text: &str) -> Result<(String, usize), &'static str> {
    let parts =
        text.rsplit_once('=').and_then(|(name, n)| Some((name.to_owned(), n.parse().ok()?)));
    parts.ok_or("give a volume's name, = and a frame number from 0")
}

/// The volumes of one run of the command.
pub(super) struct Volumes(Vec<NamedVolume>);

struct NamedVolume {
    name: String,
    file: PathBuf,
    frame: Option<usize>,
    /// Read once, unless each scan has its own.
    shared: Option<OpenedVolume>,
}

impl VolumeArgs {
    /// Refuses a recipe that names a volume with no file.
    pub fn check(&self, recipe: &Recipe) -> Result<()> {
        let mut names = Vec::new();
        for (name, _) in &self.files {
            if names.contains(name) {
                return Err(Usage(format!("--volume gives {name:?} twice")).into());
            }
            names.push(name.clone());
        }
        if let Some((name, _)) = self.frames.iter().find(|(name, _)| !names.contains(name)) {
            return Err(
                Usage(format!("--volume-frame names {name:?}, but no --volume does")).into()
            );
        }
        check_volumes(recipe, &names).map_err(with_advice)
    }

    /// The files that go with a scan.
    pub fn files_for(&self, scan: &Path) -> Vec<PathBuf> {
        self.files.iter().map(|(_, file)| file_for(file, scan)).collect()
    }

    /// Reads those that the recipe needs and all scans share.
    pub fn read_shared(&self, recipe: &Recipe, progress: &Progress) -> Result<Volumes> {
        let needed = BTreeSet::from_iter(recipe.edits.iter().flat_map(Edit::volume_names));
        let mut volumes = Vec::new();
        for (index, (name, file)) in self.files.iter().enumerate() {
            if !needed.contains(name.as_str()) {
                note(format!("the recipe does not name the volume {name:?}, so it masks nothing"));
                continue;
            }
            let frame = self.frames.iter().rfind(|(of, _)| of == name).map(|&(_, frame)| frame);
            let mut volume =
                NamedVolume { name: name.clone(), file: file.clone(), frame, shared: None };
            if !file.to_string_lossy().contains(SCAN_NAME) {
                volume.shared = Some(volume.read(file, &progress.stage(index, self.files.len()))?);
            }
            volumes.push(volume);
        }
        Ok(Volumes(volumes))
    }
}

impl NamedVolume {
    fn read(&self, file: &Path, progress: &Progress) -> Result<OpenedVolume> {
        let opened = OpenedVolume::read(file, self.frame.unwrap_or(0), progress);
        let mut opened = opened.with_context(|| format!("the volume {:?}", self.name))?;
        opened.name.clone_from(&self.name);
        if self.frame.is_none() && opened.frame_count > 1 {
            let file = file.display();
            opened
                .notes
                .push(format!("{file}: the first frame masks; --volume-frame takes another"));
        }
        Ok(opened)
    }
}

impl Volumes {
    pub fn add_to(&self, document: &mut Document, scan: &Path) -> Result<()> {
        for volume in &self.0 {
            let opened = match &volume.shared {
                Some(opened) => opened.clone(),
                None => volume.read(&file_for(&volume.file, scan), &Progress::default())?,
            };
            document.add_volume(opened)?;
        }
        Ok(())
    }
}

fn file_for(pattern: &Path, scan: &Path) -> PathBuf {
    let stem = scan_name(scan);
    let pattern = pattern.to_string_lossy();
    Vec::from_iter(pattern.split(SCAN_NAME).map(OsStr::new)).join(&stem).into()
}
