//! The flags of `convert` that choose the new grid.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use voxcarve_document::OpenedLabels;
use voxcarve_document::regrid::{Crop, GridChange};
use voxcarve_io::{ReadOptions, Scan, read_grid_with};
use voxcarve_volume::{Grid, VoxelBox};

use crate::numbers::{Parsed, finite, length, per_axis, spacing, voxel_count};

#[derive(clap::Args)]
#[command(next_help_heading = "The new grid")]
#[command(group = clap::ArgGroup::new("crop"))]
pub(super) struct GridArgs {
    /// Crop to the voxels with at least this value, in any frame
    #[arg(long, value_name = "VALUE", group = "crop", allow_negative_numbers = true)]
    #[arg(value_parser = finite)]
    crop_level: Option<f64>,
    /// Crop to the voxels with this label, in any layer of --labels
    #[arg(long, value_name = "N", group = "crop", requires = "labels")]
    crop_label: Option<u32>,
    /// Crop to the box between two corners, in world millimetres (RAS+)
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", group = "crop", allow_hyphen_values = true)]
    #[arg(value_parser = parse_box)]
    crop_box: Option<Crop>,
    /// Keep this much more of the scan on every side of the crop
    #[arg(long, value_name = "MM", requires = "crop", value_parser = length)]
    border: Option<f64>,
    /// Resample to voxels of this size, along the file's own axes
    #[arg(long, value_name = "MM[,MM,MM]", value_parser = |text: &str| per_axis(text, spacing))]
    spacing: Option<[f64; 3]>,
    /// Add this much background at both ends of each axis
    #[arg(long, value_name = "MM[,MM,MM]", value_parser = |text: &str| per_axis(text, length))]
    pad: Option<[f64; 3]>,
    /// Crop or pad about the middle to this many voxels
    #[arg(long, value_name = "N[,N,N]", conflicts_with = "pad")]
    #[arg(value_parser = |text: &str| per_axis(text, voxel_count))]
    shape: Option<[usize; 3]>,
    /// Resample to the grid of this file, or of this folder of slices
    #[arg(long, value_name = "FILE", conflicts_with_all = ["crop", "spacing", "pad", "shape"])]
    like: Option<PathBuf>,
}

fn parse_box(text: &str) -> Parsed<Crop> {
    let numbers = text.split(',').map(finite).collect::<Parsed<Vec<f64>>>()?;
    let ([first, second], []) = numbers.as_chunks::<3>() else {
        return Err("give two corners: six numbers with commas between");
    };
    Ok(Crop::Box {
        min_mm: std::array::from_fn(|axis| first[axis].min(second[axis])),
        max_mm: std::array::from_fn(|axis| first[axis].max(second[axis])),
    })
}

impl GridArgs {
    /// The file whose grid is taken, if there is one.
    pub fn like(&self) -> Option<&Path> {
        self.like.as_deref()
    }

    /// Whether the copy is interpolated anyway, so that uneven slices are no reason to refuse it.
    pub fn resamples(&self) -> bool {
        self.spacing.is_some() || self.like.is_some()
    }

    /// The grid that these flags give to a scan.
    pub fn grid(&self, scan: &Scan, labels: &[OpenedLabels]) -> Result<Grid> {
        if let Some(like) = &self.like {
            let options = ReadOptions { resample_slices: true, ..ReadOptions::default() };
            return Ok(read_grid_with(like, options)?);
        }
        let change = GridChange {
            kept: self.kept(scan, labels)?,
            border_mm: self.border.unwrap_or_default(),
            spacing_mm: self.spacing,
            pad_mm: self.pad.unwrap_or_default(),
            dims: self.shape,
        };
        change.of(scan.grid()).context("the new grid cannot be made")
    }

    /// The box around all that the crop must hold, in any frame or layer.
    fn kept(&self, scan: &Scan, labels: &[OpenedLabels]) -> Result<Option<VoxelBox>> {
        let mut boxes = Vec::new();
        let why_empty = if let Some(crop) = self.crop_level.map(Crop::AtLeast) {
            for frame in 0..scan.frame_count() {
                boxes.extend(crop.bounds(scan.grid(), Some(&scan.try_frame(frame)?)));
            }
            crop.why_empty()
        } else if let Some(number) = self.crop_label {
            for labels in labels {
                let Some(code) = labels.numbers().code(number) else { continue };
                boxes.extend(Crop::Label { code, number }.bounds(scan.grid(), Some(&labels.layer)));
            }
            format!("no voxel has label {number}")
        } else if let Some(crop) = self.crop_box {
            boxes.extend(crop.bounds(scan.grid(), None));
            crop.why_empty()
        } else {
            return Ok(None);
        };
        let kept = boxes.into_iter().reduce(|all, next| all.union(&next));
        kept.map(Some).ok_or_else(|| anyhow!("there is nothing to crop to: {why_empty}"))
    }
}
