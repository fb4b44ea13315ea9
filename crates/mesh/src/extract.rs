//! Marching cubes over a volume. A first pass over the slices counts, so that each array is
//! allocated once. A second places a vertex on each edge that the surface crosses, and a third joins
//! those vertices into triangles.

use std::array::from_fn;
use std::ops::RangeInclusive;

use nalgebra::Point3;
use rayon::prelude::*;
use voxcarve_volume::{Cancelled, Progress, Volume, VoxelBox, try_zeros};

use crate::cases::{CASES, Edge};
use crate::hidden::{CLEARANCE, Hidden};
use crate::{Mesh, MeshError, Surface};

impl Mesh {
    /// The surface around some voxels, closed half a voxel beyond the scan's outermost centres.
    /// No voxel beyond `bounds` may be one of them.
    pub(crate) fn extract(
        volume: &Volume,
        surface: Surface,
        bounds: VoxelBox,
        hidden: Hidden,
        progress: &Progress,
    ) -> Result<Self, MeshError> {
        let mask = InsideMask::new(volume, surface, bounds, &hidden, &progress.stage(0, 4))?;
        let mut counts = vec![Counts::default(); mask.dims[2] - 1];
        each_layer(counts.iter_mut(), &progress.stage(1, 4), |z, counts| *counts = mask.count(z))?;
        let vertex_counts = || counts.iter().map(|counts| counts.vertices);
        let triangle_counts = || counts.iter().map(|counts| counts.triangles);
        let mut first_vertex = vec![0];
        for (z, count) in vertex_counts().enumerate() {
            first_vertex.push(first_vertex[z] + count);
        }
        let vertex_count = first_vertex[counts.len()];
        if vertex_count == 0 {
            let is_inside = |offset| mask.inside_values.contains(&volume.value_at(offset));
            let any_inside = (0..volume.grid().voxel_count()).any(is_inside);
            return Err(if any_inside {
                MeshError::AllHidden(surface)
            } else {
                MeshError::Empty(surface)
            });
        }
        if vertex_count > u32::MAX as usize / 4 {
            return Err(MeshError::TooLarge);
        }

        let mut keys = try_zeros(vertex_count)?;
        let mut vertices_mm = try_zeros(vertex_count)?;
        let mut triangles = try_zeros(triangle_counts().sum())?;
        let layers = cut(&mut keys, vertex_counts()).zip(cut(&mut vertices_mm, vertex_counts()));
        each_layer(layers, &progress.stage(2, 4), |z, (keys, vertices_mm)| {
            mask.place_vertices(z, keys, vertices_mm)
        })?;

        let is_mirrored = volume.grid().axes_mm().determinant() < 0.0;
        each_layer(
            cut(&mut triangles, triangle_counts()),
            &progress.stage(3, 4),
            |z, triangles| {
                let mut places = triangles.iter_mut();
                mask.each_cut_cube(z, |[x, y], case| {
                    let vertex = |Edge { corner, axis }| {
                        let layer = z + (corner >> 2);
                        let key = mask.key([x + (corner & 1), y + (corner >> 1 & 1)], axis);
                        let in_layer = &keys[first_vertex[layer]..first_vertex[layer + 1]];
                        (first_vertex[layer] + in_layer.partition_point(|&found| found < key))
                            as u32
                    };
                    for (&[a, b, c], place) in CASES[case].iter().zip(&mut places) {
                        *place = if is_mirrored { [a, c, b] } else { [a, b, c] }.map(vertex);
                    }
                });
            },
        )?;
        Ok(Self { vertices_mm, triangles, grid: *volume.grid(), hidden })
    }
}

/// Runs in batches so that progress is reported in order.
fn each_layer<T: Send>(
    layers: impl ExactSizeIterator<Item = T>,
    progress: &Progress,
    work: impl Fn(usize, T) + Sync,
) -> Result<(), Cancelled> {
    let count = layers.len();
    let mut layers = layers.enumerate();
    while layers.len() > 0 {
        let batch: Vec<_> = layers.by_ref().take(4 * rayon::current_num_threads()).collect();
        batch.into_par_iter().for_each(|(z, layer)| work(z, layer));
        progress.report(count - layers.len(), count)?;
    }
    Ok(())
}

/// Cuts an array into parts of these lengths.
fn cut<T>(
    mut rest: &mut [T],
    lengths: impl ExactSizeIterator<Item = usize>,
) -> impl ExactSizeIterator<Item = &mut [T]> {
    lengths
        .map(move |length| rest.split_off_mut(..length).expect("the lengths add up to the array's"))
}

/// What the surface has in one layer of cubes.
#[derive(Clone, Copy, Default)]
struct Counts {
    vertices: usize,
    triangles: usize,
}

/// The axes of the edges from a cube's first corner that the surface crosses.
fn crossed_axes(case: usize) -> impl Iterator<Item = usize> {
    let is_inside = move |corner: usize| (case >> corner) & 1 == 1;
    (0..3).filter(move |axis| is_inside(0) != is_inside(1 << axis))
}

/// Takes the hidden voxels out of a row that starts at the voxel `first`.
fn clear_hidden(row: &mut [bool], [first_x, y, z]: [usize; 3], hidden: &Hidden) {
    for (is_inside, x) in row.iter_mut().zip(first_x..) {
        *is_inside = *is_inside && !hidden.hides_voxel([x, y, z].map(|at| at as f64).into());
    }
}

/// Which voxels of a box are inside and not hidden, with a border of outside ones all round.
struct InsideMask<'a> {
    volume: &'a Volume,
    surface: Surface,
    inside_values: RangeInclusive<f64>,
    bounds: VoxelBox,
    hidden: &'a Hidden,
    dims: [usize; 3],
    is_inside: Vec<bool>,
}

impl<'a> InsideMask<'a> {
    fn new(
        volume: &'a Volume,
        surface: Surface,
        bounds: VoxelBox,
        hidden: &'a Hidden,
        progress: &Progress,
    ) -> Result<Self, MeshError> {
        let [nx, ny, nz] = bounds.size();
        let dims = [nx + 2, ny + 2, nz + 2];
        let inside_values = match surface {
            // No value is in a range that starts at NaN.
            Surface::Level(level) if level.is_nan() => level..=level,
            Surface::Level(level) => volume.comparable(level).max(f64::MIN)..=f64::MAX,
            Surface::Label(label) => label.into()..=label.into(),
        };
        let mut is_inside = try_zeros(dims.iter().product())?;
        each_layer(is_inside.chunks_mut(dims[0] * dims[1]), progress, |z, slice| {
            if (1..=nz).contains(&z) {
                for (y, row) in slice.chunks_mut(dims[0]).skip(1).take(ny).enumerate() {
                    let first = [bounds.min[0], bounds.min[1] + y, bounds.min[2] + z - 1];
                    let row_start = volume.grid().bounds().offset_of(first);
                    for (is_inside, offset) in row[1..=nx].iter_mut().zip(row_start..) {
                        *is_inside = inside_values.contains(&volume.value_at(offset));
                    }
                    if !hidden.is_empty() {
                        clear_hidden(&mut row[1..=nx], first, hidden);
                    }
                }
            }
        })?;
        Ok(Self { volume, surface, inside_values, bounds, hidden, dims, is_inside })
    }

    /// Orders the vertices of one layer.
    fn key(&self, [x, y]: [usize; 2], axis: usize) -> usize {
        (y * self.dims[0] + x) * 3 + axis
    }

    /// Visits the cubes above slice `z` that have corners on both sides of the surface, each with its
    /// index in [`CASES`].
    fn each_cut_cube(&self, z: usize, mut visit: impl FnMut([usize; 2], usize)) {
        let width = self.dims[0];
        for y in 0..self.dims[1] - 1 {
            let start = |row: usize| ((z + row / 2) * self.dims[1] + y + row % 2) * width;
            let rows: [_; 4] = from_fn(|row| &self.is_inside[start(row)..][..width]);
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

    fn count(&self, z: usize) -> Counts {
        let mut counts = Counts::default();
        self.each_cut_cube(z, |_, case| {
            counts.vertices += crossed_axes(case).count();
            counts.triangles += CASES[case].len();
        });
        counts
    }

    /// The volume's coordinates of a voxel of the mask.
    fn centre(&self, padded: [usize; 3]) -> Point3<f64> {
        from_fn(|axis| (self.bounds.min[axis] + padded[axis]) as f64 - 1.0).into()
    }

    /// The vertices on the three edges that start from each voxel of slice `z`, sorted by key.
    fn place_vertices(&self, z: usize, keys: &mut [usize], vertices_mm: &mut [[f32; 3]]) {
        let mut places = keys.iter_mut().zip(vertices_mm);
        self.each_cut_cube(z, |[x, y], case| {
            for (axis, (key, at_mm)) in crossed_axes(case).zip(&mut places) {
                let start = [x, y, z];
                let end = from_fn(|along| start[along] + usize::from(along == axis));
                let mut voxel = self.centre(start);
                voxel[axis] += match case & 1 {
                    1 => self.fraction_to_surface(start, end),
                    _ => 1.0 - self.fraction_to_surface(end, start),
                };
                *at_mm = self.volume.grid().world_mm(voxel.into()).coords.cast().into();
                *key = self.key([x, y], axis);
            }
        });
    }

    /// How far the surface is from an inside voxel toward its neighbour, which is outside or hidden.
    fn fraction_to_surface(&self, inside: [usize; 3], neighbour: [usize; 3]) -> f64 {
        let value = |padded: [usize; 3]| {
            // A voxel of the border wraps round to an index outside the volume, which has no value.
            let voxel = from_fn(|axis| (self.bounds.min[axis] + padded[axis]).wrapping_sub(1));
            self.volume.value(voxel).filter(|value| value.is_finite())
        };
        let to_outside = match (self.surface, value(inside), value(neighbour)) {
            (_, _, Some(to)) if self.inside_values.contains(&to) => 1.0,
            (Surface::Level(level), Some(from), Some(to)) => (level - from) / (to - from),
            _ => 0.5,
        };
        let to_hidden = self.hidden.entry(self.centre(inside), self.centre(neighbour));
        to_outside.min(to_hidden.unwrap_or(1.0)).clamp(CLEARANCE, 1.0 - CLEARANCE)
    }
}
