//! Where a header puts its voxels. What the standard leaves open, or files get wrong, is read as
//! nibabel reads it, and what nibabel cannot read as ITK does.

use nalgebra::{Matrix3, Matrix4, Quaternion, Rotation3, UnitQuaternion, Vector3};
use voxcarve_volume::{Grid, GridError};

use super::fields::{Fields, NiftiFields};
use super::raw::{self, RawHeader, Version};
use crate::error::Cause;

/// The codes that say that a form is in use.
const FORM_CODES: std::ops::RangeInclusive<i32> = 1..=5;

/// The affine that a header asks for, in its own unit of length.
pub(super) struct ChosenAffine {
    pub affine: Matrix4<f64>,
    pub source: AffineSource,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AffineSource {
    Sform,
    Qform,
    MatFile,
    /// The header has no position, only the sizes of its voxels.
    Pixdim,
}

impl AffineSource {
    fn name(self) -> &'static str {
        match self {
            Self::Sform => "sform",
            Self::Qform => "qform",
            Self::MatFile => ".mat file",
            Self::Pixdim => "pixdim",
        }
    }
}

pub(super) struct LengthUnit {
    pub name: &'static str,
    pub mm: f64,
}

impl Fields {
    /// The size and place of a frame, in millimetres.
    pub fn grid(&self, shape: &[usize]) -> Result<Grid, Cause> {
        let ChosenAffine { affine, source } = self.chosen_affine(shape);
        self.grid_placed_by(affine, shape).map_err(|error| match error {
            GridError::Size(_) => Cause::Size(error),
            _ => Cause::Affine { from: source.name(), error },
        })
    }

    /// The grid that an affine in the header's unit gives to a frame.
    pub fn grid_placed_by(
        &self,
        mut affine: Matrix4<f64>,
        shape: &[usize],
    ) -> Result<Grid, GridError> {
        let dims = spatial_dims(shape);
        affine.rows_mut(0, 3).scale_mut(self.length_unit().mm);
        for axis in (0..3).filter(|&axis| dims[axis] == 1) {
            supply_thickness(&mut affine, axis);
        }
        Grid::new(dims, affine)
    }

    pub fn chosen_affine(&self, shape: &[usize]) -> ChosenAffine {
        let is_usable = |sform| self.grid_placed_by(sform, shape).is_ok();
        let (affine, source) = match (self.sform(), self.qform(), self.mat_file().affine()) {
            (Some(sform), None, _) => (sform, AffineSource::Sform),
            (Some(sform), Some(_), _) if is_usable(sform) => (sform, AffineSource::Sform),
            (_, Some(qform), _) => (qform, AffineSource::Qform),
            (_, _, Some(matrix)) => (matrix, AffineSource::MatFile),
            _ => (self.affine_without_form(shape), AffineSource::Pixdim),
        };
        ChosenAffine { affine, source }
    }

    /// A header that does not say means millimetres.
    pub fn length_unit(&self) -> LengthUnit {
        match self.nifti().map(|nifti| nifti.xyzt_units & 0b111) {
            Some(1) => LengthUnit { name: "m", mm: 1e3 },
            Some(3) => LengthUnit { name: "um", mm: 1e-3 },
            _ => LengthUnit { name: "mm", mm: 1.0 },
        }
    }

    /// The spacing along x, y and z, made positive.
    pub fn voxel_sizes(&self) -> [f64; 3] {
        let [_, sizes @ ..] = self.pixdim;
        sizes.map(|size| if size == 0.0 || !size.is_finite() { 1.0 } else { size.abs() })
    }

    /// `None` unless its code says that it is in use.
    pub fn sform(&self) -> Option<Matrix4<f64>> {
        let nifti = self.nifti().filter(|nifti| FORM_CODES.contains(&nifti.sform_code))?;
        Some(Matrix4::from_row_iterator(nifti.srows.into_iter().chain([0.0, 0.0, 0.0, 1.0])))
    }

    /// `None` unless its code says that it is in use.
    pub fn qform(&self) -> Option<Matrix4<f64>> {
        let nifti = self.nifti().filter(|nifti| FORM_CODES.contains(&nifti.qform_code))?;
        Some(self.qform_whatever_its_code(nifti))
    }

    pub fn qform_whatever_its_code(&self, nifti: &NiftiFields) -> Matrix4<f64> {
        let finite_or_zero = |number: f64| if number.is_finite() { number } else { 0.0 };
        let offset = Vector3::from(nifti.qoffset.map(finite_or_zero));
        let imaginary = Vector3::from(nifti.quaternion.map(finite_or_zero));
        // A half turn has no real part, but rounding leaves a trace whose root would tilt the volume.
        let epsilon =
            if self.version == Version::Nifti2 { f64::EPSILON } else { f32::EPSILON.into() };
        let real_squared = 1.0 - imaginary.norm_squared();
        let real = if real_squared < 3.0 * epsilon { 0.0 } else { real_squared.sqrt() };
        let rotation = UnitQuaternion::from_quaternion(Quaternion::from_parts(real, imaginary));
        let mut steps = Vector3::from(self.voxel_sizes());
        if self.pixdim[0] < 0.0 {
            steps.z = -steps.z;
        }
        let axes = rotation.to_rotation_matrix() * Matrix3::from_diagonal(&steps);
        axes.to_homogeneous().append_translation(&offset)
    }

    /// With neither form, x runs to the left and the origin is the middle, or Analyze's SPM origin.
    pub fn affine_without_form(&self, shape: &[usize]) -> Matrix4<f64> {
        let sizes = self.voxel_sizes();
        let mut steps =
            Vector3::from_fn(|axis, _| if axis < shape.len() { sizes[axis] } else { 1.0 });
        steps.x = -steps.x;
        let dims = Vector3::from(spatial_dims(shape).map(|length| length as f64));
        let is_plausible = |origin: &Vector3<f64>| {
            *origin != Vector3::zeros()
                && (0..3).all(|axis| -dims[axis] < origin[axis] && origin[axis] < 2.0 * dims[axis])
        };
        let spm_origin = self.analyze().map(|analyze| Vector3::from(analyze.origin));
        let origin = match spm_origin.filter(is_plausible) {
            Some(counted_from_one) => counted_from_one.add_scalar(-1.0),
            None => dims.add_scalar(-1.0) / 2.0,
        };
        Matrix4::new_nonuniform_scaling(&steps).append_translation(&-origin.component_mul(&steps))
    }
}

fn spatial_dims(shape: &[usize]) -> [usize; 3] {
    std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(1))
}

/// Writers of single slices often leave the unused axis without a length. It gets 1 mm.
fn supply_thickness(affine_mm: &mut Matrix4<f64>, axis: usize) {
    let step = |axis: usize| affine_mm.column(axis % 3).xyz();
    if step(axis).norm() == 0.0
        && let Some(normal) = step(axis + 1).cross(&step(axis + 2)).try_normalize(0.0)
    {
        affine_mm.set_column(axis, &normal.push(0.0));
    }
}

impl RawHeader {
    pub fn set_sform(&mut self, affine: &Matrix4<f64>) {
        self.set(raw::SROWS, &affine.transpose().as_slice()[..12]);
    }

    pub fn set_qoffset(&mut self, affine: &Matrix4<f64>) {
        self.set(raw::QOFFSET, affine.column(3).xyz().as_slice());
    }

    /// Writes the qform and returns true, unless the affine has a shear, which no qform can hold.
    pub fn try_set_qform(&mut self, affine: &Matrix4<f64>) -> bool {
        let directions = [0, 1, 2].map(|axis| affine.column(axis).xyz().normalize());
        let mut axes = Matrix3::from_columns(&directions);
        let handedness = axes.determinant().signum();
        axes.column_mut(2).scale_mut(handedness);
        if !axes.is_orthogonal(1e-6) {
            return false;
        }
        let rotation = Rotation3::from_matrix_unchecked(axes);
        let quaternion = UnitQuaternion::from_rotation_matrix(&rotation);
        self.set(raw::QUATERNION, (quaternion.imag() * quaternion.w.signum()).as_slice());
        self.set_qoffset(affine);
        self.set(raw::PIXDIM, &[handedness]);
        true
    }
}
