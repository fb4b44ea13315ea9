//! Siemens' mosaics, in which one image holds a volume's slices as tiles, row by row.

use nalgebra::Vector3;

use super::super::DataSet;
use super::super::file::{decimal_number, private_tags};
use super::{Plane, Slice};
use crate::error::Cause;

const MAX_TILES: f64 = 4096.0;

pub(super) fn tiles(whole: &Slice, data_set: &DataSet) -> Result<Vec<Slice>, Cause> {
    unpack(whole, data_set).ok_or_else(|| {
        let cause = "it is a Siemens mosaic that does not say how its slices lie, as when its \
                     private header has been removed; convert it with dcm2niix";
        Cause::Unsupported(cause.to_owned())
    })
}

fn unpack(whole: &Slice, data_set: &DataSet) -> Option<Vec<Slice>> {
    let headers = [private_tags::SIEMENS_IMAGE_HEADER, private_tags::SIEMENS_MOVED_IMAGE_HEADER];
    let field = |name| headers.iter().find_map(|&tag| csa_numbers(data_set.bytes(tag)?, name));
    let count = *field("NumberOfImagesInMosaic")?.first()?;
    let stated_normal = Vector3::from_column_slice(field("SliceNormalVector")?.get(..3)?);
    let plane = whole.plane;
    let alignment = stated_normal.dot(&plane.normal());
    if !((1.0..=MAX_TILES).contains(&count) && alignment.abs() > 0.9) {
        return None;
    }
    let across = count.sqrt().ceil() as usize;
    if plane.size.iter().any(|length| length % across != 0) {
        return None;
    }
    let size = plane.size.map(|length| length / across);
    // The stated position is that of an image as large as the mosaic, centred on the first slice.
    let mut origin_mm = plane.position_mm?;
    for (axis, tile_length) in size.into_iter().enumerate() {
        let margin = (plane.size[axis] - tile_length) as f64 / 2.0;
        origin_mm += plane.orientation?[axis] * plane.pixel_mm?[axis] * margin;
    }
    let step_mm = plane.normal() * plane.stated_step_mm()?.abs() * alignment.signum();
    let tile = |index: usize| {
        let mut slice = whole.clone();
        slice.tile = Some([index % across * size[0], index / across * size[1]]);
        slice.plane =
            Plane { size, position_mm: Some(origin_mm + step_mm * index as f64), ..plane };
        slice
    };
    Some((0..count as usize).map(tile).collect())
}

/// The numbers of a field in a CSA header of the second kind.
fn csa_numbers(header: &[u8], wanted: &str) -> Option<Vec<f64>> {
    let number_at =
        |bytes: &[u8], at| u32::from_le_bytes(std::array::from_fn(|byte| bytes[at + byte]));
    let mut rest = header.strip_prefix(b"SV10")?.get(12..)?;
    loop {
        // A name of 64 bytes, then the multiplicity, two types, the count of items and a constant.
        let field = rest.split_off(..84)?;
        let mut values = Vec::new();
        for _ in 0..number_at(field, 76) {
            let length = number_at(rest.split_off(..16)?, 4) as usize;
            values.push(rest.split_off(..length.next_multiple_of(4))?);
        }
        if until_zero(&field[..64]) == wanted.as_bytes() {
            return Some(values.into_iter().map(until_zero).map(decimal_number).collect());
        }
    }
}

fn until_zero(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}
