//! A segment's colour: CIELab in three 16-bit numbers (PS3.3, C.10.7.1.1).
//!
//! White is sRGB's own, D65, as in highdicom and dcmqi.

use nalgebra::{Matrix3, Vector3};

/// CIELab's curve is a cube root above the cube of this, and a straight line below.
const KNEE: f64 = 6.0 / 29.0;

const FULL: f64 = u16::MAX as f64;

/// Takes linear sRGB to XYZ over that of white.
fn xyz_from_rgb() -> Matrix3<f64> {
    let xyz = Matrix3::new(0.4124, 0.3576, 0.1805, 0.2126, 0.7152, 0.0722, 0.0193, 0.1192, 0.9505);
    let white = Vector3::new(0.95047, 1.0, 1.08883);
    Matrix3::from_diagonal(&white.map(f64::recip)) * xyz
}

pub(super) fn from_rgb(rgb: [u8; 3]) -> [u16; 3] {
    let linear = rgb.map(|channel| match f64::from(channel) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    });
    let compress = |part: f64| match part > KNEE.powi(3) {
        true => part.cbrt(),
        false => part / (3.0 * KNEE * KNEE) + 4.0 / 29.0,
    };
    let [x, y, z] = (xyz_from_rgb() * Vector3::from(linear)).map(compress).into();
    let lightness = 116.0 * y - 16.0;
    let [a, b] = [500.0 * (x - y), 200.0 * (y - z)].map(|chroma| (chroma + 128.0) / 255.0);
    [lightness / 100.0, a, b].map(|part| (part * FULL).round() as u16)
}

pub(super) fn to_rgb([lightness, a, b]: [f64; 3]) -> [u8; 3] {
    let [a, b] = [a, b].map(|chroma| chroma / FULL * 255.0 - 128.0);
    let y = (lightness / FULL * 100.0 + 16.0) / 116.0;
    let expand = |part: f64| match part > KNEE {
        true => part.powi(3),
        false => (part - 4.0 / 29.0) * 3.0 * KNEE * KNEE,
    };
    let xyz = Vector3::new(y + a / 500.0, y, y - b / 200.0).map(expand);
    let rgb_from_xyz = xyz_from_rgb().try_inverse().expect("sRGB's primaries are independent");
    let encode = |linear: f64| match linear {
        ..=0.0031308 => linear * 12.92,
        _ => 1.055 * linear.powf(2.4_f64.recip()) - 0.055,
    };
    (rgb_from_xyz * xyz).map(|linear| (255.0 * encode(linear)).round() as u8).into()
}
