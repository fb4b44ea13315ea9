//! Shapes added and cut in order, with rounded joins, as in clay.

use super::shape::{Points, Shape, Vec3, fast_max, fast_min};

/// The distance that stands for "nothing near".
const FAR_MM: f32 = 1e3;

/// Distances to tapered and flattened shapes change a little faster than true ones.
const SLOPE_BOUND: f32 = 1.2;

struct Step {
    shape: Shape,
    /// 1 adds the shape and -1 cuts it away.
    sign: f32,
    blend_mm: f32,
}

impl Step {
    /// The distance to the solid after this step, by a quadratic smooth minimum.
    #[inline(always)]
    fn apply(&self, so_far: f32, to_shape: f32) -> f32 {
        let so_far = self.sign * so_far;
        let overlap = fast_max(self.blend_mm - (so_far - to_shape).abs(), 0.0);
        self.sign * (fast_min(so_far, to_shape) - overlap * overlap * (0.25 / self.blend_mm))
    }
}

/// How far from a surface its distances must be right.
#[derive(Clone, Copy)]
struct Band {
    /// Inside it.
    depth_mm: f32,
    /// Outside it.
    reach_mm: f32,
}

/// A solid that is built up in steps.
pub(super) struct Sculpture {
    steps: Vec<Step>,
    band: Band,
}

impl Default for Sculpture {
    fn default() -> Self {
        Self { steps: Vec::new(), band: Band { depth_mm: 2.0, reach_mm: 0.0 } }
    }
}

impl Sculpture {
    /// Says how far inside and outside the surface distances are needed.
    pub(super) fn with_band(self, depth_mm: f32, reach_mm: f32) -> Self {
        Self { band: Band { depth_mm, reach_mm }, ..self }
    }

    pub(super) fn add(&mut self, blend_mm: f32, shape: Shape) {
        self.steps.push(Step { shape, sign: 1.0, blend_mm: blend_mm.max(0.01) });
    }

    pub(super) fn cut(&mut self, blend_mm: f32, shape: Shape) {
        self.steps.push(Step { shape, sign: -1.0, blend_mm: blend_mm.max(0.01) });
    }

    /// Adds a shape on both sides of the head.
    pub(super) fn add_pair(&mut self, blend_mm: f32, shape: Shape) {
        self.add(blend_mm, shape.mirrored());
        self.add(blend_mm, shape);
    }

    pub(super) fn cut_pair(&mut self, blend_mm: f32, shape: Shape) {
        self.cut(blend_mm, shape.mirrored());
        self.cut(blend_mm, shape);
    }

    pub(super) fn whole(&self) -> LocalSculpture<'_> {
        LocalSculpture { steps: self.steps.iter().collect(), start_mm: FAR_MM, band: self.band }
    }
}

/// The steps of a [`Sculpture`] that matter in some neighbourhood.
pub(super) struct LocalSculpture<'a> {
    steps: Vec<&'a Step>,
    start_mm: f32,
    band: Band,
}

impl LocalSculpture<'_> {
    /// The steps that matter within `radius_mm` of `centre`, with the band widened by `blur_mm`.
    pub(super) fn near(&self, centre: Vec3, radius_mm: f32, blur_mm: f32) -> Self {
        let depth_mm = self.band.depth_mm + blur_mm;
        let reach_mm = self.band.reach_mm + blur_mm;
        let slack = SLOPE_BOUND * radius_mm;
        let centre = [[centre.x], [centre.y], [centre.z]];
        let mut steps = Vec::new();
        let mut so_far = self.start_mm;
        for &step in &self.steps {
            let [to_shape] = step.shape.distances(&centre);
            // A shape that is nearer than the solid so far by more than the margin hides all
            // earlier steps. One that is farther by as much changes nothing.
            let nearer_by_mm = step.sign * so_far - to_shape;
            let margin_mm = 2.0 * slack + step.blend_mm;
            if nearer_by_mm > margin_mm && step.sign > 0.0 {
                steps.clear();
            }
            if nearer_by_mm > -margin_mm {
                steps.push(step);
                so_far = step.apply(so_far, to_shape);
            }
        }
        if so_far > reach_mm + slack || so_far < -depth_mm - slack {
            return Self { steps: Vec::new(), start_mm: FAR_MM.copysign(so_far), ..*self };
        }
        Self { steps, start_mm: FAR_MM, ..*self }
    }

    /// The distance to each point, or `None` if all are out of reach.
    pub(super) fn distances<const N: usize>(&self, points: &Points<N>) -> Option<[f32; N]> {
        if self.steps.is_empty() && self.start_mm > 0.0 {
            return None;
        }
        let mut distances = [self.start_mm; N];
        for step in &self.steps {
            for (so_far, to_shape) in distances.iter_mut().zip(&step.shape.distances(points)) {
                *so_far = step.apply(*so_far, *to_shape);
            }
        }
        Some(distances)
    }

    /// A point moved along the gradient until it is `depth_mm` inside.
    pub(super) fn project_to_depth(&self, mut point: Vec3, depth_mm: f32) -> Vec3 {
        for _ in 0..4 {
            let [x, y, z] = point.into();
            let probes = [[x, x + 0.5, x, x], [y, y, y + 0.5, y], [z, z, z, z + 0.5]];
            let Some([here, along @ ..]) = self.distances(&probes) else { break };
            let outward = Vec3::from(along).add_scalar(-here).try_normalize(1e-6);
            point -= outward.unwrap_or_default() * (here + depth_mm);
        }
        point
    }
}
