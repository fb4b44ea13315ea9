//! The frames of a SEG: one for each slice on which a segment has voxels.

use std::collections::BTreeSet;

use dicom_dictionary_std::tags;
use rayon::prelude::*;

use super::item::Item;
use super::segment_items::Numbered;
use super::series::Series;
use crate::formats::segmentation::Segmentation;

pub(super) struct Frame<'a> {
    segment: &'a Numbered<'a>,
    slice: usize,
    /// The slice of the segment's layer.
    codes: &'a [u16],
}

/// By segment and then by slice. A segment with no voxels has an empty frame, as readers expect one.
pub(super) fn frames_of<'a>(
    segmentation: &'a Segmentation,
    segments: &'a [Numbered],
) -> Vec<Frame<'a>> {
    let [columns, rows, _] = segmentation.scan.grid().dims();
    let codes_in = |slice: &[u16]| BTreeSet::from_iter(slice.chunk_by(u16::eq).map(|run| run[0]));
    let by_slice = |codes: &[u16]| codes.par_chunks(columns * rows).map(codes_in).collect();
    let present: Vec<Vec<_>> = segmentation.layers.iter().map(|it| by_slice(it.codes)).collect();
    let mut frames = Vec::new();
    for segment in segments {
        let present = &present[segment.layer];
        let has_it = |&slice: &usize| present[slice].contains(&segment.label.code);
        let mut slices = Vec::from_iter((0..present.len()).filter(has_it));
        if slices.is_empty() {
            slices.push(present.iter().position(|codes| codes.last() > Some(&0)).unwrap_or(0));
        }
        for slice in slices {
            let codes = &segmentation.layers[segment.layer].codes[slice * columns * rows..];
            frames.push(Frame { segment, slice, codes: &codes[..columns * rows] });
        }
    }
    frames
}

/// The items of `PerFrameFunctionalGroupsSequence`.
pub(super) fn functional_groups(frames: &[Frame], series: &Series) -> impl Iterator<Item = Item> {
    let slices = Vec::from_iter(BTreeSet::from_iter(frames.iter().map(|frame| frame.slice)));
    frames.iter().map(move |frame| {
        let number = frame.segment.number;
        let position = slices.partition_point(|&slice| slice <= frame.slice);
        let indices = [number.into(), position as u32];
        let content = Item::default().longs(tags::DIMENSION_INDEX_VALUES, &indices);
        let segment = Item::default().shorts(tags::REFERENCED_SEGMENT_NUMBER, &[number]);
        series
            .slice_groups(frame.slice)
            .item(tags::FRAME_CONTENT_SEQUENCE, content)
            .item(tags::SEGMENT_IDENTIFICATION_SEQUENCE, segment)
    })
}

/// Packs frames into bits, lowest first. A frame goes on in the byte where the last one ended.
#[derive(Default)]
pub(super) struct BitPacker {
    /// The bits of a byte that is not yet full.
    pending: u16,
    pending_count: usize,
}

impl BitPacker {
    /// The bytes that this frame fills.
    pub fn pack(&mut self, frame: &Frame) -> Vec<u8> {
        let code = frame.segment.label.code;
        let bits_of = |codes: &[u16]| {
            codes.iter().rev().fold(0_u16, |bits, &own| bits << 1 | u16::from(own == code))
        };
        let (whole, rest) = frame.codes.as_chunks::<8>();
        let mut bytes = Vec::with_capacity(whole.len() + 1);
        for codes in whole {
            self.push(bits_of(codes), 8, &mut bytes);
        }
        self.push(bits_of(rest), rest.len(), &mut bytes);
        bytes
    }

    fn push(&mut self, bits: u16, count: usize, bytes: &mut Vec<u8>) {
        self.pending |= bits << self.pending_count;
        self.pending_count += count;
        if self.pending_count >= 8 {
            bytes.push(self.pending as u8);
            self.pending >>= 8;
            self.pending_count -= 8;
        }
    }

    /// The last bits, and zeros up to `length` bytes, which is at most 2.
    pub fn finish(self, length: usize) -> Vec<u8> {
        self.pending.to_le_bytes()[..length].to_vec()
    }
}
