//! The flags for reading a scan: which series, whether to resample slices, and the voxel size.

use clap::builder::RangedU64ValueParser;
use voxcarve_io::ReadOptions;

use crate::numbers::{per_axis, spacing};

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub struct ReadArgs {
    /// Which of a DICOM folder's series to take, from 1, as `info` lists them
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    series: Option<usize>,
    /// Interpolate DICOM slices that are unevenly spaced or missing to an even spacing
    #[arg(long)]
    resample_slices: bool,
    #[command(flatten)]
    voxel_size: VoxelSizeArg,
}

#[derive(clap::Args, Clone, Copy, Debug, Default)]
pub(crate) struct VoxelSizeArg {
    /// The size of a voxel, for a file that states none
    #[arg(long, value_name = "MM[,MM,MM]", value_parser = |text: &str| per_axis(text, spacing))]
    voxel_size: Option<[f64; 3]>,
}

impl VoxelSizeArg {
    pub fn options(self) -> ReadOptions {
        ReadOptions { voxel_size_mm: self.voxel_size, ..ReadOptions::default() }
    }
}

impl ReadArgs {
    pub fn options(self) -> ReadOptions {
        ReadOptions {
            series: self.series,
            resample_slices: self.resample_slices,
            ..self.voxel_size.options()
        }
    }
}
