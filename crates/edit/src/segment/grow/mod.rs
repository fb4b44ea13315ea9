//! Grow from seeds.
//!
//! Labels race outward from their seeds, each fast through values like its own and slow across
//! edges. A race alone, as in GrowCut, leaks through any gap in an edge and leaves ragged borders,
//! so the borders then relax toward short ones that lie on edges. Large boxes are solved on a
//! coarser grid first, and only the borders are run again at full size.

mod appearance;
mod coarse;
mod image;
mod race;
mod relax;
#[cfg(test)]
mod tests;

use voxcarve_volume::{Progress, try_collect, try_copy};

use self::appearance::Appearance;
use self::coarse::Coarse;
use self::image::Image;
use self::relax::Diffusion;
use super::SegmentError;
use super::lattice::Lattice;

/// The most voxels to solve for at once.
const MAX_CELLS: usize = 1 << 20;

/// Gives each voxel the label of the seeds that it belongs with. Seeds keep their labels, except
/// that `background` becomes 0. Nothing grows into or through a voxel that is not finite.
pub(crate) fn grow_seeds(
    values: &[f32],
    labels: &[u16],
    dims: [usize; 3],
    spacing_mm: [f64; 3],
    background: Option<u16>,
    progress: &Progress,
) -> Result<Vec<u16>, SegmentError> {
    let lattice = Lattice::new(dims, spacing_mm);
    let present: Vec<u16> =
        [0].into_iter().chain(lattice.label_bounds(labels).into_keys()).collect();
    match present[1..] {
        [] => return Err(SegmentError::NoSeeds),
        [only] => return Err(SegmentError::OneLabel(only)),
        _ => {}
    }
    // From here on, labels are numbered from 1 without gaps.
    let number = |label: &u16| present.partition_point(|other| other < label) as u16;
    let seeds = try_collect(labels.iter().map(number))?;
    let mut grown = grow(values, &seeds, lattice, present.len(), MAX_CELLS, progress)?;
    for label in &mut grown {
        let original = present[usize::from(*label)];
        *label = if Some(original) == background { 0 } else { original };
    }
    progress.report(1, 1)?;
    Ok(grown)
}

fn grow(
    values: &[f32],
    seeds: &[u16],
    lattice: Lattice,
    label_count: usize,
    max_cells: usize,
    progress: &Progress,
) -> Result<Vec<u16>, SegmentError> {
    let mut labels;
    let rounds: &[Diffusion];
    let mut progress = progress.clone();
    if values.len() > max_cells {
        let coarse = Coarse::new(lattice, max_cells);
        let cell_values = coarse.values(values)?;
        let cell_seeds = coarse.seeds(seeds)?;
        let first_half = progress.stage(0, 2);
        let cells =
            grow(&cell_values, &cell_seeds, coarse.cells, label_count, max_cells, &first_half)?;
        labels = coarse.interiors(&cells, seeds, values)?;
        rounds = &[Diffusion::SHORT];
        progress = progress.stage(1, 2);
    } else {
        labels = try_copy(seeds)?;
        rounds = &[Diffusion::LONG, Diffusion::SHORT, Diffusion::SHORT];
    }
    let image = Image::new(values, seeds, lattice)?;
    let appearance = Appearance::new(&image, &labels, label_count)?;
    let stage = |index| progress.stage(index, rounds.len() + 2);
    race::race(&image, &appearance, &mut labels, &stage(0))?;
    for (round, &diffusion) in rounds.iter().enumerate() {
        labels = relax::relax(&image, &appearance, seeds, &labels, diffusion, &stage(round + 1))?;
    }
    // A leak whose neck has closed is now an island without a seed.
    race::drop_unseeded(&image, seeds, &mut labels)?;
    race::race(&image, &appearance, &mut labels, &stage(rounds.len() + 1))?;
    Ok(labels)
}
