//! Reads a header, and then its voxels.

use std::path::Path;

use crc32fast::Hasher;

use super::data::{data_names, open_data};
use super::header::NrrdHeader;
use super::lines::Lines;
use super::{invalid, names_detached_header};
use crate::ReadOptions;
use crate::disk::data::{DataFormat, DataReader, Padding};
use crate::disk::detached::{self, OpenedFiles};
use crate::disk::stream::Stream;
use crate::error::{At, Cause, Result};
use crate::formats::seg_nrrd::SegHeader;
use crate::formats::{FinishedFile, Opening, VoxelReader};
use crate::layout::Layout;

pub(super) struct NrrdReader {
    header: NrrdHeader,
    /// The CRC of the header's file up to its voxels, as it is on disk.
    header_crc: Hasher,
    options_taken: ReadOptions,
    data: DataReader,
    is_segmentation: bool,
}

impl NrrdReader {
    pub fn open(path: &Path, opening: &Opening) -> Result<Self> {
        let mut stream = Stream::open_uncompressed(path).at(path)?;
        let lines = Lines::read(&mut stream).at(path)?;
        let mut header_crc = Hasher::new();
        header_crc.update(&lines.to_bytes());
        let names = data_names(&lines).at(path)?;
        let mut header = NrrdHeader::parse(lines).at(path)?;
        let voxel_size_mm = opening.options.voxel_size_mm.filter(|_| header.space.lacks_spacing);
        if let Some(size_mm) = voxel_size_mm {
            header = header.with_voxel_size(size_mm).at(path)?;
        }
        let is_segmentation =
            SegHeader::describes(path, &header) && header.axes.components.is_none();
        if is_segmentation {
            SegHeader::move_if_empty(&mut header, opening.scan);
        }

        let format = data_format(&header, names.len().max(1), opening).at(path)?;
        let line_skip = header.storage.line_skip;
        let open_detached = {
            let header = path.to_owned();
            let format = format.clone();
            move |data: &Path| {
                open_data(detached::open(&header, data)?, data, line_skip, format.clone())
            }
        };
        let mut paths = Vec::from_iter(names.iter().map(|name| detached::find(path, name)));
        header.opened = OpenedFiles::new(path, &paths);
        let first = if paths.is_empty() {
            if names_detached_header(path) {
                check_is_not_cut_short(&mut stream).at(path)?;
            }
            open_data(stream, path, line_skip, format)?
        } else {
            header.padding.read_after_header(stream).at(path)?;
            header_crc.update(&header.padding.after_header);
            open_detached(&paths.remove(0))?
        };
        let to_layout = header.axes.transposition(header.storage.number.voxel_type);
        let data = DataReader::new(path, first, paths, open_detached, to_layout)?;
        let options_taken = ReadOptions { voxel_size_mm, ..ReadOptions::default() };
        Ok(Self { header, header_crc, options_taken, data, is_segmentation })
    }
}

/// A blank line ends a header, which would make the rest of a detached one its voxels.
fn check_is_not_cut_short(stream: &mut Stream) -> Result<(), Cause> {
    let mut lines = stream.peek()?.split(|&byte| byte == b'\n');
    if lines.any(|line| line.starts_with(b"data file: ") || line.starts_with(b"datafile: ")) {
        return Err(invalid("a blank line ends it before its field \"data file\""));
    }
    Ok(())
}

fn data_format(header: &NrrdHeader, files: usize, opening: &Opening) -> Result<DataFormat, Cause> {
    let number_bytes = header.storage.number.voxel_type.bytes();
    let numbers = header.layout.total_bytes() / number_bytes;
    if !numbers.is_multiple_of(files) {
        return Err(invalid(format!(
            "its {numbers} values do not divide among {files} data files"
        )));
    }
    Ok(DataFormat {
        encoding: header.storage.encoding,
        skip: header.storage.byte_skip,
        length: numbers / files * number_bytes,
        progress: opening.progress.clone(),
    })
}

impl VoxelReader for NrrdReader {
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
        let Self { mut header, header_crc: mut crc, data, is_segmentation, .. } = *self;
        let data = data.finish(&voxels_crc)?;
        crc.combine(&data.crc);
        header.padding = Padding { after_header: header.padding.after_header, ..data.padding };
        header.voxel_text = data.voxel_text;
        if data.has_several_files {
            header.lines.remove_fields(&["line skip", "byte skip"]);
        }
        let header = if is_segmentation {
            SegHeader::opened(header, voxels_crc.finalize()).into_header()
        } else {
            header.into_header()
        };
        Ok(FinishedFile { header, checksum: crc.finalize() })
    }
}
