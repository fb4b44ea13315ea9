//! Actions as a recipe spells them.
//!
//! One key, `grow_seeds`, stands for two variants. Serde could try each in turn, but it would then
//! say only that none matched, and not which key was wrong.

use serde::{Deserialize, Deserializer};
use voxcarve_volume::WorldAxis;

use super::growth::DEFAULT_MARGIN_MM;
use crate::bounded::at_most;
use crate::region::label_list;
use crate::validate::MAX_REGIONS;
use crate::{Connectivity, Growth, Seeds};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Set(f64),
    Lower(f64),
    Raise(f64),
    Smooth {
        sigma_mm: f64,
    },
    Median,
    Restore,
    Paint(u16),
    GrowSeeds {
        #[serde(default = "default_margin_mm")]
        margin_mm: f64,
        #[serde(default)]
        background: Option<u16>,
        #[serde(default)]
        labels: Option<Labels>,
        #[serde(default, deserialize_with = "seed_list")]
        seeds: Vec<Seeds>,
        #[serde(default)]
        from_voxels: Option<bool>,
    },
    FillBetween {
        #[serde(default)]
        label: Option<u16>,
        #[serde(default)]
        slices: Option<WorldAxis>,
    },
    SmoothLabels {
        sigma_mm: f64,
        #[serde(default)]
        labels: Option<Labels>,
    },
    SplitIslands {
        label: u16,
        #[serde(default)]
        first_label: Option<u16>,
        #[serde(default)]
        connectivity: Connectivity,
        #[serde(default)]
        min_ml: f64,
    },
}

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Labels(#[serde(deserialize_with = "label_list")] Vec<u16>);

fn default_margin_mm() -> f64 {
    DEFAULT_MARGIN_MM
}

fn seed_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Seeds>, D::Error> {
    at_most(MAX_REGIONS, "seeds", input)
}

impl TryFrom<Action> for super::Action {
    type Error = &'static str;

    fn try_from(action: Action) -> Result<Self, Self::Error> {
        Ok(match action {
            Action::Set(value) => Self::Set(value),
            Action::Lower(value) => Self::Lower(value),
            Action::Raise(value) => Self::Raise(value),
            Action::Smooth { sigma_mm } => Self::Smooth { sigma_mm },
            Action::Median => Self::Median,
            Action::Restore => Self::Restore,
            Action::Paint(label) => Self::Paint(label),
            Action::GrowSeeds { margin_mm, background, labels, seeds, from_voxels } => match labels
            {
                Some(Labels(labels)) => {
                    let from_voxels = from_voxels.unwrap_or(true);
                    Self::GrowLabels(Growth { labels, background, margin_mm, seeds, from_voxels })
                }
                None if from_voxels.is_some() => {
                    return Err("\"from_voxels\" needs \"labels\", to say which labels grow,");
                }
                None if seeds.is_empty() => Self::GrowSeeds { margin_mm, background },
                None => return Err("\"seeds\" needs \"labels\", to say which labels grow,"),
            },
            Action::FillBetween { label, slices } => Self::FillBetween { label, slices },
            Action::SmoothLabels { sigma_mm, labels } => {
                Self::SmoothLabels { sigma_mm, labels: labels.map(|Labels(labels)| labels) }
            }
            Action::SplitIslands { label, first_label, connectivity, min_ml } => {
                Self::SplitIslands { label, first_label, connectivity, min_ml }
            }
        })
    }
}
