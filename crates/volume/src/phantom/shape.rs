//! The solids that the phantom is modelled from, as signed distances in millimetres.

use nalgebra::{Rotation3, Vector3};

pub(super) type Vec3 = Vector3<f32>;

/// A point on a tube's axis, then the tube's radius there.
pub(super) type Knot = [f32; 4];

/// Some points, one array per coordinate so that loops over them vectorise.
pub(super) type Points<const N: usize> = [[f32; N]; 3];

#[derive(Clone)]
pub(super) enum Shape {
    Ellipsoid { centre: Vec3, radii: Vec3, local_from_world: Rotation3<f32> },
    Tube(Vec<Knot>),
    Plate { corners: [Vec3; 3], half_thickness: f32 },
}

pub(super) fn ellipsoid(centre: [f32; 3], radii: [f32; 3]) -> Shape {
    tilted(centre, radii, [0.0; 3])
}

/// An ellipsoid turned about x, then y, then z.
pub(super) fn tilted(centre: [f32; 3], radii: [f32; 3], degrees: [f32; 3]) -> Shape {
    let [x, y, z] = degrees.map(f32::to_radians);
    let local_from_world = Rotation3::from_euler_angles(x, y, z).inverse();
    Shape::Ellipsoid { centre: centre.into(), radii: radii.into(), local_from_world }
}

pub(super) fn ball(centre: [f32; 3], radius: f32) -> Shape {
    ellipsoid(centre, [radius; 3])
}

/// A tube from the first knot to the last that rounds the corners at the others.
pub(super) fn tube(knots: &[Knot]) -> Shape {
    let mut knots = knots.to_vec();
    for _ in 0..2 {
        let last = knots.len() - 1;
        let toward = |from: usize, to: usize| -> Knot {
            std::array::from_fn(|part| 0.75 * knots[from][part] + 0.25 * knots[to][part])
        };
        let cut =
            (1..last).flat_map(|corner| [toward(corner, corner - 1), toward(corner, corner + 1)]);
        knots = [knots[0]].into_iter().chain(cut).chain([knots[last]]).collect();
    }
    Shape::Tube(knots)
}

/// A tube that runs from the midline to the right, joined smoothly to its mirror image.
pub(super) fn arch(right_half: &[Knot]) -> Shape {
    let left_half = right_half[1..].iter().rev().map(|&[x, y, z, radius]| [-x, y, z, radius]);
    tube(&left_half.chain(right_half.iter().copied()).collect::<Vec<_>>())
}

/// A triangle with rounded edges.
pub(super) fn plate(corners: [[f32; 3]; 3], half_thickness: f32) -> Shape {
    Shape::Plate { corners: corners.map(Vec3::from), half_thickness }
}

/// `f32::min` without its care for NaN, which costs three more instructions.
#[inline(always)]
pub(super) fn fast_min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn fast_max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

impl Shape {
    /// This shape on the other side of the head.
    pub(super) fn mirrored(&self) -> Self {
        let flip = |point: Vec3| Vec3::new(-point.x, point.y, point.z);
        match self {
            Self::Ellipsoid { centre, radii, local_from_world } => {
                let mirror = nalgebra::Matrix3::from_diagonal(&flip(Vec3::repeat(1.0)));
                let turned = mirror * local_from_world.matrix() * mirror;
                let local_from_world = Rotation3::from_matrix_unchecked(turned);
                Self::Ellipsoid { centre: flip(*centre), radii: *radii, local_from_world }
            }
            Self::Tube(knots) => {
                Self::Tube(knots.iter().map(|&[x, y, z, radius]| [-x, y, z, radius]).collect())
            }
            Self::Plate { corners, half_thickness } => {
                Self::Plate { corners: corners.map(flip), half_thickness: *half_thickness }
            }
        }
    }

    /// The distance to each point, negative inside. It is exact only near the surface.
    pub(super) fn distances<const N: usize>(&self, points: &Points<N>) -> [f32; N] {
        let mut distances = [f32::MAX; N];
        match self {
            Self::Ellipsoid { centre, radii, local_from_world } => {
                let rows = [0, 1, 2].map(|row| -> [f32; 3] {
                    (local_from_world.matrix().row(row) / radii[row]).transpose().into()
                });
                let shrink = radii.map(f32::recip);
                let deepest = -radii.min();
                update_from_offsets(points, *centre, &mut distances, |offset, _| {
                    let unit = [dot(rows[0], offset), dot(rows[1], offset), dot(rows[2], offset)];
                    let slope = [unit[0] * shrink.x, unit[1] * shrink.y, unit[2] * shrink.z];
                    let size = dot(unit, unit).sqrt() + 1e-6;
                    fast_max(size * (size - 1.0) / (dot(slope, slope).sqrt() + 1e-9), deepest)
                });
            }
            Self::Tube(knots) => {
                for ends in knots.windows(2) {
                    min_with_segment(ends[0], ends[1], points, &mut distances);
                }
            }
            Self::Plate { corners, half_thickness } => {
                let knots = corners.map(|corner| [corner.x, corner.y, corner.z, *half_thickness]);
                for (from, to) in [(0, 1), (1, 2), (2, 0)] {
                    min_with_segment(knots[from], knots[to], points, &mut distances);
                }
                let first = corners[1] - corners[0];
                let second = corners[2] - corners[0];
                let normal = first.cross(&second);
                let [to_first, to_second]: [[f32; 3]; 2] =
                    [second.cross(&normal), normal.cross(&first)]
                        .map(|dual| (dual / normal.norm_squared()).into());
                let normal = normal.normalize().into();
                update_from_offsets(points, corners[0], &mut distances, |offset, to_edges| {
                    let u = dot(offset, to_first);
                    let v = dot(offset, to_second);
                    let over_face = fast_min(fast_min(u, v), 1.0 - u - v) > 0.0;
                    if over_face { dot(offset, normal).abs() - half_thickness } else { to_edges }
                });
            }
        }
        distances
    }
}

fn min_with_segment<const N: usize>(
    from: Knot,
    to: Knot,
    points: &Points<N>,
    nearest: &mut [f32; N],
) {
    let along = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
    let per_length = 1.0 / (dot(along, along) + 1e-6);
    update_from_offsets(
        points,
        Vec3::new(from[0], from[1], from[2]),
        nearest,
        |[x, y, z], nearest| {
            let fraction = fast_min(fast_max(dot([x, y, z], along) * per_length, 0.0), 1.0);
            let across =
                [x - fraction * along[0], y - fraction * along[1], z - fraction * along[2]];
            fast_min(nearest, dot(across, across).sqrt() - from[3] - fraction * (to[3] - from[3]))
        },
    );
}

/// Updates each value from its point's offset from `origin`.
#[inline(always)]
pub(super) fn update_from_offsets<const N: usize>(
    [x, y, z]: &Points<N>,
    origin: Vec3,
    values: &mut [f32; N],
    update: impl Fn([f32; 3], f32) -> f32,
) {
    let [from_x, from_y, from_z] = origin.into();
    for at in 0..N {
        values[at] = update([x[at] - from_x, y[at] - from_y, z[at] - from_z], values[at]);
    }
}

#[inline(always)]
pub(super) fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
