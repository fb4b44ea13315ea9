//! A surface that is being reduced: where its vertices are, and what each change would cost.

use nalgebra::{Point3, Vector3};
use voxcarve_volume::{OutOfMemory, try_collect, try_reserve, try_with_capacity};

use super::half_edges::{HalfEdge, HalfEdges};
use super::quadric::{Plane, Quadric};
use crate::Mesh;
use crate::hidden::ON_FACE;

/// The weight of a vertex's own place, beside that of its triangles' planes. It decides where the
/// planes do not, so that flat parts get even triangles.
const PLACE_WEIGHT: f64 = 1e-4;

/// The weight of a cut face's plane, which keeps the face flat.
const CUT_FACE_WEIGHT: f64 = 1e4;

/// The cosine of the most that a collapse may turn a triangle.
const LEAST_TURN_COSINE: f64 = 0.1;

/// A triangle this low, as a share of its length, is a sliver that a collapse may not make worse.
const SLIVER: f64 = 0.01;

/// The share of the way to its neighbours that a vertex moves, to part the two sides of a cut.
const PARTING: f64 = 0.003;

/// Where an edge's ends would meet, and how far that is from the surface that they stand for.
pub(super) struct Collapse {
    pub point: Vector3<f64>,
    pub cost: f64,
}

pub(super) struct Shape<'a> {
    original: &'a Mesh,
    pub surface: HalfEdges,
    /// Points are measured from here, to keep the quadrics' sums small.
    origin_mm: Point3<f64>,
    points: Vec<Vector3<f64>>,
    quadrics: Vec<Quadric>,
    /// How much more it encloses than the original.
    pub gained_mm3: f64,
}

impl<'a> Shape<'a> {
    pub fn new(original: &'a Mesh) -> Result<Self, OutOfMemory> {
        let surface = HalfEdges::new(&original.triangles)?;
        let vertices_mm = || original.vertices_mm.iter().map(|&at| Point3::from(at.map(f64::from)));
        let origin_mm = vertices_mm().nth(original.vertices_mm.len() / 2).unwrap_or_default();
        let points = try_collect(vertices_mm().map(|at_mm| at_mm - origin_mm))?;
        let mut quadrics = try_collect(points.iter().map(|_| Quadric::default()))?;
        let mut areas = try_collect(points.iter().map(|_| 0.0))?;
        for &triangle in &original.triangles {
            let area = original.area_vector(triangle);
            let normal = area.try_normalize(0.0).unwrap_or_default();
            let height = normal.dot(&points[triangle[0] as usize]);
            let quadric = Quadric::of_plane(Plane { normal, height }, area.norm());
            for vertex in triangle {
                quadrics[vertex as usize] += quadric;
                areas[vertex as usize] += area.norm();
            }
        }
        for ((quadric, &point), area) in quadrics.iter_mut().zip(&points).zip(areas) {
            *quadric += Quadric::of_point(point, PLACE_WEIGHT * area);
            if let Some(wall) = original.hidden.face_at(original.in_voxels(origin_mm + point)) {
                let wall = wall.in_mm(&original.grid);
                let face = Plane { normal: wall.normal, height: -wall.depth(origin_mm) };
                *quadric += Quadric::of_plane(face, CUT_FACE_WEIGHT * area);
            }
        }
        Ok(Self { original, surface, origin_mm, points, quadrics, gained_mm3: 0.0 })
    }

    pub fn vertex_count(&self) -> usize {
        self.points.len()
    }

    /// Six times the volume gained for each millimetre that the start of a half-edge moves.
    #[inline]
    fn volume_gradient(&self, edge: HalfEdge) -> Vector3<f64> {
        let hub = self.points[self.surface.ends(edge)[0]];
        let doubled_area = |spoke| {
            let [from, to] = self.far_side(spoke);
            (from - hub).cross(&(to - hub))
        };
        self.surface.spokes(edge).map(doubled_area).sum()
    }

    /// The other two corners of a half-edge's triangle.
    #[inline]
    fn far_side(&self, edge: HalfEdge) -> [Vector3<f64>; 2] {
        [self.points[self.surface.ends(edge)[1]], self.points[self.surface.apex(edge)]]
    }

    /// The cheapest collapse of an edge that keeps the volume.
    pub fn plan(&self, edge: HalfEdge) -> Option<Collapse> {
        let twin = self.surface.twin(edge);
        let [start, end] = self.surface.ends(edge);
        let along = self.points[end] - self.points[start];
        let across = self.points[self.surface.apex(edge)] - self.points[self.surface.apex(twin)];
        let end_gradient = self.volume_gradient(twin);
        // Moving the end to the start changes the volume, and moving both on must undo that.
        let normal = self.volume_gradient(edge) + end_gradient - along.cross(&across);
        let height = normal.dot(&self.points[start]) + along.dot(&end_gradient);
        let quadric = self.quadrics[start] + self.quadrics[end];
        let point = quadric.least_on(&Plane { normal, height })?;
        Some(Collapse { point, cost: quadric.at(point) })
    }

    /// What it costs to shrink the two triangles at an edge to a point, with no regard to volume.
    pub fn cost_of_vanishing(&self, edge: HalfEdge) -> f64 {
        let corners = self.corners_beside(edge);
        let middle = corners.iter().map(|&vertex| self.points[vertex]).sum::<Vector3<f64>>() / 4.0;
        corners.iter().map(|&vertex| self.quadrics[vertex].at(middle)).sum()
    }

    fn corners_beside(&self, edge: HalfEdge) -> [usize; 4] {
        let [start, end] = self.surface.ends(edge);
        [start, end, self.surface.apex(edge), self.surface.apex(self.surface.twin(edge))]
    }

    /// Whether a collapse would turn no triangle over, make no sliver and stay out of what is hidden.
    pub fn allows(&self, edge: HalfEdge, point: Vector3<f64>) -> bool {
        let ends = self.surface.ends(edge);
        let stays_sound = |spoke| {
            let hub = self.points[self.surface.ends(spoke)[0]];
            let [from, to] = self.far_side(spoke);
            let before = Facing::of([hub, from, to]);
            let after = Facing::of([point, from, to]);
            before.normal.dot(&after.normal) > LEAST_TURN_COSINE
                && after.aspect >= SLIVER.min(before.aspect)
        };
        // An end's first and last triangles are those at the edge, which go.
        let spokes = [edge, self.surface.twin(edge)].map(|it| self.surface.spokes(it).skip(1));
        let stays = |&spoke: &HalfEdge| !ends.contains(&self.surface.apex(spoke));
        let in_voxels = self.original.in_voxels(self.origin_mm + point);
        self.original.hidden.depth(in_voxels) < ON_FACE
            && spokes.into_iter().flatten().filter(stays).all(stays_sound)
    }

    pub fn collapse(&mut self, edge: HalfEdge, point: Vector3<f64>) {
        let [start, end] = self.surface.ends(edge);
        self.points[start] = point;
        self.quadrics[start] = self.quadrics[start] + self.quadrics[end];
        self.surface.collapse(edge);
    }

    /// The volume of the tetrahedron that has this edge. It is negative for a cavity.
    pub fn tetrahedron_mm3(&self, edge: HalfEdge) -> f64 {
        let [a, b, c, d] = self.corners_beside(edge).map(|vertex| self.points[vertex]);
        (b - a).cross(&(c - a)).dot(&(a - d)) / 6.0
    }

    pub fn remove_tetrahedron(&mut self, edge: HalfEdge) {
        self.gained_mm3 -= self.tetrahedron_mm3(edge);
        self.surface.remove_tetrahedron(edge);
    }

    /// Severs the handle, or plugs the tunnel, that a loop goes round.
    pub fn cut(&mut self, cut: [HalfEdge; 3]) -> Result<(), OutOfMemory> {
        try_reserve(&mut self.points, 3)?;
        try_reserve(&mut self.quadrics, 3)?;
        let twins = cut.map(|edge| self.surface.twin(edge));
        self.surface.cut(cut, self.points.len())?;
        for edge in cut {
            let vertex = self.surface.ends(edge)[0];
            self.points.push(self.points[vertex]);
            self.quadrics.push(self.quadrics[vertex]);
        }
        cut.into_iter().chain(twins).for_each(|edge| self.draw_back(edge));
        Ok(())
    }

    /// Moves the start of a half-edge a little toward its neighbours.
    fn draw_back(&mut self, edge: HalfEdge) {
        let vertex = self.surface.ends(edge)[0];
        let to_neighbour = |spoke| self.far_side(spoke)[0] - self.points[vertex];
        let pull: Vector3<f64> = self.surface.spokes(edge).map(to_neighbour).sum();
        let step = pull * PARTING / self.surface.spokes(edge).count() as f64;
        self.gained_mm3 += step.dot(&self.volume_gradient(edge)) / 6.0;
        self.points[vertex] += step;
    }

    pub fn into_mesh(self) -> Result<Mesh, OutOfMemory> {
        let at_mm = |point: &Vector3<f64>| (self.origin_mm + point).coords.cast().into();
        let vertices_mm = try_collect(self.points.iter().map(at_mm))?;
        let mut triangles = try_with_capacity(self.surface.triangle_count())?;
        triangles.extend(self.surface.triangles());
        let hidden = self.original.hidden.clone();
        let mut mesh = Mesh { vertices_mm, triangles, grid: self.original.grid, hidden };
        mesh.drop_unused_vertices()?;
        Ok(mesh)
    }
}

/// The direction and the proportions of a triangle.
struct Facing {
    normal: Vector3<f64>,
    /// About the triangle's height over its length.
    aspect: f64,
}

impl Facing {
    #[inline]
    fn of([a, b, c]: [Vector3<f64>; 3]) -> Self {
        let doubled_area = (b - a).cross(&(c - a));
        let size = doubled_area.norm();
        let length_squared = (b - a).norm_squared().max((c - a).norm_squared());
        Self { normal: doubled_area / size, aspect: size / length_squared }
    }
}
