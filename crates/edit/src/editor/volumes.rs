//! Other volumes, which mask edits.

use std::sync::Arc;

use voxcarve_volume::{Grid, GridMap, Volume};

use super::{Editor, lock};
use crate::backend::MaskingVolume;
use crate::error::{Error, Result};
use crate::validate::validate_volume_name;

impl Editor {
    /// Gives the volume that a [`Region::Volume`](crate::Region::Volume) of this name means, in place
    /// of any earlier one. It may be on any grid that overlaps the scan, and is never changed.
    ///
    /// ```
    /// # use voxcarve_edit::volume::{Encoding, Grid, Volume};
    /// # use voxcarve_edit::{Action, Edit, Editor, Options, Region};
    /// # let scan = Volume::from_fn(Grid::with_spacing([9, 1, 1], [1.0; 3])?, Encoding::U8, |_| 9.0);
    /// # let mut editor = Editor::from_volume(scan, Options::default())?;
    /// let coarse = Grid::with_spacing([3, 1, 1], [3.0; 3])?;
    /// editor.set_volume("brain", Volume::from_fn(coarse, Encoding::U8, |[x, ..]| (x == 1).into()))?;
    /// let brain = Region::Volume { name: "brain".into(), min: Some(1.0), max: None };
    /// assert_eq!(editor.apply(&Edit::new("Strip", !brain, Action::Set(0.0)))?.changed, 6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_volume(&mut self, name: &str, volume: impl Into<Arc<Volume>>) -> Result<()> {
        let voxels = volume.into();
        if self.volumes.get(name).is_some_and(|given| Arc::ptr_eq(given, &voxels)) {
            return Ok(());
        }
        validate_volume_name(name)?;
        check_overlap(name, voxels.grid(), &self.scan.grid)?;
        let map = GridMap::new(voxels.grid(), &self.scan.grid)?;
        self.finish_background();
        self.volumes.insert(name.to_owned(), voxels.clone());
        lock(&self.engine).replace_volume(name, Some(MaskingVolume { voxels, map, on_gpu: None }));
        Ok(())
    }

    /// Lets go of a volume, if there is one of this name. Edits that name it fail from now on.
    pub fn remove_volume(&mut self, name: &str) {
        if self.volumes.remove(name).is_some() {
            self.finish_background();
            lock(&self.engine).replace_volume(name, None);
        }
    }

    /// The names of the volumes that it has been given, in alphabetical order.
    pub fn volume_names(&self) -> impl Iterator<Item = &str> {
        self.volumes.keys().map(String::as_str)
    }
}

/// Refuses a volume that misses the scan altogether, saying where each lies.
pub fn check_overlap(name: &str, volume: &Grid, scan: &Grid) -> Result<()> {
    if GridMap::overlap(volume, scan) {
        return Ok(());
    }
    Err(Error::VolumeMissesScan {
        name: name.to_owned(),
        volume: extent(volume),
        scan: extent(scan),
    })
}

/// The box around a grid, in words.
fn extent(grid: &Grid) -> String {
    let corners = grid.corners_mm(&grid.bounds());
    let finest_mm = grid.spacing_mm().into_iter().fold(f64::MAX, f64::min);
    let decimals = (-finest_mm.log10()).ceil().max(0.0) as usize + 1;
    let along = |axis: usize| {
        let ends = corners.iter().map(|corner| corner[axis]);
        let least = ends.clone().fold(f64::MAX, f64::min);
        let greatest = ends.fold(f64::MIN, f64::max);
        format!("{} {least:.decimals$} to {greatest:.decimals$}", ["x", "y", "z"][axis])
    };
    format!("{} mm", [0, 1, 2].map(along).join(", "))
}
