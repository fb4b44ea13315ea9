use std::cmp::Reverse;

use voxcarve_volume::Grid;

use super::Chord;

/// A radius of a whole number of voxels must reach the last of them, even if the spacing was rounded.
pub(super) const SLACK: f64 = 1e-4;

/// At least as many voxels as a distance spans along each axis, on any grid.
pub fn reach_of(mm: f64, grid: &Grid) -> [usize; 3] {
    grid.slice_spacing_mm().map(|spacing| (mm * (1.0 + SLACK) / spacing).ceil() as usize)
}

/// The voxel offsets within a distance on a grid with no shear, as a table of widths along x.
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
        let radius_mm = radius_mm * (1.0 + SLACK);
        let spacing = grid.spacing_mm();
        let dims = grid.dims();
        let steps = |mm: f64, axis: usize| ((mm / spacing[axis]) as usize).min(dims[axis] - 1);
        let reach_y = steps(radius_mm, 1);
        let far = steps(radius_mm, 2) + 1;
        let width = |dy: usize, dz: usize| {
            let squared_x_mm = radius_mm.powi(2)
                - (dy as f64 * spacing[1]).powi(2)
                - (dz as f64 * spacing[2]).powi(2);
            if dz == far || squared_x_mm < 0.0 {
                0
            } else {
                steps(squared_x_mm.sqrt(), 0) as u16 + 1
            }
        };
        let widths = (0..=reach_y).flat_map(|dy| (0..=far).map(move |dz| width(dy, dz))).collect();
        Self { reach_y, far, widths }
    }

    /// The same offsets as chords, longest first, if the ball is small. Chords move 32 voxels at a
    /// time, which is quicker until there are many.
    pub fn few_chords(&self) -> Option<Vec<Chord>> {
        const MAX_ROWS: usize = 441;
        let rows = (2 * self.reach_y + 1) * (2 * self.far - 1);
        if rows > MAX_ROWS {
            return None;
        }
        let reach_y = self.reach_y as i16;
        let reach_z = self.far as i16 - 1;
        let chord = |dy: i16, dz: i16| {
            let width = self.widths_at(dy.unsigned_abs().into())[usize::from(dz.unsigned_abs())];
            let last = width.checked_sub(1)? as i16;
            Some(Chord { dy, dz, first: -last, last })
        };
        let of_plane = |dz| (-reach_y..=reach_y).filter_map(move |dy| chord(dy, dz));
        let mut chords = Vec::from_iter((-reach_z..=reach_z).flat_map(of_plane));
        chords.sort_by_key(|chord| Reverse(chord.length()));
        Some(chords)
    }

    /// The widths at one offset along y, by offset along z.
    pub fn widths_at(&self, dy: usize) -> &[u16] {
        &self.widths[dy * (self.far + 1)..][..=self.far]
    }
}
