//! Puts two sets of labels on one grid, so that they can be compared voxel by voxel.
//!
//! One set stays where it is, and the other is placed on it as labels are on a scan. Unlike a scan,
//! the grid then grows until it holds every labelled voxel of both.

use std::array::from_fn;
use std::borrow::Cow;

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Grid, VoxelBox, try_copy, try_zeros};

use super::fit::{LabelFit, Match, find_match};
use super::lattice::{Lattice, Overlap};
use super::misfit::{Difference, Misfit};
use super::numbers::{LabelNumbers, codes_in};
use super::opening::nearest_labels;
use crate::error::{At, Cause, Result};
use crate::{Header, LabelFile};

/// A box of a lattice that may reach beyond a grid: its first voxel, and its size.
type OpenBox = ([isize; 3], [usize; 3]);

/// Two sets of labels in the voxel order of one grid.
pub struct LabelPair<'a> {
    /// The grid of the labels that stayed, grown if it had to be.
    pub grid: Grid,
    /// The labels that stayed.
    pub fixed: Cow<'a, [u16]>,
    /// The labels that were placed on them.
    pub placed: Cow<'a, [u16]>,
    /// What the codes of both stand for.
    pub numbers: LabelNumbers,
    /// What the user should know of how they were placed.
    pub notes: Vec<String>,
}

impl<'a> LabelPair<'a> {
    /// Places the labels of a file that was [opened alone](LabelFile::open_alone) on `fixed`, which
    /// are on the grid of `fixed_header`. Panics if either has fewer voxels than its grid.
    pub fn place_on(
        file: &LabelFile,
        labels: &'a [u16],
        fixed_header: &Header,
        fixed: &'a [u16],
        fixed_numbers: &LabelNumbers,
        fit: LabelFit,
    ) -> Result<Self> {
        let path = file.on_disk().map_or("the labels".as_ref(), |saved| saved.path());
        let mut pair = Self {
            grid: *fixed_header.grid(),
            fixed: fixed.into(),
            placed: labels.into(),
            numbers: fixed_numbers.clone(),
            notes: Vec::new(),
        };
        if file.numbers() != fixed_numbers {
            let mut recoded = try_copy(labels).at(path)?;
            pair.numbers.adopt(file.numbers(), &mut recoded, fixed).at(path)?;
            pair.placed = recoded.into();
        }
        pair.fit(file.header(), fixed_header, fit).at(path)
    }

    fn fit(self, own: &Header, fixed: &Header, fit: LabelFit) -> Result<Self, Cause> {
        if fit == LabelFit::ByIndex {
            return match own.grid().dims() == self.grid.dims() {
                true => Ok(self),
                false => Err(Misfit::new(Difference::Shape, own.grid(), &self.grid).into()),
            };
        }
        // Two crops of one scan need not overlap.
        let apart = Lattice::between(own.grid(), &self.grid)
            .filter(|_| own.placement().is_stated)
            .map(|lattice| Match { lattice, reading: None });
        match find_match(own, fixed).or_else(|misfit| apart.ok_or(misfit)) {
            Ok(found) => self.on_lattice(own.grid(), &found),
            Err(_) if fit == LabelFit::Resample => self.resampled(own.grid()),
            Err(misfit) => Err(misfit.into()),
        }
    }

    fn on_lattice(mut self, own: &Grid, found: &Match) -> Result<Self, Cause> {
        self.notes.extend(found.note());
        match found.lattice.overlap() {
            Overlap::VoxelForVoxel => return Ok(self),
            Overlap::None => {
                self.notes.push("the two files do not overlap; check that they match".into());
            }
            _ => {}
        }
        let corners = labelled_box(own, &self.placed).map(|VoxelBox { min, end }| {
            [min, end.map(|end| end - 1)].map(|voxel| found.lattice.scan_voxel(voxel))
        });
        let (first, size) = self.grow_to_hold(corners.into_iter().flatten(), own)?;
        self.placed = found.lattice.with_scan_box(first, size).read_copy(&self.placed)?.into();
        Ok(self)
    }

    fn resampled(mut self, own: &Grid) -> Result<Self, Cause> {
        let corners = labelled_box(own, &self.placed).map(|bounds| own.corners_mm(&bounds));
        let fixed_from_world = *self.grid.voxel_from_world();
        let nearest = |corner| {
            let voxel = fixed_from_world.transform_point(&corner);
            from_fn(|axis| voxel[axis].round() as isize)
        };
        self.grow_to_hold(corners.into_iter().flatten().map(nearest), own)?;
        let resampled = nearest_labels(&self.placed, own, &self.grid)?;
        self.notes.push("the labels were resampled to the other grid".into());
        let lost = codes_in(&self.placed).difference(&codes_in(&resampled)).count();
        if lost > 0 {
            self.notes.push(format!("{lost} of them were too small to keep a voxel there"));
        }
        self.placed = resampled.into();
        Ok(self)
    }

    /// Grows the grid, and the labels that stay, around these voxels. Returns the new box in the old
    /// grid's indices.
    fn grow_to_hold(
        &mut self,
        voxels: impl Iterator<Item = [isize; 3]>,
        own: &Grid,
    ) -> Result<OpenBox, Cause> {
        let dims = self.grid.dims();
        let mut first = [0; 3];
        let mut last = dims.map(|length| length as isize - 1);
        for voxel in voxels {
            first = from_fn(|axis| first[axis].min(voxel[axis]));
            last = from_fn(|axis| last[axis].max(voxel[axis]));
        }
        let size = from_fn(|axis| last[axis].abs_diff(first[axis]).saturating_add(1));
        if size == dims {
            return Ok((first, size));
        }
        let shift = Matrix4::new_translation(&Vector3::from(first.map(|index| index as f64)));
        let grown = Grid::new(size, self.grid.world_from_voxel() * shift)
            .map_err(|_| Misfit::new(Difference::elsewhere(own, &self.grid), own, &self.grid))?;
        let mut fixed = try_zeros(grown.voxel_count())?;
        Lattice::voxel_for_voxel(dims).reframed(first, size).write(&self.fixed, &mut fixed);
        self.grid = grown;
        self.fixed = fixed.into();
        Ok((first, size))
    }
}

fn labelled_box(grid: &Grid, labels: &[u16]) -> Option<VoxelBox> {
    let whole = grid.bounds();
    VoxelBox::around(grid.dims(), |voxel| labels[whole.offset_of(voxel)] != 0)
}
