//! What one axial slice says about the table and the air around it.

use super::Levels;
use super::axial::AxialSlices;
use super::bits::Bits;
use super::islands::{Corners, Island};
use crate::error::Result;

/// How far from a table's shell there must be air, past any foam.
const AIR_WITHIN_MM: f64 = 50.0;

/// The least area within the body's outline that is taken for lung.
const MIN_LUNG_MM2: f64 = 1500.0;

type Pixel = [usize; 3];

pub struct Slice<'a> {
    axial: &'a AxialSlices,
    levels: Levels,
    body: Bits,
    /// The body's convex hull.
    outline: Bits,
    /// The convex hull of all that is above air. A field of view is convex, so this holds no padding.
    view: Bits,
}

impl<'a> Slice<'a> {
    pub fn new(axial: &'a AxialSlices, levels: &Levels, body: &Bits, index: usize) -> Result<Self> {
        let levels = Levels {
            solid: axial.slice(&levels.solid, index)?,
            hazy: axial.slice(&levels.hazy, index)?,
            above_air: axial.slice(&levels.above_air, index)?,
            below_air: axial.slice(&levels.below_air, index)?,
        };
        let body = axial.slice(body, index)?;
        let outline = body.convex_hull()?;
        let view = levels.above_air.convex_hull()?;
        Ok(Self { axial, levels, body, outline, view })
    }

    /// The pixels that look like a table's: of a wide section, clear of the body, with air on both sides.
    pub fn sheets(&self, min_width_mm: f64) -> Result<Bits> {
        let loose = self.levels.solid.without(&self.body)?;
        let outside = self.outside(&loose, &self.body, |space| self.is_mostly_hazy(space))?;
        let mut sheets = Bits::empty(loose.dims())?;
        for section in loose.islands(Corners::Joined)? {
            if self.axial.width_of_mm(&section) < min_width_mm {
                continue;
            }
            for pixel in section.voxels().filter(|&pixel| outside.has(pixel)) {
                if (0..2).any(|axis| self.has_air_on_both_sides(pixel, axis)) {
                    sheets.insert(pixel);
                }
            }
        }
        Ok(sheets)
    }

    /// The solid pixels near the edge of the field of view.
    pub fn rim(&self, mm: f64) -> Result<Bits> {
        let dims = self.view.dims();
        let reach = self.axial.pixel_mm().map(|pixel_mm| (mm / pixel_mm).ceil() as usize);
        let is_near_edge = |pixel: Pixel, axis: usize| {
            let steps = reach[axis];
            [pixel[axis].wrapping_sub(steps), pixel[axis].saturating_add(steps)].into_iter().any(
                |at| {
                    let mut moved = pixel;
                    moved[axis] = at;
                    at >= dims[axis] || !self.view.has(moved)
                },
            )
        };
        let mut rim = Bits::empty(dims)?;
        for run in (0..dims[1]).flat_map(|y| self.levels.solid.runs(y, 0)) {
            for pixel in run.xs.map(|x| [x, run.y, 0]) {
                if (0..2).any(|axis| is_near_edge(pixel, axis)) {
                    rim.insert(pixel);
                }
            }
        }
        Ok(rim)
    }

    /// The air that is joined to the table without crossing what is kept.
    pub fn air_around(&self, table: &Bits, kept: &Bits) -> Result<Bits> {
        self.outside(table, kept, |space| self.is_mostly_hazy(space) || self.may_reach_lung(space))
    }

    /// The spaces that are joined to `seeds` without crossing `walls` or padding, less what is
    /// within the body's outline.
    fn outside(
        &self,
        seeds: &Bits,
        walls: &Bits,
        is_in_doubt: impl Fn(&Island) -> bool,
    ) -> Result<Bits> {
        let mut outside = Bits::empty(seeds.dims())?;
        for space in self.view.without(walls)?.islands(Corners::Apart)? {
            if space.touches(seeds) && !is_in_doubt(&space) {
                outside.add_island(&space);
            }
        }
        outside.without(&self.outline)
    }

    /// Whether most of a space is denser than air, as a lung is.
    fn is_mostly_hazy(&self, space: &Island) -> bool {
        // What is solid is hazy too.
        let solid = space.count_in([&self.levels.solid]);
        2 * (space.count_in([&self.levels.hazy]) - solid) > space.voxel_count() - solid
    }

    /// Whether a space has a large hazy part within the body's outline. That is a cushion, or a
    /// lung that it has reached through padding that looks like air.
    fn may_reach_lung(&self, space: &Island) -> bool {
        let hazy = space.count_in([&self.outline, &self.levels.hazy]);
        let hazy_mm2 = hazy as f64 * self.axial.pixel_mm().iter().product::<f64>();
        hazy_mm2 >= MIN_LUNG_MM2 && 2 * hazy > space.count_in([&self.outline])
    }

    fn has_air_on_both_sides(&self, pixel: Pixel, axis: usize) -> bool {
        let Levels { above_air, below_air, .. } = &self.levels;
        let [Some(before), Some(after)] = [-1, 1].map(|step| self.flank(pixel, axis, step)) else {
            return false;
        };
        // A sliver of an arm at the edge of the field of view has air on one side and padding on
        // the other. A table lies at that edge only in a scan with no noise or blur.
        let is_same_air = !above_air.has(before)
            && !above_air.has(after)
            && below_air.has(before) == below_air.has(after);
        is_same_air || (self.view.has(before) && self.view.has(after))
    }

    /// The first pixel past a solid in one direction, if air follows before the body or the edge does.
    fn flank(&self, from: Pixel, axis: usize, step: isize) -> Option<Pixel> {
        let next = |&(mut pixel): &Pixel| {
            pixel[axis] = pixel[axis].checked_add_signed(step)?;
            (pixel[axis] < self.body.dims()[axis] && !self.body.has(pixel)).then_some(pixel)
        };
        let steps = (AIR_WITHIN_MM / self.axial.pixel_mm()[axis]).ceil() as usize;
        let mut path = std::iter::successors(next(&from), next).take(steps);
        let flank = path.find(|&pixel| !self.levels.solid.has(pixel))?;
        let is_air = |pixel| !self.levels.hazy.has(pixel);
        (is_air(flank) || path.any(is_air)).then_some(flank)
    }
}
