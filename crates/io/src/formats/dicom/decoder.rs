//! Makes each slice of the grid from the files' frames.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use voxcarve_volume::try_zeros;

use super::arrangement::Blend;
use super::series::Slice;
use super::values::{self, Values};
use crate::error::{At, Cause, Result};
use crate::formats::slices::DecodeSlices;

pub(super) struct StackDecoder {
    /// Frame by frame.
    pub slices: Vec<Slice>,
    pub frame_count: usize,
    pub blends: Option<Vec<Blend>>,
    pub values: Values,
    pub mosaics: Mosaics,
}

impl StackDecoder {
    /// Which of `slices` a slice of the grid starts from.
    fn blend(&self, index: usize) -> Blend {
        let Some(blends) = &self.blends else {
            return Blend { below: index, weight: 0.0 };
        };
        let frame_start = index / blends.len() * (self.slices.len() / self.frame_count);
        let blend = blends[index % blends.len()];
        Blend { below: frame_start + blend.below, ..blend }
    }

    fn read(&self, slice: &Slice, voxels: &mut [u8]) -> Result<(), Cause> {
        match self.values {
            Values::Stored(..) => read_stored(slice, &self.mosaics, voxels)?,
            Values::Shifted(intercept) => {
                read_stored(slice, &self.mosaics, voxels)?;
                values::shift(voxels, intercept);
            }
            Values::Rescaled(voxel_type) => {
                values::rescale(slice, &stored_pixels(slice, &self.mosaics)?, voxel_type, voxels);
            }
        }
        Ok(())
    }
}

impl DecodeSlices for StackDecoder {
    fn decode(&self, index: usize, voxels: &mut [u8]) -> Result<()> {
        let Blend { below, weight } = self.blend(index);
        let slice = &self.slices[below];
        self.read(slice, voxels).at(slice.instance.pixels.path())?;
        if weight > 0.0 {
            let above = &self.slices[below + 1];
            let path = above.instance.pixels.path();
            let mut other = try_zeros(voxels.len()).at(path)?;
            self.read(above, &mut other).at(path)?;
            values::blend(self.values.format().voxel_type, voxels, &other, weight);
        }
        Ok(())
    }

    fn path(&self, index: usize) -> PathBuf {
        self.slices[self.blend(index).below].instance.pixels.path().to_owned()
    }
}

pub(super) fn stored_pixels(slice: &Slice, mosaics: &Mosaics) -> Result<Vec<u8>, Cause> {
    let [columns, rows] = slice.plane.size;
    let mut pixels = try_zeros(columns * rows * slice.instance.pixels.format.voxel_type.bytes())?;
    read_stored(slice, mosaics, &mut pixels)?;
    Ok(pixels)
}

fn read_stored(slice: &Slice, mosaics: &Mosaics, pixels: &mut [u8]) -> Result<(), Cause> {
    let source = &slice.instance.pixels;
    let Some([left, top]) = slice.tile else {
        return source.decode(slice.frame, pixels);
    };
    let mosaic = mosaics.entry(source.path().to_owned());
    let mut mosaic = mosaic.lock().unwrap_or_else(PoisonError::into_inner);
    if mosaic.is_empty() {
        let mut decoded = try_zeros(source.format.frame_bytes())?;
        source.decode(slice.frame, &mut decoded)?;
        *mosaic = decoded;
    }
    let pixel_bytes = source.format.voxel_type.bytes();
    let mosaic_rows = mosaic.chunks(source.format.columns * pixel_bytes).skip(top);
    for (row, mosaic_row) in pixels.chunks_mut(slice.plane.size[0] * pixel_bytes).zip(mosaic_rows) {
        row.copy_from_slice(&mosaic_row[left * pixel_bytes..][..row.len()]);
    }
    Ok(())
}

/// Empty until a thread has decoded it.
type Mosaic = Arc<Mutex<Vec<u8>>>;

/// The mosaics in use, so that each is decoded once and not for every tile.
#[derive(Default)]
pub(super) struct Mosaics(Mutex<VecDeque<(PathBuf, Mosaic)>>);

impl Mosaics {
    fn entry(&self, path: PathBuf) -> Mosaic {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent.iter().position(|(known, _)| *known == path);
        let entry = known.and_then(|index| recent.remove(index));
        let (path, mosaic) = entry.unwrap_or((path, Mosaic::default()));
        recent.truncate(rayon::current_num_threads());
        recent.push_front((path, mosaic.clone()));
        mosaic
    }
}
