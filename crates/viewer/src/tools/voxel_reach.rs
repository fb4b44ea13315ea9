//! Lets a brush on a slanted slice reach every voxel that shows under it.
//!
//! A stroke takes the voxels whose centres are near its line. A slice at a slant to the grid shows
//! voxels whose centres are up to half a voxel's length off it, so on thick voxels a small brush
//! would paint stripes. The line therefore goes to and fro along the voxels' long axes at each of its
//! points, so that the brush need only touch a voxel's core. The result is still one plain stroke,
//! which stays soft, grows at its end and goes into a recipe.

use voxcarve_canvas::lengths;
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Point3, Vector3};

/// The gap between two passes of the brush, in radii. Its edge then dips by under 1 %.
const PASS_SPACING: f64 = 0.25;
const MOST_PASSES: f64 = 32.0;

pub(super) struct VoxelReach {
    /// The way through a voxel's core, from its centre.
    way_mm: Vec<Vector3<f64>>,
    spacing_mm: f64,
    points_mm: Vec<Option<[f64; 3]>>,
    /// How many points of the drawn line have been followed.
    followed: usize,
}

impl VoxelReach {
    /// The least radius that reaches a voxel's core from each of its corners.
    pub fn least_radius_mm(grid: &Grid) -> f64 {
        lengths::finest_mm(grid) * 0.9
    }

    pub fn new(grid: &Grid, radius_mm: f64) -> Self {
        // The core is what is left of a voxel within half its finest edge of the faces.
        let finest_mm = lengths::finest_mm(grid);
        let mut half_edges = [0, 1, 2].map(|axis| {
            let edge = grid.axes_mm().column(axis).into_owned();
            edge * (1.0 - finest_mm / edge.norm()) / 2.0
        });
        half_edges.sort_by(|a, b| a.norm().total_cmp(&b.norm()));
        let [_, short, long] = half_edges;
        let spacing_mm = PASS_SPACING * radius_mm;
        let gaps = (2.0 * short.norm() / spacing_mm).round().min(MOST_PASSES);
        let mut way_mm = Vec::new();
        for pass in 0..=gaps as usize {
            let middle = short * (2.0 * pass as f64 - gaps) / gaps.max(1.0);
            let along = if pass % 2 == 0 { long } else { -long };
            way_mm.extend([middle - along, middle + along]);
        }
        if long.norm() < 0.01 * finest_mm {
            way_mm = vec![Vector3::zeros()];
        }
        Self { way_mm, spacing_mm, points_mm: Vec::new(), followed: 0 }
    }

    /// The line for the editor. It only ever grows at its end.
    pub fn points_mm(&self) -> &[Option<[f64; 3]>] {
        &self.points_mm
    }

    /// Catches up with the drawn line, which has grown at its end.
    pub fn follow(&mut self, drawn_mm: &[Option<[f64; 3]>]) {
        for index in self.followed..drawn_mm.len() {
            let Some(to) = drawn_mm[index].map(Point3::from) else {
                self.points_mm.push(None);
                continue;
            };
            let before = index.checked_sub(1).and_then(|before| drawn_mm[before]);
            let from = before.map_or(to, Point3::from);
            let passes = ((to - from).norm() / self.spacing_mm).ceil().clamp(1.0, MOST_PASSES);
            for pass in 1..=passes as usize {
                let at = from.lerp(&to, pass as f64 / passes);
                self.points_mm.extend(self.way_mm.iter().map(|offset| Some((at + offset).into())));
                self.way_mm.reverse();
            }
        }
        self.followed = drawn_mm.len();
    }
}
