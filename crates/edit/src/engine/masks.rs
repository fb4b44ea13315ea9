//! Evaluates regions into bit masks, from the voxels as they were when the draft began.

use std::sync::Arc;

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::{Combination, Joins, Keep, Mask, Pass};
use crate::error::Result;
use crate::plan::{Ball, Gaussian, LabelSet, LassoPlan, Selection, Softness, ball_chords};
use crate::{Connectivity, Region};

const CACHED_MASKS: usize = 6;

/// How many of them may outlast their draft.
const LASTING_MASKS: usize = 2;

/// The latest masks of a draft, least recently used first. While one control of a preview moves, or
/// a stroke grows, the rest of the region need not be evaluated again.
pub type MaskCache = Vec<CachedMask>;

pub struct CachedMask {
    region: Region,
    mask: Arc<Mask>,
}

impl Engine {
    /// The voxels in all of `regions`, or `None` if there are no regions.
    pub(super) fn mask_of_all(
        &mut self,
        regions: &[&Region],
        progress: &Progress,
    ) -> Result<Option<Arc<Mask>>> {
        self.fold(Combination::And, regions, progress)
    }

    fn fold(
        &mut self,
        how: Combination,
        regions: &[&Region],
        progress: &Progress,
    ) -> Result<Option<Arc<Mask>>> {
        let mut folded: Option<Arc<Mask>> = None;
        for (index, region) in regions.iter().enumerate() {
            let mask = self.mask(region, &progress.stage(index, regions.len()))?;
            folded = Some(match folded {
                Some(earlier) => Arc::new(self.device.combine(how, &earlier, &mask)?),
                None => mask,
            });
        }
        Ok(folded)
    }

    /// As [`Self::mask_of_all`], but the intersection is kept too, so that each new piece of a stroke
    /// costs only its own bricks.
    pub(super) fn mask_for_stroke(
        &mut self,
        regions: &[&Region],
        progress: &Progress,
    ) -> Result<Option<Arc<Mask>>> {
        if regions.len() < 2 {
            return self.mask_of_all(regions, progress);
        }
        let all = Region::And(regions.iter().copied().cloned().collect());
        let intersect = |engine: &mut Self| {
            Ok(engine.mask_of_all(regions, progress)?.expect("there are regions"))
        };
        self.cached(&all, intersect).map(Some)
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
                self.invert(&of)?
            }
            Region::Or(parts) => {
                match self.fold(Combination::Or, &Vec::from_iter(parts), progress)? {
                    Some(mask) => return Ok(mask),
                    None => self.nothing()?,
                }
            }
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
                    self.grow(&of, *mm, second)?
                } else {
                    let outside = self.invert(&of)?;
                    let grown = self.grow(&outside, -mm, second)?;
                    self.invert(&grown)?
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
                let outside = self.invert(&of)?;
                let holes = self.device.islands(&outside, joins, Keep::Enclosed, second)?;
                self.device.combine(Combination::Or, &of, &holes)?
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
                selection.mask = self.mask_of_all(&masked_parts, progress)?;
                self.select(&selection)?
            }
        };
        Ok(Arc::new(mask))
    }

    pub(super) fn grow(&mut self, mask: &Mask, mm: f64, progress: &Progress) -> Result<Mask> {
        let grid = &self.scan.grid;
        if grid.is_sheared() {
            self.device.grow_sheared(mask, &ball_chords(mm, grid)?, progress)
        } else {
            self.device.grow(mask, &Ball::new(mm, grid), progress)
        }
    }

    fn islands(
        &mut self,
        of: &Region,
        connectivity: Connectivity,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask> {
        let of = self.mask(of, &progress.stage(0, 2))?;
        self.device.islands(&of, connectivity.into(), keep, &progress.stage(1, 2))
    }

    pub(super) fn invert(&mut self, mask: &Mask) -> Result<Mask> {
        self.device.combine(Combination::Not, mask, mask)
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
