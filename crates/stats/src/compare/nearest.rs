//! The exact nearest of a set of points, by a k-d tree whose nodes keep their points' bounds.
//!
//! Bounds prune far better than splitting planes do when the points form a surface and the query is
//! far from it. The tree is implicit: a node's points are a range, which its children halve.

use voxcarve_volume::{OutOfMemory, try_zeros};

type Point = [f64; 3];

/// The least and the greatest corner.
type Bounds = [Point; 2];

const MOST_POINTS_IN_LEAF: usize = 32;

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
        for axis in 0..3 {
            min[axis] = lesser(min[axis], point[axis]);
            max[axis] = greater(max[axis], point[axis]);
        }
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

/// A node that a search may go on to.
struct Child<'a> {
    node: usize,
    points: &'a [Point],
    /// The square of the distance from the query to its bounds.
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
        let child = |node, points| Child { node, points, squared: self.least_squared(node, query) };
        let mut near = child(2 * node, lower);
        let mut far = child(2 * node + 1, upper);
        if far.squared < near.squared {
            std::mem::swap(&mut near, &mut far);
        }
        if near.squared < self.squared {
            self.visit(near.node, near.points, query);
        }
        if far.squared < self.squared {
            self.visit(far.node, far.points, query);
        }
    }

    /// The square of the distance to a node's bounds.
    #[inline]
    fn least_squared(&self, node: usize, query: Point) -> f64 {
        let [min, max] = &self.bounds[node];
        let closest = |axis: usize| lesser(greater(query[axis], min[axis]), max[axis]);
        squared_distance(query, [closest(0), closest(1), closest(2)])
    }
}

#[inline]
fn squared_distance(one: Point, other: Point) -> f64 {
    let [x, y, z] = [one[0] - other[0], one[1] - other[1], one[2] - other[2]];
    x * x + y * y + z * z
}

// No coordinate is NaN, and these are one instruction each where `f64::min` and `max` are several.
#[inline]
fn lesser(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

#[inline]
fn greater(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}
