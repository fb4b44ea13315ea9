//! The last save with a journal's bricks laid over it.

use std::collections::{BTreeMap, BTreeSet};

use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Encoding, Progress, Scaling, Texels, Volume, VoxelType};

use crate::format::{BrickKey, NOTES};
use crate::last_labels::LastLabels;
use crate::preamble::Preamble;
use crate::{Error, Layer, LayerNotes, Notes, Plane};

type CompressedBricks<'a> = BTreeMap<BrickKey, &'a [u8]>;

/// The voxels and labels as they were after the last recorded gesture.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Recovered {
    /// The frames that differ from the scan that is open, as `Scan::save` takes them.
    pub frames: Vec<(usize, Volume)>,
    /// The label layers, in their order.
    pub labels: Vec<RecoveredLabels>,
    /// The rest of the work.
    pub notes: Notes,
    /// The layers whose last save is gone or changed, so that they are not in `frames` or `labels`.
    pub lacking: Vec<Layer>,
    /// What could not be recovered, in sentences for the user.
    pub warnings: Vec<String>,
}

/// One label layer of [`Recovered`].
#[derive(Debug)]
pub struct RecoveredLabels {
    /// Its number and its names.
    pub notes: LayerNotes,
    /// The file to save it through, and its voxels. `None` if it had no file and was never painted.
    pub voxels: Option<(LabelFile, Volume)>,
    /// Whether it was written after its last save.
    pub is_edited: bool,
}

/// The size of a brick's texels, if the scan has that brick.
pub(crate) fn brick_bytes(scan: &Scan, BrickKey { plane, brick }: BrickKey) -> Option<usize> {
    let encoding = match plane {
        Plane::Frame(frame) => (frame < scan.frame_count()).then(|| scan.encoding())?,
        Plane::Labels(_) => Encoding::U16,
    };
    let bricks = scan.grid().bricks();
    ((brick as usize) < bricks.total())
        .then(|| bricks.bounds(brick).voxel_count() * encoding.texel_bytes())
}

/// Recovers each layer separately, since a crash can fall between their saves. It fails only if no
/// edit at all can be recovered.
pub(crate) fn recover(
    preamble: &Preamble,
    mut compressed: CompressedBricks,
    scan: &Scan,
    progress: &Progress,
) -> Result<Recovered, Error> {
    let mut notes = match compressed.remove(&NOTES) {
        Some(json) => Notes::from_json(json).map_err(|_| Error::DoesNotFit)?,
        None => Notes::default(),
    };
    if preamble.dims != scan.grid().dims() {
        return Err(scan.path().map_or(Error::DoesNotFit, |path| Error::ChangedSince(path.into())));
    }
    let mut edited = Vec::from_iter(compressed.keys().map(|key| key.plane.layer()));
    edited.dedup();
    let layers = label_layers(preamble, &notes, &edited);
    let stages = 1 + layers.len();
    let mut recovered = Recovered::default();
    let mut failures = Vec::new();

    let frames = open_last_save(preamble, scan, &progress.stage(0, stages)).and_then(|saved| {
        let was_cleared = |saved: &Scan| scan.header().has_text() && !saved.header().has_text();
        notes.clears_header |= saved.as_ref().is_some_and(was_cleared);
        recover_frames(saved.as_ref(), &compressed, scan)
    });
    match frames {
        Ok(frames) => recovered.frames = frames,
        Err(error) => {
            recovered.warnings.push(format!("Only the labels could be recovered: {error}."));
            recovered.lacking.push(Layer::Scan);
            failures.push(error);
        }
    }
    if scan.header().format().voxel_type == VoxelType::F64 && !recovered.frames.is_empty() {
        let warning = "The edited float64 voxels come back with float32's precision.";
        recovered.warnings.push(warning.to_owned());
    }

    let mut last_labels = LastLabels::new(preamble, scan);
    for (index, layer) in layers.into_iter().enumerate() {
        let number = layer.number;
        let is_edited = edited.contains(&Layer::Labels(number));
        let has_voxels = is_edited || preamble.label_layers.contains_key(&number);
        let progress = &progress.stage(1 + index, stages);
        let voxels = has_voxels
            .then(|| recover_labels(number, &mut last_labels, &compressed, scan, progress));
        match voxels.transpose() {
            Ok(voxels) => {
                recovered.labels.push(RecoveredLabels { notes: layer, voxels, is_edited })
            }
            Err(error) => {
                let of_layer = layer.name.map(|name| format!(" of {name}")).unwrap_or_default();
                let warning = format!("The labels{of_layer} could not be recovered: {error}.");
                recovered.warnings.push(warning);
                recovered.lacking.push(Layer::Labels(number));
                failures.push(error);
            }
        }
    }

    let has_any_edit = edited.iter().any(|layer| !recovered.lacking.contains(layer));
    let is_cancelled = |error: &Error| matches!(error, Error::File(error) if error.is_cancelled());
    match failures.into_iter().find(|error| !has_any_edit || is_cancelled(error)) {
        Some(error) => Err(error),
        None => Ok(Recovered { notes, ..recovered }),
    }
}

/// The layers that the notes list, and then any other that has a file or bricks.
fn label_layers(preamble: &Preamble, notes: &Notes, edited: &[Layer]) -> Vec<LayerNotes> {
    let mut others = BTreeSet::from_iter(preamble.label_layers.keys().copied());
    others.extend(edited.iter().filter_map(|layer| match *layer {
        Layer::Labels(number) => Some(number),
        Layer::Scan => None,
    }));
    others.retain(|&number| notes.layers.iter().all(|layer| layer.number != number));
    let unlisted = others.into_iter().map(|number| LayerNotes { number, ..LayerNotes::default() });
    notes.layers.iter().cloned().chain(unlisted).collect()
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
    let file = Scan::open_with(&path, save.options, progress)?;
    if save.matches(file.on_disk()) { Ok(Some(file)) } else { Err(Error::ChangedSince(path)) }
}

fn recover_frames(
    saved: Option<&Scan>,
    compressed: &CompressedBricks,
    scan: &Scan,
) -> Result<Vec<(usize, Volume)>, Error> {
    let base = saved.unwrap_or(scan);
    let has_same_layout =
        base.grid().dims() == scan.grid().dims() && base.frame_count() == scan.frame_count();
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
        // The save's format may have lacked the scan's type or scaling.
        let texels = overlaid(base.frame_stored_like(scan, frame)?, compressed, plane, scan)?;
        if texels != *scan.try_frame(frame)?.texels() {
            let volume = Volume::new(*scan.grid(), scan.encoding(), scan.scaling(), texels);
            frames.push((frame, volume.map_err(|_| Error::DoesNotFit)?));
        }
    }
    Ok(frames)
}

fn recover_labels(
    number: u32,
    last_labels: &mut LastLabels,
    compressed: &CompressedBricks,
    scan: &Scan,
    progress: &Progress,
) -> Result<(LabelFile, Volume), Error> {
    let (file, labels) = last_labels.take(number, progress)?;
    let texels = overlaid(labels.into(), compressed, Plane::Labels(number), scan)?;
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
