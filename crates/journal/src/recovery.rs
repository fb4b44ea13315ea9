//! The last save with a journal's bricks laid over it.

use std::collections::BTreeMap;

use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Encoding, Progress, Scaling, Texels, Volume, VoxelType, try_zeros};

use crate::format::{BrickKey, NOTES};
use crate::preamble::Preamble;
use crate::{Error, Layer, Notes, Plane};

type CompressedBricks<'a> = BTreeMap<BrickKey, &'a [u8]>;

/// The voxels and labels as they were after the last recorded gesture.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovered {
    /// The frames that differ from the scan that is open, as `Scan::save` takes them.
    pub frames: Vec<(usize, Volume)>,
    /// The label layer, if there was one, and the file to save it through.
    pub labels: Option<(LabelFile, Volume)>,
    /// The rest of the work.
    pub notes: Notes,
    /// Whether the scan's last save is gone or changed, so that its edits are not in `frames`.
    pub lacks_scan: bool,
    /// Whether the labels' last save is gone or changed, so that `labels` is `None`.
    pub lacks_labels: bool,
    /// What could not be recovered, in sentences for the user.
    pub warnings: Vec<String>,
}

/// The size of a brick's texels, if the scan has that brick.
pub(crate) fn brick_bytes(scan: &Scan, BrickKey { plane, brick }: BrickKey) -> Option<usize> {
    let encoding = match plane {
        Plane::Frame(frame) => (frame < scan.frame_count()).then(|| scan.encoding())?,
        Plane::Labels => Encoding::U16,
    };
    let bricks = scan.grid().bricks();
    ((brick as usize) < bricks.total())
        .then(|| bricks.bounds(brick).voxel_count() * encoding.texel_bytes())
}

/// Recovers each layer separately, since a crash can fall between the saves of the two. It fails only
/// if no edit at all can be recovered.
pub(crate) fn recover(
    preamble: &Preamble,
    mut compressed: CompressedBricks,
    scan: &Scan,
    progress: &Progress,
) -> Result<Recovered, Error> {
    let mut notes = match compressed.remove(&NOTES) {
        Some(json) => serde_json::from_slice(json).map_err(|_| Error::DoesNotFit)?,
        None => Notes::default(),
    };
    if preamble.dims != scan.grid().dims() {
        return Err(scan.path().map_or(Error::DoesNotFit, |path| Error::ChangedSince(path.into())));
    }
    let has_labels = compressed.keys().any(|key| key.plane.layer() == Layer::Labels);
    let has_frames = compressed.keys().any(|key| key.plane.layer() == Layer::Scan);
    let frames = open_last_save(preamble, scan, &progress.stage(0, 2)).and_then(|saved| {
        let was_cleared = |saved: &Scan| scan.header().has_text() && !saved.header().has_text();
        notes.clears_header |= saved.as_ref().is_some_and(was_cleared);
        recover_frames(saved.as_ref(), &compressed, scan)
    });
    let labels = if has_labels || preamble.labels.is_some() {
        recover_labels(preamble, &compressed, scan, &progress.stage(1, 2)).map(Some)
    } else {
        Ok(None)
    };
    let is_cancelled = |error: &Error| matches!(error, Error::File(error) if error.is_cancelled());
    let mut warnings = Vec::new();
    let is_float64 = scan.header().format().voxel_type == VoxelType::F64;
    if is_float64 && frames.as_ref().is_ok_and(|frames| !frames.is_empty()) {
        warnings.push("The edited float64 voxels come back with float32's precision.".to_owned());
    }
    let rest = Recovered { notes, ..Recovered::default() };
    match (frames, labels) {
        (Ok(frames), Ok(labels)) => Ok(Recovered { frames, labels, warnings, ..rest }),
        (Ok(frames), Err(error)) if has_frames && !is_cancelled(&error) => {
            warnings.push(format!("The labels could not be recovered: {error}."));
            Ok(Recovered { frames, lacks_labels: true, warnings, ..rest })
        }
        (Err(error), Ok(labels)) if has_labels && !is_cancelled(&error) => {
            warnings.push(format!("Only the labels could be recovered: {error}."));
            Ok(Recovered { labels, lacks_scan: true, warnings, ..rest })
        }
        (Err(error), _) | (_, Err(error)) => Err(error),
    }
}

/// Opens the file that the scan's bricks apply to. Returns `None` if that is `scan` itself.
fn open_last_save(
    preamble: &Preamble,
    scan: &Scan,
    progress: &Progress,
) -> Result<Option<Scan>, Error> {
    let Some(save) = preamble.scan.as_ref().filter(|save| !save.matches(scan.on_disk())) else {
        return Ok(None);
    };
    let path = preamble.locate(save, scan);
    let file = Scan::open(&path, progress)?;
    if save.matches(file.on_disk()) { Ok(Some(file)) } else { Err(Error::ChangedSince(path)) }
}

fn recover_frames(
    saved: Option<&Scan>,
    compressed: &CompressedBricks,
    scan: &Scan,
) -> Result<Vec<(usize, Volume)>, Error> {
    let base = saved.unwrap_or(scan);
    let has_same_layout = base.grid().dims() == scan.grid().dims()
        && base.frame_count() == scan.frame_count()
        && base.encoding() == scan.encoding();
    let is_past_last_frame =
        |key: &BrickKey| matches!(key.plane, Plane::Frame(frame) if frame >= scan.frame_count());
    if !has_same_layout || compressed.keys().any(is_past_last_frame) {
        return Err(Error::DoesNotFit);
    }
    let mut frames = Vec::new();
    for frame in 0..scan.frame_count() {
        let plane = Plane::Frame(frame);
        if saved.is_none() && bricks_of(compressed, plane).next().is_none() {
            continue;
        }
        let texels = overlaid(base.try_frame(frame)?.into_texels(), compressed, plane, scan)?;
        if texels != *scan.try_frame(frame)?.texels() {
            let volume = Volume::new(*scan.grid(), scan.encoding(), scan.scaling(), texels);
            frames.push((frame, volume.map_err(|_| Error::DoesNotFit)?));
        }
    }
    Ok(frames)
}

fn recover_labels(
    preamble: &Preamble,
    compressed: &CompressedBricks,
    scan: &Scan,
    progress: &Progress,
) -> Result<(LabelFile, Volume), Error> {
    let (file, labels) = match &preamble.labels {
        Some(save) => {
            let path = preamble.locate(save, scan);
            let (file, labels) = LabelFile::open(&path, scan.header(), save.fit, progress)?;
            if !save.matches(file.on_disk()) {
                return Err(Error::ChangedSince(path));
            }
            (file, labels)
        }
        None => (LabelFile::new(scan.header()), try_zeros(scan.grid().voxel_count())?),
    };
    let texels = overlaid(labels.into(), compressed, Plane::Labels, scan)?;
    let layer = Volume::new(*scan.grid(), Encoding::U16, Scaling::IDENTITY, texels);
    Ok((file, layer.map_err(|_| Error::DoesNotFit)?))
}

fn bricks_of<'a>(
    compressed: &'a CompressedBricks,
    plane: Plane,
) -> impl Iterator<Item = (BrickKey, &'a [u8])> {
    let keys = BrickKey { plane, brick: 0 }..=BrickKey { plane, brick: u32::MAX };
    compressed.range(keys).map(|(key, bytes)| (*key, *bytes))
}

/// `texels` with the bricks of one plane written over them.
fn overlaid(
    mut texels: Texels,
    compressed: &CompressedBricks,
    plane: Plane,
    scan: &Scan,
) -> Result<Texels, Error> {
    for (key, block) in bricks_of(compressed, plane) {
        let mut bytes = vec![0; brick_bytes(scan, key).ok_or(Error::DoesNotFit)?];
        if lz4_flex::block::decompress_into(block, &mut bytes).ok() != Some(bytes.len()) {
            return Err(Error::DoesNotFit);
        }
        texels.write_box(scan.grid().dims(), &scan.grid().bricks().bounds(key.brick), &bytes);
    }
    Ok(texels)
}
