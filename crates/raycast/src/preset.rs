use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::json::{self, Version};
use crate::{Result, ScanProfile, TransferFunction, named};

/// What a preset's values and thickness are measured in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Units {
    /// Values are in the scan's units, and the thickness in millimetres.
    #[default]
    Scan,
    /// Values run from 0 at the scan's background to 1 at its bright end. The thickness is in
    /// millimetres for a scan of a head, and scales with the size of the scan.
    Relative,
}

/// A named transfer function, as stored in a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    version: Version,
    name: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    units: Units,
    /// Whether the scan's noise, padding and air are kept transparent, whatever the points say.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    clears_background: bool,
    transfer: TransferFunction,
}

impl Preset {
    /// A preset that gives this same function for every scan.
    pub fn new(name: impl Into<String>, transfer: &TransferFunction) -> Self {
        let name = name.into();
        let description = String::new();
        let transfer = transfer.clone();
        let units = Units::Scan;
        Self { version: Version, name, description, units, clears_background: false, transfer }
    }

    /// The presets that come with Voxcarve.
    pub fn built_in() -> &'static [Self] {
        static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
            let read = |text: &&str| Preset::from_json(text).expect("built-in presets are valid");
            voxcarve_data::PRESETS.iter().map(read).collect()
        });
        &PRESETS
    }

    /// One of [`Self::built_in`].
    pub fn named(name: &str) -> Result<Self> {
        named::find("preset", name, Self::built_in(), Self::name)
    }

    /// Reads a preset file.
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(text, |preset: &Self| preset.transfer.validate())
    }

    /// The text of a preset file.
    pub fn to_json(&self) -> String {
        json::write(self)
    }

    /// The name in menus and on the command line.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it shows, in one line.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The function for one scan.
    pub fn transfer(&self, profile: &ScanProfile) -> TransferFunction {
        let mut transfer = self.transfer.clone();
        if self.units == Units::Relative {
            for point in &mut transfer.points {
                point.value = profile.value_at(point.value);
            }
            transfer.thickness_mm =
                (transfer.thickness_mm * profile.size_relative_to_head()).clamp(1e-9, 1e9);
        }
        if self.clears_background {
            profile.clear_background(&mut transfer);
        }
        transfer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_presets_have_distinct_names_and_survive_saving() {
        let presets = Preset::built_in();
        assert!(presets.len() >= 12);
        for preset in presets {
            assert_eq!(Preset::named(preset.name()).unwrap(), *preset);
            assert_eq!(Preset::from_json(&preset.to_json()).unwrap(), *preset);
            assert!(!preset.description().is_empty());
        }
    }
}
