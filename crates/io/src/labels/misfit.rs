//! Says in plain words why labels do not fit their scan.

use std::fmt;

use nalgebra::Vector3;
use voxcarve_volume::Grid;

use super::lattice::Lattice;
use crate::placement::{TOLERANCE_VOXELS, rounded};

/// How labels differ from their scan. Each front end adds what to do about it.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Misfit {
    difference: Box<Difference>,
    label_dims: [usize; 3],
    scan_dims: [usize; 3],
}

#[derive(Clone, Debug)]
pub(super) enum Difference {
    VoxelSize {
        labels_mm: [f64; 3],
        scan_mm: [f64; 3],
    },
    Tilt {
        degrees: f64,
    },
    Offset {
        voxels: f64,
    },
    /// No label lies within the scan.
    Elsewhere {
        centres_apart_mm: f64,
    },
    /// They are not within a scan that has no position.
    BesideStack,
    NoPosition,
    Shape,
}

impl Misfit {
    pub(super) fn new(difference: Difference, labels: &Grid, scan: &Grid) -> Self {
        Self { difference: Box::new(difference), label_dims: labels.dims(), scan_dims: scan.dims() }
    }

    /// Whether [`LabelFit::Resample`](super::LabelFit::Resample) could load them.
    pub fn can_resample(&self) -> bool {
        !matches!(*self.difference, Difference::Elsewhere { .. } | Difference::BesideStack)
    }

    /// Whether [`LabelFit::ByIndex`](super::LabelFit::ByIndex) would load them.
    pub fn has_scans_shape(&self) -> bool {
        self.label_dims == self.scan_dims
    }
}

impl Difference {
    /// The plainest difference between two grids that do not fit.
    pub fn between(labels: &Grid, scan: &Grid) -> Self {
        if Lattice::between(labels, scan).is_some() {
            return Self::elsewhere(labels, scan);
        }
        let scan_from_labels = scan.voxel_from_world() * labels.world_from_voxel();
        let mut labels_mm = labels.spacing_mm();
        let mut degrees: f64 = 0.0;
        // How far each difference moves the file's last voxel.
        let mut voxels_by_size: f64 = 0.0;
        let mut voxels_by_tilt: f64 = 0.0;
        for axis in 0..3 {
            let own = labels.axes_mm().column(axis).into_owned();
            let cosine = |scan_axis: usize| {
                own.normalize().dot(&scan.axes_mm().column(scan_axis).normalize()).abs().min(1.0)
            };
            let scan_axis = Vector3::from_fn(|scan_axis, _| cosine(scan_axis)).imax();
            let scan_step_mm = scan.spacing_mm()[scan_axis];
            let angle = cosine(scan_axis).acos();
            let steps = (labels.dims()[axis] - 1) as f64;
            voxels_by_size = voxels_by_size.max(steps * (own.norm() / scan_step_mm - 1.0).abs());
            voxels_by_tilt = voxels_by_tilt.max(steps * angle);
            degrees = degrees.max(angle.to_degrees());
            labels_mm[scan_axis] = own.norm();
        }
        let voxels = scan_from_labels.column(3).xyz().map(|index| index - index.round()).amax();
        let drift = voxels_by_size.max(voxels_by_tilt);
        if drift <= TOLERANCE_VOXELS && drift < voxels {
            Self::Offset { voxels }
        } else if voxels_by_size >= voxels_by_tilt {
            Self::VoxelSize { labels_mm, scan_mm: scan.spacing_mm() }
        } else {
            Self::Tilt { degrees }
        }
    }

    pub fn elsewhere(labels: &Grid, scan: &Grid) -> Self {
        Self::Elsewhere { centres_apart_mm: (labels.centre_mm() - scan.centre_mm()).norm() }
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let product = |factors: [String; 3]| factors.join(" x ");
        let lengths = |mm: [f64; 3]| product(mm.map(|mm| rounded(mm).to_string()));
        let shape = |dims: [usize; 3]| product(dims.map(|length| length.to_string()));
        let what = match *self.difference {
            Difference::VoxelSize { labels_mm, scan_mm } => format!(
                "their voxel size is {} mm, and the scan's is {} mm",
                lengths(labels_mm),
                lengths(scan_mm)
            ),
            Difference::Tilt { degrees } => {
                format!("their axes are turned {}° from the scan's", rounded(degrees))
            }
            Difference::Offset { voxels } => {
                format!("they are shifted by {voxels:.2} of a voxel from the scan's voxel centres")
            }
            Difference::Elsewhere { centres_apart_mm } => format!(
                "they all lie outside the scan, and the middles of the two files are {} mm apart",
                rounded(centres_apart_mm)
            ),
            Difference::BesideStack => {
                "they do not lie within the scan, which is a TIFF and has no position".to_owned()
            }
            Difference::NoPosition => "their file does not say where they lie".to_owned(),
            Difference::Shape => "to be matched by index, they need the scan's shape".to_owned(),
        };
        write!(out, "the labels are on another grid: {what}. ")?;
        if self.has_scans_shape() {
            write!(out, "Both have {} voxels", shape(self.scan_dims))
        } else {
            let [labels, scan] = [self.label_dims, self.scan_dims].map(shape);
            write!(out, "They have {labels} voxels, and the scan has {scan}")
        }
    }
}
