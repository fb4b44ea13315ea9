//! Saving and loading presets and 3D views.

use std::path::Path;

use anyhow::{Context, Result};
use voxcarve_raycast::{Preset, ViewSettings};

use crate::ui::file_dialog::{FileRequest, file_name};
use crate::workspace::Workspace;

const ENDINGS: &[&str] = &[".json"];

pub fn load_preset(workspace: &mut Workspace) {
    workspace.request_file(FileRequest::open("Load a preset", ENDINGS), |workspace, path| {
        let preset = read(&path, Preset::from_json)?;
        workspace.canvas.view.transfer = preset.transfer(workspace.canvas.document.profile());
        Ok(())
    });
}

pub fn save_preset(workspace: &mut Workspace) {
    let request = FileRequest::save("Save the preset", ENDINGS, "preset.json");
    workspace.request_file(request, |workspace, path| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        write(&path, &Preset::new(name, &workspace.canvas.view.transfer).to_json(), workspace)
    });
}

pub fn load_view(workspace: &mut Workspace) {
    workspace.request_file(FileRequest::open("Load a 3D view", ENDINGS), |workspace, path| {
        workspace.canvas.view = read(&path, ViewSettings::from_json)?;
        Ok(())
    });
}

pub fn save_view(workspace: &mut Workspace) {
    let name = format!("{}_view.json", workspace.scan_stem());
    let request = FileRequest::save("Save the 3D view", ENDINGS, name);
    workspace.request_file(request, |workspace, path| {
        write(&path, &workspace.canvas.view.to_json(), workspace)
    });
}

fn read<T>(path: &Path, parse: fn(&str) -> voxcarve_raycast::Result<T>) -> Result<T> {
    parse(&voxcarve_io::read_text(path)?).with_context(|| path.display().to_string())
}

fn write(path: &Path, text: &str, workspace: &mut Workspace) -> Result<()> {
    voxcarve_io::write_atomically(path, |out| out.write_all(text.as_bytes()))?;
    workspace.notices.info(format!("Saved {}", file_name(path)));
    Ok(())
}
