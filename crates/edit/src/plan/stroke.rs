//! Strokes as capsules, sorted into the bricks that they reach.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::nalgebra::{Point3, Vector3};
use voxcarve_volume::{BRICK_EDGE, Grid, VoxelBox};

use crate::{InvalidEdit, Stroke};

/// Keeps a voxel that is exactly one radius away inside, whichever way `f32` rounded.
const RADIUS_SLACK: f64 = 1e-6;

/// The most overlaps of a segment with a brick in one edit. That many take half a gigabyte, and
/// minutes on a CPU.
const MAX_OVERLAPS: usize = 1 << 26;

/// The points `anchor + offset_mm + t * direction`, for `t` from `first_mm` to `last_mm`. The anchor
/// is a voxel near the segment, so `f32` stays precise however far the scan is from the origin.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    pub anchor: [i32; 3],
    pub stroke: u32,
    pub offset_mm: [f32; 3],
    pub first_mm: f32,
    pub direction: [f32; 3],
    pub last_mm: f32,
    pub radius_squared: f32,
    pub core_mm: f32,
    pub per_fade_mm: f32,
    padding: u32,
}

/// The strokes of one selection.
#[derive(Debug, Default)]
pub struct Strokes {
    pub segments: Vec<Segment>,
    /// A box around each segment's capsule.
    pub segment_bounds: Vec<VoxelBox>,
    stroke_count: u32,
    overlaps: Vec<Overlap>,
}

/// A brick, and a segment that may reach it. These sort by brick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Overlap {
    brick: u32,
    segment: u32,
}

/// The segments near job `j` are `list[starts[j]..starts[j + 1]]`, stroke by stroke.
#[derive(Debug, Default)]
pub struct SegmentIndex {
    pub starts: Vec<u32>,
    pub list: Vec<u32>,
}

impl Strokes {
    /// Adds the segments that end at `stroke.points_mm[first_point..]`, and returns a box around them.
    pub fn add(
        &mut self,
        stroke: &Stroke,
        first_point: usize,
        grid: &Grid,
    ) -> Result<VoxelBox, InvalidEdit> {
        let mut bounds = VoxelBox::EMPTY;
        for index in first_point..stroke.points_mm.len() {
            let Some(end) = stroke.points_mm[index] else { continue };
            // The first point after a gap makes a ball, so no segment depends on later points.
            let start =
                index.checked_sub(1).and_then(|before| stroke.points_mm[before]).unwrap_or(end);
            let capsule = Capsule::new(start, end, stroke.radius_mm);
            bounds = bounds.union(&self.add_capsule(&capsule, stroke.hardness, grid));
            if self.overlaps.len() > MAX_OVERLAPS {
                return Err(InvalidEdit(format!(
                    "the stroke has too many points for its radius: by point {index} its segments \
                     cross more than {MAX_OVERLAPS} bricks in all"
                )));
            }
        }
        self.stroke_count += 1;
        Ok(bounds)
    }

    /// Must follow the last `add`.
    pub fn sort_by_brick(&mut self) {
        self.overlaps.sort_unstable();
    }

    fn add_capsule(&mut self, capsule: &Capsule, hardness: f64, grid: &Grid) -> VoxelBox {
        let bounds = capsule.bounds(grid);
        let half_brick = (BRICK_EDGE - 1) as f64 / 2.0;
        let diagonals = [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0]];
        let lengths = diagonals.map(|signs| (grid.axes_mm() * Vector3::from(signs)).norm());
        let reach_mm =
            1.001 * (capsule.radius_mm + half_brick * lengths.into_iter().fold(0.0, f64::max));
        let bricks = grid.bricks();
        let is_near = |&brick: &u32| {
            let centre = grid.world_mm(bricks.bounds(brick).min.map(|at| at as f64 + half_brick));
            (capsule.point_at(capsule.nearest_mm(centre)) - centre).norm() <= reach_mm
        };
        let segment = self.segments.len() as u32;
        let near = bricks.touching(&bounds).filter(is_near);
        self.overlaps.extend(near.map(|brick| Overlap { brick, segment }));
        self.segments.push(capsule.segment(hardness, self.stroke_count, grid));
        self.segment_bounds.push(bounds);
        bounds
    }

    /// The overlaps of each brick that every stroke may reach, in rising order of brick.
    fn by_brick(&self) -> impl Iterator<Item = &[Overlap]> {
        let stroke = |overlap: &Overlap| self.segments[overlap.segment as usize].stroke;
        self.overlaps.chunk_by(|a, b| a.brick == b.brick).filter(move |overlaps| {
            self.stroke_count == 1
                || overlaps.chunk_by(|a, b| stroke(a) == stroke(b)).count()
                    == self.stroke_count as usize
        })
    }

    pub fn bricks(&self) -> impl Iterator<Item = u32> {
        self.by_brick().map(|overlaps| overlaps[0].brick)
    }

    /// Lists the segments of each of `bricks`, which are in rising order.
    pub fn index(&self, bricks: &[u32]) -> SegmentIndex {
        let mut index = SegmentIndex { starts: vec![0], list: Vec::new() };
        let mut by_brick = self.by_brick().peekable();
        for &brick in bricks {
            while let Some(overlaps) = by_brick.next_if(|overlaps| overlaps[0].brick <= brick) {
                index
                    .list
                    .extend(overlaps.iter().filter(|it| it.brick == brick).map(|it| it.segment));
            }
            index.starts.push(index.list.len() as u32);
        }
        index
    }
}

struct Capsule {
    start: Point3<f64>,
    direction: Vector3<f64>,
    length_mm: f64,
    radius_mm: f64,
}

impl Capsule {
    fn new(start: [f64; 3], end: [f64; 3], radius_mm: f64) -> Self {
        let span = Point3::from(end) - Point3::from(start);
        let direction = span.try_normalize(0.0).unwrap_or_default();
        Self { start: start.into(), direction, length_mm: span.norm(), radius_mm }
    }

    fn point_at(&self, along_mm: f64) -> Point3<f64> {
        self.start + self.direction * along_mm
    }

    fn nearest_mm(&self, point: Point3<f64>) -> f64 {
        (point - self.start).dot(&self.direction).clamp(0.0, self.length_mm)
    }

    fn bounds(&self, grid: &Grid) -> VoxelBox {
        let to_voxels = grid.voxel_from_world();
        let [a, b] =
            [0.0, self.length_mm].map(|along| to_voxels.transform_point(&self.point_at(along)));
        let reach = |axis: usize| {
            1.001 * self.radius_mm * to_voxels.fixed_view::<1, 3>(axis, 0).norm() + 0.01
        };
        let around = VoxelBox {
            min: from_fn(|axis| (a[axis].min(b[axis]) - reach(axis)).ceil() as usize),
            end: from_fn(|axis| (a[axis].max(b[axis]) + reach(axis) + 1.0) as usize),
        };
        around.intersection(&grid.bounds())
    }

    fn segment(&self, hardness: f64, stroke: u32, grid: &Grid) -> Segment {
        let along_mm = self.nearest_mm(grid.centre_mm());
        let origin = self.point_at(along_mm);
        let voxel = grid.voxel_from_world().transform_point(&origin);
        let anchor: [f64; 3] =
            from_fn(|axis| voxel[axis].round().clamp(0.0, grid.dims()[axis] as f64));
        let fade_mm = self.radius_mm * (1.0 - hardness);
        Segment {
            anchor: anchor.map(|at| at as i32),
            stroke,
            offset_mm: (origin - grid.world_mm(anchor)).cast().into(),
            first_mm: -along_mm as f32,
            direction: self.direction.cast().into(),
            last_mm: (self.length_mm - along_mm) as f32,
            radius_squared: (self.radius_mm * (1.0 + RADIUS_SLACK)).powi(2) as f32,
            core_mm: (self.radius_mm * hardness) as f32,
            per_fade_mm: if fade_mm > 1e-30 { fade_mm.recip() as f32 } else { 0.0 },
            padding: 0,
        }
    }
}
