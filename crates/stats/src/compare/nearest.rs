//! The exact nearest of a set of points, by a k-d tree whose nodes keep their points' bounds.
//!
//! Bounds prune far better than splitting planes do when the points form a surface and the query is
//! far from it. The tree is implicit: a node's points are a range, which its children halve.

use std::array::from_fn;

use voxcarve_volume::{OutOfMemory, try_zeros};

type Point = [f64; 3];

/// The least and the greatest corner.
type Bounds = [Point; 2];

const MOST_POINTS_IN_LEAF: usize = 16;

pub(super) struct PointTree {
    points: Vec<Point>,
    /// The root is node 1, and the children of node `n` are `2n` and `2n + 1`.
    bounds: Vec<Bounds>,
}

impl PointTree {
    /// There must be at least one point.
    pub fn new(mut points: Vec<Point>) -> Result<Self, OutOfMemory> {
        let leaves = points.len().div_ceil(MOST_POINTS_IN_LEAF).next_power_of_two();
        let mut bounds = try_zeros(2 * leaves)?;
        build(1, &mut points, &mut bounds);
        Ok(Self { points, bounds })
    }

    pub fn search(&self) -> Search<'_> {
        Search { bounds: &self.bounds, points: &self.points, nearest: self.points[0], squared: 0.0 }
    }
}

fn build(node: usize, points: &mut [Point], bounds: &mut [Bounds]) {
    let [mut min, mut max] = [points[0]; 2];
    for point in &*points {
        min = from_fn(|axis| min[axis].min(point[axis]));
        max = from_fn(|axis| max[axis].max(point[axis]));
    }
    bounds[node] = [min, max];
    if points.len() <= MOST_POINTS_IN_LEAF {
        return;
    }
    let extent = |axis: usize| max[axis] - min[axis];
    let wider = |widest, axis| if extent(axis) > extent(widest) { axis } else { widest };
    let axis = [1, 2].into_iter().fold(0, wider);
    let middle = points.len() / 2;
    points.select_nth_unstable_by(middle, |one, other| one[axis].total_cmp(&other[axis]));
    let (lower, upper) = points.split_at_mut(middle);
    build(2 * node, lower, bounds);
    build(2 * node + 1, upper, bounds);
}

/// A run of queries, each of which starts from the answer to the last.
pub(super) struct Search<'a> {
    bounds: &'a [Bounds],
    points: &'a [Point],
    nearest: Point,
    /// The square of the distance from the query to `nearest`.
    squared: f64,
}

impl Search<'_> {
    pub fn distance_to_nearest(&mut self, query: Point) -> f64 {
        self.squared = squared_distance(query, self.nearest);
        self.visit(1, self.points, query);
        self.squared.sqrt()
    }

    fn visit(&mut self, node: usize, points: &[Point], query: Point) {
        if points.len() <= MOST_POINTS_IN_LEAF {
            for &point in points {
                let squared = squared_distance(query, point);
                if squared < self.squared {
                    self.squared = squared;
                    self.nearest = point;
                }
            }
            return;
        }
        let (lower, upper) = points.split_at(points.len() / 2);
        let mut children = [(2 * node, lower), (2 * node + 1, upper)].map(|(child, points)| {
            let [min, max] = self.bounds[child];
            let closest = from_fn(|axis| query[axis].clamp(min[axis], max[axis]));
            (squared_distance(query, closest), child, points)
        });
        if children[1].0 < children[0].0 {
            children.swap(0, 1);
        }
        for (least_squared, child, points) in children {
            if least_squared < self.squared {
                self.visit(child, points, query);
            }
        }
    }
}

fn squared_distance(one: Point, other: Point) -> f64 {
    (0..3).map(|axis| (one[axis] - other[axis]).powi(2)).sum()
}
