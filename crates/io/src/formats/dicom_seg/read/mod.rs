//! Reads a SEG as a scan whose frames are label layers.
//!
//! How many layers there are is known only once every frame is decoded, so opening does all the work.

mod layers;
mod masks;
mod on_scan;
mod own_grid;
mod planes;

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crc32fast::Hasher;
use dicom_dictionary_std::tags;
use voxcarve_volume::{ByteOrder, VoxelFormat};

use self::layers::Layers;
use self::masks::Masks;
use self::planes::Planes;
use super::header::SegHeader;
use super::segments;
use crate::error::{Cause, Result};
use crate::formats::dicom::{DataSet, DicomFile, DicomHeader};
use crate::formats::segmentation::SegmentLayer;
use crate::formats::{FinishedFile, Opening, VoxelReader};
use crate::layout::Layout;
use crate::{FieldValue, Header, HeaderField, Metadata};

pub(super) struct SegReader {
    layout: Layout,
    header: SegHeader,
    checksum: u32,
    /// The voxels that are still to be handed over, layer by layer.
    layers: VecDeque<io::Cursor<Vec<u8>>>,
}

impl SegReader {
    pub fn open(mut file: DicomFile, opening: &Opening) -> Result<Self, Cause> {
        let pixels = file.pixels()?;
        let segments = segments::by_number(&file.data_set)?;
        let planes = Planes::of(&file.data_set, &pixels.format);
        let on_scan = opening.scan.and_then(|scan| on_scan::place(&planes, scan));
        let placed = on_scan.map_or_else(|| own_grid::place(&planes), Ok)?;
        let masks = Masks::new(&file.data_set, &pixels, &placed)?;
        let Layers { voxel_type, voxels, places } =
            Layers::paint(&file.data_set, &segments, &masks, opening)?;

        let mut shape = placed.grid.dims().to_vec();
        shape.extend((voxels.len() > 1).then_some(voxels.len()));
        let format = VoxelFormat { voxel_type, byte_order: ByteOrder::Little };
        let layout = Layout::new(shape, format, placed.grid);
        let mut layers = vec![SegmentLayer::new(); voxels.len()];
        for (number, place) in &places {
            layers[place.layer].insert(place.label, segments::described(segments[number]));
        }
        let count =
            HeaderField { name: "segments", value: FieldValue::Integer(places.len() as i64) };
        let metadata =
            Metadata { fields: vec![count], ..Metadata::of_layout("DICOM SEG", &layout) };
        let mut notes = placed.notes;
        notes.extend(opening.scan.and_then(|scan| note_on_other_scan(&file.data_set, scan)));
        let by_place = |(number, place)| (place, segments[&number].clone());
        let segments = BTreeMap::from_iter(places.into_iter().map(by_place));

        file.data_set.remove(tags::SEGMENT_SEQUENCE);
        file.data_set.remove(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE);
        Ok(Self {
            layout,
            checksum: checksum_of(&file.path)?,
            header: SegHeader { data_set: file.data_set, segments, layers, metadata, notes },
            layers: voxels.into_iter().map(io::Cursor::new).collect(),
        })
    }
}

impl VoxelReader for SegReader {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read_voxels(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let layer = self.layers.front_mut().expect("no more is read than the layout has");
            match layer.read(buffer).expect("memory can be read") {
                0 => drop(self.layers.pop_front()),
                count => buffer = &mut buffer[count..],
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>, _: Hasher) -> Result<FinishedFile> {
        let header = Header::with_original(self.layout, self.header);
        Ok(FinishedFile { header, checksum: self.checksum })
    }
}

/// A warning if the UIDs show that a SEG was made for another scan than this one.
fn note_on_other_scan(seg: &DataSet, scan: &Header) -> Option<String> {
    let scan = &scan.original_as::<DicomHeader>()?.data_set;
    let frames = [seg, scan].map(|file| file.text(tags::FRAME_OF_REFERENCE_UID));
    if matches!(frames, [Some(own), Some(scans)] if own != scans) {
        let note = "it has another frame of reference than the scan, so its positions may not be \
                    the scan's; check that it belongs to it";
        return Some(note.to_owned());
    }
    let series = Some(scan.text(tags::SERIES_INSTANCE_UID)?);
    let referenced = seg.items(tags::REFERENCED_SERIES_SEQUENCE);
    let is_other = |item: &DataSet| item.text(tags::SERIES_INSTANCE_UID) != series;
    (!referenced.is_empty() && referenced.iter().all(is_other))
        .then(|| "it refers to another series than the scan's; check that it belongs to it".into())
}

/// The voxels depend on the scan that they are read onto, so the checksum is of the file itself.
fn checksum_of(path: &Path) -> io::Result<u32> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    let mut crc = Hasher::new();
    while let bytes @ [_, ..] = file.fill_buf()? {
        crc.update(bytes);
        let length = bytes.len();
        file.consume(length);
    }
    Ok(crc.finalize())
}
