//! Writes label layers as a segmentation, under the header that they were opened with if any.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use voxcarve_volume::{ByteOrder, Progress, VoxelFormat, VoxelType, thread_pool, try_zeros};

use super::header::{SegHeader, widen_extents};
use super::segments::{self, FreeIds, StoredSegment};
use super::{SegNrrd, keys};
use crate::disk::data::Voxels;
use crate::error::Cause;
use crate::formats::FormatHeader;
use crate::formats::nrrd::NrrdHeader;
use crate::formats::segmentation::{LayerToWrite, Segmentation, WriteSegmentation};
use crate::layout::Layout;
use crate::names::ScanFiles;

/// The types that labels are given, narrowest first.
const TYPES: [VoxelType; 4] = [VoxelType::U8, VoxelType::U16, VoxelType::I32, VoxelType::U32];

impl WriteSegmentation for SegNrrd {
    fn losses(&self, segmentation: &Segmentation) -> Vec<String> {
        let most = greatest_label(VoxelType::I32);
        let loss = || format!("Slicer cannot read its labels whose numbers are over {most}");
        Vec::from_iter((greatest_number(&segmentation.layers) > most).then(loss))
    }

    fn write_segmentation(
        &self,
        files: &ScanFiles,
        segmentation: &Segmentation,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let layers = &segmentation.layers;
        let opened = starting_header(segmentation);
        let mut nrrd = opened.nrrd.with_layers(layers.len().max(1));
        let greatest = greatest_number(layers);
        let holds = |voxel_type: &VoxelType| greatest <= greatest_label(*voxel_type);
        if !holds(&nrrd.layout.format.voxel_type) {
            let voxel_type = TYPES.into_iter().find(holds).unwrap_or(VoxelType::U32);
            nrrd = nrrd.with_type(&nrrd.layout.retyped(voxel_type));
        }
        let voxels = voxels_of(layers, &nrrd.layout)?;

        let old_segments = segments::read(&nrrd.lines);
        let old_count = old_segments.len();
        if old_count == 0 && !keys::has_any(&nrrd.lines) {
            let unit_mm = nrrd.placement().unit_mm;
            keys::add(&mut nrrd.lines, segmentation.scan.grid(), unit_mm);
        }
        let mut ids = FreeIds::besides(&old_segments);
        let (mut segments, described) = kept_segments(&opened, old_segments, layers);
        let kept_count = segments.len();
        for (index, layer) in layers.iter().enumerate() {
            for new in layer.segments.iter().filter(|it| !described.contains(&(index, it.number))) {
                let mut segment =
                    StoredSegment::new(ids.take(segments.len() + 1), index, new.number);
                segment.set_label(&new.name, new.rgb);
                segments.push(segment);
            }
        }
        let has_same_segments = kept_count == old_count && segments.len() == old_count;
        if !has_same_segments || opened.voxels_crc != Some(crc32fast::hash(&voxels)) {
            widen_extents(&mut segments, &nrrd.layout, &voxels);
        }
        segments::write(&mut nrrd.lines, segments);
        nrrd.write(&files.header, Voxels::InMemory(voxels), progress)
    }
}

/// The opened file's header if it is NRRD, and otherwise one with the geometry alone.
fn starting_header(segmentation: &Segmentation) -> SegHeader {
    if let Some(opened) = segmentation.opened.and_then(|opened| opened.original_as::<SegHeader>()) {
        return opened.clone();
    }
    let nrrd = match segmentation.opened.and_then(|opened| opened.original_as::<NrrdHeader>()) {
        Some(opened) => opened.clone(),
        None => {
            let labels = segmentation.opened.unwrap_or(segmentation.scan).for_labels(VoxelType::U8);
            labels.original_as().cloned().unwrap_or_else(|| NrrdHeader::new(labels.layout()))
        }
    };
    SegHeader { nrrd, voxels_crc: None }
}

/// The opened segments that have not been deleted, with their present layers, names and colours,
/// and the layer and the number of each.
fn kept_segments(
    opened: &SegHeader,
    mut segments: Vec<StoredSegment>,
    layers: &[LayerToWrite],
) -> (Vec<StoredSegment>, BTreeSet<(usize, u32)>) {
    let mut present = BTreeMap::new();
    for (index, layer) in layers.iter().enumerate() {
        let Some(opened_layer) = layer.opened_layer else { continue };
        for segment in &layer.segments {
            present.entry((opened_layer, segment.number)).or_insert((index, segment));
        }
    }
    let mut described = BTreeSet::new();
    segments.retain_mut(|segment| {
        let Some(place) = opened.place_of(segment) else {
            // This segment was never listed, so the user cannot have deleted it. It stays, unless
            // it would now describe voxels of a layer that was added.
            let is_in_new_layer = |layer| layer < layers.len() && segment.number().is_some();
            return !segment.layer.is_some_and(is_in_new_layer);
        };
        let Some(&(layer, now)) = present.get(&place) else { return false };
        segment.layer = Some(layer);
        if described.insert((layer, now.number)) {
            segment.set_label(&now.name, now.rgb);
        }
        true
    });
    (segments, described)
}

fn greatest_number(layers: &[LayerToWrite]) -> u32 {
    let segments = layers.iter().flat_map(|layer| &layer.segments);
    segments.map(|segment| segment.number).max().unwrap_or_default()
}

/// The greatest number up to which a type holds every whole number exactly.
fn greatest_label(voxel_type: VoxelType) -> u32 {
    match voxel_type {
        VoxelType::I8 => i8::MAX as u32,
        VoxelType::U8 => u8::MAX.into(),
        VoxelType::I16 => i16::MAX as u32,
        VoxelType::U16 => u16::MAX.into(),
        VoxelType::F32 => 1 << f32::MANTISSA_DIGITS,
        VoxelType::I32 => i32::MAX as u32,
        VoxelType::U32 | VoxelType::I64 | VoxelType::U64 | VoxelType::F64 => u32::MAX,
        _ => 0,
    }
}

/// The layers' numbers, as the layout describes them.
fn voxels_of(layers: &[LayerToWrite], layout: &Layout) -> Result<Vec<u8>, Cause> {
    const VOXELS_PER_TASK: usize = 1 << 18;
    let pool = thread_pool().map_err(std::io::Error::other)?;
    let size = layout.bytes_per_voxel();
    let mut voxels = try_zeros(layout.total_bytes())?;
    for (index, (layer, frame)) in
        layers.iter().zip(voxels.chunks_mut(layout.frame_bytes())).enumerate()
    {
        if layer.codes.len() != layout.grid.voxel_count() {
            return Err(Cause::MismatchedFrame(index));
        }
        let mut by_code = vec![[0; 8]; 1 << u16::BITS];
        for segment in &layer.segments {
            by_code[usize::from(segment.code)] = stored_number(segment.number, layout.format);
        }
        let fill = |(voxels, codes): (&mut [u8], &[u16])| {
            for (voxel, &code) in voxels.chunks_exact_mut(size).zip(codes) {
                if code != 0 {
                    voxel.copy_from_slice(&by_code[usize::from(code)][..size]);
                }
            }
        };
        let parts = frame.par_chunks_mut(VOXELS_PER_TASK * size);
        pool.install(|| parts.zip(layer.codes.par_chunks(VOXELS_PER_TASK)).for_each(fill));
    }
    Ok(voxels)
}

/// A number as a voxel, followed by zeros.
fn stored_number(number: u32, format: VoxelFormat) -> [u8; 8] {
    let bits = match format.voxel_type {
        VoxelType::F32 => (number as f32).to_bits().into(),
        VoxelType::F64 => f64::from(number).to_bits(),
        _ => number.into(),
    };
    let mut bytes = u64::to_le_bytes(bits);
    if format.byte_order == ByteOrder::Big {
        bytes[..format.voxel_type.bytes()].reverse();
    }
    bytes
}
