//! Saving and loading presets and 3D views.

use std::path::Path;

use anyhow::{Context, Result};
use voxcarve_raycast::{Preset, ViewSettings};

use super::task::{Task, TaskContext};
use super::with_file::WithFile;
use crate::scan::OpenScan;
use crate::ui::file_dialog::{FileRequest, file_name};

const ENDINGS: &[&str] = &[".json"];

pub fn load_preset() -> impl Task {
    WithFile::new(FileRequest::open("Load a preset", ENDINGS), |path, context| {
        let canvas = &mut context.scan.canvas;
        canvas.view.transfer = read(path, Preset::from_json)?.transfer(&canvas.profile);
        Ok(())
    })
}

pub fn save_preset() -> impl Task {
    WithFile::new(FileRequest::save("Save the preset", ENDINGS, "preset.json"), |path, context| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        write(path, &Preset::new(name, &context.scan.canvas.view.transfer).to_json(), context)
    })
}

pub fn load_view() -> impl Task {
    WithFile::new(FileRequest::open("Load a 3D view", ENDINGS), |path, context| {
        let canvas = &mut context.scan.canvas;
        canvas.view = read(path, ViewSettings::from_json)?;
        // Faces follow the slices, so they would lose their saved look otherwise.
        if let Some(faces) = canvas.view.faces {
            faces.apply_to(&mut canvas.slice_style);
        }
        Ok(())
    })
}

pub fn save_view(scan: &OpenScan) -> impl Task + use<> {
    let name = format!("{}_view.json", scan.stem());
    WithFile::new(FileRequest::save("Save the 3D view", ENDINGS, name), |path, context| {
        write(path, &context.scan.canvas.view.to_json(), context)
    })
}

fn read<T>(path: &Path, parse: fn(&str) -> voxcarve_raycast::Result<T>) -> Result<T> {
    parse(&voxcarve_io::read_text(path)?).with_context(|| path.display().to_string())
}

fn write(path: &Path, text: &str, context: &mut TaskContext) -> Result<()> {
    voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    context.services.notices.info(format!("Saved {}", file_name(path)));
    Ok(())
}
