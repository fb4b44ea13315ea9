use std::path::Path;
use std::sync::Arc;

use voxcarve_volume::{
    Encoding, Grid, Progress, Scaling, Texels, Volume, VoxelBox, VoxelType, try_zeros,
};

use crate::disk::reader::Reader;
use crate::disk::writer::{self, Edited};
use crate::error::{At, Cause, Result};
use crate::{Header, Saved, Statistics};

/// A NIfTI or Analyze file in memory, byte for byte. Clones share it, and it never changes.
#[derive(Clone)]
pub struct NiftiFile {
    header: Arc<Header>,
    voxels: Arc<Vec<u8>>,
    on_disk: Option<Saved>,
    view_only_reason: Option<String>,
}

impl NiftiFile {
    /// Reads a file. A pair opens by either name.
    pub fn open(path: impl AsRef<Path>, progress: &Progress) -> Result<Self> {
        let reader = Reader::open(path.as_ref())?;
        let mut voxels = try_zeros(reader.header().voxel_bytes()).at(path.as_ref())?;
        voxels.clear();
        let (header, saved) =
            reader.read_voxels(progress, |chunk| voxels.extend_from_slice(chunk))?;
        Ok(Self { on_disk: Some(saved), ..Self::from_parts(header, voxels) })
    }

    /// A new NIfTI-1 file of a volume.
    pub fn from_volume(volume: &Volume) -> Self {
        let voxel_type = VoxelType::holding(volume.encoding());
        let header = Header::new(*volume.grid(), voxel_type, volume.scaling());
        if voxel_type.encoding() == volume.encoding() {
            return Self::from_texels(header, volume.texels());
        }
        // Signed texels that are not flipped are already a file's voxels.
        let mut voxels = volume.texels().as_bytes().to_vec();
        header.format().reorder(&mut voxels, voxcarve_volume::ByteOrder::NATIVE);
        Self::from_parts(header, voxels)
    }

    pub(crate) fn from_texels(header: Header, texels: &Texels) -> Self {
        let mut voxels = vec![0; header.frame_bytes()];
        header.format().patch(&mut voxels, texels, 0);
        Self::from_parts(header, voxels)
    }

    fn from_parts(header: Header, voxels: Vec<u8>) -> Self {
        let view_only_reason = header.format().view_only_reason(&voxels);
        Self { header: header.into(), voxels: voxels.into(), on_disk: None, view_only_reason }
    }

    /// The files that were opened; `None` for a new one.
    pub fn on_disk(&self) -> Option<&Saved> {
        self.on_disk.as_ref()
    }

    /// The absolute name that it was opened by; `None` for a new one.
    pub fn path(&self) -> Option<&Path> {
        self.on_disk().map(Saved::path)
    }

    /// All but the voxels.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The size and place of each frame.
    pub fn grid(&self) -> &Grid {
        self.header.grid()
    }

    /// The number of 3D arrays, over dimensions 4 and up.
    pub fn frame_count(&self) -> usize {
        self.header.frame_count()
    }

    /// The encoding of its frames' texels.
    pub fn encoding(&self) -> Encoding {
        self.header.format().voxel_type.encoding()
    }

    /// How stored values become the scan's units.
    pub fn scaling(&self) -> Scaling {
        self.header.scaling()
    }

    /// Why its voxels can be shown but not edited, if that is so.
    pub fn view_only_reason(&self) -> Option<&str> {
        self.view_only_reason.as_deref()
    }

    /// A copy of one frame. Panics past the last, as a slice does.
    pub fn frame(&self, frame: usize) -> Volume {
        self.header.volume(self.frame_texels(frame))
    }

    /// A copy of one frame's texels. Panics past the last, as a slice does.
    pub fn frame_texels(&self, frame: usize) -> Texels {
        self.header.format().to_texels(self.frame_bytes(frame))
    }

    pub(crate) fn frame_bytes(&self, frame: usize) -> &[u8] {
        &self.voxels[frame * self.header.frame_bytes()..][..self.header.frame_bytes()]
    }

    /// Measures all frames at the file's own precision.
    pub fn statistics(&self) -> Statistics {
        Statistics::measure(&self.header, &self.voxels)
    }

    /// Writes the bytes that were opened, changed only where `edited` frames differ from them. The
    /// extension chooses compression, and a pair or a single file. A save that fails or is cancelled
    /// leaves what was at `path`.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        edited: &[(usize, Volume)],
        progress: &Progress,
    ) -> Result<Saved> {
        let edited = self.checked(edited).at(path.as_ref())?;
        writer::save(path.as_ref(), &self.header, self.voxels.as_slice(), &edited, progress)
    }

    /// A new file of one box of every frame, with `edited` frames patched in. The voxels keep their
    /// type and their place in the world.
    pub fn cropped(&self, bounds: &VoxelBox, edited: &[(usize, Volume)]) -> Result<Self> {
        let (whole, path) = (self.grid().bounds(), self.path().unwrap_or("the scan".as_ref()));
        let bounds = bounds.intersection(&whole);
        if bounds.is_empty() {
            return Err(Cause::EmptyCrop).at(path);
        }
        let (header, edited) =
            (self.header.cropped(&bounds).at(path)?, self.checked(edited).at(path)?);
        let size = header.format().voxel_type.bytes();
        let (mut voxels, row_bytes) = (vec![0; header.voxel_bytes()], bounds.size()[0] * size);
        let row_starts = (0..self.frame_count()).flat_map(|frame| {
            let offset = move |(y, z)| whole.offset_of([bounds.min[0], y, z]);
            bounds.rows().map(move |row| frame * whole.voxel_count() + offset(row))
        });
        for (row, first) in voxels.chunks_exact_mut(row_bytes).zip(row_starts) {
            row.copy_from_slice(&self.voxels[first * size..][..row_bytes]);
            edited.patch(&self.header, row, first);
        }
        Ok(Self::from_parts(header, voxels))
    }

    /// The same voxels under a header with no text, extension or padding.
    #[must_use]
    pub fn without_header_text(&self) -> Self {
        Self { header: self.header.without_text().into(), ..self.clone() }
    }

    fn checked<'a>(&self, edited: &'a [(usize, Volume)]) -> Result<Edited<'a>, Cause> {
        Edited::new(&self.header, edited.iter().map(|(frame, volume)| (*frame, volume)))
    }
}

impl std::fmt::Debug for NiftiFile {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "NiftiFile({:?}, {})", self.path(), self.grid())
    }
}

impl Header {
    /// One frame's texels as a volume.
    pub(crate) fn volume(&self, texels: Texels) -> Volume {
        Volume::new(*self.grid(), self.format().voxel_type.encoding(), self.scaling(), texels)
            .expect("a frame has its header's size and type")
    }
}
