//! Makes scans of a label layer.

use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, Texel, Texels, Volume, VoxelType, try_par_collect};

use crate::{Header, Scan};

impl Scan {
    /// A new scan of a layer's codes, with the scan's geometry. Panics if the layer has fewer voxels.
    pub fn from_labels(scan: &Header, layer: &Volume) -> Result<Self, OutOfMemory> {
        let texels = layer.texels();
        let fit_bytes = (0..texels.len()).into_par_iter().all(|at| texels.bits(at) <= 0xff);
        let (voxel_type, texels) = if fit_bytes {
            (VoxelType::U8, Texels::Bits8(mapped(layer, |code| code as u8)?))
        } else {
            (VoxelType::U16, Texels::Bits16(mapped(layer, |code| code)?))
        };
        Self::try_from_texels(scan.for_labels(voxel_type), &texels)
    }

    /// A new uint8 scan with the scan's geometry, 1 where the layer has `label` and 0 elsewhere.
    /// Panics if the layer has fewer voxels.
    pub fn mask(scan: &Header, layer: &Volume, label: u16) -> Result<Self, OutOfMemory> {
        let mask = mapped(layer, |own| u8::from(own == label))?;
        Self::try_from_texels(scan.for_labels(VoxelType::U8), &Texels::Bits8(mask))
    }
}

fn mapped<T: Texel>(layer: &Volume, map: impl Fn(u16) -> T + Sync) -> Result<Vec<T>, OutOfMemory> {
    let texels = layer.texels();
    try_par_collect((0..texels.len()).into_par_iter().map(|at| map(texels.bits(at) as u16)))
}
