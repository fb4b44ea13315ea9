//! Sums of squared distances to planes.

use std::ops::{Add, AddAssign};

use nalgebra::{Matrix3, Vector3};

/// The function `xᵀ A x - 2 bᵀ x + c` of a point `x`.
#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    a: Matrix3<f64>,
    b: Vector3<f64>,
    c: f64,
}

/// The points `x` for which `normal · x` is `height`.
pub(super) struct Plane {
    pub normal: Vector3<f64>,
    pub height: f64,
}

impl Quadric {
    /// The squared distance to a plane with a unit normal, times a weight.
    pub fn of_plane(Plane { normal, height }: Plane, weight: f64) -> Self {
        let weighted = normal * weight;
        Self { a: weighted * normal.transpose(), b: weighted * height, c: weight * height * height }
    }

    /// The squared distance to a point, times a weight.
    pub fn of_point(point: Vector3<f64>, weight: f64) -> Self {
        let a = Matrix3::from_diagonal_element(weight);
        Self { a, b: point * weight, c: weight * point.norm_squared() }
    }

    #[inline]
    pub fn at(&self, point: Vector3<f64>) -> f64 {
        (point.dot(&(self.a * point - 2.0 * self.b)) + self.c).max(0.0)
    }

    /// The point of a plane where it is least, by a Lagrange multiplier.
    #[inline]
    pub fn least_on(&self, plane: &Plane) -> Option<Vector3<f64>> {
        let inverse = self.a.try_inverse()?;
        let free = inverse * self.b;
        let way = inverse * plane.normal;
        let least =
            free + way * ((plane.height - plane.normal.dot(&free)) / plane.normal.dot(&way));
        least.sum().is_finite().then_some(least)
    }
}

impl Add for Quadric {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { a: self.a + other.a, b: self.b + other.b, c: self.c + other.c }
    }
}

impl AddAssign for Quadric {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
