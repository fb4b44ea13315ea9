//! Samples a scan on a lattice, to find where its subject is and how abrupt each of its edges is.

use std::array::from_fn;

use voxcarve_volume::{Encoding, Grid, Volume};

use super::sample::moved;

/// The lattice has at most this many points along each axis.
const LATTICE_EDGE: usize = 96;

/// The values by which the walls of cuts are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Emptiness {
    pub background: f64,
    /// The least and the greatest value of empty space.
    pub values: [f64; 2],
    /// The span of values over which tissues differ.
    pub contrast: f64,
    /// Values below this are lung, or the foam of a table.
    pub solid_from: f64,
    /// Values from this up are bone, whose own surface may be as abrupt as a cut.
    pub dense_from: f64,
}

impl Emptiness {
    fn holds(&self, value: f64) -> bool {
        !value.is_finite() || (self.values[0]..=self.values[1]).contains(&value)
    }
}

/// What lies at a point. The first two are the subject.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Solid,
    Faint,
    Noise,
    /// Empty space of one exact value.
    Constant,
}

/// How the subject begins along a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Onset {
    FromNoise,
    /// From one exact value, over a few voxels.
    Gradual,
    /// From one exact value, at once.
    Step,
}

pub(super) struct Edge {
    /// The subject's last point.
    pub point: [usize; 3],
    pub onset: Onset,
    /// Whether it can be seen along its line from outside the scan.
    pub is_outermost: bool,
    /// Which of the scan's six sides it faces.
    pub side: usize,
}

pub(super) struct Lattice<'volume> {
    volume: &'volume Volume,
    emptiness: Emptiness,
    pub grid: Grid,
    /// Each point's [`Content`], x fastest.
    contents: Vec<u8>,
}

impl<'volume> Lattice<'volume> {
    pub fn of(volume: &'volume Volume, emptiness: Emptiness) -> Self {
        let dims = volume.grid().dims().map(|edge| edge.min(LATTICE_EDGE));
        let grid = Grid::with_spacing(dims, [1.0; 3]).expect("the lattice is a small grid");
        let mut lattice = Self { volume, emptiness, grid, contents: Vec::new() };
        let content = |point| f64::from(lattice.read_content(point) as u8);
        let contents = Volume::from_fn(grid, Encoding::U8, content);
        lattice.contents = contents.texels().as_bytes().to_vec();
        lattice
    }

    /// Whether a point holds this. One beyond the lattice holds nothing.
    pub fn holds(&self, point: [usize; 3], content: Content) -> bool {
        let bounds = self.grid.bounds();
        bounds.contains(point) && self.contents[bounds.offset_of(point)] == content as u8
    }

    /// Whether thick tissue lies on both sides of a point along an axis. A table's shell is thin.
    pub fn is_enclosed(&self, point: [usize; 3], axis: usize) -> bool {
        let is_solid = |at: usize| self.holds(moved(point, axis, at), Content::Solid);
        let is_thick = |at: usize| is_solid(at) && is_solid(at + 1) && is_solid(at + 2);
        (0..point[axis]).any(is_thick) && (point[axis]..self.grid.dims()[axis]).any(is_thick)
    }

    /// The voxel at the centre of a point's share of the scan.
    pub fn voxel(&self, point: [usize; 3]) -> [usize; 3] {
        let [voxels, points] = [self.volume.grid().dims(), self.grid.dims()];
        from_fn(|axis| (2 * point[axis] + 1) * voxels[axis] / (2 * points[axis]))
    }

    /// Every place where a line of the lattice leaves the subject.
    pub fn edges(&self) -> Vec<Edge> {
        let dims = self.grid.dims();
        let mut edges = Vec::new();
        for axis in 0..3 {
            let mut starts = self.grid.bounds();
            starts.end[axis] = 1;
            let stride: usize = dims[..axis].iter().product();
            for start in starts.voxels() {
                let line = &self.contents[self.grid.bounds().offset_of(start)..];
                let is_subject = |at: usize| line[at * stride] <= Content::Faint as u8;
                let Some(first) = (0..dims[axis]).find(|&at| is_subject(at)) else { continue };
                let last = (first..dims[axis]).rfind(|&at| is_subject(at));
                for at in (1..dims[axis]).filter(|&at| is_subject(at) != is_subject(at - 1)) {
                    let (inside, outwards, is_outermost) = match is_subject(at) {
                        true => (at, -1, at == first),
                        false => (at - 1, 1, Some(at - 1) == last),
                    };
                    let point = moved(start, axis, inside);
                    let onset = self.onset(point, axis, outwards);
                    let side = 2 * axis + usize::from(outwards > 0);
                    edges.extend(onset.map(|onset| Edge { point, onset, is_outermost, side }));
                }
            }
        }
        edges
    }

    fn read_content(&self, point: [usize; 3]) -> Content {
        let voxel = self.voxel(point);
        let value = self.volume.shown_value(voxel).unwrap_or(f64::NAN);
        if !self.emptiness.holds(value) {
            if value < self.emptiness.solid_from { Content::Faint } else { Content::Solid }
        } else if self.is_cleared(voxel, 0, 1) || self.is_cleared(voxel, 0, -1) {
            Content::Constant
        } else {
            Content::Noise
        }
    }

    /// Whether a voxel and the next three along an axis have one value.
    fn is_constant(&self, voxel: [usize; 3], axis: usize, step: isize) -> bool {
        let bits = |steps| self.volume.shown_value(stepped(voxel, axis, steps)).map(f64::to_bits);
        let own = bits(0);
        (1..=3).all(|steps| bits(steps * step) == own)
    }

    /// As [`Self::is_constant`], and the value is the background's. Smoothed noise also has runs of
    /// one value, but they lie above the background.
    fn is_cleared(&self, voxel: [usize; 3], axis: usize, step: isize) -> bool {
        let Emptiness { background, contrast, .. } = self.emptiness;
        let is_above = |value: f64| value > background + 0.003 * contrast;
        self.is_constant(voxel, axis, step) && !self.volume.shown_value(voxel).is_some_and(is_above)
    }

    /// How the subject ends outwards from one of its points, unless the scan ends too soon.
    fn onset(&self, point: [usize; 3], axis: usize, outwards: isize) -> Option<Onset> {
        let Emptiness { background, contrast, solid_from, .. } = self.emptiness;
        let start = self.voxel(point);
        let voxel = |steps: isize| stepped(start, axis, steps * outwards);
        let value = |steps| self.volume.shown_value(voxel(steps));
        let is_outside = |&steps: &isize| value(steps).is_none_or(|at| self.emptiness.holds(at));
        let outside = (1..).find(is_outside)?;
        let height = |steps| value(steps).map(|value| (value - background).abs());
        let first = height(outside - 1)?;
        let behind = height(outside - 2)?.max(height(outside - 3)?);
        let is_abrupt = if value(outside - 1)? < solid_from {
            (first - behind).abs() < 0.1 * contrast
        } else {
            first > 0.15 * contrast && first > 0.7 * behind
        };
        if is_abrupt && self.is_constant(voxel(outside), axis, outwards) {
            return Some(Onset::Step);
        }
        value(outside + 5)?;
        let is_gradual = self.is_cleared(voxel(outside + 2), axis, outwards);
        Some(if is_gradual { Onset::Gradual } else { Onset::FromNoise })
    }
}

/// A position moved along an axis. Below 0 it wraps around, far beyond any scan.
pub(super) fn stepped(at: [usize; 3], axis: usize, step: isize) -> [usize; 3] {
    moved(at, axis, at[axis].wrapping_add_signed(step))
}
