use voxcarve_volume::Grid;

/// Lets a distance that is a whole number of voxels reach them, though the spacing was rounded.
const SLACK: f64 = 1e-4;

/// The voxel offsets within a distance, as a table of widths along x.
///
/// Growing then needs no distance transform and no floats: find each voxel's steps along z to the
/// region, look up the widest row of the ball over nearby y, and spread that along x.
#[derive(Debug)]
pub struct Ball {
    pub reach_y: usize,
    /// The first offset along z that is out of reach.
    pub far: usize,
    /// At `dy * (far + 1) + dz`: one more than the reach along x, or 0 outside the ball.
    pub widths: Vec<u16>,
}

impl Ball {
    pub fn new(radius_mm: f64, grid: &Grid) -> Self {
        let (radius_mm, spacing, dims) =
            (radius_mm * (1.0 + SLACK), grid.spacing_mm(), grid.dims());
        let steps = |mm: f64, axis: usize| ((mm / spacing[axis]) as usize).min(dims[axis] - 1);
        let (reach_y, far) = (steps(radius_mm, 1), steps(radius_mm, 2) + 1);
        let width = |dy: usize, dz: usize| {
            let left = radius_mm.powi(2)
                - (dy as f64 * spacing[1]).powi(2)
                - (dz as f64 * spacing[2]).powi(2);
            if dz == far || left < 0.0 { 0 } else { steps(left.sqrt(), 0) as u16 + 1 }
        };
        let widths = (0..=reach_y).flat_map(|dy| (0..=far).map(move |dz| width(dy, dz))).collect();
        Self { reach_y, far, widths }
    }

    /// The widths at one offset along y, by offset along z.
    pub fn widths_at(&self, dy: usize) -> &[u16] {
        &self.widths[dy * (self.far + 1)..][..=self.far]
    }
}
