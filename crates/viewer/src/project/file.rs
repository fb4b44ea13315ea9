//! A project as a JSON file. Its paths are relative, so that a folder can move with all in it.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, absolute};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use voxcarve_io::readable_endings;

use super::format::{Project, VERSION};

pub const PROJECT_ENDINGS: &[&str] = &[".voxcarve.json"];

/// The file endings of scans and of projects.
pub fn openable_endings() -> &'static [&'static str] {
    static ENDINGS: LazyLock<Vec<&str>> =
        LazyLock::new(|| [readable_endings(), PROJECT_ENDINGS].concat());
    &ENDINGS
}

/// Whether a file is to be opened as a project, and not as a scan.
pub fn is_project_file(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// This is read first, so that a newer file is refused for its version and not for its keys.
#[derive(Deserialize)]
#[serde(expecting = "a project, which is an object with a version")]
struct Heading {
    version: Option<f64>,
    scan: Option<serde_json::Value>,
}

/// A project's file, and what that held when it was last read or written.
#[derive(Clone)]
pub struct ProjectFile {
    pub path: PathBuf,
    pub stored: Project,
    text: String,
}

impl ProjectFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = voxcarve_io::read_text(path)?;
        let mut stored = Project::from_json(&text).with_context(|| path.display().to_string())?;
        let folder = project_folder(path)?;
        for file in stored.files_mut() {
            *file = found_from(&folder, file);
        }
        Ok(Self { path: absolute(path)?, stored, text })
    }

    pub fn write(path: &Path, project: &Project) -> Result<Self> {
        let folder = project_folder(path)?;
        let mut relative = project.clone();
        for file in relative.files_mut() {
            *file = relative_to(&folder, file)?;
        }
        let text = serde_json::to_string_pretty(&relative)? + "\n";
        voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
        Ok(Self { path: absolute(path)?, stored: project.clone(), text })
    }

    /// Whether the file has changed since it was read or written. A file that is gone has not.
    pub fn has_changed(&self) -> bool {
        voxcarve_io::read_text(&self.path).is_ok_and(|text| text != self.text)
    }
}

impl Project {
    fn from_json(text: &str) -> Result<Self> {
        let Heading { version, scan } = serde_json::from_str(text)?;
        let version = version.context("this is no Voxcarve project: it has no version")?;
        ensure!(
            version == f64::from(VERSION),
            "this Voxcarve reads projects of version {VERSION}, not version {version}"
        );
        ensure!(scan.is_some(), "this is no Voxcarve project: it names no scan");
        let project: Self = serde_json::from_str(text)?;
        project.validate()?;
        Ok(project)
    }
}

/// The folder that a project's paths start from. A link to the project is followed.
fn project_folder(path: &Path) -> Result<PathBuf> {
    folder_of(&path.canonicalize().unwrap_or_else(|_| path.to_owned()))
}

/// A file's folder with no links in it, so that `..` leads where it seems to.
fn folder_of(file: &Path) -> Result<PathBuf> {
    let file = absolute(file).with_context(|| file.display().to_string())?;
    let folder = file.parent().unwrap_or(&file);
    folder.canonicalize().with_context(|| folder.display().to_string())
}

/// A file's path relative to a folder, with `/` on every system. A file on another drive keeps its
/// absolute path.
fn relative_to(folder: &Path, file: &Path) -> Result<PathBuf> {
    let mut whole = absolute(file)?;
    // Links are resolved only for a file outside the folder. A link inside it moves with the
    // project, so the path should go through that link.
    if !whole.starts_with(folder)
        && let (Ok(own_folder), Some(name)) = (folder_of(file), file.file_name())
    {
        whole = own_folder.join(name);
    }
    let has_same_root = whole.components().next() == folder.components().next();
    let relative = pathdiff::diff_paths(&whole, folder).filter(|_| has_same_root);
    let Some(relative) = relative else { return Ok(whole) };
    let text = relative.to_str().with_context(|| {
        format!("{}: a project cannot hold a name that is not Unicode", file.display())
    })?;
    Ok(text.replace(MAIN_SEPARATOR, "/").into())
}

/// Where a stored path leads from a folder that has no links in it.
fn found_from(mut folder: &Path, mut stored: &Path) -> PathBuf {
    while let (Ok(rest), Some(parent)) = (stored.strip_prefix(".."), folder.parent()) {
        stored = rest;
        folder = parent;
    }
    // This gives the path the system's own separators.
    folder.join(stored).components().collect()
}

#[cfg(test)]
mod tests {
    use voxcarve_io::{LabelFit, ReadOptions};

    use super::*;

    #[test]
    fn version_1_says_how_to_read_each_file() {
        let text = include_str!("../../fixtures/project-v1-read-options.json");
        let project = Project::from_json(text).unwrap();
        let series = ReadOptions {
            series: Some(2),
            series_key: Some(12345),
            resample_slices: true,
            ..ReadOptions::default()
        };
        assert_eq!(project.scan.read, series);
        let layers =
            Vec::from_iter(project.label_layers.iter().map(|entry| (entry.layer, entry.fit)));
        assert_eq!(layers, [(Some(1), LabelFit::Resample), (None, LabelFit::ByIndex)]);
        assert_eq!(project.overlays[0].read.voxel_size_mm, Some([0.5, 0.5, 2.0]));
    }
}
