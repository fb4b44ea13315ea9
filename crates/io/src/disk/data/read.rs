//! Reads a header's data files as if they were one. They are streamed if their axes are in the
//! layout's order, and otherwise read whole and transposed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crc32fast::Hasher;
use voxcarve_volume::try_zeros;

use super::{DataFile, Padding};
use crate::disk::transposed::Transposition;
use crate::error::{At, Result};

/// How much is read between one check for a cancellation and the next.
const STEP_BYTES: usize = 4 << 20;

type OpenFile = Box<dyn Fn(&Path) -> Result<DataFile> + Send>;

pub(crate) struct DataReader {
    files: Files,
    to_layout: Transposition,
    /// All the numbers in the files' order, if that is not the layout's.
    stored: Vec<u8>,
    bytes_handed_over: usize,
}

struct Files {
    header: PathBuf,
    current: DataFile,
    later: std::vec::IntoIter<PathBuf>,
    count: usize,
    open: OpenFile,
}

/// What the files held besides their numbers. If there were several files, their padding and text
/// are dropped, because a save writes one file with only the voxels.
pub(crate) struct FinishedData {
    pub padding: Padding,
    /// The voxels' text, if they are stored as text.
    pub voxel_text: Option<Arc<Vec<u8>>>,
    pub has_several_files: bool,
    /// The CRC of the padding and the numbers, uncompressed.
    pub crc: Hasher,
}

impl DataReader {
    /// `open` opens each of the `later` files, which hold as many numbers as the first.
    pub fn new(
        header: &Path,
        first: DataFile,
        later: Vec<PathBuf>,
        open: impl Fn(&Path) -> Result<DataFile> + Send + 'static,
        to_layout: Transposition,
    ) -> Result<Self> {
        // Each must be there and long enough before memory is set aside for them all.
        for path in &later {
            first.format().progress.check().at(header)?;
            open(path)?;
        }
        let files = Files {
            header: header.to_owned(),
            current: first,
            count: 1 + later.len(),
            later: later.into_iter(),
            open: Box::new(open),
        };
        Ok(Self { files, to_layout, stored: Vec::new(), bytes_handed_over: 0 })
    }

    /// Fills `buffer` with the next voxels, in the layout's order.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<()> {
        if self.to_layout.is_identity() {
            return self.files.read(buffer);
        }
        if self.stored.is_empty() {
            self.stored = self.files.read_all()?;
        }
        self.to_layout.fill(&self.stored, self.bytes_handed_over, buffer);
        self.bytes_handed_over += buffer.len();
        Ok(())
    }

    /// Checks the last file to its end. `voxels_crc` covers what [`Self::read`] gave.
    pub fn finish(self, voxels_crc: &Hasher) -> Result<FinishedData> {
        let last = self.files.current.finish()?;
        let has_several_files = self.files.count > 1;
        let (padding, voxel_text) = if has_several_files { Default::default() } else { last };
        let mut crc = Hasher::new();
        crc.update(&padding.prefix);
        crc.update(&padding.before_voxels);
        match &voxel_text {
            Some(text) => crc.update(text),
            None if self.to_layout.is_identity() => crc.combine(voxels_crc),
            None => crc.update(&self.stored),
        }
        crc.update(&padding.after_voxels);
        Ok(FinishedData { padding, voxel_text: voxel_text.map(Arc::new), has_several_files, crc })
    }
}

impl Files {
    fn read(&mut self, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            if self.current.unread_bytes() == 0 {
                let path = self.later.next().expect("no more is read than the layout has");
                let next = (self.open)(&path)?;
                std::mem::replace(&mut self.current, next).finish()?;
            }
            let (part, rest) = buffer.split_at_mut(buffer.len().min(self.current.unread_bytes()));
            self.current.read(part)?;
            buffer = rest;
        }
        Ok(())
    }

    fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut all = try_zeros(self.current.format().length * self.count).at(&self.header)?;
        for part in all.chunks_mut(STEP_BYTES) {
            self.current.format().progress.check().at(&self.header)?;
            self.read(part)?;
        }
        Ok(all)
    }
}
