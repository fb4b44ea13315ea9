//! Reads a header, and then its voxels as a stream.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crc32fast::Hasher;
use voxcarve_volume::{Scaling, try_zeros};

use super::data::{Data, PartFormat, SKIP, Surroundings};
use super::elements::Elements;
use super::fields::Fields;
use super::geometry::{Geometry, SPACING};
use super::header::{MetaHeader, Opened, checksum};
use super::is_mhd;
use super::source::Source;
use crate::ReadOptions;
use crate::disk::detached::OpenedFiles;
use crate::disk::stream::Stream;
use crate::disk::transposed::Transposition;
use crate::error::{At, Cause, Result};
use crate::formats::{FinishedFile, VoxelReader};
use crate::layout::Layout;

pub(super) struct MetaReader {
    path: PathBuf,
    header: MetaHeader,
    /// The header as it is on disk, without the spacing that the user may have given.
    stored_fields: Fields,
    options_taken: ReadOptions,
    has_several_files: bool,
    data: Data,
    vectors: Option<Vectors>,
}

/// The first frame needs every vector, so they are read whole.
struct Vectors {
    to_frames: Transposition,
    stored: Vec<u8>,
    bytes_handed_over: usize,
}

impl MetaReader {
    pub fn open(path: &Path, options: ReadOptions) -> Result<Self> {
        let mut stream = Stream::open_uncompressed(path).at(path)?;
        let stored_fields = Fields::read(&mut stream).at(path)?;
        let mut fields = stored_fields.clone();
        let voxel_size_mm = options.voxel_size_mm.filter(|_| fields.first_of(&SPACING).is_none());
        let elements = Elements::parse(&fields).at(path)?;
        let layout = read_layout(&mut fields, &elements, voxel_size_mm).at(path)?;

        let source = Source::of(&fields, path);
        let paths = source.paths(path, &elements.lengths, &mut stream).at(path)?;
        let opened = Opened {
            files: OpenedFiles::new(path, paths.iter().map(PathBuf::as_path)),
            is_mhd: is_mhd(path),
            is_local: matches!(source, Source::Local),
        };
        let has_several_files = paths.len() > 1;
        let part_bytes = layout.total_bytes() / paths.len().max(1);
        let format = PartFormat::parse(&fields, &elements, part_bytes).at(path)?;
        let data = Data::open(path, (stream, stored_fields.bytes().len()), paths, format)?;
        let vectors = elements.frames_from_vectors().map(|to_frames| Vectors {
            to_frames,
            stored: Vec::new(),
            bytes_handed_over: 0,
        });
        let header = MetaHeader {
            layout,
            fields,
            encoding: data.part.encoding,
            surroundings: Arc::default(),
            opened: Some(opened),
        };
        Ok(Self {
            path: path.to_owned(),
            header,
            stored_fields,
            options_taken: ReadOptions { voxel_size_mm, ..ReadOptions::default() },
            has_several_files,
            data,
            vectors,
        })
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
    let layout = Layout {
        shape: elements.shape(),
        format: elements.voxel_format(),
        grid: geometry.grid(&elements.lengths)?,
        scaling: Scaling::IDENTITY,
    };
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
        let Some(vectors) = &mut self.vectors else { return self.data.read(buffer) };
        if vectors.stored.is_empty() {
            vectors.stored = try_zeros(self.header.layout.total_bytes()).at(&self.path)?;
            self.data.read(&mut vectors.stored)?;
        }
        vectors.to_frames.fill(&vectors.stored, vectors.bytes_handed_over, buffer);
        vectors.bytes_handed_over += buffer.len();
        Ok(())
    }

    fn finish(self: Box<Self>, voxels_crc: Hasher) -> Result<FinishedFile> {
        let Self { mut header, stored_fields, has_several_files, data, .. } = *self;
        let mut surroundings = data.part.finish()?;
        if has_several_files {
            // They are saved as one file, which holds nothing else.
            surroundings = Surroundings::default();
            header.fields.remove(&[SKIP]);
        }
        let mut contents_crc = voxels_crc;
        contents_crc.update(&surroundings.after);
        let checksum = checksum(&stored_fields, &surroundings.before, &contents_crc);
        header.surroundings = surroundings.into();
        Ok(FinishedFile { header: header.into_header(), checksum })
    }
}
