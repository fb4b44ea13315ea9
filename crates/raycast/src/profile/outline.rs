//! Where the subject of a scan is when it is opened, and where it seems to have been cut before.

use std::array::from_fn;
use std::collections::HashSet;

use voxcarve_volume::{Encoding, Volume, VoxelBox};

use super::lattice::{Content, Edge, Emptiness, Lattice, Onset, stepped};

/// If this share of the outline borders on noise, the scan's air is noisy. Any space of one exact
/// value must then have been cleared by a cut.
const NOISY_SHARE: f64 = 0.7;

/// If this share of the outline is abrupt on nearly all six sides, the subject was cut out with a
/// mask. A cut by a plane faces three sides at most. The share is low because a mask that runs
/// through dark fluid leaves few abrupt edges.
const MASKED_SHARE: f64 = 0.08;
const MASKED_SIDES: usize = 5;

/// An edge that looks cut counts if this many of the 26 points around it have one too.
const WALL_NEIGHBOURS: usize = 6;

/// A wall may go on for this many points unnoticed, where it is dark.
const WALL_REACH: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub emptiness: Emptiness,
    /// A coarse copy of the scan that is 255 where the subject is or must once have been, 128 in
    /// the space beside its walls, and 0 elsewhere.
    pub body: Volume,
    /// The voxels outside which there is no wall.
    pub walled: VoxelBox,
    /// Whether the subject's surface is as abrupt as a cut all around.
    pub is_masked: bool,
}

impl Outline {
    pub fn of(volume: &Volume, emptiness: Emptiness) -> Self {
        let lattice = Lattice::of(volume, emptiness);
        let edges = lattice.edges();
        let is_in_noise = outer_share(edges.iter(), Onset::FromNoise) > NOISY_SHARE;
        let looks_cut = |edge: &&Edge| match edge.onset {
            Onset::Step => true,
            Onset::Gradual => is_in_noise,
            Onset::FromNoise => false,
        };
        let cut_points = edges.iter().filter(looks_cut).map(|edge| edge.point).collect();
        let walls = in_patches(&lattice, &cut_points);
        let has_steps = |&side: &usize| {
            outer_share(edges.iter().filter(|edge| edge.side == side), Onset::Step) > MASKED_SHARE
        };
        Self {
            emptiness,
            body: body(&lattice, &walls, is_in_noise),
            walled: around_walls(&lattice, &walls, volume.grid().dims()),
            is_masked: (0..6).filter(has_steps).count() >= MASKED_SIDES,
        }
    }
}

/// The share of the subject's outer surface that has an onset.
fn outer_share<'a>(edges: impl Iterator<Item = &'a Edge> + Clone, onset: Onset) -> f64 {
    let outer = || edges.clone().filter(|edge| edge.is_outermost);
    outer().filter(|edge| edge.onset == onset).count() as f64 / outer().count().max(1) as f64
}

/// The points that look cut, without the strays that any skin has.
fn in_patches(lattice: &Lattice, points: &HashSet<[usize; 3]>) -> Vec<[usize; 3]> {
    let is_in_patch = |&point: &[usize; 3]| {
        let around = alone(point).grown([1; 3], lattice.grid.dims());
        around.voxels().filter(|beside| points.contains(beside)).count() > WALL_NEIGHBOURS
    };
    points.iter().copied().filter(is_in_patch).collect()
}

fn alone(at: [usize; 3]) -> VoxelBox {
    VoxelBox { min: at, end: at.map(|place| place + 1) }
}

fn body(lattice: &Lattice, walls: &[[usize; 3]], is_in_noise: bool) -> Volume {
    let blocks = VoxelBox::whole(lattice.grid.dims().map(|edge| edge.div_ceil(WALL_REACH)));
    let block_of = |point: [usize; 3]| point.map(|at| at / WALL_REACH);
    let mut is_near_wall = vec![false; blocks.voxel_count()];
    for &point in walls {
        for block in alone(block_of(point)).grown([1; 3], blocks.end).voxels() {
            is_near_wall[blocks.offset_of(block)] = true;
        }
    }
    let is_inside = |point| {
        lattice.holds(point, Content::Solid)
            || is_in_noise && lattice.holds(point, Content::Constant)
    };
    Volume::from_fn(lattice.grid, Encoding::U8, |point| {
        // A dark speck, such as a point of bone in MR, is no gap in the subject.
        let is_between = |axis| [-1, 1].iter().all(|&step| is_inside(stepped(point, axis, step)));
        let is_speck = || (0..3).filter(|&axis| is_between(axis)).count() >= 2;
        let is_lung = || {
            lattice.holds(point, Content::Faint)
                && (0..3).filter(|&axis| lattice.is_enclosed(point, axis)).count() >= 2
        };
        if is_inside(point) || is_speck() || is_lung() {
            255.0
        } else if is_near_wall[blocks.offset_of(block_of(point))] {
            128.0
        } else {
            0.0
        }
    })
}

fn around_walls(lattice: &Lattice, walls: &[[usize; 3]], dims: [usize; 3]) -> VoxelBox {
    let margin = from_fn(|axis| 4 + WALL_REACH * dims[axis] / lattice.grid.dims()[axis]);
    let around = walls.iter().map(|&point| alone(lattice.voxel(point)).grown(margin, dims));
    around.fold(VoxelBox::default(), |all, part| all.union(&part))
}
