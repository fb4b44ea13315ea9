//! Reads the stack that was chosen.

use std::collections::BTreeSet;
use std::path::Path;

use crc32fast::Hasher;
use dicom_dictionary_std::tags;

use super::arrangement::Arrangement;
use super::decoder::{Mosaics, StackDecoder};
use super::series::{Slice, Stack, Timing};
use super::values::Values;
use super::{DicomFile, DicomHeader, SourceSlice};
use crate::error::{At, Result};
use crate::formats::slices::SliceQueue;
use crate::formats::{FinishedFile, VoxelReader};
use crate::layout::Layout;
use crate::{FieldValue, Header, HeaderField, Metadata, ReadOptions};

pub(super) struct StackReader {
    layout: Layout,
    header: DicomHeader,
    options_taken: ReadOptions,
    queue: SliceQueue<StackDecoder>,
}

impl StackReader {
    /// `series` is the stack's number among those of `path`.
    pub fn new(stack: &Stack, series: usize, options: ReadOptions, path: &Path) -> Result<Self> {
        if let Some(problem) = &stack.problem {
            return problem.refuse(path);
        }
        let arrangement = Arrangement::of(stack, options).at(path)?;
        let values = Values::of(&arrangement.slices);
        let Arrangement { grid, frame_count, .. } = arrangement;
        let mut shape = grid.dims().to_vec();
        shape.extend((frame_count > 1).then_some(frame_count));
        let layout = Layout::new(shape, values.format(), grid)
            .with_scaling(values.scaling())
            .with_time_step_s(Timing::step_s(&arrangement.slices));
        layout.check_frame_count().at(path)?;
        let header = header(stack, &arrangement, &layout)?;
        let options_taken = ReadOptions {
            series: Some(series),
            series_key: Some(stack.key()),
            voxel_size_mm: arrangement.voxel_size_mm,
            resample_slices: header.is_resampled,
        };
        let Arrangement { slices, blends, .. } = arrangement;
        let decoder =
            StackDecoder { slices, frame_count, blends, values, mosaics: Mosaics::default() };
        let depth = grid.dims()[2];
        let queue = SliceQueue::new(decoder, depth * frame_count, layout.frame_bytes() / depth);
        Ok(Self { layout, header, options_taken, queue })
    }
}

fn header(stack: &Stack, arrangement: &Arrangement, layout: &Layout) -> Result<DicomHeader> {
    let slices = &arrangement.slices;
    let mut data_set = DicomFile::open(slices[0].instance.pixels.path())?.data_set;
    data_set.remove(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE);
    let of_files = BTreeSet::from_iter(slices.iter().flat_map(|slice| &slice.instance.notes));
    let mut notes = [&stack.notes[..], &arrangement.notes].concat();
    notes.extend(of_files.into_iter().map(|&note| note.to_owned()));
    let first = slices[0].rescale;
    if first.slope == 0.0 && slices.iter().all(|slice| slice.rescale == first) {
        notes.push("its rescale slope is 0, so 1 is used".to_owned());
    }
    let mut metadata = Metadata::of_layout("DICOM", layout);
    let field = |name, value| HeaderField { name, value };
    metadata.fields = vec![
        field("series_number", stack.name.number.map_or(FieldValue::Absent, FieldValue::Integer)),
        field("files", FieldValue::Integer(stack.file_count() as i64)),
    ];
    Ok(DicomHeader {
        data_set,
        slices: slices.iter().map(source_of).collect(),
        is_resampled: arrangement.blends.is_some(),
        is_mosaic: slices.iter().any(|slice| slice.tile.is_some()),
        metadata,
        notes,
        lacks_spacing: arrangement.lacks_spacing,
    })
}

fn source_of(slice: &Slice) -> SourceSlice {
    let instance = &slice.instance;
    SourceSlice {
        sop_class_uid: instance.sop_class_uid.clone(),
        sop_instance_uid: instance.sop_instance_uid.clone(),
        frame_number: instance.numbers_frames.then_some(slice.frame + 1),
        position_lps_mm: slice.plane.position_mm.map(Into::into),
    }
}

impl VoxelReader for StackReader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn options_taken(&self) -> ReadOptions {
        self.options_taken
    }

    fn is_parallel(&self) -> bool {
        true
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.queue.read(buffer)
    }

    /// The checksum covers what was read and where it lies, and nothing of the files' names.
    fn finish(self: Box<Self>, mut crc: Hasher) -> Result<FinishedFile> {
        let Layout { shape, grid, scaling, .. } = &self.layout;
        let lengths = shape.iter().map(|&length| length as f64);
        let affine = grid.world_from_voxel().iter().copied();
        for number in lengths.chain(affine).chain([scaling.slope, scaling.intercept]) {
            crc.update(&number.to_le_bytes());
        }
        let header = Header::with_original(self.layout, self.header);
        Ok(FinishedFile { header, checksum: crc.finalize() })
    }
}
