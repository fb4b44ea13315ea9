//! Writes a binary SEG (PS3.3, A.51) that refers to the scan's series.

mod frames;
mod item;
mod segment_items;
mod series;

use std::io::BufWriter;

use dicom_core::VR;
use dicom_core::chrono::Local;
use dicom_dictionary_std::{tags, uids};
use uuid::Uuid;
use voxcarve_volume::Progress;

use self::frames::{BitPacker, Frame, frames_of, functional_groups};
use self::item::{Item, element_header};
use self::segment_items::{Numbered, numbered};
use self::series::Series;
use super::DicomSeg;
use super::header::SegHeader;
use super::segments::{CREATOR, CREATOR_TAG, LAYER, segment_label};
use crate::Header;
use crate::disk::atomic::stage;
use crate::disk::gzip::{Codec, PieceWriter};
use crate::error::{Cause, check_limit};
use crate::formats::segmentation::{Segmentation, WriteSegmentation};
use crate::names::ScanFiles;

/// Stands for this program in every file that it writes.
const IMPLEMENTATION_UID: &str = "2.25.221283467585224751780451910580206468136";

const UTF_8: &str = "ISO_IR 192";
const PREAMBLE: [u8; 128] = [0; 128];

/// An element's length has 32 bits, and their highest value means "not stated".
const MAX_PIXEL_BYTES: u64 = u32::MAX as u64 - 1;

/// The frames' functional groups must fit in one element too, and our own reader could not read
/// those of more frames.
const MAX_FRAMES: u64 = 1 << 17;

/// How many changed numbers a note lists.
const LISTED_NUMBERS: usize = 5;

impl WriteSegmentation for DicomSeg {
    fn check_scan(&self, scan: &Header) -> Result<(), Cause> {
        Series::of(scan).map(drop)
    }

    fn needs_scans_grid(&self) -> bool {
        true
    }

    fn losses(&self, segmentation: &Segmentation) -> Vec<String> {
        let segments = numbered(segmentation);
        let mut notes = Vec::new();
        let moved = segments.iter().filter(|own| u32::from(own.number) != own.label.number);
        let change = |own: &Numbered| format!("{} as {}", own.label.number, own.number);
        let mut changes = Vec::from_iter(moved.map(change));
        if changes.len() > LISTED_NUMBERS {
            changes.splice(LISTED_NUMBERS.., ["and so on".to_owned()]);
        }
        if !changes.is_empty() {
            notes.push(format!(
                "DICOM numbers segments from 1 without gaps, so other programs will see label {}; \
                 Voxcarve reads the labels' own numbers back",
                changes.join(", ")
            ));
        }
        if let Some(own) = segments.iter().find(|own| own.name() != own.label.name.trim()) {
            notes.push(format!(
                "DICOM limits names, so other programs will see label {} as \"{}\"",
                own.label.number,
                own.name()
            ));
        }
        notes
    }

    fn write_segmentation(
        &self,
        files: &ScanFiles,
        segmentation: &Segmentation,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let series = Series::of(segmentation.scan)?;
        let label_count = segmentation.layers.iter().map(|layer| layer.segments.len()).sum();
        if label_count == 0 {
            let problem = "a DICOM SEG must have a segment, and there is no label";
            return Err(Cause::Unsupported(problem.to_owned()));
        }
        check_limit("segments", label_count, u16::MAX.into())?;
        let segments = numbered(segmentation);
        let frames = frames_of(segmentation, &segments);
        let [columns, rows, _] = series.grid.dims();
        let pixel_bytes = (frames.len() * columns * rows).div_ceil(8).next_multiple_of(2);
        check_limit("frames", frames.len(), MAX_FRAMES)?;
        check_limit("bytes of pixels", pixel_bytes, MAX_PIXEL_BYTES)?;

        let instance_uid = new_uid();
        let data_set = data_set(segmentation, &series, &segments, &frames)
            .text(tags::SOP_INSTANCE_UID, &instance_uid);
        let mut out = PieceWriter::new(BufWriter::new(stage(&files.header)?), Codec::Raw)?;
        out.write_bytes(&file_start(&instance_uid))?;
        out.write_bytes(&data_set.encoded())?;
        out.write_bytes(&element_header(tags::PIXEL_DATA, VR::OB, pixel_bytes as u32))?;
        let mut packer = BitPacker::default();
        for (done, frame) in frames.iter().enumerate() {
            progress.report(done, frames.len())?;
            out.write_bytes(&packer.pack(frame))?;
        }
        out.write_bytes(&packer.finish(pixel_bytes - frames.len() * columns * rows / 8))?;
        progress.report(frames.len(), frames.len())?;
        let (buffered, crc) = out.finish()?;
        buffered.into_inner().map_err(|error| error.into_error())?.commit()?;
        Ok(crc.finalize())
    }
}

/// A UID that needs no registered root (PS3.5, B.2).
fn new_uid() -> String {
    format!("2.25.{}", Uuid::new_v4().as_u128())
}

/// The preamble, the magic and the meta group.
fn file_start(instance_uid: &str) -> Vec<u8> {
    let meta = Item::default()
        .bytes(tags::FILE_META_INFORMATION_VERSION, VR::OB, vec![0, 1])
        .text(tags::MEDIA_STORAGE_SOP_CLASS_UID, uids::SEGMENTATION_STORAGE)
        .text(tags::MEDIA_STORAGE_SOP_INSTANCE_UID, instance_uid)
        .text(tags::TRANSFER_SYNTAX_UID, uids::EXPLICIT_VR_LITTLE_ENDIAN)
        .text(tags::IMPLEMENTATION_CLASS_UID, IMPLEMENTATION_UID)
        .text(tags::IMPLEMENTATION_VERSION_NAME, CREATOR);
    let length = meta.encoded().len() as u32;
    let meta = meta.longs(tags::FILE_META_INFORMATION_GROUP_LENGTH, &[length]);
    [&PREAMBLE[..], b"DICM", &meta.encoded()].concat()
}

/// All that comes before the pixels.
fn data_set(
    segmentation: &Segmentation,
    series: &Series,
    segments: &[Numbered],
    frames: &[Frame],
) -> Item {
    let [columns, rows, _] = series.grid.dims();
    let layer_count = segmentation.layers.len();
    let file = with_segments(series.shared_identity(), segments);
    with_dimensions(with_origin(file, segmentation))
        .text(tags::SOP_CLASS_UID, uids::SEGMENTATION_STORAGE)
        .text(tags::MODALITY, "SEG")
        .text(tags::IMAGE_TYPE, "DERIVED\\PRIMARY")
        .text(tags::SEGMENTATION_TYPE, "BINARY")
        .text(tags::SEGMENTS_OVERLAP, if layer_count == 1 { "NO" } else { "UNDEFINED" })
        .text(CREATOR_TAG, CREATOR)
        .text(LAYER, layer_count)
        .shorts(tags::SAMPLES_PER_PIXEL, &[1])
        .text(tags::PHOTOMETRIC_INTERPRETATION, "MONOCHROME2")
        .text(tags::NUMBER_OF_FRAMES, frames.len())
        .shorts(tags::ROWS, &[rows as u16])
        .shorts(tags::COLUMNS, &[columns as u16])
        .shorts(tags::BITS_ALLOCATED, &[1])
        .shorts(tags::BITS_STORED, &[1])
        .shorts(tags::HIGH_BIT, &[0])
        .shorts(tags::PIXEL_REPRESENTATION, &[0])
        .item(tags::REFERENCED_SERIES_SEQUENCE, series.reference())
        .item(tags::SHARED_FUNCTIONAL_GROUPS_SEQUENCE, series.shared_groups())
        .sequence(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE, functional_groups(frames, series))
}

/// Segments are described in UTF-8. If the patient's name needs another character set, that stays
/// the file's, and a segment states its own.
fn with_segments(identity: Item, segments: &[Numbered]) -> Item {
    let in_utf_8 = |item: Item| match item.is_beyond_ascii {
        true => item.text(tags::SPECIFIC_CHARACTER_SET, UTF_8),
        false => item,
    };
    let items = segments.iter().map(Numbered::item);
    if identity.is_beyond_ascii {
        return identity.sequence(tags::SEGMENT_SEQUENCE, items.map(in_utf_8));
    }
    in_utf_8(identity.sequence(tags::SEGMENT_SEQUENCE, items))
}

/// Says when the file was made and by what, as a series of its own.
fn with_origin(file: Item, segmentation: &Segmentation) -> Item {
    let now = Local::now();
    let opened = segmentation.opened.and_then(|header| header.original_as::<SegHeader>());
    let description = opened.and_then(|header| header.data_set.text(tags::SERIES_DESCRIPTION));
    let description = description.filter(|text| text.is_ascii());
    let description = segment_label(description.as_deref().unwrap_or("Segmentation"));
    file.text(tags::SERIES_INSTANCE_UID, new_uid())
        .text(tags::SERIES_NUMBER, 300)
        .text(tags::SERIES_DESCRIPTION, description)
        .text(tags::SERIES_DATE, now.format("%Y%m%d"))
        .text(tags::SERIES_TIME, now.format("%H%M%S"))
        .text(tags::INSTANCE_NUMBER, 1)
        .text(tags::CONTENT_DATE, now.format("%Y%m%d"))
        .text(tags::CONTENT_TIME, now.format("%H%M%S"))
        .text(tags::CONTENT_LABEL, "SEGMENTATION")
        .text(tags::CONTENT_DESCRIPTION, "")
        .text(tags::CONTENT_CREATOR_NAME, "")
        .text(tags::MANUFACTURER, "Voxcarve")
        .text(tags::MANUFACTURER_MODEL_NAME, "Voxcarve")
        .text(tags::DEVICE_SERIAL_NUMBER, 0)
        .text(tags::SOFTWARE_VERSIONS, env!("CARGO_PKG_VERSION"))
}

/// Frames are indexed by segment and then by position.
fn with_dimensions(file: Item) -> Item {
    let organisation = Item::default().text(tags::DIMENSION_ORGANIZATION_UID, new_uid());
    let dimension = |(element, group)| {
        let dimension = organisation.clone().pointer(tags::DIMENSION_INDEX_POINTER, element);
        dimension.pointer(tags::FUNCTIONAL_GROUP_POINTER, group)
    };
    let dimensions = [
        (tags::REFERENCED_SEGMENT_NUMBER, tags::SEGMENT_IDENTIFICATION_SEQUENCE),
        (tags::IMAGE_POSITION_PATIENT, tags::PLANE_POSITION_SEQUENCE),
    ];
    file.sequence(tags::DIMENSION_INDEX_SEQUENCE, dimensions.map(dimension))
        .item(tags::DIMENSION_ORGANIZATION_SEQUENCE, organisation)
}
