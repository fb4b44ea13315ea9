//! Converts between labels and a file's voxels, which may have any type and scaling.
//!
//! This works on stored bytes, since the texels of wide integers are floats, which round them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use voxcarve_volume::{
    ByteOrder, OutOfMemory, Scaling, VoxelFormat, VoxelType, try_copy, try_zeros,
};

use super::numbers::LabelNumbers;
use super::rounding::{NOISE, VOXELS_PER_TASK};
use super::wide::round_to_numbered_labels;
use crate::Scan;
use crate::error::Cause;
use crate::layout::Layout;

/// The labels of one frame in the file's own order, and what their codes stand for.
pub(super) fn read_labels(file: &Scan, frame: usize) -> Result<(Vec<u16>, LabelNumbers), Cause> {
    let layout = file.header().layout();
    let voxels = &file.stored_voxels()[frame * layout.frame_bytes()..][..layout.frame_bytes()];
    let mut codes = try_zeros(file.grid().voxel_count())?;
    let numbers = round_to_numbered_labels(layout.format, layout.scaling, voxels, &mut codes)?;
    Ok((codes, numbers))
}

/// The voxels of a file of one frame, changed where `new` differs from `old`. `None` if its type
/// cannot hold one of those labels.
pub(super) fn patched_voxels(
    file: &Scan,
    old: &[u16],
    new: &[u16],
    numbers: &LabelNumbers,
) -> Result<Option<Vec<u8>>, OutOfMemory> {
    let layout = file.header().layout();
    let size = layout.bytes_per_voxel();
    let is_whole =
        layout.format.voxel_type.encoding().is_integer() && layout.scaling == Scaling::IDENTITY;
    let examples = if is_whole { BTreeMap::new() } else { first_offsets(old) };
    let voxel_of = |code: u16| {
        let number = numbers.number(code);
        let example = examples.get(&code).map(|at| &file.stored_voxels()[at * size..][..size]);
        // New voxels of a rescaled label must get its value, or the file would no longer round
        // unambiguously.
        let is_rescaled =
            |voxel: &&[u8]| (value_of(layout, voxel) - f64::from(number)).abs() > NOISE;
        example.filter(is_rescaled).map(Vec::from).or_else(|| exact_voxel(layout, number))
    };
    let mut voxels = try_copy(file.stored_voxels())?;
    let labels = old.par_chunks(VOXELS_PER_TASK).zip(new.par_chunks(VOXELS_PER_TASK));
    let parts = voxels.par_chunks_mut(VOXELS_PER_TASK * size).zip(labels);
    let patched = parts.filter(|(_, (old, new))| old != new).try_for_each(|(part, (old, new))| {
        let mut known = BTreeMap::new();
        for (voxel, (old, &new)) in part.chunks_exact_mut(size).zip(old.iter().zip(new)) {
            if *old != new {
                voxel.copy_from_slice(known.entry(new).or_insert_with(|| voxel_of(new)).as_ref()?);
            }
        }
        Some(())
    });
    Ok(patched.map(|()| voxels))
}

/// Where each code first occurs.
fn first_offsets(codes: &[u16]) -> BTreeMap<u16, usize> {
    let in_part = |(part, codes): (usize, &[u16])| {
        let mut found = BTreeMap::new();
        let mut offset = part * VOXELS_PER_TASK;
        for run in codes.chunk_by(u16::eq) {
            found.entry(run[0]).or_insert(offset);
            offset += run.len();
        }
        found
    };
    let parts = codes.par_chunks(VOXELS_PER_TASK).enumerate().map(in_part);
    parts.reduce(BTreeMap::new, |earlier, mut later| {
        later.extend(earlier);
        later
    })
}

fn value_of(layout: &Layout, voxel: &[u8]) -> f64 {
    layout.scaling.value(layout.format.number_at(voxel, 0))
}

/// The voxel whose value is exactly this number, if there is one.
fn exact_voxel(layout: &Layout, number: u32) -> Option<Vec<u8>> {
    let stored = layout.scaling.stored(number.into());
    let VoxelFormat { voxel_type, byte_order } = layout.format;
    let mut voxel = match voxel_type {
        VoxelType::F32 => (stored as f32).to_le_bytes().to_vec(),
        VoxelType::F64 => stored.to_le_bytes().to_vec(),
        // What does not fit is cut short, and then has another value.
        _ => (stored.round() as i64).to_le_bytes().get(..voxel_type.bytes())?.to_vec(),
    };
    if byte_order == ByteOrder::Big {
        voxel.reverse();
    }
    (value_of(layout, &voxel) == f64::from(number)).then_some(voxel)
}

/// The first of uint8, uint16 and uint32 that holds all of these labels.
pub(super) fn narrowest_type(codes: &[u16], numbers: &LabelNumbers) -> VoxelType {
    let numbers = every_number(numbers);
    match codes.par_iter().map(|&code| numbers[usize::from(code)]).max().unwrap_or(0) {
        0..=0xff => VoxelType::U8,
        0x100..=0xffff => VoxelType::U16,
        _ => VoxelType::U32,
    }
}

/// The labels as unscaled voxels of the [narrowest type](narrowest_type).
pub(super) fn new_voxels(
    format: VoxelFormat,
    codes: &[u16],
    numbers: &LabelNumbers,
) -> Result<Vec<u8>, OutOfMemory> {
    let numbers = every_number(numbers);
    let mut voxels = try_zeros(codes.len() * format.voxel_type.bytes())?;
    match format.voxel_type {
        VoxelType::U8 => fill::<1>(&mut voxels, codes, &numbers),
        VoxelType::U16 => fill::<2>(&mut voxels, codes, &numbers),
        _ => fill::<4>(&mut voxels, codes, &numbers),
    }
    VoxelFormat { byte_order: ByteOrder::Little, ..format }.reorder(&mut voxels, format.byte_order);
    Ok(voxels)
}

fn fill<const BYTES: usize>(voxels: &mut [u8], codes: &[u16], numbers: &[u32]) {
    let voxels = voxels.as_chunks_mut::<BYTES>().0;
    voxels.par_iter_mut().zip(codes).for_each(|(voxel, &code)| {
        voxel.copy_from_slice(&numbers[usize::from(code)].to_le_bytes()[..BYTES]);
    });
}

fn every_number(numbers: &LabelNumbers) -> Vec<u32> {
    (0..=u16::MAX).map(|code| numbers.number(code)).collect()
}
