//! The files that label layers are loaded from and saved to.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use voxcarve_volume::{Grid, OutOfMemory, Progress, Texel, Texels, Volume, VoxelType, with_texels};

use super::axis_order::AxisOrder;
use super::values::{patched_frame, read_labels};
use crate::error::{At, Cause, Result};
use crate::saving::{self, EditedFrames, Originals};
use crate::{Header, Saved, Scan};

/// The file behind a label layer. The layer is always 16-bit and in the scan's voxel order; the file
/// keeps its own type, order, header and extensions.
#[derive(Clone, Debug)]
pub struct LabelFile(Origin);

#[derive(Clone, Debug)]
enum Origin {
    New { scan_header: Header },
    Opened { file: Scan, scan_grid: Grid, order: AxisOrder },
}

impl LabelFile {
    /// For a new layer, which is saved with the scan's geometry and none of its text.
    pub fn new(scan: &Header) -> Self {
        Self(Origin::New { scan_header: scan.without_text() })
    }

    /// The header that it was opened with or, if it is new, the scan's without its text.
    pub fn header(&self) -> &Header {
        match &self.0 {
            Origin::New { scan_header } => scan_header,
            Origin::Opened { file, .. } => file.header(),
        }
    }

    /// The names that the file itself gives to its labels, up to the first malformed one.
    pub fn names(&self) -> BTreeMap<u16, String> {
        self.header().label_names()
    }

    /// Reads the labels of a scan, in the scan's voxel order.
    pub fn open(
        path: impl AsRef<Path>,
        scan: &Grid,
        progress: &Progress,
    ) -> Result<(Self, Vec<u16>)> {
        Self::on_grid(Scan::open(&path, progress)?, *scan).at(path.as_ref())
    }

    /// Reads labels on their own grid.
    pub fn open_alone(path: impl AsRef<Path>, progress: &Progress) -> Result<(Self, Vec<u16>)> {
        let file = Scan::open(&path, progress)?;
        Self::on_grid(file.clone(), *file.grid()).at(path.as_ref())
    }

    fn on_grid(file: Scan, scan: Grid) -> Result<(Self, Vec<u16>), Cause> {
        let other_grid = || Cause::OtherGrid { labels: (*file.grid()).into(), scan: scan.into() };
        let order = AxisOrder::between(file.grid(), &scan).ok_or_else(other_grid)?;
        let labels = order.to_scan_order(&read_labels(&file)?);
        Ok((Self(Origin::Opened { file, scan_grid: scan, order }), labels))
    }

    /// The grid of the layer.
    pub fn grid(&self) -> &Grid {
        match &self.0 {
            Origin::New { scan_header } => scan_header.grid(),
            Origin::Opened { scan_grid, .. } => scan_grid,
        }
    }

    /// The files that were opened; `None` for a new layer.
    pub fn on_disk(&self) -> Option<&Saved> {
        match &self.0 {
            Origin::New { .. } => None,
            Origin::Opened { file, .. } => file.on_disk(),
        }
    }

    /// The same labels under a header with no text, extension or padding.
    #[must_use]
    pub fn without_header_text(&self) -> Self {
        let mut cleared = self.clone();
        if let Origin::Opened { file, .. } = &mut cleared.0 {
            *file = file.without_header_text();
        }
        cleared
    }

    /// Saves the layer. An opened file changes only in the voxels whose label did, unless its type
    /// cannot hold one of them: then it becomes unscaled uint8 or uint16, as a new file is.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        layer: &Volume,
        progress: &Progress,
    ) -> Result<Saved> {
        let path = path.as_ref();
        let labels = match layer.texels() {
            Texels::Bits16(labels) if layer.grid().dims() == self.grid().dims() => labels,
            _ => return Err(Cause::MismatchedFrame(0)).at(path),
        };
        let (header, texels) = match &self.0 {
            Origin::New { scan_header } => {
                let (voxel_type, texels) = in_narrowest_type(labels).at(path)?;
                (scan_header.for_labels(voxel_type), texels)
            }
            Origin::Opened { file, order, .. } => {
                let labels = order.to_file_order(labels);
                if let Some(frame) = patched_frame(file, &labels) {
                    return file.save(path, &[(0, frame)], progress);
                }
                let (voxel_type, texels) = in_narrowest_type(&labels).at(path)?;
                (file.header().retyped(voxel_type), texels)
            }
        };
        let frame = header.layout().volume(texels);
        let edited = EditedFrames::new(header.layout(), [(0, &frame)]).at(path)?;
        saving::save(path, &header, Originals::NotNeeded, edited, progress)
    }
}

impl Scan {
    /// A new scan of a label layer, with the scan's geometry. Panics if the layer has fewer voxels.
    pub fn from_labels(scan: &Header, layer: &Volume) -> Result<Self, OutOfMemory> {
        let labels: Vec<u16> = layer_labels(layer).collect();
        let (voxel_type, texels) = in_narrowest_type(&labels)?;
        Ok(Self::from_texels(scan.for_labels(voxel_type), &texels))
    }

    /// A new uint8 scan with the scan's geometry, 1 where the layer has `label` and 0 elsewhere.
    /// Panics if the layer has fewer voxels.
    pub fn mask(scan: &Header, layer: &Volume, label: u16) -> Self {
        let mask = layer_labels(layer).map(|own| u8::from(own == label)).collect();
        Self::from_texels(scan.for_labels(VoxelType::U8), &Texels::Bits8(mask))
    }
}

fn layer_labels(layer: &Volume) -> impl ParallelIterator<Item = u16> {
    (0..layer.texels().len()).into_par_iter().map(|at| layer.texels().bits(at) as u16)
}

/// The labels as uint8 if they all fit, and otherwise as uint16.
fn in_narrowest_type(labels: &[u16]) -> Result<(VoxelType, Texels), OutOfMemory> {
    let fit_bytes = labels.par_iter().all(|&label| label <= u8::MAX.into());
    let voxel_type = if fit_bytes { VoxelType::U8 } else { VoxelType::U16 };
    let mut texels = Texels::try_zeroed(voxel_type.encoding(), labels.len())?;
    with_texels!(&mut texels, texels => {
        let pairs = texels.par_iter_mut().zip(labels);
        pairs.for_each(|(texel, &label)| *texel = Texel::from_bits(label.into()));
    });
    Ok((voxel_type, texels))
}
