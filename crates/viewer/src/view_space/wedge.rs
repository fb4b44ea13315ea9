//! Directions around a wedge's edge, as angles.

use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Vector3;

/// The unit vector along the edge.
pub fn along(edge: WorldAxis) -> Vector3<f64> {
    Vector3::ith(edge as usize, 1.0)
}

/// The directions of 0 and 90 degrees, which turn right-handedly about the edge.
pub fn across(edge: WorldAxis) -> [Vector3<f64>; 2] {
    [1, 2].map(|step| Vector3::ith((edge as usize + step) % 3, 1.0))
}

/// The angle of a direction around the edge, from -180 to 180 degrees.
pub fn bearing(edge: WorldAxis, direction: Vector3<f64>) -> f64 {
    let [x, y] = across(edge).map(|axis| axis.dot(&direction));
    y.atan2(x).to_degrees()
}

/// The unit vector that has a [`bearing`].
pub fn direction(edge: WorldAxis, bearing_degrees: f64) -> Vector3<f64> {
    let [x, y] = across(edge);
    let (sine, cosine) = bearing_degrees.to_radians().sin_cos();
    x * cosine + y * sine
}

/// The angles that a wedge can open to.
pub const DEGREES: std::ops::RangeInclusive<f64> = 1.0..=180.0;
