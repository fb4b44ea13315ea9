//! The files that label layers are loaded from and saved to.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use voxcarve_volume::{
    Grid, GridMap, OutOfMemory, Progress, Texel, Texels, Volume, VoxelType, try_par_collect,
    try_zeros, with_texels,
};

use super::fit::{LabelFit, Match, find_match};
use super::lattice::{Lattice, Overlap};
use super::misfit::{Difference, Misfit};
use super::values::{patched_frame, read_labels};
use crate::error::{At, Cause, Result};
use crate::saving::{self, EditedFrames, Originals};
use crate::{Header, HeaderLabel, Saved, Scan};

/// The file behind a label layer. The layer is always 16-bit and on the scan's grid; the file keeps
/// its own type, order, box, header and extensions.
#[derive(Clone, Debug)]
pub struct LabelFile {
    target: Target,
    source: Option<Source>,
}

/// What a save starts from.
#[derive(Clone, Debug)]
enum Target {
    New { scan_header: Header },
    Opened { file: Scan, scan_grid: Grid, lattice: Lattice },
}

/// What is known of the file that the labels were read from.
#[derive(Clone, Debug)]
struct Source {
    on_disk: Option<Saved>,
    fit: LabelFit,
    in_header: BTreeMap<u16, HeaderLabel>,
    notes: Vec<String>,
}

impl LabelFile {
    /// For a new layer, which is saved with the scan's geometry and none of its text.
    pub fn new(scan: &Header) -> Self {
        Self { target: Target::new(scan), source: None }
    }

    /// Reads the labels of a scan, in the scan's voxel order. Labels that had to be resampled or
    /// matched by index are saved as new ones are, since their own header does not fit the scan.
    pub fn open(
        path: impl AsRef<Path>,
        scan: &Header,
        fit: LabelFit,
        progress: &Progress,
    ) -> Result<(Self, Vec<u16>)> {
        Self::on_scan(Scan::open(&path, progress)?, scan, fit).at(path.as_ref())
    }

    /// Reads labels on their own grid.
    pub fn open_alone(path: impl AsRef<Path>, progress: &Progress) -> Result<(Self, Vec<u16>)> {
        let file = Scan::open(&path, progress)?;
        Self::on_scan(file.clone(), file.header(), LabelFit::AsTheyLie).at(path.as_ref())
    }

    fn on_scan(file: Scan, scan: &Header, fit: LabelFit) -> Result<(Self, Vec<u16>), Cause> {
        let mut source = Source {
            on_disk: file.on_disk().cloned(),
            fit,
            in_header: narrow(file.header().described_labels()),
            notes: file.header().notes(),
        };
        let stored = read_labels(&file)?;
        let stored_count = labelled_count(&stored);
        let own_grid = *file.grid();
        let misfit = |difference| Misfit::new(difference, &own_grid, scan.grid());
        let is_in_order = |found: &Match| found.lattice.overlap() == Overlap::VoxelForVoxel;
        let mut found = find_match(file.header(), scan);
        if fit == LabelFit::ByIndex && !found.as_ref().is_ok_and(is_in_order) {
            found = Err(misfit(Difference::Shape));
        }
        let (target, labels) = match (found, fit) {
            (Ok(found), _) => {
                let labels = found.lattice.read(stored)?;
                source.notes.extend(notes_on(&found, stored_count - labelled_count(&labels)));
                (Target::Opened { file, scan_grid: *scan.grid(), lattice: found.lattice }, labels)
            }
            (Err(misfit), LabelFit::ByIndex) if misfit.has_scans_shape() => {
                (Target::new(scan), stored)
            }
            (Err(_), LabelFit::Resample) => {
                source.notes.push("the labels were resampled to the scan's grid".to_owned());
                (Target::new(scan), nearest_labels(&stored, &own_grid, scan.grid())?)
            }
            (Err(misfit), _) => return Err(misfit.into()),
        };
        if stored_count > 0 && labels.par_iter().all(|&label| label == 0) {
            return Err(misfit(Difference::elsewhere(&own_grid, scan.grid())).into());
        }
        Ok((Self { target, source: Some(source) }, labels))
    }

    /// The header that it is saved with or, if it is new, the scan's without its text.
    pub fn header(&self) -> &Header {
        match &self.target {
            Target::New { scan_header } => scan_header,
            Target::Opened { file, .. } => file.header(),
        }
    }

    /// The names and colours in the opened file's header, up to the first malformed one.
    pub fn described_labels(&self) -> BTreeMap<u16, HeaderLabel> {
        self.source.as_ref().map(|source| source.in_header.clone()).unwrap_or_default()
    }

    /// The names among those.
    pub fn names(&self) -> BTreeMap<u16, String> {
        let described = self.described_labels().into_iter();
        described.filter_map(|(label, described)| Some((label, described.name?))).collect()
    }

    /// The names and colours that a saved file's header will give.
    pub fn described_when_saved(&self) -> BTreeMap<u16, HeaderLabel> {
        narrow(self.header().described_labels())
    }

    /// What the user should know of how the file was read; see [`Header::notes`].
    pub fn notes(&self) -> &[String] {
        self.source.as_ref().map_or(&[], |source| &source.notes)
    }

    /// What was allowed when it was opened.
    pub fn fit(&self) -> LabelFit {
        self.source.as_ref().map(|source| source.fit).unwrap_or_default()
    }

    /// The grid of the layer.
    pub fn grid(&self) -> &Grid {
        match &self.target {
            Target::New { scan_header } => scan_header.grid(),
            Target::Opened { scan_grid, .. } => scan_grid,
        }
    }

    /// The files that were opened; `None` for a new layer.
    pub fn on_disk(&self) -> Option<&Saved> {
        self.source.as_ref()?.on_disk.as_ref()
    }

    /// The same labels under a header with no text, extension or padding.
    #[must_use]
    pub fn without_header_text(&self) -> Self {
        let mut cleared = self.clone();
        if let Target::Opened { file, .. } = &mut cleared.target {
            *file = file.without_header_text();
        }
        cleared
    }

    /// Saves the layer. An opened file changes only in the voxels whose label did, unless its type
    /// or its box cannot hold one of them. Then it becomes unscaled uint8 or uint16, as a new file
    /// is, and grows as far as it must.
    pub fn save(
        &self,
        path: impl AsRef<Path>,
        layer: &Volume,
        progress: &Progress,
    ) -> Result<Saved> {
        let path = path.as_ref();
        let labels = match layer.texels() {
            Texels::Bits16(labels) if layer.grid().dims() == self.grid().dims() => labels,
            _ => return Err(Cause::MismatchedFrame(0)).at(path),
        };
        let (header, texels) = match &self.target {
            Target::New { scan_header } => {
                let (voxel_type, texels) = in_narrowest_type(labels).at(path)?;
                (scan_header.for_labels(voxel_type), texels)
            }
            Target::Opened { file, lattice, .. } => {
                let (header, labels) = merged_into(file, lattice, labels).at(path)?;
                if header.grid() == file.grid()
                    && let Some(frame) = patched_frame(file, &labels).at(path)?
                {
                    return file.save(path, &[(0, frame)], progress);
                }
                let (voxel_type, texels) = in_narrowest_type(&labels).at(path)?;
                (header.retyped(voxel_type), texels)
            }
        };
        let frame = header.layout().volume(texels);
        let edited = EditedFrames::new(header.layout(), [(0, &frame)]).at(path)?;
        saving::save(path, &header, Originals::NotNeeded, edited, progress)
    }
}

impl Target {
    fn new(scan: &Header) -> Self {
        Self::New { scan_header: scan.without_text() }
    }
}

/// Gives each voxel of `scan` the label of the voxel of `file` that holds its centre, or 0 if none
/// does.
pub(super) fn nearest_labels(labels: &[u16], file: &Grid, scan: &Grid) -> Result<Vec<u16>, Cause> {
    let mut resampled = try_zeros(scan.voxel_count())?;
    GridMap::new(file, scan).map_err(Cause::Size)?.pick(labels, 0, &mut resampled);
    Ok(resampled)
}

fn narrow(described: BTreeMap<u32, HeaderLabel>) -> BTreeMap<u16, HeaderLabel> {
    described.into_iter().filter_map(|(number, it)| Some((number.try_into().ok()?, it))).collect()
}

fn labelled_count(labels: &[u16]) -> usize {
    labels.par_iter().filter(|&&label| label != 0).count()
}

fn notes_on(found: &Match, voxels_outside: usize) -> Vec<String> {
    let mut notes = Vec::from_iter(found.note());
    if voxels_outside > 0 {
        notes.push(format!(
            "{voxels_outside} labelled voxels lie outside the scan; they are not shown or measured, \
             and a save keeps them"
        ));
    } else if found.lattice.overlap() == Overlap::Partial {
        notes.push("the file overlaps only a part of the scan; check that it belongs to it".into());
    }
    notes
}

/// The file's labels with the layer's written over them, and the header of the box that holds both.
fn merged_into(file: &Scan, lattice: &Lattice, layer: &[u16]) -> Result<(Header, Vec<u16>), Cause> {
    let mut header = file.header().clone();
    let mut lattice = *lattice;
    let mut labels = read_labels(file)?;
    if let Some((first, size)) = lattice.grown_box(layer) {
        header = header.reframed(first, size)?;
        let mut grown = try_zeros(header.grid().voxel_count())?;
        let old_box = Lattice::voxel_for_voxel(file.grid().dims());
        old_box.reframed(first, size).write(&labels, &mut grown);
        labels = grown;
        lattice = lattice.reframed(first, size);
    }
    lattice.write(layer, &mut labels);
    Ok((header, labels))
}

impl Scan {
    /// A new scan of a label layer, with the scan's geometry. Panics if the layer has fewer voxels.
    pub fn from_labels(scan: &Header, layer: &Volume) -> Result<Self, OutOfMemory> {
        let (voxel_type, texels) = in_narrowest_type(&mapped(layer, |label| label)?)?;
        Self::try_from_texels(scan.for_labels(voxel_type), &texels)
    }

    /// A new uint8 scan with the scan's geometry, 1 where the layer has `label` and 0 elsewhere.
    /// Panics if the layer has fewer voxels.
    pub fn mask(scan: &Header, layer: &Volume, label: u16) -> Result<Self, OutOfMemory> {
        let mask = mapped(layer, |own| u8::from(own == label))?;
        Self::try_from_texels(scan.for_labels(VoxelType::U8), &Texels::Bits8(mask))
    }
}

fn mapped<T: Texel>(layer: &Volume, map: impl Fn(u16) -> T + Sync) -> Result<Vec<T>, OutOfMemory> {
    let texels = layer.texels();
    try_par_collect((0..texels.len()).into_par_iter().map(|at| map(texels.bits(at) as u16)))
}

/// The labels as uint8 if they all fit, and otherwise as uint16.
fn in_narrowest_type(labels: &[u16]) -> Result<(VoxelType, Texels), OutOfMemory> {
    let fit_bytes = labels.par_iter().all(|&label| label <= u8::MAX.into());
    let voxel_type = if fit_bytes { VoxelType::U8 } else { VoxelType::U16 };
    let mut texels = Texels::try_zeroed(voxel_type.encoding(), labels.len())?;
    with_texels!(&mut texels, texels => {
        let pairs = texels.par_iter_mut().zip(labels);
        pairs.for_each(|(texel, &label)| *texel = Texel::from_bits(label.into()));
    });
    Ok((voxel_type, texels))
}
