//! How long one CPU core works on an edit, judged without a look at the voxels.
//!
//! The costs are in nanoseconds for each voxel, as measured on a CT with one core of an EPYC. They
//! need only be right to a factor of two, since near a tie it matters little which back end is
//! taken. Work that the host does on both back ends is left out.

use voxcarve_edit::{Action, Edit, Region, Stroke};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::Vector3;

const WRITE_NS: f64 = 2.0;
const MASK_NS: f64 = 1.0;
const STROKE_NS: f64 = 3.0;
const LASSO_NS: f64 = 8.0;
const ISLANDS_NS: f64 = 4.0;
const MARGIN_NS: f64 = 6.0;
const MEDIAN_NS: f64 = 70.0;
const GAUSSIAN_NS: f64 = 4.0;
const GAUSSIAN_TAP_NS: f64 = 0.08;
const SEEDS_NS: f64 = 60.0;

/// About half the time that finding a CT table takes. The other half is assumed to run on the host
/// with either back end.
const CT_TABLE_NS: f64 = 60.0;

/// Seeds grow on a grid of cells, of which a large scan has no more than a small one.
const SEEDS_CELL_NS: f64 = 700.0;
const SEEDS_MAX_CELLS: f64 = 2e6;

/// How many times as long a Gaussian takes where the axes are not at right angles.
const SHEARED_FACTOR: f64 = 6.0;

/// How many times a voxel is smoothed with labels, whose boxes overlap.
const OVERLAPPING_LABELS: f64 = 5.0;

/// A guess at the share of a scan that the box around an organ's label takes.
const LABEL_SHARE: f64 = 0.25;

/// The size of a box along each of the world's axes, as a share of the scan's.
type Extent = Vector3<f64>;

const WHOLE_SCAN: Extent = Extent::new(1.0, 1.0, 1.0);

/// What it takes to find a region's voxels, and the box that must hold them.
struct Selection {
    nanoseconds: f64,
    extent: Extent,
}

/// The costs of edits on one grid.
pub(super) struct CpuWork<'a> {
    grid: &'a Grid,
    size_mm: Vector3<f64>,
}

impl<'a> CpuWork<'a> {
    pub fn on(grid: &'a Grid) -> Self {
        let dims = Vector3::from(grid.dims().map(|length| length as f64));
        Self { grid, size_mm: grid.axes_mm().abs() * dims }
    }

    /// For one frame.
    pub fn core_seconds(&self, edit: &Edit) -> f64 {
        let selection = self.select(&edit.region);
        let voxels = self.voxels_in(selection.extent);
        let targets = match edit.action {
            Action::Median => MEDIAN_NS * voxels,
            Action::Smooth { sigma_mm } => self.gaussian_ns(sigma_mm) * voxels,
            Action::SmoothLabels { sigma_mm, .. } => {
                OVERLAPPING_LABELS * self.gaussian_ns(sigma_mm) * voxels
            }
            Action::GrowSeeds { .. } | Action::GrowLabels(_) => {
                SEEDS_NS * voxels + SEEDS_CELL_NS * voxels.min(SEEDS_MAX_CELLS)
            }
            _ => 0.0,
        };
        (selection.nanoseconds + targets + WRITE_NS * voxels) * 1e-9
    }

    fn select(&self, region: &Region) -> Selection {
        let in_box = |extent: Extent, voxel_ns: f64| Selection {
            nanoseconds: voxel_ns * self.voxels_in(extent),
            extent,
        };
        match region {
            Region::Box { min_mm, max_mm } => {
                in_box(self.extent_of(Vector3::from(*max_mm) - Vector3::from(*min_mm)), 0.0)
            }
            Region::Stroke(stroke) => in_box(self.extent_of(stroke_size_mm(stroke)), STROKE_NS),
            Region::Lasso { .. } => in_box(WHOLE_SCAN, LASSO_NS),
            Region::CtTable => in_box(WHOLE_SCAN, CT_TABLE_NS),
            Region::Not(of) => Selection { extent: WHOLE_SCAN, ..self.select(of) },
            Region::And(parts) => {
                let mut all = in_box(WHOLE_SCAN, 0.0);
                for part in parts.iter().map(|part| self.select(part)) {
                    all.nanoseconds += part.nanoseconds;
                    all.extent = all.extent.inf(&part.extent);
                }
                all
            }
            Region::Or(parts) => {
                let masks = parts.iter().map(|part| self.derive(part, 0.0, 0.0).nanoseconds);
                Selection { nanoseconds: masks.sum(), extent: WHOLE_SCAN }
            }
            Region::Grow { of, mm } => self.derive(of, mm.max(0.0), MARGIN_NS),
            Region::Smoothed { of, sigma_mm } => {
                self.derive(of, 4.0 * sigma_mm, self.gaussian_ns(*sigma_mm))
            }
            Region::Largest { of, .. }
            | Region::Connected { of, .. }
            | Region::Islands { of, .. }
            | Region::FillHoles { of, .. } => self.derive(of, 0.0, ISLANDS_NS),
            // The others are tested as the voxels are written.
            _ => in_box(WHOLE_SCAN, 0.0),
        }
    }

    /// Work on the mask of a region, in that region's box and `reach_mm` around it.
    fn derive(&self, region: &Region, reach_mm: f64, voxel_ns: f64) -> Selection {
        let inner = self.select(region);
        let widening = self.extent_of(Vector3::repeat(2.0 * reach_mm));
        let extent = (inner.extent + widening).inf(&WHOLE_SCAN);
        let is_labelled = matches!(region, Region::Label(1..) | Region::Labels(_));
        let share = if is_labelled { LABEL_SHARE } else { 1.0 };
        let own = (MASK_NS + share * voxel_ns) * self.voxels_in(extent);
        Selection { nanoseconds: inner.nanoseconds + own, extent }
    }

    fn gaussian_ns(&self, sigma_mm: f64) -> f64 {
        let taps: f64 = self.grid.spacing_mm().iter().map(|mm| 8.0 * sigma_mm / mm + 1.0).sum();
        let factor = if self.grid.is_sheared() { SHEARED_FACTOR } else { 1.0 };
        (GAUSSIAN_NS + GAUSSIAN_TAP_NS * taps) * factor
    }

    fn extent_of(&self, size_mm: Vector3<f64>) -> Extent {
        size_mm.component_div(&self.size_mm).map(|share| share.clamp(0.0, 1.0))
    }

    fn voxels_in(&self, extent: Extent) -> f64 {
        extent.product() * self.grid.voxel_count() as f64
    }
}

fn stroke_size_mm(stroke: &Stroke) -> Vector3<f64> {
    let points = stroke.points_mm.iter().flatten().map(|&point| Vector3::from(point));
    let least = points.clone().reduce(|least, point| least.inf(&point));
    let greatest = points.reduce(|greatest, point| greatest.sup(&point));
    let line_mm = greatest.unwrap_or_default() - least.unwrap_or_default();
    line_mm.add_scalar(2.0 * stroke.radius_mm)
}
