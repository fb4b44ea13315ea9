//! Reads a header, and then the voxels: as a stream if the file has them in a layout's order.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crc32fast::Hasher;
use voxcarve_volume::try_zeros;

use super::data::{DataFile, DataFormat, data_names};
use super::header::NrrdHeader;
use super::invalid;
use super::lines::{Lines, MAX_HEADER_BYTES};
use crate::ReadOptions;
use crate::disk::detached::{self, OpenedFiles};
use crate::disk::stream::Stream;
use crate::disk::transposed::Transposition;
use crate::error::{At, Cause, Result};
use crate::formats::seg_nrrd::SegHeader;
use crate::formats::{FinishedFile, Opening, VoxelReader};
use crate::layout::Layout;

/// How much is read between one check for a cancellation and the next.
const STEP_BYTES: usize = 4 << 20;

pub(super) struct NrrdReader {
    header: NrrdHeader,
    /// Of the header's file up to its voxels, as it is on disk.
    header_crc: Hasher,
    options_taken: ReadOptions,
    data: DataFiles,
    /// `None` if the file's order is the layout's.
    transposed: Option<Transposed>,
    is_segmentation: bool,
}

/// A file whose numbers are all read before the first is handed on.
struct Transposed {
    transposition: Transposition,
    stored: Vec<u8>,
    position: usize,
}

/// A header's data files, read as one.
struct DataFiles {
    header: PathBuf,
    paths: Vec<PathBuf>,
    format: DataFormat,
    current: DataFile,
    index: usize,
    unread_bytes: usize,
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
        let data = if names.is_empty() {
            DataFiles::new(
                path,
                vec![path.to_owned()],
                DataFile::open(stream, path, &format)?,
                format,
            )
        } else {
            if stream.fill(&mut header.padding.after_header, MAX_HEADER_BYTES).at(path)? {
                return Err(invalid(format!("it is longer than {MAX_HEADER_BYTES} bytes")))
                    .at(path);
            }
            header_crc.update(&header.padding.after_header);
            let paths = Vec::from_iter(names.iter().map(|name| detached::find(path, name)));
            header.opened = Some(OpenedFiles::new(path, paths.iter().map(PathBuf::as_path)));
            let only_name = (names.len() == 1).then(|| names[0].as_str());
            header.has_read_only_data = detached::files(path, only_name).detached_voxels.is_none();
            // Each is checked now, before memory is set aside for all of them.
            for data in &paths[1..] {
                opening.progress.check().at(path)?;
                open_detached(path, data, &format)?;
            }
            let first = open_detached(path, &paths[0], &format)?;
            DataFiles::new(path, paths, first, format)
        };

        let transposition = header.axes.transposition(header.storage.number.voxel_type);
        let transposed = (!transposition.is_identity()).then(|| Transposed {
            transposition,
            stored: Vec::new(),
            position: 0,
        });
        let options_taken = ReadOptions { voxel_size_mm, ..ReadOptions::default() };
        Ok(Self { header, header_crc, options_taken, data, transposed, is_segmentation })
    }
}

fn data_format(header: &NrrdHeader, files: usize, opening: &Opening) -> Result<DataFormat, Cause> {
    let number_bytes = header.storage.number.voxel_type.bytes();
    let numbers = header.layout.total_bytes() / number_bytes;
    if !numbers.is_multiple_of(files) {
        return Err(invalid(format!(
            "its {numbers} values do not divide among {files} data files"
        )));
    }
    let length = numbers / files * number_bytes;
    Ok(DataFormat { storage: header.storage, length, progress: opening.progress.clone() })
}

fn open_detached(header: &Path, data: &Path, format: &DataFormat) -> Result<DataFile> {
    DataFile::open(detached::open(header, data)?, data, format)
}

impl DataFiles {
    fn new(header: &Path, paths: Vec<PathBuf>, current: DataFile, format: DataFormat) -> Self {
        let unread_bytes = format.length;
        Self { header: header.to_owned(), paths, format, current, index: 0, unread_bytes }
    }

    fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            if self.unread_bytes == 0 {
                self.index += 1;
                let next = open_detached(&self.header, &self.paths[self.index], &self.format)?;
                std::mem::replace(&mut self.current, next).finish()?;
                self.unread_bytes = self.format.length;
            }
            let (part, rest) = buffer.split_at_mut(buffer.len().min(self.unread_bytes));
            self.current.read(part, &self.paths[self.index], &self.format)?;
            self.unread_bytes -= part.len();
            buffer = rest;
        }
        Ok(())
    }

    fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut all = try_zeros(self.format.length * self.paths.len()).at(&self.header)?;
        for part in all.chunks_mut(STEP_BYTES) {
            self.format.progress.check().at(&self.header)?;
            self.read(part)?;
        }
        Ok(all)
    }
}

impl VoxelReader for NrrdReader {
    fn layout(&self) -> &Layout {
        &self.header.layout
    }

    fn options_taken(&self) -> ReadOptions {
        self.options_taken
    }

    fn read_voxels(&mut self, buffer: &mut [u8]) -> Result<()> {
        let Some(transposed) = &mut self.transposed else { return self.data.read(buffer) };
        if transposed.stored.is_empty() {
            transposed.stored = self.data.read_all()?;
        }
        transposed.transposition.fill(&transposed.stored, transposed.position, buffer);
        transposed.position += buffer.len();
        Ok(())
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { mut header, header_crc: mut crc, data, transposed, is_segmentation, .. } = *self;
        let mut numbers_crc = voxels_crc.clone();
        if let Some(transposed) = transposed {
            numbers_crc = Hasher::new();
            numbers_crc.update(&transposed.stored);
        }
        let mut last = data.current.finish()?;
        if data.paths.len() == 1 {
            crc.combine(&last.crc(&numbers_crc));
            last.padding.after_header = header.padding.after_header;
            header.padding = last.padding;
            header.spelled = last.text.map(Arc::new);
        } else {
            // A save joins the files, without what each had around its voxels.
            crc.combine(&numbers_crc);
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
