//! Taubin's smoothing (1995), with three additions that keep thin parts.
//!
//! Taubin's filter cannot tell a fine vessel from the staircase of the voxels, and shrinks it to a
//! thread. The additions are:
//!
//! 1. Every few passes, each patch of surface is given back the volume that it has lost. That undoes
//!    the shrinking of a vessel, whose vertices all move in, but not the smoothing of a staircase,
//!    whose vertices move in and out by turns.
//! 2. Each vertex is tethered to where it began, and more tightly in a thin part, where the normals
//!    around it point every way.
//! 3. Each vertex stays within the box around its neighbourhood, or a flat face would bulge as its
//!    rim was rounded.
//!
//! All of it is measured in voxels, whatever their shape.

use std::array::from_fn;

use nalgebra::{Point3, Vector3};
use rayon::prelude::*;
use voxcarve_volume::{OutOfMemory, Progress, try_reserve, try_zeros};

use crate::fans::{Buffered, Fans};
use crate::hidden::{Hidden, ON_FACE};
use crate::{Mesh, MeshError};

/// A step toward the mean of the neighbours, then a slightly longer one back.
const STEPS: [f32; 2] = [0.6, -0.62];

/// The rings of neighbours in a patch that keeps its volume. A smaller patch keeps its staircase too.
const PATCH_RINGS: usize = 6;

/// How many passes go by before patches get their volume back. That takes as long as three passes.
const PASSES_PER_RESTORING: u32 = 7;

/// How far smoothing may move a vertex of a thin part, and of a thick one.
const TETHER_VOXELS: [f32; 2] = [0.08, 0.45];

/// The length of the mean normal around a vertex of a thin part, and of a thick one.
const MEAN_NORMAL: [f32; 2] = [0.5, 0.9];
const MEAN_NORMAL_RINGS: usize = 4;

/// The rings of neighbours whose box a vertex stays in. A step is smoothed out no further.
const BOX_RINGS: usize = 4;

impl Mesh {
    /// Smooths away the steps of the voxels, and keeps the enclosed volume and the width of thin
    /// parts. About 20 passes suit a label. If it fails, the mesh is as it was.
    pub(crate) fn smooth(&mut self, passes: u32, progress: &Progress) -> Result<(), MeshError> {
        if passes == 0 {
            return Ok(());
        }
        let mut smoother = Smoother::new(self)?;
        for pass in 1..=passes {
            for step in STEPS {
                smoother.fans.relax(&mut smoother.points, step);
            }
            smoother.tether();
            if (passes - pass).is_multiple_of(PASSES_PER_RESTORING) {
                smoother.restore_patches();
                smoother.tether();
            }
            progress.report(pass as usize, passes as usize)?;
        }
        smoother.restore_volume();
        let points = smoother.points.now;
        for (vertex, point) in self.vertices_mm.iter_mut().zip(&points) {
            *vertex = self.grid.world_mm(point.map(f64::from)).coords.cast().into();
        }
        Ok(())
    }
}

/// The vertices that smoothing could move off a cut face, or into what is hidden.
struct NearCuts<'a> {
    hidden: &'a Hidden,
    on_faces: Vec<usize>,
    beside_faces: Vec<usize>,
}

impl<'a> NearCuts<'a> {
    fn new(hidden: &'a Hidden, points: &[[f32; 3]]) -> Result<Self, OutOfMemory> {
        let mut near = Self { hidden, on_faces: Vec::new(), beside_faces: Vec::new() };
        for (vertex, &point) in points.iter().enumerate() {
            let list = match -hidden.depth(Point3::from(point).cast()) {
                ..ON_FACE => &mut near.on_faces,
                ON_FACE..1.0 => &mut near.beside_faces,
                _ => continue,
            };
            try_reserve(list, 1)?;
            list.push(vertex);
        }
        Ok(near)
    }

    /// A vertex of a face may slide within it, so that the face's outline is smoothed too.
    fn confine(&self, points: &mut [[f32; 3]]) {
        for &vertex in &self.on_faces {
            let point = Point3::from(points[vertex]).cast();
            points[vertex] = self.hidden.onto_face(point).cast().into();
        }
        for &vertex in &self.beside_faces {
            let point = Point3::from(points[vertex]).cast();
            points[vertex] = self.hidden.pushed_out(point, ON_FACE).cast().into();
        }
    }
}

struct Smoother<'a> {
    near_cuts: NearCuts<'a>,
    fans: Fans,
    /// Where each vertex began.
    starts: Vec<[f32; 3]>,
    /// The area vector of each vertex there.
    start_areas: Vec<[f32; 3]>,
    /// How far each vertex may move.
    tethers: Vec<f32>,
    /// The greatest x, y and z around each vertex, and the greatest -x, -y and -z.
    boxes: Vec<[f32; 6]>,
    points: Buffered<3>,
    areas: Vec<[f32; 3]>,
    /// The volume that each vertex has added by moving, and its area.
    gains: Buffered<2>,
}

impl<'a> Smoother<'a> {
    fn new(mesh: &'a Mesh) -> Result<Self, OutOfMemory> {
        let count = mesh.vertices_mm.len();
        let fans = Fans::new(count, &mesh.triangles)?;
        let mut starts = try_zeros::<[f32; 3]>(count)?;
        for (start, vertex) in starts.iter_mut().zip(&mesh.vertices_mm) {
            let at_mm = vertex.map(f64::from).into();
            *start = mesh.in_voxels(at_mm).coords.cast().into();
        }
        let mut start_areas = try_zeros(count)?;
        measure_areas(&fans, &starts, &mut start_areas);
        let tethers = tethers(&fans, &start_areas)?;
        let boxes = boxes(&fans, &starts)?;
        let mut points = Buffered::zeros(count)?;
        points.now.copy_from_slice(&starts);
        let areas = try_zeros(count)?;
        let gains = Buffered::zeros(count)?;
        let near_cuts = NearCuts::new(&mesh.hidden, &starts)?;
        Ok(Self { near_cuts, fans, starts, start_areas, tethers, boxes, points, areas, gains })
    }

    fn tether(&mut self) {
        self.points.now.par_iter_mut().enumerate().for_each(|(vertex, point)| {
            let start = Vector3::from(self.starts[vertex]);
            let moved = Vector3::from(*point) - start;
            let tethered = start + moved.cap_magnitude(self.tethers[vertex]);
            let limits = &self.boxes[vertex];
            *point = from_fn(|axis| tethered[axis].min(limits[axis]).max(-limits[axis + 3]));
        });
        self.near_cuts.confine(&mut self.points.now);
    }

    fn restore_patches(&mut self) {
        measure_areas(&self.fans, &self.points.now, &mut self.areas);
        self.gains.now.par_iter_mut().enumerate().for_each(|(vertex, gain)| {
            let moved = Vector3::from(self.points.now[vertex]) - Vector3::from(self.starts[vertex]);
            let area = Vector3::from(self.areas[vertex]);
            let mean_area = (area + Vector3::from(self.start_areas[vertex])) / 2.0;
            *gain = [moved.dot(&mean_area), area.norm()];
        });
        self.fans.blur(&mut self.gains, PATCH_RINGS);
        self.points.now.par_iter_mut().enumerate().for_each(|(vertex, point)| {
            let [volume, area] = self.gains.now[vertex];
            move_along(point, self.areas[vertex], -volume / area, self.tethers[vertex]);
        });
    }

    /// Makes up what little the patches have missed, by Newton's method.
    fn restore_volume(&mut self) {
        let wanted = volume(&self.starts, &self.start_areas);
        for _ in 0..8 {
            measure_areas(&self.fans, &self.points.now, &mut self.areas);
            let missing = wanted - volume(&self.points.now, &self.areas);
            if missing.abs() < 1e-6 * wanted.abs() {
                break;
            }
            let area: f64 = self.areas.iter().map(|&it| f64::from(Vector3::from(it).norm())).sum();
            self.points.now.par_iter_mut().enumerate().for_each(|(vertex, point)| {
                move_along(
                    point,
                    self.areas[vertex],
                    (missing / area) as f32,
                    self.tethers[vertex],
                );
            });
            self.near_cuts.confine(&mut self.points.now);
        }
    }
}

fn measure_areas(fans: &Fans, points: &[[f32; 3]], areas: &mut [[f32; 3]]) {
    areas.par_iter_mut().enumerate().for_each(|(vertex, area)| {
        *area = fans.area_vector(points, vertex).into();
    });
}

/// By the divergence theorem. It is negative on a mirrored grid, where the normals point inward.
fn volume(points: &[[f32; 3]], areas: &[[f32; 3]]) -> f64 {
    let wide = |vector: &[f32; 3]| Vector3::from(vector.map(f64::from));
    let cone = |(point, area)| (wide(point) - wide(&points[0])).dot(&wide(area)) / 3.0;
    points.iter().zip(areas).map(cone).sum()
}

/// A point of a surface that has no area stays where it is.
#[inline]
fn move_along(point: &mut [f32; 3], direction: [f32; 3], distance: f32, most: f32) {
    if let Some(direction) = Vector3::from(direction).try_normalize(0.0) {
        *point = (Vector3::from(*point) + direction * distance.clamp(-most, most)).into();
    }
}

fn boxes(fans: &Fans, points: &[[f32; 3]]) -> Result<Vec<[f32; 6]>, OutOfMemory> {
    let mut boxes = Buffered::zeros(points.len())?;
    for (limits, &[x, y, z]) in boxes.now.iter_mut().zip(points) {
        *limits = [x, y, z, -x, -y, -z];
    }
    fans.dilate(&mut boxes, BOX_RINGS);
    Ok(boxes.now)
}

fn tethers(fans: &Fans, areas: &[[f32; 3]]) -> Result<Vec<f32>, OutOfMemory> {
    let mut means = Buffered::zeros(areas.len())?;
    for (mean, &area @ [x, y, z]) in means.now.iter_mut().zip(areas) {
        *mean = [x, y, z, Vector3::from(area).norm()];
    }
    fans.blur(&mut means, MEAN_NORMAL_RINGS);
    let mut tethers = try_zeros(areas.len())?;
    for (tether, &[x, y, z, area]) in tethers.iter_mut().zip(&means.now) {
        let mean_normal = Vector3::new(x, y, z).norm() / area.max(f32::MIN_POSITIVE);
        let thickness = (mean_normal - MEAN_NORMAL[0]) / (MEAN_NORMAL[1] - MEAN_NORMAL[0]);
        let [tight, loose] = TETHER_VOXELS;
        *tether = tight + (loose - tight) * thickness.clamp(0.0, 1.0);
    }
    Ok(tethers)
}
