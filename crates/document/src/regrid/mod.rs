//! Cropping, padding and resampling a scan with its labels.
//!
//! None of it is an edit: the results are new scans, to be saved in files of their own.

mod crop;
mod new_grid;

use std::path::Path;

use voxcarve_edit::{Backend, Interpolation, Resampler, Resampling, check_overlap};
use voxcarve_io::{Header, LabelsToSave, Scan};
use voxcarve_volume::{Grid, GridMap, Progress, Volume, VoxelType};

pub use self::crop::Crop;
pub use self::new_grid::{GridChange, describe_grid};
use crate::error::Result;
use crate::{NamesToCarry, OpenedLabels};

/// Moves a scan and its labels from their grid to another.
pub struct Regridder {
    grid: Grid,
    map: GridMap,
    resampler: Resampler,
}

impl Regridder {
    /// Refuses a grid that misses the scan altogether.
    pub fn new(scan: &Grid, grid: Grid, backend: Backend) -> Result<Self> {
        check_overlap("the new grid", &grid, scan)?;
        let map = GridMap::new(scan, &grid)?;
        // A plain copy finishes on the host sooner than the voxels could cross the bus.
        let is_copy = backend == Backend::Auto && map.keeps_centres();
        let resampler = Resampler::new(if is_copy { Backend::Cpu } else { backend })?;
        Ok(Self { grid, map, resampler })
    }

    /// Where the new voxels lie among the old.
    pub fn map(&self) -> &GridMap {
        &self.map
    }

    /// Where the work has run.
    pub fn backend(&self) -> Backend {
        self.resampler.backend()
    }

    /// Every frame, with `edited` ones patched in. Voxels that the scan does not reach get the stored
    /// value nearest to `background`, which is in the scan's units.
    pub fn scan(
        &mut self,
        scan: &Scan,
        edited: &[(usize, Volume)],
        interpolation: Interpolation,
        background: f64,
        progress: &Progress,
    ) -> Result<Scan> {
        let format = scan.header().format();
        let background = match format.voxel_type {
            // The background is a magnitude, which does not give a real and an imaginary part.
            VoxelType::Complex64 | VoxelType::Complex128 => 0.0,
            // Adding zero makes -0, which a negative slope gives, into +0.
            _ => scan.scaling().stored(background) + 0.0,
        };
        let resampling = Resampling { map: self.map, format, interpolation, background };
        scan.regridded(&self.grid, edited, |frame, old, new| {
            let progress = progress.stage(frame, scan.frame_count());
            Ok(self.resampler.run(&resampling, old, new, &progress)?)
        })
    }

    /// A label layer of the scan with this header, ready to be saved with its names and numbers.
    /// Each voxel takes the nearest label.
    pub fn labels(
        &mut self,
        scan: &Header,
        labels: LabelsToSave,
        progress: &Progress,
    ) -> Result<OpenedLabels> {
        let codes = Scan::from_labels(scan, labels.voxels)?;
        let codes = self.scan(&codes, &[], Interpolation::Nearest, 0.0, progress)?;
        let mut copy = OpenedLabels::of_codes(&codes, labels.names.clone())?;
        copy.file.become_copy_of(labels.file);
        Ok(copy)
    }
}

impl NamesToCarry {
    /// The names and colours of a label file, for a copy of it that has been written to `path`.
    pub fn for_copy(original: &OpenedLabels, copy: &OpenedLabels, path: &Path) -> Self {
        Self::with_file(original.names(), &copy.file, path)
    }
}
