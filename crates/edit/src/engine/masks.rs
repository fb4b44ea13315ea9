//! Evaluates regions into bit masks, from the voxels as they were when the draft began.

use std::sync::Arc;

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::{Combination, Joins, Keep, Mask, MaskBox, Pass};
use crate::error::Result;
use crate::plan::{Gaussian, LabelSet, LassoPlan, Selection, Softness};
use crate::{Connectivity, Region};

const CACHED_MASKS: usize = 6;

/// How many cached masks may be kept after their draft ends.
const LASTING_MASKS: usize = 2;

/// The latest masks of a draft, least recently used first. While one control of a preview moves, or
/// a stroke grows, the rest of the region need not be evaluated again.
pub type MaskCache = Vec<CachedMask>;

pub struct CachedMask {
    region: Region,
    mask: Arc<Mask>,
}

impl Engine {
    /// Narrows a selection to the voxels in all of `regions`, and its bounds to where those can be.
    pub(super) fn narrow(
        &mut self,
        selection: &mut Selection,
        regions: &[&Region],
        progress: &Progress,
    ) -> Result<()> {
        if regions.is_empty() {
            return Ok(());
        }
        self.narrow_to_its_labels(selection)?;
        let mut included: Option<Arc<Mask>> = None;
        let mut excluded = Vec::new();
        for (index, region) in regions.iter().enumerate() {
            let stage = &progress.stage(index, regions.len());
            // An inverse would fill the whole volume, however small the rest is.
            if let Region::Not(of) = region {
                excluded.push(self.mask(of, stage)?);
                continue;
            }
            let mask = self.mask(region, stage)?;
            included = Some(match included {
                Some(earlier) => Arc::new(self.intersection(&earlier, &mask)?),
                None => mask,
            });
        }
        if let Some(mask) = included {
            selection.bounds = selection.bounds.intersection(&self.bounds_of(&mask)?);
            selection.mask = Some(mask);
        }
        let within = self.box_around(selection.bounds);
        for mask in excluded {
            selection.mask = Some(Arc::new(match &selection.mask {
                Some(kept) => self.device.combine(Combination::AndNot, kept, &mask, within)?,
                None => self.inverse(&mask, within)?,
            }));
        }
        Ok(())
    }

    /// As [`Self::narrow`], but the whole intersection is kept, so that each new piece of a stroke
    /// costs only its own bricks.
    pub(super) fn narrow_stroke(
        &mut self,
        selection: &mut Selection,
        regions: &[&Region],
        progress: &Progress,
    ) -> Result<()> {
        let mask = match *regions {
            [] => return Ok(()),
            [only] => self.mask(only, progress)?,
            _ => {
                self.cached(&Region::And(regions.iter().copied().cloned().collect()), |engine| {
                    let mut everywhere = Selection::of_box(engine.scan.grid.bounds());
                    engine.narrow(&mut everywhere, regions, progress)?;
                    Ok(everywhere.mask.expect("there are regions"))
                })?
            }
        };
        selection.bounds = selection.bounds.intersection(&mask.within.bounds());
        selection.mask = Some(mask);
        Ok(())
    }

    fn narrow_to_its_labels(&mut self, selection: &mut Selection) -> Result<()> {
        if let Some(labels) = &selection.labels {
            selection.bounds = selection.bounds.intersection(&self.first_box_of_labels(labels)?);
        }
        Ok(())
    }

    pub(super) fn mask(&mut self, region: &Region, progress: &Progress) -> Result<Arc<Mask>> {
        let mask = self.cached(region, |engine| engine.evaluate(region, progress))?;
        progress.report(1, 1)?;
        Ok(mask)
    }

    fn cached(
        &mut self,
        region: &Region,
        evaluate: impl FnOnce(&mut Self) -> Result<Arc<Mask>>,
    ) -> Result<Arc<Mask>> {
        let entry = match self.masks.iter().position(|cached| cached.region == *region) {
            Some(index) => self.masks.remove(index),
            None => CachedMask { region: region.clone(), mask: evaluate(self)? },
        };
        self.masks.drain(..self.masks.len().saturating_sub(CACHED_MASKS - 1));
        Ok(self.masks.push_mut(entry).mask.clone())
    }

    /// Keeps only the latest masks of other volumes, which the next stroke will want too.
    pub(super) fn forget_masks_of_draft(&mut self) {
        self.masks.retain(|cached| cached.region.is_of_volumes());
        self.masks.drain(..self.masks.len().saturating_sub(LASTING_MASKS));
    }

    fn evaluate(&mut self, region: &Region, progress: &Progress) -> Result<Arc<Mask>> {
        let grid = self.scan.grid;
        let first = &progress.stage(0, 2);
        let second = &progress.stage(1, 2);
        let mask = match region {
            Region::Not(of) => {
                let of = self.mask(of, progress)?;
                self.inverse(&of, MaskBox::whole(grid.dims()))?
            }
            Region::Or(parts) => return self.mask_of_any(parts, progress),
            Region::Volume { name, min, max } => match self.given_masks.get(name) {
                Some(mask) => return Ok(mask.clone()),
                None => self.volume_range(name, *min, *max)?,
            },
            Region::CtTable => self.ct_table(progress)?,
            Region::Lasso { clip_from_world, outline } => {
                self.device.lasso(&LassoPlan::new(clip_from_world, outline, &grid), progress)?
            }
            Region::Grow { of, mm } => {
                let of = self.mask(of, first)?;
                if *mm >= 0.0 {
                    self.grown_by(&of, *mm, second)?
                } else {
                    self.shrunk_by(&of, -mm, second)?
                }
            }
            Region::Smoothed { of, sigma_mm } => {
                let gaussian = Gaussian::new(*sigma_mm, &grid)?;
                let of = self.mask(of, first)?;
                self.smoothed(&of, &gaussian, second)?
            }
            Region::Largest { of, connectivity } => {
                self.islands(of, *connectivity, Keep::Largest, progress)?
            }
            Region::Connected { of, at_mm, connectivity } => {
                match grid.nearest_voxel((*at_mm).into()) {
                    Some(voxel) => self.islands(of, *connectivity, Keep::At(voxel), progress)?,
                    None => self.nothing()?,
                }
            }
            Region::Islands { of, min_ml, connectivity } => {
                let voxels = self.scan.voxels_in(*min_ml);
                self.islands(of, *connectivity, Keep::AtLeast(voxels), progress)?
            }
            Region::FillHoles { of, per_slice } => {
                let across = per_slice.map(|slices| grid.nearest_axis(slices));
                let joins =
                    Joins { axes: [0, 1, 2].map(|axis| Some(axis) != across), diagonals: false };
                let of = self.mask(of, first)?;
                self.with_holes_filled(&of, joins, second)?
            }
            &Region::Range { min, max } if self.scan.has_exact_values => {
                self.exact_range(min, max)?
            }
            Region::All
            | Region::Range { .. }
            | Region::Stroke(_)
            | Region::Box { .. }
            | Region::HalfSpace { .. }
            | Region::Label(_)
            | Region::Labels(_)
            | Region::And(_) => {
                let (mut selection, masked_parts) =
                    Selection::plan(region, Softness::Hardened, 0, &self.scan)?;
                self.narrow_to_its_labels(&mut selection)?;
                self.narrow(&mut selection, &masked_parts, progress)?;
                self.select(&selection)?
            }
        };
        Ok(Arc::new(mask))
    }

    fn mask_of_any(&mut self, regions: &[Region], progress: &Progress) -> Result<Arc<Mask>> {
        let mut all: Option<Arc<Mask>> = None;
        for (index, region) in regions.iter().enumerate() {
            let mask = self.mask(region, &progress.stage(index, regions.len()))?;
            all = Some(match all {
                Some(earlier) => Arc::new(self.union(&earlier, &mask)?),
                None => mask,
            });
        }
        all.map_or_else(|| self.nothing().map(Arc::new), Ok)
    }

    fn islands(
        &mut self,
        of: &Region,
        connectivity: Connectivity,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask> {
        let of = self.mask(of, &progress.stage(0, 2))?;
        self.kept_islands(&of, connectivity.into(), keep, &progress.stage(1, 2))
    }

    /// The voxels that had one of some labels when the draft began, all of which lie in `bounds`.
    pub(super) fn mask_of_labels(&mut self, labels: &[u16], bounds: VoxelBox) -> Result<Mask> {
        let labels = Some(LabelSet::of_labels(labels));
        self.select(&Selection { labels, ..Selection::of_box(bounds) })
    }

    pub(super) fn nothing(&mut self) -> Result<Mask> {
        self.select(&Selection::of_box(VoxelBox::EMPTY))
    }

    pub(super) fn select(&mut self, selection: &Selection) -> Result<Mask> {
        let layer = self.draft.layer;
        let bricks = selection.bricks(&self.scan);
        let segment_index = &selection.segment_index(&bricks);
        let jobs = &self.jobs(layer, &bricks);
        self.device.select(&Pass { layer, jobs, selection, segment_index })
    }
}
