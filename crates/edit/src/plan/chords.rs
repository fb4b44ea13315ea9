//! A ball on a sheared grid.
//!
//! There the ball is not symmetric along any axis, so the region's nearest voxel along z need not
//! be the one that reaches farthest, as [`super::Ball`] assumes. It is still convex, so it meets
//! each row in one chord, and growing is the union of the region's rows, each moved and spread
//! along a chord.

use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::nalgebra::Vector3;
use voxcarve_volume::{Grid, OutOfMemory, try_zeros};

use super::ball::SLACK;

/// The offsets of a ball in one row: from `first` to `last` along x, at `dy` and `dz`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Chord {
    pub dy: i16,
    pub dz: i16,
    pub first: i16,
    pub last: i16,
}

const _: () = assert!(size_of::<Chord>() == 8, "must match kernels/grow.cu");

impl Chord {
    /// The steps from its first voxel to its last.
    pub fn length(&self) -> usize {
        self.last.abs_diff(self.first).into()
    }
}

/// The chords of the offsets within a distance that fit in the grid, longest first.
pub fn ball_chords(radius_mm: f64, grid: &Grid) -> Result<Vec<Chord>, OutOfMemory> {
    let radius_mm = radius_mm * (1.0 + SLACK);
    let axes = grid.axes_mm();
    let spacing_mm = grid.spacing_mm()[0];
    let along_row = axes.column(0) / spacing_mm;
    let most_steps = grid.dims().map(|edge| (edge - 1) as f64);
    let chord = |dy: i16, dz: i16| {
        let row_mm = axes * Vector3::new(0.0, dy.into(), dz.into());
        let middle_mm = -row_mm.dot(&along_row);
        let squared_mm = radius_mm * radius_mm - (row_mm + along_row * middle_mm).norm_squared();
        if squared_mm < 0.0 {
            return None;
        }
        let half_mm = squared_mm.sqrt();
        let first = ((middle_mm - half_mm) / spacing_mm).ceil().max(-most_steps[0]);
        let last = ((middle_mm + half_mm) / spacing_mm).floor().min(most_steps[0]);
        (first <= last).then_some(Chord { dy, dz, first: first as i16, last: last as i16 })
    };
    let [reach_y, reach_z] =
        [1, 2].map(|axis| (radius_mm / grid.slice_spacing_mm()[axis]).min(most_steps[axis]) as i16);
    let found = || {
        (-reach_z..=reach_z).flat_map(|dz| (-reach_y..=reach_y).filter_map(move |dy| chord(dy, dz)))
    };
    let mut chords = try_zeros(found().count())?;
    chords.iter_mut().zip(found()).for_each(|(place, chord)| *place = chord);
    chords.sort_unstable_by_key(|chord: &Chord| (Reverse(chord.length()), chord.dz, chord.dy));
    Ok(chords)
}
