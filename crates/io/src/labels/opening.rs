//! Reads a label file's layers onto their scan.

use std::path::Path;

use rayon::prelude::*;
use voxcarve_volume::{Grid, GridMap, Progress, check_room, try_zeros};

use super::file::{LabelFile, Source, Target};
use super::fit::{LabelFit, Match, find_match};
use super::lattice::Overlap;
use super::misfit::{Difference, Misfit};
use super::numbers::{LabelNumbers, codes_in};
use super::rounding::NotLabels;
use super::runs::{LabelRuns, StoredRuns};
use super::values::read_labels;
use crate::error::{At, Cause, Result};
use crate::formats::Opening;
use crate::formats::segmentation::SegmentLayer;
use crate::reading::OpenFile;
use crate::{Header, ReadOptions, Saved, Scan};

/// Each layer takes the whole scan's grid, however small its file is.
const MAX_LAYERS: usize = 1024;

/// A layer's file, and its codes in the scan's voxel order.
type Layer = (LabelFile, Vec<u16>);

impl LabelFile {
    /// Reads the labels of a scan, in the scan's voxel order: the first layer, if there are several.
    /// Labels that had to be resampled or matched by index are saved as new ones are, since their own
    /// header does not fit the scan. Segments keep their fields.
    pub fn open(
        path: impl AsRef<Path>,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<Layer> {
        Ok(Self::open_layers(path, scan, fit, progress)?.swap_remove(0))
    }

    /// Reads every layer, of which there is at least one.
    pub fn open_layers(
        path: impl AsRef<Path>,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<Vec<Layer>> {
        let opening = Opening { options: ReadOptions::default(), scan: Some(scan), progress };
        layers_on_scan(&Scan::read(path.as_ref(), &opening)?, scan, fit).at(path.as_ref())
    }

    /// As [`Self::open_layers`], for labels that are only measured. A file of one layer in the scan's
    /// voxel order is never in memory whole, so it would be saved as a new one is.
    pub fn open_runs(
        path: &Path,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<Vec<(Self, LabelRuns)>> {
        let opening = Opening { options: ReadOptions::default(), scan: Some(scan), progress };
        let file = OpenFile::open(path, &opening)?;
        let mut stored = StoredRuns::new(file.layout().bytes_per_voxel());
        let mut outcome = Ok(());
        let (header, on_disk) = file.read_to_end(progress, |voxels| {
            outcome = outcome.and_then(|()| stored.extend(voxels));
        })?;
        outcome.at(path)?;
        runs_on_scan(header, stored, on_disk, scan, fit).at(path)
    }

    /// Reads the first layer on its own grid.
    pub fn open_alone(path: impl AsRef<Path>, progress: &Progress) -> Result<Layer> {
        Ok(Self::open_layers_alone(path, ReadOptions::default(), progress)?.swap_remove(0))
    }

    /// Reads every layer on their own grid.
    pub fn open_layers_alone(
        path: impl AsRef<Path>,
        options: ReadOptions,
        progress: &Progress,
    ) -> Result<Vec<Layer>> {
        let file = Scan::open_with(path.as_ref(), options, progress)?;
        layers_on_scan(&file, file.header(), LabelFit::AsTheyLie).at(path.as_ref())
    }
}

/// How a file's voxels become the scan's.
enum Fitting {
    Lattice(Match),
    ByIndex,
    Resampled,
}

impl Fitting {
    fn find(file: &Header, scan: &Header, fit: LabelFit) -> Result<Self, Misfit> {
        let is_in_order = |found: &Match| found.lattice.overlap() == Overlap::VoxelForVoxel;
        let mut found = find_match(file, scan);
        if fit == LabelFit::ByIndex && !found.as_ref().is_ok_and(is_in_order) {
            found = Err(Misfit::new(Difference::Shape, file.grid(), scan.grid()));
        }
        match (found, fit) {
            (Ok(found), _) => Ok(Self::Lattice(found)),
            (Err(misfit), LabelFit::ByIndex) if misfit.has_scans_shape() => Ok(Self::ByIndex),
            (Err(_), LabelFit::Resample) => Ok(Self::Resampled),
            (Err(misfit), _) => Err(misfit),
        }
    }

    /// Whether each of the file's voxels is the scan's of the same offset.
    fn keeps_order(&self) -> bool {
        match self {
            Self::Lattice(found) => found.lattice.overlap() == Overlap::VoxelForVoxel,
            Self::ByIndex => true,
            Self::Resampled => false,
        }
    }

    fn notes(&self, voxels_outside: usize) -> Vec<String> {
        let found = match self {
            Self::Lattice(found) => found,
            Self::ByIndex => return Vec::new(),
            Self::Resampled => return vec!["the labels were resampled to the scan's grid".into()],
        };
        let mut notes = Vec::from_iter(found.note());
        if voxels_outside > 0 {
            notes.push(format!(
                "{voxels_outside} labelled voxels lie outside the scan; they are not shown or \
                 measured, and a save keeps them"
            ));
        } else if found.lattice.overlap() == Overlap::Partial {
            let note = "the file overlaps only a part of the scan; check that it belongs to it";
            notes.push(note.into());
        }
        notes
    }
}

fn layers_on_scan(file: &Scan, scan: &Header, fit: LabelFit) -> Result<Vec<Layer>, Cause> {
    let mut described = described_layers(file.header(), scan)?.into_iter();
    let fitting = Fitting::find(file.header(), scan, fit);
    let layer_count = file.header().has_segments().then(|| file.frame_count());
    let mut layers = Vec::new();
    let mut has_labels = false;
    for layer in 0..file.frame_count() {
        let (stored, mut numbers) = read_labels(file, layer)?;
        let in_header = described.next().unwrap_or_default();
        include_described(&mut numbers, &in_header, &stored)?;
        let stored_count = labelled_count(&stored);
        has_labels |= stored_count > 0;
        let on_disk = file.on_disk().cloned();
        let mut source =
            Source { on_disk, fit, in_header, layer, layer_count, ..Source::default() };
        // A file that holds no labels is refused for that, wherever it lies.
        let (target, codes) = match fitting.as_ref().map_err(Misfit::clone)? {
            Fitting::Lattice(found) => {
                let codes = found.lattice.read(stored)?;
                source.voxels_outside = stored_count - labelled_count(&codes);
                (Target::Opened { file: file.clone(), lattice: found.lattice }, codes)
            }
            Fitting::ByIndex => (Target::moved(file.header(), scan), stored),
            Fitting::Resampled => {
                let codes = nearest_labels(&stored, file.grid(), scan.grid())?;
                (Target::moved(file.header(), scan), codes)
            }
        };
        let file = LabelFile { scan: scan.clone(), target, source, numbers, is_cleared: false };
        layers.push((file, codes));
    }
    if has_labels && layers.iter().all(|(_, codes)| codes.par_iter().all(|&code| code == 0)) {
        let difference = Difference::elsewhere(file.grid(), scan.grid());
        return Err(Misfit::new(difference, file.grid(), scan.grid()).into());
    }
    let voxels_outside = layers.iter().map(|(layer, _)| layer.source.voxels_outside).sum();
    let (first, _) = layers.first_mut().ok_or(NotLabels::Frames(0))?;
    first.source.notes = [file.header().notes(), fitting?.notes(voxels_outside)].concat();
    Ok(layers)
}

fn runs_on_scan(
    header: Header,
    stored: StoredRuns,
    on_disk: Saved,
    scan: &Header,
    fit: LabelFit,
) -> Result<Vec<(LabelFile, LabelRuns)>, Cause> {
    let fitting = Fitting::find(&header, scan, fit).ok();
    let Some(fitting) = fitting.filter(|it| it.keeps_order() && header.frame_count() == 1) else {
        let voxels = stored.into_voxels(header.layout())?;
        let layers = layers_on_scan(&Scan::of_file(header, voxels, on_disk), scan, fit)?;
        return layers
            .into_iter()
            .map(|(file, codes)| Ok((file, LabelRuns::of(&codes)?)))
            .collect();
    };
    let in_header = described_layers(&header, scan)?.into_iter().next().unwrap_or_default();
    let (runs, mut numbers) = stored.into_labels(header.layout())?;
    include_described(&mut numbers, &in_header, runs.run_codes())?;
    let source = Source {
        on_disk: Some(on_disk),
        fit,
        in_header,
        notes: [header.notes(), fitting.notes(0)].concat(),
        layer_count: header.has_segments().then_some(1),
        ..Source::default()
    };
    let target = Target::moved(&header, scan);
    Ok(vec![(LabelFile { scan: scan.clone(), target, source, numbers, is_cleared: false }, runs)])
}

/// Gives a code to each label that the header describes, though no voxel may have it.
fn include_described(
    numbers: &mut LabelNumbers,
    described: &SegmentLayer,
    codes: &[u16],
) -> Result<(), Cause> {
    if described.keys().any(|&number| numbers.code(number).is_none()) {
        numbers.include(described.keys().copied(), &codes_in(codes))?;
    }
    Ok(())
}

/// What the header says of each layer's labels. Only a segmentation's frames are layers.
fn described_layers(file: &Header, scan: &Header) -> Result<Vec<SegmentLayer>, Cause> {
    let frames = file.frame_count();
    match file.segment_layers() {
        None if frames > 1 => Err(NotLabels::Frames(frames).into()),
        None => Ok(vec![file.described_labels()]),
        Some(_) if frames > MAX_LAYERS => {
            Err(Cause::Limit { what: "layers", found: frames as u128, limit: MAX_LAYERS as u64 })
        }
        Some(layers) => {
            check_room(scan.grid().voxel_count().saturating_mul(frames * size_of::<u16>()))?;
            Ok(layers)
        }
    }
}

/// Gives each voxel of `scan` the label of the voxel of `file` that holds its centre, or 0 if none
/// does.
pub(super) fn nearest_labels(labels: &[u16], file: &Grid, scan: &Grid) -> Result<Vec<u16>, Cause> {
    let mut resampled = try_zeros(scan.voxel_count())?;
    GridMap::new(file, scan).map_err(Cause::Size)?.pick(labels, 0, &mut resampled);
    Ok(resampled)
}

fn labelled_count(labels: &[u16]) -> usize {
    labels.par_iter().filter(|&&label| label != 0).count()
}
