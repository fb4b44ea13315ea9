//! Operations on masks, each within the smallest box that gives the whole volume's result.

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::{Combination, Joins, Keep, Mask, MaskBox};
use crate::error::Result;
use crate::plan::{Ball, ball_chords, reach_of};

impl Engine {
    pub(super) fn box_around(&self, voxels: VoxelBox) -> MaskBox {
        MaskBox::around(voxels, self.scan.grid.dims())
    }

    /// The smallest box around a mask's voxels.
    pub(super) fn bounds_of(&mut self, mask: &Mask) -> Result<VoxelBox> {
        Ok(self.device.mask_bounds(mask)?.unwrap_or(VoxelBox::EMPTY))
    }

    /// A mask's voxels in another box.
    fn moved_to(&mut self, mask: &Mask, within: MaskBox) -> Result<Mask> {
        self.device.combine(Combination::Or, mask, mask, within)
    }

    /// The words of a mask over the whole volume, for work on the host.
    pub(super) fn words_on_host(&mut self, mask: &Mask) -> Result<Vec<u32>> {
        self.moved_to(mask, MaskBox::whole(self.scan.grid.dims()))?.words.download()
    }

    /// The voxels of a box that are not in a mask.
    pub(super) fn inverse(&mut self, mask: &Mask, within: MaskBox) -> Result<Mask> {
        self.device.combine(Combination::Not, mask, mask, within)
    }

    pub(super) fn intersection(&mut self, a: &Mask, b: &Mask) -> Result<Mask> {
        let within = self.box_around(a.within.bounds().intersection(&b.within.bounds()));
        self.device.combine(Combination::And, a, b, within)
    }

    pub(super) fn union(&mut self, a: &Mask, b: &Mask) -> Result<Mask> {
        let within = self.box_around(a.within.bounds().union(&b.within.bounds()));
        self.device.combine(Combination::Or, a, b, within)
    }

    pub(super) fn grown_by(&mut self, mask: &Mask, mm: f64, progress: &Progress) -> Result<Mask> {
        let within = self.box_within_reach(mask, mm)?;
        let with_room = self.moved_to(mask, within)?;
        self.grow_in_its_box(&with_room, mm, progress)
    }

    pub(super) fn shrunk_by(&mut self, mask: &Mask, mm: f64, progress: &Progress) -> Result<Mask> {
        let within = self.box_within_reach(mask, mm)?;
        let outside = self.inverse(mask, within)?;
        let grown = self.grow_in_its_box(&outside, mm, progress)?;
        self.inverse(&grown, within)
    }

    fn box_within_reach(&mut self, mask: &Mask, mm: f64) -> Result<MaskBox> {
        let grid = self.scan.grid;
        let bounds = self.bounds_of(mask)?;
        Ok(self.box_around(bounds.grown(reach_of(mm, &grid), grid.dims())))
    }

    fn grow_in_its_box(&mut self, mask: &Mask, mm: f64, progress: &Progress) -> Result<Mask> {
        let grid = &self.scan.grid;
        if grid.is_sheared() {
            return self.device.grow_by_chords(mask, &ball_chords(mm, grid)?, progress);
        }
        let ball = Ball::new(mm, grid);
        match ball.few_chords() {
            Some(chords) => self.device.grow_by_chords(mask, &chords, progress),
            None => self.device.grow(mask, &ball, progress),
        }
    }

    /// Some of a mask's islands. [`Keep::At`] names a voxel of the volume here.
    pub(super) fn kept_islands(
        &mut self,
        mask: &Mask,
        joins: Joins,
        mut keep: Keep,
        progress: &Progress,
    ) -> Result<Mask> {
        let bounds = self.bounds_of(mask)?;
        let within = self.box_around(bounds);
        if let Keep::At(voxel) = &mut keep {
            if !bounds.contains(*voxel) {
                return self.nothing();
            }
            *voxel = std::array::from_fn(|axis| voxel[axis] - within.bounds().min[axis]);
        }
        let cropped = self.moved_to(mask, within)?;
        self.device.islands(&cropped, joins, keep, progress)
    }

    /// From the side of a mask's box there is a straight way out of the volume, so a hole is an
    /// island of the background that reaches no side.
    pub(super) fn with_holes_filled(
        &mut self,
        mask: &Mask,
        joins: Joins,
        progress: &Progress,
    ) -> Result<Mask> {
        let bounds = self.bounds_of(mask)?;
        let within = self.box_around(bounds);
        let outside = self.inverse(mask, within)?;
        let holes = self.device.islands(&outside, joins, Keep::Enclosed, progress)?;
        self.device.combine(Combination::Or, mask, &holes, within)
    }
}
