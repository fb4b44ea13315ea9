//! Decides where a label file lies on its scan.
//!
//! A mask lies where the program that made it put the scan, and programs differ in how they read a
//! header. So each reading of the scan's header is tried, and the one that fits best is taken.

use serde::{Deserialize, Serialize};
use voxcarve_volume::Grid;

use super::lattice::{Lattice, Overlap};
use super::misfit::{Difference, Misfit};
use crate::Header;
use crate::placement::Reading;

/// Completes "the labels lie where …".
const BY_INDEX: &str = "the scan's voxels of the same index do, since a TIFF has no position";

/// What may be done to labels so that they fit their scan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LabelFit {
    /// Nothing: their voxel centres must fall on the scan's.
    #[default]
    AsTheyLie,
    /// If they do not fit as they lie, each of the scan's voxels takes the nearest label.
    Resample,
    /// Their position is ignored, and they must have the scan's shape.
    ByIndex,
}

/// How a file's voxels fall on the scan's.
pub(super) struct Match {
    pub lattice: Lattice,
    /// Whose reading of the scan's header makes them fit. `None` is Voxcarve's own.
    pub reading: Option<&'static str>,
}

impl Match {
    /// What to tell the user, if another program's reading was taken.
    pub fn note(&self) -> Option<String> {
        let reading = self.reading?;
        Some(format!("the labels lie where {reading}, and were placed that way"))
    }
}

pub(super) fn find_match(labels: &Header, scan: &Header) -> Result<Match, Misfit> {
    if labels.is_stack() {
        return match_by_index(labels.grid(), scan);
    }
    let own = labels.placement();
    let mut matches = Vec::new();
    for (grid, reading) in readings_by_likelihood(labels, scan) {
        let least = match reading {
            // A file with no position has none to be cropped to.
            _ if !own.is_stated => Overlap::SameBox,
            // Under another reading, boxes may overlap a little by chance.
            Some(_) => Overlap::Nested,
            // A TIFF has no position and is put at the origin, so it too may overlap by chance.
            None if scan.is_stack() => Overlap::Nested,
            None => Overlap::Partial,
        };
        let lattice = Lattice::between(labels.grid(), &grid);
        let lattice = lattice.filter(|lattice| lattice.overlap() >= least);
        matches.extend(lattice.map(|lattice| Match { lattice, reading }));
    }
    let best = matches.iter().map(|found| found.lattice.overlap()).max();
    matches.retain(|found| Some(found.lattice.overlap()) == best);
    let Some(&Match { lattice, reading }) = matches.first() else {
        let difference = match Difference::between(labels.grid(), scan.grid()) {
            _ if !own.is_stated => Difference::NoPosition,
            Difference::Elsewhere { .. } if scan.is_stack() => Difference::BesideStack,
            difference => difference,
        };
        return Err(Misfit::new(difference, labels.grid(), scan.grid()));
    };
    let is_own_too =
        matches.iter().any(|other| other.reading.is_none() && other.lattice == lattice);
    Ok(Match { lattice, reading: reading.filter(|_| !is_own_too) })
}

/// Matches labels in a TIFF. Their voxel size is ignored, since their maker may not have known the
/// scan's.
fn match_by_index(labels: &Grid, scan: &Header) -> Result<Match, Misfit> {
    if labels.dims() != scan.grid().dims() {
        return Err(Misfit::new(Difference::NoPosition, labels, scan.grid()));
    }
    let lattice = Lattice::voxel_for_voxel(labels.dims());
    Ok(Match { lattice, reading: (!scan.is_stack()).then_some(BY_INDEX) })
}

/// The grids that the maker of the labels may have given the scan, likeliest first.
fn readings_by_likelihood(labels: &Header, scan: &Header) -> Vec<(Grid, Option<&'static str>)> {
    let own = labels.placement();
    let placement = scan.placement();
    let (likelier, others): (Vec<_>, Vec<_>) = (placement.other_readings.into_iter())
        .partition(|reading| reading.is_itks && own.is_like_itks);
    let described = |reading: Reading| (reading.grid, Some(reading.description));
    let mut readings = Vec::from_iter(likelier.into_iter().map(described));
    readings.push((*scan.grid(), None));
    readings.extend(others.into_iter().map(described));

    // Many programs copy a scan's affine, and leave its unit behind.
    if own.unit_mm != placement.unit_mm {
        let affine = scan.grid().world_from_voxel().append_scaling(own.unit_mm / placement.unit_mm);
        let description = "the scan does if their unit of length is taken to be the scan's";
        readings
            .extend(Grid::new(scan.grid().dims(), affine).map(|grid| (grid, Some(description))));
    }
    readings
}
