//! Writes a header and its voxels, as one file or as a pair.

use voxcarve_volume::Progress;

use super::Storage;
use super::header::StoredHeader;
use crate::disk::atomic::stage;
use crate::disk::gzip::{Compression, PieceWriter};
use crate::disk::pair::LockedPair;
use crate::error::Cause;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// Returns the checksum of what was written. The header's storage must be that of `files`.
pub(super) fn write(
    files: &ScanFiles,
    header: &StoredHeader,
    voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<u32, Cause> {
    let mut out = PieceWriter::new(stage(files.voxels())?, Compression::named_by(files.voxels()))?;
    out.write_bytes(match header.storage {
        Storage::SingleFile => &header.raw.bytes,
        Storage::Pair => &header.before_voxels,
    })?;
    voxels.write_to(&mut out, progress)?;
    out.write_bytes(&header.after_voxels)?;
    let (staged, staged_crc) = out.finish()?;
    if header.storage == Storage::SingleFile {
        staged.commit()?;
        return Ok(staged_crc.finalize());
    }

    let mut out = PieceWriter::new(Vec::new(), Compression::named_by(&files.header))?;
    out.write_bytes(&header.raw.bytes)?;
    let (header_bytes, mut crc) = out.finish()?;
    let pair = LockedPair::acquire(files)?;
    if let Some(analyze) = header.fields.analyze() {
        analyze.mat_file.save_beside(&files.header)?;
    }
    pair.commit(staged, &header_bytes)?;
    crc.combine(&staged_crc);
    Ok(crc.finalize())
}
