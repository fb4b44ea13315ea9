//! Saves a scan as its original voxels with the edited ones patched in, in the format that the
//! output's name chooses.

mod conversion;
mod reverse_conversion;
mod voxels;

use std::path::Path;
use std::time::Instant;

use voxcarve_volume::Progress;

use self::conversion::converted_layout;
pub(crate) use self::voxels::{EditedFrames, Originals, VoxelsToSave};
use crate::disk::atomic::check_writable;
use crate::disk::detached::OldDataFiles;
use crate::error::{At, Cause, Result};
use crate::formats::{Capacity, Format, WriteNew};
use crate::names::{ScanFiles, format_named_by};
use crate::{Header, Saved};

/// Says, before any work is done, if a scan could not be saved under this name.
pub fn check_savable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    writer_named_by(path).at(path)?;
    check_files_writable(path)
}

/// The same for labels, which more formats hold. Some take only those of certain scans.
pub fn check_labels_savable(path: &Path, scan: Option<&Header>) -> Result<()> {
    let Some(writer) = format_named_by(path).and_then(Format::segmentation_writer) else {
        return check_savable(path);
    };
    scan.map_or(Ok(()), |scan| writer.check_scan(scan)).at(path)?;
    check_files_writable(path)
}

pub(crate) fn check_files_writable(path: &Path) -> Result<()> {
    let files = ScanFiles::of(path);
    if let Some((half, owner)) = files.half_of_another_pair() {
        return Err(Cause::HalfOfAnotherPair { half, owner }).at(path);
    }
    files.paths().try_for_each(check_writable)
}

fn writer_named_by(path: &Path) -> Result<(&'static dyn Format, &'static dyn WriteNew), Cause> {
    let format = format_named_by(path).ok_or(Cause::OutputName)?;
    match (format.writer(), format.segmentation_writer()) {
        (Some(writer), _) => Ok((format, writer)),
        (None, Some(_)) => Err(Cause::OnlyForLabels(format.name())),
        (None, None) => Err(Cause::ReadOnlyFormat(format.name())),
    }
}

/// Keeps the header that the scan was opened with if `path` names the same format, and otherwise
/// writes a new one.
pub(crate) fn save(
    path: &Path,
    header: &Header,
    originals: Originals,
    edited: EditedFrames,
    progress: &Progress,
) -> Result<Saved> {
    log::debug!("saving {}", path.display());
    let started = Instant::now();
    check_savable(path)?;
    let old_data = OldDataFiles::named_by(path);
    let written = write(path, header, VoxelsToSave::new(originals, edited), progress).at(path);
    let (checksum, mut notes) =
        written.inspect_err(|error| log::info!("could not save {error}"))?;
    notes.extend(old_data.note_if_left());
    log::info!("saved {} in {:.0?}", path.display(), started.elapsed());
    Ok(Saved::found(path).with_checksum(checksum).with_notes(notes))
}

/// Returns the file's checksum, and notes on what it could not hold.
fn write(
    path: &Path,
    header: &Header,
    mut voxels: VoxelsToSave,
    progress: &Progress,
) -> Result<(u32, Vec<String>), Cause> {
    let (format, writer) = writer_named_by(path)?;
    let files = format.files(path);
    let original = header.patchable().filter(|original| original.fits(format));
    if let Some(original) = original.filter(|_| !header.awaits_conversion()) {
        return Ok((original.write_patched(&files, voxels, progress)?, original.losses(&files)));
    }
    let capacity = match original {
        Some(_) => Capacity { byte_order: None, ..writer.capacity() },
        None => writer.capacity(),
    };
    let (layout, note) = converted_layout(header.layout(), format, capacity, || voxels.survey())?;
    voxels.convert_to(layout.clone());
    let mut notes = Vec::from_iter(note);
    let retyped = original.map(|original| original.retyped(layout.clone()));
    let checksum = match retyped.as_ref().and_then(Header::patchable) {
        Some(retyped) => {
            notes.extend(retyped.losses(&files));
            retyped.write_patched(&files, voxels, progress)?
        }
        None => {
            notes.extend(writer.losses(&layout));
            writer.write_new(&files, voxels, progress)?
        }
    };
    Ok((checksum, notes))
}
