//! Paints segments into label layers: each into the first in which it overlaps no other.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use voxcarve_volume::{Progress, VoxelType, try_zeros};

use super::super::segments::{Place, SavedLayers};
use super::masks::{Kind, Masks, Run};
use crate::error::{Cause, check_limit};
use crate::formats::Opening;
use crate::formats::dicom::DataSet;

const MAX_LAYERS: usize = 1024;

/// Empty frames are left out, so a few frames that claim to lie far apart could ask for any amount
/// of memory. So a file may have this many voxels, or `VOXELS_PER_STORED_PIXEL` for each pixel that
/// it stores if that is more.
const LEAST_VOXEL_LIMIT: usize = 1 << 28;
const VOXELS_PER_STORED_PIXEL: usize = 1024;

const FRAMES_PER_BATCH: usize = 64;

pub(super) struct Layers {
    pub voxel_type: VoxelType,
    /// Each layer's labels, little-endian. There is at least one layer.
    pub voxels: Vec<Vec<u8>>,
    /// By `SegmentNumber`.
    pub places: BTreeMap<u16, Place>,
}

impl Layers {
    pub fn paint(
        file: &DataSet,
        segments: &BTreeMap<u16, &DataSet>,
        masks: &Masks,
        opening: &Opening,
    ) -> Result<Self, Cause> {
        let format = &masks.pixels.format;
        let stored_pixels = format.pixel_count() * format.frame_count;
        let scan_voxels = opening.scan.map_or(0, |scan| scan.grid().voxel_count());
        let limit = stored_pixels.saturating_mul(VOXELS_PER_STORED_PIXEL).max(LEAST_VOXEL_LIMIT);
        let is_scans = masks.grid().voxel_count() == scan_voxels;
        let painter = Painter {
            masks,
            voxel_limit: if is_scans { usize::MAX } else { limit },
            progress: opening.progress,
        };
        if masks.kind == Kind::LabelMap {
            return painter.label_map(segments.keys().copied());
        }
        if segments.contains_key(&0) {
            return Err(Cause::Header("a segment has the number 0".to_owned()));
        }
        let frames = masks.frames_by_segment(segments.keys().copied())?;
        let saved = SavedLayers::of(file, segments);
        let as_saved = saved.map(|saved| painter.as_saved(&frames, saved)).transpose()?.flatten();
        as_saved.map_or_else(|| painter.first_fit(&frames), Ok)
    }

    fn new(highest_label: Option<u32>) -> Self {
        let voxel_type = match highest_label.unwrap_or(0) {
            ..=0xff => VoxelType::U8,
            0x100..=0xffff => VoxelType::U16,
            _ => VoxelType::U32,
        };
        Self { voxel_type, voxels: Vec::new(), places: BTreeMap::new() }
    }

    fn bytes_of(&self, run: &Run) -> Range<usize> {
        run.voxels.start * self.voxel_type.bytes()..run.voxels.end * self.voxel_type.bytes()
    }

    fn is_free(&self, layer: usize, runs: &[Run]) -> bool {
        runs.iter().all(|run| self.voxels[layer][self.bytes_of(run)].iter().all(|&byte| byte == 0))
    }

    fn fill(&mut self, Place { layer, label }: Place, run: &Run) {
        let range = self.bytes_of(run);
        let bytes = &mut self.voxels[layer][range];
        match self.voxel_type {
            VoxelType::U8 => bytes.fill(label as u8),
            VoxelType::U16 => bytes.as_chunks_mut().0.fill((label as u16).to_le_bytes()),
            _ => bytes.as_chunks_mut().0.fill(label.to_le_bytes()),
        }
    }

    fn add_segment(&mut self, number: u16, place: Place, runs: &[Run]) {
        runs.iter().for_each(|run| self.fill(place, run));
        self.places.insert(number, place);
    }
}

struct Painter<'a> {
    masks: &'a Masks<'a>,
    /// The most voxels that all the layers together may have.
    voxel_limit: usize,
    progress: &'a Progress,
}

impl Painter<'_> {
    fn first_fit(&self, frames: &BTreeMap<u16, Vec<usize>>) -> Result<Layers, Cause> {
        let mut layers = Layers::new(frames.keys().max().map(|&number| number.into()));
        self.grow(&mut layers, 1)?;
        for (&number, frames) in frames {
            let runs = self.runs(frames)?;
            let count = layers.voxels.len();
            let layer = (0..count).find(|&layer| layers.is_free(layer, &runs)).unwrap_or(count);
            self.grow(&mut layers, layer + 1)?;
            layers.add_segment(number, Place { layer, label: number.into() }, &runs);
        }
        Ok(layers)
    }

    /// `None` if another program has since made the segments of one layer overlap.
    fn as_saved(
        &self,
        frames: &BTreeMap<u16, Vec<usize>>,
        saved: SavedLayers,
    ) -> Result<Option<Layers>, Cause> {
        let mut layers = Layers::new(saved.places.values().map(|place| place.label).max());
        self.grow(&mut layers, saved.count.max(1))?;
        for (number, place) in saved.places {
            let runs = self.runs(&frames[&number])?;
            if !layers.is_free(place.layer, &runs) {
                return Ok(None);
            }
            layers.add_segment(number, place, &runs);
        }
        Ok(Some(layers))
    }

    fn label_map(&self, numbers: impl Iterator<Item = u16>) -> Result<Layers, Cause> {
        let format = &self.masks.pixels.format;
        let place = |number: u16| Place { layer: 0, label: number.into() };
        let places = numbers.filter(|&number| number > 0).map(|it| (it, place(it))).collect();
        let mut layers = Layers { voxel_type: format.voxel_type, voxels: Vec::new(), places };
        self.grow(&mut layers, 1)?;
        for frames in Vec::from_iter(0..format.frame_count).chunks(FRAMES_PER_BATCH) {
            self.runs(frames)?.iter().for_each(|run| layers.fill(place(run.value), run));
        }
        Ok(layers)
    }

    fn runs(&self, frames: &[usize]) -> Result<Vec<Run>, Cause> {
        let runs_of = |&frame: &usize| {
            self.progress.check()?;
            self.masks.runs(frame)
        };
        let runs: Vec<_> = frames.par_iter().map(runs_of).collect::<Result<_, Cause>>()?;
        Ok(runs.into_iter().flatten().collect())
    }

    /// Adds empty layers until there are `count`.
    fn grow(&self, layers: &mut Layers, count: usize) -> Result<(), Cause> {
        let voxel_count = self.masks.grid().voxel_count();
        check_limit("layers", count, MAX_LAYERS as u64)?;
        if count * voxel_count > self.voxel_limit {
            let [x, y, z] = self.masks.grid().dims();
            return Err(Cause::Unsupported(format!(
                "its few frames would take {count} x {x} x {y} x {z} voxels; open it as the labels \
                 of the series that it was made for"
            )));
        }
        while layers.voxels.len() < count {
            layers.voxels.push(try_zeros(voxel_count * layers.voxel_type.bytes())?);
        }
        Ok(())
    }
}
