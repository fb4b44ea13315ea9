//! A scan as its file stores it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use voxcarve_volume::{
    ByteOrder, Encoding, ExactValues, Grid, OutOfMemory, Progress, Scaling, Texels, Volume,
    VoxelBox, VoxelFormat, VoxelType, check_room, try_copy, try_zeros,
};

use crate::error::{At, Cause, Result};
use crate::formats::Opening;
use crate::layout::Layout;
use crate::reading::OpenFile;
use crate::saving::{self, EditedFrames, Originals};
use crate::{Header, ReadOptions, Saved};

/// A scan in memory, with its voxels exactly as its file stores them. Clones share it, and it never
/// changes.
#[derive(Clone)]
pub struct Scan {
    header: Arc<Header>,
    voxels: Arc<Vec<u8>>,
    on_disk: Option<Saved>,
    view_only_reason: Option<String>,
}

impl Scan {
    /// Reads a file. A pair opens by either name.
    pub fn open(path: impl AsRef<Path>, progress: &Progress) -> Result<Self> {
        Self::open_with(path.as_ref(), ReadOptions::default(), progress)
    }

    /// Reads a file or a folder, with the user's answers to what it leaves open.
    pub fn open_with(path: &Path, options: ReadOptions, progress: &Progress) -> Result<Self> {
        Self::read(path, &Opening { options, scan: None, progress })
    }

    pub(crate) fn read(path: &Path, opening: &Opening) -> Result<Self> {
        let progress = opening.progress;
        let file = OpenFile::open(path, opening)?;
        let mut voxels = try_zeros(file.layout().total_bytes()).at(path)?;
        let (header, saved) = file.read_into(progress, &mut voxels)?;
        Ok(Self::of_file(header, voxels, saved))
    }

    pub(crate) fn of_file(header: Header, voxels: Vec<u8>, on_disk: Saved) -> Self {
        Self { on_disk: Some(on_disk), ..Self::from_parts(header, voxels) }
    }

    /// A new scan of a volume. The name that it is saved under chooses its format.
    pub fn from_volume(volume: &Volume) -> Self {
        let voxel_type = VoxelType::holding(volume.encoding());
        let format = VoxelFormat { voxel_type, byte_order: ByteOrder::Little };
        let layout = Layout::new(volume.grid().dims().into(), format, *volume.grid());
        let header = Header::new(layout.with_scaling(volume.scaling()));
        if voxel_type.encoding() == volume.encoding() {
            return Self::from_texels(header, volume.texels());
        }
        // Signed texels that are not flipped are already a file's voxels.
        let mut voxels = volume.texels().as_bytes().to_vec();
        header.format().reorder(&mut voxels, ByteOrder::NATIVE);
        Self::from_parts(header, voxels)
    }

    /// As [`Self::from_volume`], for a volume that may not fit in memory twice.
    pub fn try_from_volume(volume: &Volume) -> Result<Self, OutOfMemory> {
        check_room(volume.texels().as_bytes().len())?;
        Ok(Self::from_volume(volume))
    }

    /// A new scan of an array's bytes, with x fastest. `shape` has the grid's three lengths, and then
    /// those of any frames. Panics if the bytes do not fill it.
    pub fn from_array(
        voxels: Vec<u8>,
        shape: Vec<usize>,
        format: VoxelFormat,
        grid: Grid,
        scaling: Scaling,
    ) -> Self {
        let layout = Layout::new(shape, format, grid).with_scaling(scaling);
        assert_eq!(voxels.len(), layout.total_bytes());
        Self::from_parts(Header::new(layout), voxels)
    }

    pub(crate) fn try_from_texels(header: Header, texels: &Texels) -> Result<Self, OutOfMemory> {
        check_room(header.layout().frame_bytes())?;
        Ok(Self::from_texels(header, texels))
    }

    fn from_texels(header: Header, texels: &Texels) -> Self {
        let mut voxels = vec![0; header.layout().frame_bytes()];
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

    /// Everything but the voxels.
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
        self.volume_of(frame, self.frame_texels(frame))
    }

    /// As [`Self::frame`], for a copy that may not fit in memory.
    pub fn try_frame(&self, frame: usize) -> Result<Volume, OutOfMemory> {
        let texels = self.header.format().try_to_texels(self.frame_bytes(frame))?;
        Ok(self.volume_of(frame, texels))
    }

    fn volume_of(&self, frame: usize, texels: Texels) -> Volume {
        self.header.layout().volume(texels).with_exact_values(self.exact_values(frame))
    }

    /// A frame's own values, if texels round them. This copies nothing.
    pub fn exact_values(&self, frame: usize) -> Option<ExactValues> {
        let format = self.header.format();
        let is_rounded = match format.voxel_type {
            VoxelType::F64 => true,
            VoxelType::I32 | VoxelType::U32 | VoxelType::I64 | VoxelType::U64 => {
                self.view_only_reason.is_some()
            }
            _ => false,
        };
        let count = self.grid().voxel_count();
        let voxels = frame * count..(frame + 1) * count;
        is_rounded.then(|| ExactValues::new(format, self.voxels.clone(), voxels))
    }

    /// A copy of one frame's texels. Panics past the last, as a slice does.
    pub fn frame_texels(&self, frame: usize) -> Texels {
        self.header.format().to_texels(self.frame_bytes(frame))
    }

    fn frame_bytes(&self, frame: usize) -> &[u8] {
        let length = self.header.layout().frame_bytes();
        &self.voxels[frame * length..][..length]
    }

    /// Every frame's voxels as the file stores them, in the type and byte order of
    /// [`Header::format`].
    pub fn stored_voxels(&self) -> &[u8] {
        &self.voxels
    }

    /// Writes the bytes that were opened, changed only where `edited` frames differ from them. Each
    /// comes with its number. The name's ending chooses the format and the compression. A save that
    /// fails or is cancelled leaves what was at `path`.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        edited: &[(usize, Volume)],
        progress: &Progress,
    ) -> Result<Saved> {
        let edited = self.edited_frames(edited).at(path.as_ref())?;
        saving::save(
            path.as_ref(),
            &self.header,
            Originals::InMemory(&self.voxels),
            edited,
            progress,
        )
    }

    /// A new scan of one box of every frame, with `edited` frames patched in. The voxels keep their
    /// type and their place in the world.
    pub fn cropped(&self, bounds: &VoxelBox, edited: &[(usize, Volume)]) -> Result<Self> {
        let whole = self.grid().bounds();
        let path = self.path().unwrap_or("the scan".as_ref());
        let bounds = bounds.intersection(&whole);
        if bounds.is_empty() {
            return Err(Cause::EmptyCrop).at(path);
        }
        let header = self.header.cropped(&bounds).at(path)?;
        let edited = self.edited_frames(edited).at(path)?;
        let bytes_per_voxel = header.layout().bytes_per_voxel();
        let row_bytes = bounds.size()[0] * bytes_per_voxel;
        let row_starts = (0..self.frame_count()).flat_map(|frame| {
            let frame_start = frame * whole.voxel_count();
            bounds.rows().map(move |(y, z)| frame_start + whole.offset_of([bounds.min[0], y, z]))
        });
        let mut voxels = try_zeros(header.layout().total_bytes()).at(path)?;
        for (row, first_voxel) in voxels.chunks_exact_mut(row_bytes).zip(row_starts) {
            row.copy_from_slice(&self.voxels[first_voxel * bytes_per_voxel..][..row_bytes]);
            edited.patch(row, first_voxel);
        }
        Ok(Self::from_parts(header, voxels))
    }

    /// A new scan of the same type on another grid, under as much of this header as is still true.
    /// `fill` gets the number of each frame, its stored voxels with any edits patched in, and the
    /// new ones to write.
    pub fn regridded<E: From<crate::Error>>(
        &self,
        grid: &Grid,
        edited: &[(usize, Volume)],
        mut fill: impl FnMut(usize, &[u8], &mut [u8]) -> Result<(), E>,
    ) -> Result<Self, E> {
        let path = self.path().unwrap_or("the scan".as_ref());
        let header = self.header.regridded(grid).at(path)?;
        let patches = self.edited_frames(edited).at(path)?;
        let too_large = |cause| Cause::NewGridTooLarge { dims: grid.dims(), cause };
        let mut voxels = try_zeros(header.layout().total_bytes()).map_err(too_large).at(path)?;
        for (frame, new) in voxels.chunks_mut(header.layout().frame_bytes()).enumerate() {
            let mut old = Cow::Borrowed(self.frame_bytes(frame));
            if edited.iter().any(|(number, _)| *number == frame) {
                old = try_copy(&old).at(path)?.into();
                patches.patch(old.to_mut(), frame * self.grid().voxel_count());
            }
            fill(frame, &old, new)?;
        }
        Ok(Self::from_parts(header, voxels))
    }

    /// The same voxels under a header with no text, extension or padding.
    #[must_use]
    pub fn without_header_text(&self) -> Self {
        Self { header: self.header.without_text().into(), ..self.clone() }
    }

    fn edited_frames<'a>(
        &'a self,
        edited: &'a [(usize, Volume)],
    ) -> Result<EditedFrames<'a>, Cause> {
        let frames = edited.iter().map(|(frame, volume)| (*frame, volume));
        EditedFrames::new(self.header.layout(), frames)
    }
}

impl std::fmt::Debug for Scan {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Scan({:?}, {})", self.path(), self.grid())
    }
}
