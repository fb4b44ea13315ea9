//! Reads a header, and then its voxels.

use std::path::Path;

use crc32fast::Hasher;

use super::data::{PartFormat, SKIP, gzipped_instead};
use super::elements::Elements;
use super::fields::Fields;
use super::geometry::{Geometry, SPACING};
use super::header::{MetaHeader, Opened};
use super::is_mhd;
use super::location::DataLocation;
use crate::ReadOptions;
use crate::disk::data::{DataReader, Padding};
use crate::disk::detached::OpenedFiles;
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::formats::{FinishedFile, Opening, VoxelReader};
use crate::layout::Layout;

pub(super) struct MetaReader {
    header: MetaHeader,
    /// The CRC of the header as it is on disk, without the spacing that the user may have given.
    header_crc: Hasher,
    options_taken: ReadOptions,
    data: DataReader,
}

impl MetaReader {
    pub fn open(path: &Path, opening: &Opening) -> Result<Self> {
        let mut stream = Stream::open_uncompressed(path).at(path)?;
        let mut fields = Fields::read(&mut stream).at(path)?;
        let header_bytes = fields.bytes().len();
        let mut header_crc = Hasher::new();
        header_crc.update(fields.bytes());
        let lacks_spacing = fields.first_of(&SPACING).is_none();
        let voxel_size_mm = opening.options.voxel_size_mm.filter(|_| lacks_spacing);
        let elements = Elements::parse(&fields).at(path)?;
        let layout = read_layout(&mut fields, &elements, voxel_size_mm).at(path)?;

        let location = DataLocation::of(&fields, path);
        let mut paths = location.paths(path, &elements.lengths, &mut stream).at(path)?;
        let files = OpenedFiles::new(path, &paths);
        let part_bytes = layout.total_bytes() / paths.len().max(1);
        let format =
            PartFormat::parse(&fields, &elements, part_bytes, opening.progress).at(path)?;
        // A data file may have been gzipped without a change to its header. It is saved in the
        // encoding that the header states.
        let was_gzipped = paths.first().is_some_and(|first| gzipped_instead(first).is_some());
        let is_local = paths.is_empty();
        let mut padding = Padding::default();
        let first = if is_local {
            format.open(stream, path, header_bytes)?
        } else {
            // What follows a list is more names, which a save must not keep.
            if !matches!(location, DataLocation::List { .. }) {
                padding.read_after_header(stream).at(path)?;
                header_crc.update(&padding.after_header);
            }
            format.open_detached(path, &paths.remove(0))?
        };
        let header = MetaHeader {
            layout,
            fields,
            encoding: if was_gzipped { format.encoding } else { first.format().encoding },
            padding,
            voxel_text: None,
            files,
            opened: Some(Opened { is_mhd: is_mhd(path), is_local }),
        };
        let header_path = path.to_owned();
        let open = move |data: &Path| format.open_detached(&header_path, data);
        let data = DataReader::new(path, first, paths, open, elements.transposition())?;
        let options_taken = ReadOptions { voxel_size_mm, ..ReadOptions::default() };
        Ok(Self { header, header_crc, options_taken, data })
    }
}

/// A spacing that the user gave is added to `fields`, so that a save keeps it.
fn read_layout(
    fields: &mut Fields,
    elements: &Elements,
    voxel_size_mm: Option<[f64; 3]>,
) -> Result<Layout, Cause> {
    let mut geometry = Geometry::parse(fields, elements.lengths.len())?;
    if let Some(spacing_mm) = voxel_size_mm {
        geometry.set_spacing_mm(spacing_mm);
        geometry.write_spacing(fields);
    }
    let grid = geometry.grid(&elements.lengths)?;
    let layout = Layout::new(elements.shape(), elements.voxel_format(), grid)
        .with_time_step_s(geometry.time_step_s());
    layout.check_frame_count()?;
    Ok(layout)
}

impl VoxelReader for MetaReader {
    fn layout(&self) -> &Layout {
        &self.header.layout
    }

    fn options_taken(&self) -> ReadOptions {
        self.options_taken
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        self.data.read(buffer)
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { mut header, header_crc: mut crc, data, .. } = *self;
        let data = data.finish(&voxels_crc)?;
        crc.combine(&data.crc);
        header.padding = Padding { after_header: header.padding.after_header, ..data.padding };
        header.voxel_text = data.voxel_text;
        if data.has_several_files {
            header.fields.remove(&[SKIP]);
        }
        Ok(FinishedFile { header: header.into_header(), checksum: crc.finalize() })
    }
}
