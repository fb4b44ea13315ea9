//! A lasso, with its edges sorted into horizontal bands so that a voxel is tested only against
//! the few at its height. That makes a long outline about as quick as a short one.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::Matrix4;

const BANDS_PER_EDGE: usize = 2;

/// An outline that zigzags over its whole height gets fewer bands, to stay within this many entries.
const MAX_BANDED_EDGES: usize = 1 << 22;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lasso {
    /// Rows x, y and w of the projection, for voxel indices counted from `centre`.
    projection: [[f32; 4]; 3],
    centre: [i32; 3],
    band_count: u32,
    min: [f32; 2],
    max: [f32; 2],
    bands_per_unit: f32,
}
const _: () = assert!(size_of::<Lasso>() == 84);

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct OutlineEdge {
    low_y: f32,
    high_y: f32,
    low_x: f32,
    x_per_y: f32,
}

#[derive(Debug)]
pub struct LassoPlan {
    pub lasso: Lasso,
    pub band_starts: Vec<u32>,
    pub edges: Vec<OutlineEdge>,
}

impl Lasso {
    #[inline]
    fn band(&self, y: f32) -> usize {
        (((y - self.min[1]) * self.bands_per_unit) as u32).min(self.band_count - 1) as usize
    }

    fn bands(&self, edge: &OutlineEdge) -> std::ops::RangeInclusive<usize> {
        self.band(edge.low_y)..=self.band(edge.high_y)
    }

    fn set_band_count(&mut self, count: usize) {
        self.band_count = count as u32;
        self.bands_per_unit = (count as f32 / (self.max[1] - self.min[1])).min(f32::MAX);
    }
}

impl LassoPlan {
    pub fn new(clip_from_world: &[[f64; 4]; 4], outline: &[[f64; 2]], grid: &Grid) -> Self {
        let centre = grid.dims().map(|edge| (edge / 2) as f64);
        let clip_from_centred = Matrix4::from_row_slice(clip_from_world.as_flattened())
            * grid.world_from_voxel()
            * Matrix4::new_translation(&centre.into());
        let points: Vec<[f32; 2]> = outline.iter().map(|point| point.map(|at| at as f32)).collect();
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        let mut lasso = Lasso {
            projection: [0, 1, 3]
                .map(|row| from_fn(|column| clip_from_centred[(row, column)] as f32)),
            centre: centre.map(|at| at as i32),
            min: from_fn(|axis| along(axis).fold(f32::MAX, f32::min)),
            max: from_fn(|axis| along(axis).fold(f32::MIN, f32::max)),
            ..Lasso::zeroed()
        };

        let sloping =
            points.iter().zip(points.iter().cycle().skip(1)).filter(|(a, b)| a[1] != b[1]);
        let outline: Vec<OutlineEdge> = sloping
            .map(|(a, b)| {
                let (low, high) = if a[1] < b[1] { (a, b) } else { (b, a) };
                let x_per_y = (high[0] - low[0]) / (high[1] - low[1]);
                OutlineEdge { low_y: low[1], high_y: high[1], low_x: low[0], x_per_y }
            })
            .collect();
        lasso.set_band_count((BANDS_PER_EDGE * outline.len()).max(256));
        while outline.iter().map(|edge| lasso.bands(edge).count()).sum::<usize>() > MAX_BANDED_EDGES
        {
            lasso.set_band_count(lasso.band_count as usize / 2);
        }

        let mut band_starts = vec![0; lasso.band_count as usize + 1];
        outline.iter().flat_map(|edge| lasso.bands(edge)).for_each(|band| band_starts[band] += 1);
        let mut total = 0;
        for start in &mut band_starts {
            total += *start;
            *start = total;
        }
        // Each band fills from its end, which leaves its entry at its start.
        let mut edges = vec![OutlineEdge::default(); total as usize];
        for edge in &outline {
            for band in lasso.bands(edge) {
                band_starts[band] -= 1;
                edges[band_starts[band] as usize] = *edge;
            }
        }
        Self { lasso, band_starts, edges }
    }

    /// A test for the voxels of one row. The twin of `lasso` in kernels/mask.cu.
    pub fn row_test(&self, y: usize, z: usize) -> impl Fn(usize) -> bool {
        let Lasso { projection, centre, min, max, .. } = self.lasso;
        let y = (y as i32 - centre[1]) as f32;
        let z = (z as i32 - centre[2]) as f32;
        let of_row = projection.map(|row| row[1] * y + row[2] * z + row[3]);
        move |x| {
            let x = (x as i32 - centre[0]) as f32;
            let clip: [f32; 3] = from_fn(|row| projection[row][0] * x + of_row[row]);
            let px = clip[0] / clip[2];
            let py = clip[1] / clip[2];
            if !(clip[2] > 0.0 && px >= min[0] && px <= max[0] && py >= min[1] && py <= max[1]) {
                return false;
            }
            let band = self.lasso.band(py);
            let edges =
                &self.edges[self.band_starts[band] as usize..self.band_starts[band + 1] as usize];
            edges.iter().fold(false, |inside, edge| {
                let spans_y = (py >= edge.low_y) & (py < edge.high_y);
                inside ^ (spans_y & (px < edge.low_x + (py - edge.low_y) * edge.x_per_y))
            })
        }
    }
}
