//! Where the subject of a scan is when it is opened, and how it meets the space around it.

use std::array::from_fn;

use voxcarve_volume::{Encoding, Grid, Volume};

use super::sample::moved;

/// The lattice has at most this many points along each axis.
const LATTICE_EDGE: usize = 96;

/// With this share of the outline in noise, space of one exact value has been cleared.
const NOISY_SHARE: f64 = 0.7;

/// With this share of the outline a step, the subject has been cut out with a mask.
const MASKED_SHARE: f64 = 0.6;

/// The values by which the walls of cuts are found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Emptiness {
    pub background: f64,
    /// The least and the greatest value of empty space.
    pub values: [f64; 2],
    /// The span of values over which tissues differ.
    pub contrast: f64,
    /// Values from this up are bone, whose own surface may be as abrupt as a cut.
    pub dense_from: f64,
}

impl Emptiness {
    fn holds(&self, value: f64) -> bool {
        !value.is_finite() || (self.values[0]..=self.values[1]).contains(&value)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub emptiness: Emptiness,
    /// A coarse copy of the scan that is 255 where the subject is or must once have been, else 0.
    pub body: Volume,
    /// Whether most of the subject's surface is as abrupt as a cut.
    pub is_masked: bool,
}

/// How the subject begins, seen from outside along one line.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    InNoise,
    Gradual,
    Step,
}

/// What lies at a point of the lattice.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Subject,
    Noise,
    Constant,
}

struct Lattice<'volume> {
    volume: &'volume Volume,
    emptiness: Emptiness,
    dims: [usize; 3],
}

impl Outline {
    pub fn of(volume: &Volume, emptiness: Emptiness) -> Self {
        let dims = volume.grid().dims().map(|edge| edge.min(LATTICE_EDGE));
        let lattice = Lattice { volume, emptiness, dims };
        let grid = Grid::with_spacing(dims, [1.0; 3]).expect("the lattice is a small grid");
        let contents =
            Volume::from_fn(grid, Encoding::U8, |at| f64::from(lattice.content(at) as u8));
        let is = |content: Content, at| contents.value(at) == Some(f64::from(content as u8));

        let edges = lattice.edges(|at| is(Content::Subject, at));
        let share = |kind: Edge| {
            edges.iter().filter(|&&edge| edge == kind).count() as f64 / edges.len().max(1) as f64
        };
        let is_in_noise = share(Edge::InNoise) > NOISY_SHARE;
        let is_inside = |at| is(Content::Subject, at) || is_in_noise && is(Content::Constant, at);
        let body = Volume::from_fn(grid, Encoding::U8, |at| {
            // A dark speck, such as a point of bone in MR, is no gap in the subject.
            let is_speck = || neighbours(at).filter(|&beside| is_inside(beside)).count() >= 5;
            if is_inside(at) || is_speck() { 255.0 } else { 0.0 }
        });
        Self { emptiness, body, is_masked: share(Edge::Step) > MASKED_SHARE }
    }
}

/// The six points beside one. Those beyond the lattice have no value.
fn neighbours(at: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..3).flat_map(move |axis| [-1, 1].map(|step| stepped(at, axis, step)))
}

fn stepped(at: [usize; 3], axis: usize, step: isize) -> [usize; 3] {
    moved(at, axis, at[axis].wrapping_add_signed(step))
}

impl Lattice<'_> {
    /// The voxel at the centre of a point's share of the scan.
    fn voxel(&self, point: [usize; 3]) -> [usize; 3] {
        let voxels = self.volume.grid().dims();
        from_fn(|axis| (2 * point[axis] + 1) * voxels[axis] / (2 * self.dims[axis]))
    }

    fn content(&self, point: [usize; 3]) -> Content {
        let voxel = self.voxel(point);
        if !self.volume.shown_value(voxel).is_some_and(|value| self.emptiness.holds(value)) {
            Content::Subject
        } else if self.is_constant(voxel, 0, 1) {
            Content::Constant
        } else {
            Content::Noise
        }
    }

    /// Whether a voxel and the next two along an axis have one value.
    fn is_constant(&self, voxel: [usize; 3], axis: usize, step: isize) -> bool {
        let bits = |steps| self.volume.shown_value(stepped(voxel, axis, steps)).map(f64::to_bits);
        [step, 2 * step].into_iter().filter_map(bits).all(|other| Some(other) == bits(0))
    }

    /// The subject's edge on every third line of the lattice, from all six sides.
    fn edges(&self, is_subject: impl Fn([usize; 3]) -> bool) -> Vec<Edge> {
        let mut edges = Vec::new();
        for axis in 0..3 {
            let [across, up] = [(axis + 1) % 3, (axis + 2) % 3];
            for row in (0..self.dims[up]).step_by(3) {
                for column in (0..self.dims[across]).step_by(3) {
                    let start = moved(moved([0; 3], across, column), up, row);
                    let line = (0..self.dims[axis]).map(|at| moved(start, axis, at));
                    let inside = || line.clone().filter(|&point| is_subject(point));
                    edges.extend(inside().next().and_then(|first| self.edge(first, axis, -1)));
                    edges.extend(inside().next_back().and_then(|last| self.edge(last, axis, 1)));
                }
            }
        }
        edges
    }

    /// The edge that lies outwards from a point of the subject, unless the scan ends first.
    fn edge(&self, point: [usize; 3], axis: usize, outwards: isize) -> Option<Edge> {
        let start = self.voxel(point);
        let voxel = |steps: isize| stepped(start, axis, steps * outwards);
        let value = |steps| self.volume.shown_value(voxel(steps));
        let outside = (1..).find(|&steps| value(steps).is_none_or(|v| self.emptiness.holds(v)))?;
        value(outside + 5)?;
        let height = |steps| value(steps).map(|value| (value - self.emptiness.background).abs());
        let is_abrupt = height(outside - 1)? > 0.4 * height(outside - 4)?;
        Some(if !self.is_constant(voxel(outside + 3), axis, outwards) {
            Edge::InNoise
        } else if is_abrupt && self.is_constant(voxel(outside), axis, outwards) {
            Edge::Step
        } else {
            Edge::Gradual
        })
    }
}
