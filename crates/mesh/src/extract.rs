//! Marching cubes over a volume. A first pass over the slices places a vertex on each edge that the
//! surface crosses, and a second joins those vertices into triangles.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::{Cancelled, Progress, Volume};

use crate::cases::{CASES, Edge};
use crate::{Mesh, MeshError, Surface};

/// How near a vertex may come to a voxel's centre, in voxels. Without this, a value equal to the
/// level would put several vertices at that centre, and a reader of STL would weld them into a pinch.
const CLEARANCE: f64 = 0.01;

impl Mesh {
    /// The surface around some voxels, closed half a voxel beyond the scan's outermost centres.
    pub fn extract(
        volume: &Volume,
        surface: Surface,
        progress: &Progress,
    ) -> Result<Self, MeshError> {
        let mask = InsideMask::new(volume, surface, &progress.stage(0, 3))?;
        let layers = mask.dims[2] - 1;
        let crossings = each_layer(layers, &progress.stage(1, 3), |z| mask.crossings(z))?;
        let mut first_vertex = Vec::new();
        let mut vertex_count = 0;
        for layer in &crossings {
            first_vertex.push(vertex_count);
            vertex_count += layer.len();
        }
        if vertex_count == 0 {
            return Err(MeshError::Empty(surface));
        }
        if vertex_count > u32::MAX as usize / 4 {
            return Err(MeshError::TooLarge);
        }

        let axes_mm = volume.grid().axes_mm();
        let is_mirrored = axes_mm.determinant() < 0.0;
        let triangles = each_layer(layers, &progress.stage(2, 3), |z| {
            let mut triangles = Vec::new();
            mask.each_cut_cube(z, |[x, y], case| {
                let vertex = |Edge { corner, axis }| {
                    let layer = z + (corner >> 2);
                    let key = mask.key([x + (corner & 1), y + (corner >> 1 & 1)], axis);
                    let index = crossings[layer].partition_point(|found| found.key < key);
                    (first_vertex[layer] + index) as u32
                };
                for &[a, b, c] in &CASES[case] {
                    triangles.push(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(vertex));
                }
            });
            triangles
        })?;
        Ok(Self {
            vertices_mm: crossings.into_iter().flatten().map(|crossing| crossing.at_mm).collect(),
            triangles: triangles.concat(),
            voxels_from_mm: volume
                .grid()
                .voxel_from_world()
                .fixed_view::<3, 3>(0, 0)
                .into_owned()
                .cast(),
        })
    }
}

/// Runs in batches so that progress is reported in order.
fn each_layer<T: Send>(
    count: usize,
    progress: &Progress,
    work: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, Cancelled> {
    let batch = 4 * rayon::current_num_threads();
    let mut results = Vec::with_capacity(count);
    for start in (0..count).step_by(batch) {
        results.par_extend((start..count.min(start + batch)).into_par_iter().map(&work));
        progress.report(results.len(), count)?;
    }
    Ok(results)
}

/// Where the surface passes between two voxels.
struct Crossing {
    key: usize,
    at_mm: [f32; 3],
}

/// Which voxels are inside, with a border of outside ones all round.
struct InsideMask<'a> {
    volume: &'a Volume,
    surface: Surface,
    dims: [usize; 3],
    slices: Vec<Vec<bool>>,
}

impl<'a> InsideMask<'a> {
    fn new(volume: &'a Volume, surface: Surface, progress: &Progress) -> Result<Self, Cancelled> {
        let [nx, ny, nz] = volume.grid().dims();
        let dims = [nx + 2, ny + 2, nz + 2];
        let inside = match surface {
            // No value is in a range that starts at NaN.
            Surface::Level(level) if level.is_nan() => level..=level,
            Surface::Level(level) => level.max(f64::MIN)..=f64::MAX,
            Surface::Label(label) => label.into()..=label.into(),
        };
        let slices = each_layer(dims[2], progress, |z| {
            let mut slice = vec![false; dims[0] * dims[1]];
            if (1..=nz).contains(&z) {
                for (y, row) in slice.chunks_mut(dims[0]).skip(1).take(ny).enumerate() {
                    let row_start = ((z - 1) * ny + y) * nx;
                    for (is_inside, offset) in row[1..=nx].iter_mut().zip(row_start..) {
                        *is_inside = inside.contains(&volume.value_at(offset));
                    }
                }
            }
            slice
        })?;
        Ok(Self { volume, surface, dims, slices })
    }

    /// Orders the crossings of one layer.
    fn key(&self, [x, y]: [usize; 2], axis: usize) -> usize {
        (y * self.dims[0] + x) * 3 + axis
    }

    /// Visits the cubes above slice `z` that have corners on both sides of the surface, each with its
    /// index in [`CASES`].
    fn each_cut_cube(&self, z: usize, mut visit: impl FnMut([usize; 2], usize)) {
        let width = self.dims[0];
        for y in 0..self.dims[1] - 1 {
            let rows: [_; 4] =
                from_fn(|row| &self.slices[z + row / 2][(y + row % 2) * width..][..width]);
            let mut case = 0;
            for x in 1..width {
                let far_corners = rows
                    .iter()
                    .zip([1, 3, 5, 7])
                    .map(|(row, corner)| usize::from(row[x]) << corner);
                // The last cube's far corners along x are this cube's near ones.
                let near_corners = (case >> 1) & 0b0101_0101;
                case = near_corners | far_corners.sum::<usize>();
                if case != 0 && case != 255 {
                    visit([x - 1, y], case);
                }
            }
        }
    }

    /// The crossings on the three edges that start from each voxel of slice `z`, sorted by key.
    fn crossings(&self, z: usize) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        self.each_cut_cube(z, |[x, y], case| {
            let is_inside = |corner: usize| (case >> corner) & 1 == 1;
            for axis in (0..3).filter(|axis| is_inside(0) != is_inside(1 << axis)) {
                let mut voxel = [x, y, z].map(|padded| padded as f64 - 1.0);
                voxel[axis] += self.fraction_to_surface([x, y, z], axis);
                let at_mm = self.volume.grid().world_mm(voxel).coords.cast().into();
                crossings.push(Crossing { key: self.key([x, y], axis), at_mm });
            }
        });
        crossings
    }

    /// How far the surface is from a voxel toward the next along an axis.
    fn fraction_to_surface(&self, padded: [usize; 3], axis: usize) -> f64 {
        let value = |step: usize| {
            // A voxel of the border wraps round to an index outside the volume, which has no value.
            let voxel = from_fn(|along| {
                (padded[along] + step * usize::from(along == axis)).wrapping_sub(1)
            });
            self.volume.value(voxel).filter(|value| value.is_finite())
        };
        match (self.surface, value(0), value(1)) {
            (Surface::Level(level), Some(from), Some(to)) => {
                ((level - from) / (to - from)).clamp(CLEARANCE, 1.0 - CLEARANCE)
            }
            _ => 0.5,
        }
    }
}
