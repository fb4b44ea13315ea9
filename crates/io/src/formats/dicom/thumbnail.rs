//! A small picture of a slice, to know its series by.

use voxcarve_volume::{VoxelType, try_with_capacity};

use super::decoder::{Mosaics, stored_pixels};
use super::series::Slice;
use super::values::little_endian;
use crate::Thumbnail;

/// The share of the pixels that may be black, and as many white, so that metal does not dim the rest.
const CLIPPED_SHARE: f64 = 0.01;

/// The padding around a CT's circle lies far below this.
const AIR_HU: f64 = -1000.0;

/// `None` if the slice cannot be decoded.
pub(crate) fn thumbnail(slice: &Slice, edge: usize) -> Option<Thumbnail> {
    let [columns, rows] = slice.plane.size;
    let pixel_mm = slice.plane.pixel_mm.unwrap_or([1.0; 2]);
    let extent_mm = [columns as f64 * pixel_mm[0], rows as f64 * pixel_mm[1]];
    let scale = edge as f64 / extent_mm[0].max(extent_mm[1]);
    let size = extent_mm.map(|mm| ((mm * scale).round() as usize).max(1));
    let mut means = shrink(&values(slice)?, slice.plane.size, size);
    if slice.instance.is_inverted {
        means.iter_mut().for_each(|mean| *mean = -*mean);
    }
    let mut sorted = means.clone();
    sorted.sort_by(f32::total_cmp);
    let clipped = (sorted.len() as f64 * CLIPPED_SHARE) as usize;
    let [black, white] = [sorted[clipped], sorted[sorted.len() - 1 - clipped]];
    let grey = |mean: &f32| (255.0 * (mean - black) / (white - black)).round() as u8;
    Some(Thumbnail { size, pixels: means.iter().map(grey).collect() })
}

/// The rescaled value of each pixel. A colour pixel gives its green.
fn values(slice: &Slice) -> Option<Vec<f32>> {
    let stored = stored_pixels(slice, &Mosaics::default()).ok()?;
    let mut values = try_with_capacity(slice.plane.size.iter().product()).ok()?;
    let voxel_type = slice.instance.pixels.format.voxel_type;
    if voxel_type == VoxelType::Rgb {
        values.extend(stored.chunks(3).map(|pixel| f32::from(pixel[1])));
        return Some(values);
    }
    let is_ct = slice.instance.series.modality == "CT";
    let least = if is_ct { AIR_HU } else { f64::NEG_INFINITY };
    little_endian(voxel_type).for_each_number(&stored, |stored| {
        let value = slice.rescale.value(stored);
        values.push(if value.is_nan() { 0.0 } else { value.max(least) as f32 });
    });
    Some(values)
}

/// Each new pixel is the mean of the old ones that it covers.
fn shrink(values: &[f32], old_size: [usize; 2], size: [usize; 2]) -> Vec<f32> {
    let covered = |axis: usize, index: usize| {
        let start = index * old_size[axis] / size[axis];
        start..((index + 1) * old_size[axis] / size[axis]).max(start + 1)
    };
    let mean = |index: usize| {
        let [columns, rows] = [covered(0, index % size[0]), covered(1, index / size[0])];
        let count = columns.len() * rows.len();
        let pixels = rows.flat_map(|row| &values[row * old_size[0]..][columns.clone()]);
        pixels.sum::<f32>() / count as f32
    };
    (0..size[0] * size[1]).map(mean).collect()
}
