//! Finds a CT's table, and the air that is joined to it.
//!
//! The obvious way keeps the body and what it encloses, and takes all else. But a lung that the scan
//! cuts is not enclosed, and a cut finger or nodule is not joined to the body. So here nothing is
//! taken without evidence. The table must be recognised, as a wide thin sheet in air that runs along
//! the scan clear of the body. Air is taken only where a slice joins it to the table, by a path
//! that crosses neither the body nor the padding around the field of view.

mod axial;
mod bits;
mod hull;
mod islands;
mod slice;

use voxcarve_volume::{Grid, Progress};

use self::axial::AxialSlices;
pub use self::bits::Bits;
use self::islands::{Corners, Island};
use self::slice::Slice;
use crate::Region;
use crate::error::Result;

const SOLID_HU: f64 = -300.0;
const FAINT_HU: f64 = -100.0;
const SOFT_TISSUE_HU: [f64; 2] = [-200.0, 100.0];
/// Most of a lung is above this, and most of a mattress below.
const HAZE_HU: f64 = -900.0;
const AIR_HU: [f64; 2] = [-1010.0, -999.5];

/// An island belongs to the body if it holds a ball of this radius.
const BODY_RADIUS_MM: f64 = 9.0;
/// A ball of this radius is enough if it has soft tissue at its centre.
const SOFT_BODY_RADIUS_MM: f64 = 6.0;

/// The least size of a table: its width within the slices, and its depth across them.
struct MinSize {
    width_mm: f64,
    depth_mm: f64,
}

const MIN_DEPTH_MM: f64 = 40.0;

/// A crop may leave a narrow strip, which must then be longer than any ear.
const MIN_SIZES: [MinSize; 2] = [
    MinSize { width_mm: 40.0, depth_mm: MIN_DEPTH_MM },
    MinSize { width_mm: 15.0, depth_mm: 100.0 },
];

/// In a scan too thin for those, a table is this wide, and in this share of the slices.
const SLAB_WIDTH_MM: f64 = 70.0;
const SLAB_SHARE: f64 = 0.75;

/// A table's thin shell breaks into fragments, which are removed with the air around them. A
/// fragment is too thin to hold a ball of this radius.
const FRAGMENT_RADIUS_MM: f64 = 3.0;
/// A fragment is reached from the table in at most this many jumps of [`FRAGMENT_GAP_MM`].
const FRAGMENT_ROUNDS: usize = 2;
const FRAGMENT_GAP_MM: f64 = 40.0;

/// How far an ear stands from the head, and how long it is.
const EAR_REACH_MM: f64 = 20.0;
const EAR_LENGTH_MM: f64 = 80.0;

/// The margin that is kept around the patient, since the skin is blurred.
const MARGIN_MM: f64 = 4.0;

/// The margin that is removed around the table, which is blurred too. It is too narrow to reach
/// through the kept margin.
const TABLE_MARGIN_MM: f64 = 2.0 * MARGIN_MM;

/// The steps that the search leaves to the back end: selecting a region, and growing a mask.
pub trait MaskSource {
    fn voxels_in(&mut self, region: &Region, progress: &Progress) -> Result<Bits>;
    fn grown(&mut self, bits: &Bits, mm: f64, progress: &Progress) -> Result<Bits>;
}

/// The voxels on one side of each level, in a scan or in one slice.
struct Levels {
    solid: Bits,
    /// At least as dense as lung.
    hazy: Bits,
    above_air: Bits,
    below_air: Bits,
}

pub fn find_table(source: &mut impl MaskSource, grid: Grid, progress: &Progress) -> Result<Bits> {
    let stage = |index| progress.stage(index, 11);
    let axial = AxialSlices::new(grid);
    // A ball that is smaller than a pixel would fit in anything.
    let radius = |mm: f64| axial.pixel_mm().into_iter().fold(mm, f64::max);
    // The centres of the balls of this radius that fit in something solid.
    let cores = |mm| Region::Grow { of: Box::new(Region::at_least(SOLID_HU)), mm: -radius(mm) };
    let soft_tissue = Region::between(SOFT_TISSUE_HU[0], SOFT_TISSUE_HU[1]);
    let soft_cores = Region::And(vec![cores(SOFT_BODY_RADIUS_MM), soft_tissue]);
    let thick =
        source.voxels_in(&Region::Or(vec![cores(BODY_RADIUS_MM), soft_cores]), &stage(0))?;
    let mut table = Bits::empty(grid.dims())?;
    if thick.is_empty() {
        return Ok(table);
    }

    let mut select = |index, region| source.voxels_in(&region, &stage(1).stage(index, 4));
    let levels = Levels {
        solid: select(0, Region::at_least(SOLID_HU))?,
        hazy: select(1, Region::at_least(HAZE_HU.next_up()))?,
        above_air: select(2, Region::at_least(AIR_HU[1]))?,
        below_air: select(3, !Region::at_least(AIR_HU[0]))?,
    };
    // Solid islands with a thick part are the body. The loose ones that remain may be the table.
    let mut loose = levels.solid.islands(Corners::Apart)?;
    let mut body = Bits::empty(grid.dims())?;
    loose.extract_if(.., |island| island.touches(&thick)).for_each(|it| body.add_island(&it));

    let slice = |index| Slice::new(&axial, &levels, &body, index);
    // The table is each loose island that is deep enough, and mostly a wide sheet in air.
    let through_slab = MinSize { width_mm: SLAB_WIDTH_MM, depth_mm: SLAB_SHARE * axial.depth_mm() };
    let sizes = if axial.is_slab() { &[through_slab][..] } else { &MIN_SIZES };
    for (index, size) in sizes.iter().enumerate() {
        let is_deep = |island: &Island| axial.depth_of_mm(island) >= size.depth_mm;
        if loose.iter().any(is_deep) {
            let progress = stage(2).stage(index, sizes.len());
            let sheets = axial.gather(&progress, |index| slice(index)?.sheets(size.width_mm))?;
            let is_table = |island: &mut Island| is_deep(island) && island.is_mostly_in(&sheets);
            loose.extract_if(.., is_table).for_each(|island| table.add_island(&island));
        }
    }
    if table.is_empty() {
        return Ok(table);
    }

    let rim = axial.gather(&stage(3), |index| slice(index)?.rim(FRAGMENT_RADIUS_MM))?;
    let fragment_cores = source.voxels_in(&cores(FRAGMENT_RADIUS_MM), &stage(4))?;
    let near_body = source.grown(&body, EAR_REACH_MM, &stage(5))?;
    let not_faint = source.voxels_in(&Region::at_least(FAINT_HU), &stage(6))?;
    // A crop can leave a piece of an ear, or a sliver of skin, that is as thin as a fragment.
    let may_be_patient = |island: &Island| {
        let may_be_ear = axial.depth_of_mm(island) < EAR_LENGTH_MM
            && island.touches(&near_body)
            && (axial.is_slab() || island.touches(&not_faint));
        may_be_ear || island.is_mostly_in(&rim) || island.touches(&fragment_cores)
    };
    // Fragments of the table leave the loose islands, so that no margin is kept around them.
    let mut pieces = Bits::empty(grid.dims())?;
    pieces.add(&table);
    for round in 0..FRAGMENT_ROUNDS {
        let near =
            source.grown(&pieces, FRAGMENT_GAP_MM, &stage(7).stage(round, FRAGMENT_ROUNDS))?;
        let is_fragment = |island: &mut Island| island.touches(&near) && !may_be_patient(island);
        loose.extract_if(.., is_fragment).for_each(|island| pieces.add_island(&island));
    }
    // All else is kept. Outside it, the table takes a margin and the air that it is joined to.
    let mut kept = Bits::empty(grid.dims())?;
    kept.add(&body);
    loose.iter().for_each(|island| kept.add_island(island));
    let kept = source.grown(&kept, radius(MARGIN_MM), &stage(8))?;

    table.add(&source.grown(&table, radius(TABLE_MARGIN_MM), &stage(9))?.without(&kept)?);
    let air = axial.gather(&stage(10), |index| {
        slice(index)?.air_around(&axial.slice(&table, index)?, &axial.slice(&kept, index)?)
    })?;
    table.add(&air);
    Ok(table)
}
