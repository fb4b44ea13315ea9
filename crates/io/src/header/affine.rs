//! Where a header puts its voxels. What the standard leaves open, or files get wrong, is read as
//! nibabel reads it.

use std::array::from_fn;

use nalgebra::{Matrix3, Matrix4, Quaternion, UnitQuaternion, Vector3};

use super::fields::{self, Field, RawHeader, Version};

/// The affine in the header's units, and the name of what it came from.
pub(super) fn choose(raw: &RawHeader, shape: &[usize]) -> (&'static str, Matrix4<f64>) {
    if has_form(raw, fields::SFORM_CODE) {
        ("sform", sform(raw))
    } else if has_form(raw, fields::QFORM_CODE) {
        ("qform", qform(raw))
    } else {
        ("pixdim", from_voxel_sizes(raw, shape))
    }
}

pub(super) fn has_form(raw: &RawHeader, code: Field) -> bool {
    raw.version != Version::Analyze && (1.0..=5.0).contains(&raw.get::<1>(code)[0])
}

/// The name of the header's unit of length, and its size in millimetres.
pub(super) fn units(raw: &RawHeader) -> (&'static str, f64) {
    match raw.get::<1>(fields::UNITS)[0] as i64 & 7 {
        1 if raw.version != Version::Analyze => ("m", 1e3),
        3 if raw.version != Version::Analyze => ("um", 1e-3),
        _ => ("mm", 1.0),
    }
}

pub(super) fn in_millimetres(
    raw: &RawHeader,
    mut affine: Matrix4<f64>,
    dims: [usize; 3],
) -> Matrix4<f64> {
    affine.rows_mut(0, 3).scale_mut(units(raw).1);
    // Writers of single slices often leave the unused axis without a length.
    for axis in (0..3).filter(|&axis| dims[axis] == 1) {
        let [own, first, second] = from_fn(|turn| affine.column((axis + turn) % 3).xyz());
        if let Some(normal) = first.cross(&second).try_normalize(0.0).filter(|_| own.norm() == 0.0)
        {
            affine.set_column(axis, &normal.push(0.0));
        }
    }
    affine
}

pub(super) fn voxel_sizes(raw: &RawHeader) -> [f64; 3] {
    let [_, sizes @ ..] = raw.get::<4>(fields::PIXDIM);
    sizes.map(|size| if size == 0.0 { 1.0 } else { size.abs() })
}

pub(super) fn sform(raw: &RawHeader) -> Matrix4<f64> {
    let rows = raw.get::<12>(fields::SROWS).into_iter().chain([0.0, 0.0, 0.0, 1.0]);
    Matrix4::from_row_iterator(rows)
}

pub(super) fn set_sform(raw: &mut RawHeader, affine: &Matrix4<f64>) {
    raw.set(fields::SROWS, &affine.transpose().as_slice()[..12]);
}

pub(super) fn qform(raw: &RawHeader) -> Matrix4<f64> {
    let vector = Vector3::from(raw.get(fields::QUATERNION));
    // A half turn has no real part, but rounding leaves a trace whose root would tilt the volume.
    let epsilon = if raw.version == Version::Nifti2 { f64::EPSILON } else { f32::EPSILON.into() };
    let real_squared = 1.0 - vector.norm_squared();
    let real = if real_squared < 3.0 * epsilon { 0.0 } else { real_squared.sqrt() };
    let rotation = UnitQuaternion::from_quaternion(Quaternion::from_parts(real, vector));
    let mut steps = Vector3::from(voxel_sizes(raw));
    if raw.get::<1>(fields::PIXDIM)[0] < 0.0 {
        steps.z = -steps.z;
    }
    let axes = rotation.to_rotation_matrix() * Matrix3::from_diagonal(&steps);
    axes.to_homogeneous().append_translation(&Vector3::from(raw.get(fields::QOFFSET)))
}

/// Writes the qform of an affine that is a rotation of scaled axes, and says whether it is one.
pub(super) fn try_set_qform(raw: &mut RawHeader, affine: &Matrix4<f64>) -> bool {
    let mut axes = Matrix3::from_columns(&[0, 1, 2].map(|at| affine.column(at).xyz().normalize()));
    let handedness = axes.determinant().signum();
    axes.column_mut(2).scale_mut(handedness);
    if !axes.is_orthogonal(1e-6) {
        return false;
    }
    let rotation = nalgebra::Rotation3::from_matrix_unchecked(axes);
    let quaternion = UnitQuaternion::from_rotation_matrix(&rotation);
    raw.set(fields::QUATERNION, (quaternion.imag() * quaternion.w.signum()).as_slice());
    raw.set(fields::QOFFSET, affine.column(3).xyz().as_slice());
    raw.set(fields::PIXDIM, &[handedness]);
    true
}

/// With neither form, x runs to the left and the origin is the middle, or Analyze's SPM origin.
fn from_voxel_sizes(raw: &RawHeader, shape: &[usize]) -> Matrix4<f64> {
    let sizes = voxel_sizes(raw);
    let dims = Vector3::from_fn(|axis, _| shape.get(axis).map_or(1.0, |&length| length as f64));
    let mut steps = Vector3::from_fn(|axis, _| if axis < shape.len() { sizes[axis] } else { 1.0 });
    steps.x = -steps.x;
    let spm_origin = Vector3::from(raw.get(fields::ANALYZE_ORIGIN));
    let has_origin = raw.version == Version::Analyze
        && spm_origin != Vector3::zeros()
        && (0..3).all(|axis| -dims[axis] < spm_origin[axis] && spm_origin[axis] < 2.0 * dims[axis]);
    let origin = if has_origin { spm_origin.add_scalar(-1.0) } else { dims.add_scalar(-1.0) / 2.0 };
    Matrix4::new_nonuniform_scaling(&steps).append_translation(&-origin.component_mul(&steps))
}
