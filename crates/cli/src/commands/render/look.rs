//! The options that decide how the scan looks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use voxcarve_io::read_text;
use voxcarve_raycast::{Mode, Preset, ScanProfile, StandardView, ViewSettings};
use voxcarve_volume::Grid;

use crate::cli::Usage;

#[derive(clap::Args)]
pub(super) struct LookArgs {
    /// The side of the patient to look from [default: anterior]
    #[arg(long, value_parser = one_of(StandardView::ALL, StandardView::name))]
    view: Option<StandardView>,
    /// What a ray makes of the values that it passes [default: composite]
    #[arg(long, value_parser = one_of(Mode::ALL, Mode::name))]
    mode: Option<Mode>,
    /// A built-in transfer function, or a preset file [default: chosen from the scan]
    #[arg(long, value_name = "NAME", long_help = preset_help())]
    preset: Option<PathBuf>,
    /// The value of the surface in the iso mode [default: chosen from the scan]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    level: Option<f64>,
    /// Use parallel rays
    #[arg(long)]
    orthographic: bool,
    /// Start from a view saved by the viewer, which the other options then change
    #[arg(long, value_name = "FILE")]
    load_view: Option<PathBuf>,
}

/// The options with their files read, so that a bad one fails before the scan is loaded.
pub(super) struct Look<'args> {
    args: &'args LookArgs,
    preset: Option<Preset>,
    saved: Option<ViewSettings>,
}

impl LookArgs {
    pub fn read(&self) -> Result<Look<'_>> {
        let saved = self.load_view.as_deref().map(|path| read_with(path, ViewSettings::from_json));
        let preset = self.preset.as_deref().map(find_preset);
        Ok(Look { args: self, preset: preset.transpose()?, saved: saved.transpose()? })
    }
}

impl Look<'_> {
    pub fn settings(self, profile: &ScanProfile, grid: &Grid) -> ViewSettings {
        let LookArgs { view, mode, level, orthographic, .. } = *self.args;
        let reframe = view.is_some() || self.saved.is_none();
        let mut settings = self.saved.unwrap_or_else(|| ViewSettings::automatic(profile));
        settings.mode = mode.unwrap_or(settings.mode);
        settings.iso.level = level.unwrap_or(settings.iso.level);
        settings.camera.orthographic |= orthographic;
        if let Some(preset) = self.preset {
            settings.transfer = preset.transfer(profile);
        }
        if reframe {
            settings.camera.look_from(view.unwrap_or_default());
            settings.camera.frame(grid);
        }
        settings
    }
}

fn find_preset(name: &Path) -> Result<Preset> {
    match Preset::named(&name.to_string_lossy()) {
        Ok(preset) => Ok(preset),
        Err(_) if name.is_file() || name.extension().is_some() => {
            read_with(name, Preset::from_json)
        }
        Err(unknown) => Err(Usage(unknown.to_string()).into()),
    }
}

fn read_with<T>(path: &Path, parse: fn(&str) -> voxcarve_raycast::Result<T>) -> Result<T> {
    parse(&read_text(path)?).with_context(|| path.display().to_string())
}

fn preset_help() -> String {
    let line = |preset: &Preset| format!("\n  {:<18}{}", preset.name(), preset.description());
    let lines: String = Preset::built_in().iter().map(line).collect();
    format!(
        "A preset file, or a built-in transfer function [default: chosen from the scan]\n{lines}"
    )
}

pub(super) fn one_of<T>(
    all: &[T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + Send + Sync + std::str::FromStr<Err = voxcarve_raycast::Error> + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse())
}
