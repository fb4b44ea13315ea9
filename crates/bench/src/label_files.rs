//! The label files of the segmentation rows, and how near a result comes to their reference.

use std::path::Path;

use anyhow::Result;
use voxcarve_document::OpenedLabels;
use voxcarve_io::{LabelFit, Scan};
use voxcarve_volume::{Progress, Volume};

pub const LIVER: u16 = 5;
pub const BACKGROUND: u16 = 250;

pub struct LabelFiles {
    pub truth: OpenedLabels,
    pub seeds_liver: OpenedLabels,
    pub seeds_16: OpenedLabels,
    pub slices_liver: OpenedLabels,
}

impl LabelFiles {
    pub fn read(folder: &Path, scan: &Volume) -> Result<Self> {
        let scan = Scan::try_from_volume(scan)?;
        let read = |name: &str| {
            let fit = LabelFit::default();
            OpenedLabels::read(&folder.join(name), scan.header(), fit, &Progress::default())
        };
        Ok(Self {
            truth: read("truth.nii")?,
            seeds_liver: read("seeds_liver.nii")?,
            seeds_16: read("seeds_16.nii")?,
            slices_liver: read("slices_liver.nii")?,
        })
    }
}

pub fn labels_of(layer: &Volume) -> &[u16] {
    bytemuck::cast_slice(layer.texels().as_bytes())
}

/// The mean Dice of the labels that have voxels in `found`.
pub fn mean_dice(found: &[u16], truth: &[u16]) -> f64 {
    #[derive(Clone, Default)]
    struct Voxels {
        found: usize,
        truth: usize,
        shared: usize,
    }
    let mut of_labels = vec![Voxels::default(); 1 << u16::BITS];
    // Most voxels have no label, and whole blocks of them are passed over at once.
    const BLOCK: usize = 64;
    let blocks = found.chunks(BLOCK).zip(truth.chunks(BLOCK));
    for (found, truth) in blocks.filter(|&(a, b)| a != [0; BLOCK] || b != [0; BLOCK]) {
        for (&found, &truth) in found.iter().zip(truth) {
            of_labels[usize::from(found)].found += 1;
            of_labels[usize::from(truth)].truth += 1;
            of_labels[usize::from(found)].shared += usize::from(found == truth);
        }
    }
    let present = of_labels[1..].iter().filter(|voxels| voxels.found > 0);
    let dice = |voxels: &Voxels| 2.0 * voxels.shared as f64 / (voxels.found + voxels.truth) as f64;
    present.clone().map(dice).sum::<f64>() / present.count().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dice_is_the_mean_over_the_labels_that_were_found() {
        assert_eq!(mean_dice(&[1, 1, 1, 0, 2, 0], &[1, 0, 0, 0, 2, 3]), 0.75);
    }
}
