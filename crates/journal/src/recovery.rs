//! The last save with a journal's bricks laid over it.

use std::collections::BTreeMap;

use voxcarve_io::{LabelFile, NiftiFile};
use voxcarve_volume::{Encoding, Progress, Scaling, Texels, Volume};

use crate::format::{BrickKey, NOTES};
use crate::preamble::Preamble;
use crate::{Error, Notes, Plane};

type Packed<'a> = BTreeMap<BrickKey, &'a [u8]>;

/// The voxels and labels as they were after the last recorded gesture.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovered {
    /// The frames that differ from the scan that is open, as `NiftiFile::save` takes them.
    pub frames: Vec<(usize, Volume)>,
    /// The label layer, if there was one, and the file to save it through.
    pub labels: Option<(LabelFile, Volume)>,
    /// The rest of the work.
    pub notes: Notes,
    /// Whether the scan's last save is gone or changed, so that `frames` is not the work.
    pub lacks_scan: bool,
    /// The same for the labels.
    pub lacks_labels: bool,
    /// What could not be recovered, in sentences for the user.
    pub warnings: Vec<String>,
}

/// The size of a brick's texels, if the scan has that brick.
pub(crate) fn brick_bytes(scan: &NiftiFile, (plane, brick): BrickKey) -> Option<usize> {
    let encoding = match plane {
        Plane::Frame(frame) => (frame < scan.frame_count()).then(|| scan.encoding())?,
        Plane::Labels => Encoding::U16,
    };
    let bricks = scan.grid().bricks();
    ((brick as usize) < bricks.total())
        .then(|| bricks.bounds(brick).voxel_count() * encoding.texel_bytes())
}

/// Each layer stands alone, since a crash can fall between the saves of the two. It is an error only
/// if no edit at all can be recovered.
pub(crate) fn recover(
    preamble: &Preamble,
    mut packed: Packed,
    scan: &NiftiFile,
    progress: &Progress,
) -> Result<Recovered, Error> {
    let notes = packed.remove(&NOTES).map(serde_json::from_slice).transpose();
    let (mut notes, packed): (Notes, _) =
        (notes.map_err(|_| Error::DoesNotFit)?.unwrap_or_default(), &packed);
    if preamble.dims != scan.grid().dims() {
        return Err(scan.path().map_or(Error::DoesNotFit, |path| Error::ChangedSince(path.into())));
    }
    let has_labels = packed.keys().next_back().is_some_and(|key| key.0 == Plane::Labels);
    let has_frames = packed.keys().next().is_some_and(|key| key.0 != Plane::Labels);
    let frames = last_save(preamble, scan, &progress.stage(0, 2)).and_then(|saved| {
        let was_cleared =
            |saved: &NiftiFile| scan.header().has_text() && !saved.header().has_text();
        notes.clears_header |= saved.as_ref().is_some_and(was_cleared);
        frames(saved.as_ref(), packed, scan)
    });
    let labels = (has_labels || preamble.labels.is_some())
        .then(|| labels(preamble, packed, scan, &progress.stage(1, 2)))
        .transpose();
    let is_cancelled = |error: &Error| matches!(error, Error::File(error) if error.is_cancelled());
    let rest = Recovered { notes, ..Recovered::default() };
    match (frames, labels) {
        (Ok(frames), Ok(labels)) => Ok(Recovered { frames, labels, ..rest }),
        (Ok(frames), Err(error)) if has_frames && !is_cancelled(&error) => {
            let warnings = vec![format!("The labels could not be recovered: {error}.")];
            Ok(Recovered { frames, lacks_labels: true, warnings, ..rest })
        }
        (Err(error), Ok(labels)) if has_labels && !is_cancelled(&error) => {
            let warnings = vec![format!("Only the labels could be recovered: {error}.")];
            Ok(Recovered { labels, lacks_scan: true, warnings, ..rest })
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    }
}

/// The file that the scan's bricks are changes to, unless that is `scan` itself.
fn last_save(
    preamble: &Preamble,
    scan: &NiftiFile,
    progress: &Progress,
) -> Result<Option<NiftiFile>, Error> {
    let Some(save) = preamble.scan.as_ref().filter(|save| !save.is(scan.on_disk())) else {
        return Ok(None);
    };
    let file = NiftiFile::open(save.name.path(), progress)?;
    if save.is(file.on_disk()) {
        Ok(Some(file))
    } else {
        Err(Error::ChangedSince(save.name.path().into()))
    }
}

fn frames(
    saved: Option<&NiftiFile>,
    packed: &Packed,
    scan: &NiftiFile,
) -> Result<Vec<(usize, Volume)>, Error> {
    let base = saved.unwrap_or(scan);
    let layout = |file: &NiftiFile| (file.grid().dims(), file.frame_count(), file.encoding());
    let past_last_frame = (Plane::Frame(scan.frame_count()), 0)..(Plane::Labels, 0);
    if layout(base) != layout(scan) || packed.range(past_last_frame).next().is_some() {
        return Err(Error::DoesNotFit);
    }
    let mut frames = Vec::new();
    for frame in 0..scan.frame_count() {
        let plane = Plane::Frame(frame);
        if saved.is_none() && bricks_of(packed, plane).next().is_none() {
            continue;
        }
        let texels = overlaid(base.frame_texels(frame), packed, plane, scan)?;
        if texels != scan.frame_texels(frame) {
            let volume = Volume::new(*scan.grid(), scan.encoding(), scan.scaling(), texels);
            frames.push((frame, volume.map_err(|_| Error::DoesNotFit)?));
        }
    }
    Ok(frames)
}

fn labels(
    preamble: &Preamble,
    packed: &Packed,
    scan: &NiftiFile,
    progress: &Progress,
) -> Result<(LabelFile, Volume), Error> {
    let (file, labels) = match &preamble.labels {
        Some(save) => Some(LabelFile::open(save.name.path(), scan.grid(), progress)?)
            .filter(|(file, _)| save.is(file.on_disk()))
            .ok_or_else(|| Error::ChangedSince(save.name.path().into()))?,
        None => (LabelFile::new(scan.header()), vec![0; scan.grid().voxel_count()]),
    };
    let texels = overlaid(labels.into(), packed, Plane::Labels, scan)?;
    let layer = Volume::new(*scan.grid(), Encoding::U16, Scaling::IDENTITY, texels);
    Ok((file, layer.map_err(|_| Error::DoesNotFit)?))
}

fn bricks_of<'a>(packed: &'a Packed, plane: Plane) -> impl Iterator<Item = (u32, &'a [u8])> {
    packed.range((plane, 0)..=(plane, u32::MAX)).map(|(key, packed)| (key.1, *packed))
}

fn overlaid(
    mut texels: Texels,
    packed: &Packed,
    plane: Plane,
    scan: &NiftiFile,
) -> Result<Texels, Error> {
    for (brick, packed) in bricks_of(packed, plane) {
        let mut bytes = vec![0; brick_bytes(scan, (plane, brick)).ok_or(Error::DoesNotFit)?];
        if lz4_flex::block::decompress_into(packed, &mut bytes).ok() != Some(bytes.len()) {
            return Err(Error::DoesNotFit);
        }
        texels.write_box(scan.grid().dims(), &scan.grid().bricks().bounds(brick), &bytes);
    }
    Ok(texels)
}
