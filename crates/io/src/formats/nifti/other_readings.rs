//! Where programs other than nibabel put the voxels of a NIfTI or Analyze file.

use nalgebra::{Matrix4, Vector3};

use super::affine::AffineSource;
use super::fields::Fields;
use crate::placement::{Placement, Reading};

const SCANNER_CODE: i32 = 1;

/// How far from square ITK lets an sform be.
const SHEAR_TOLERANCE: f64 = 1e-4;

impl Fields {
    pub fn placement(&self, shape: &[usize]) -> Placement {
        let source = self.chosen_affine(shape).source;
        let without_mat_file =
            (source == AffineSource::MatFile).then(|| self.affine_without_form(shape));
        let reading = |affine: Option<Matrix4<f64>>, description| {
            let grid = self.grid_placed_by(affine?, shape).ok()?;
            Some(Reading { grid, description, is_itks: false })
        };
        let in_itk = reading(Some(self.affine_in_itk()), "ITK's tools put the scan");
        let readings = [
            in_itk.map(|reading| Reading { is_itks: true, ..reading }),
            reading(self.qform(), "the scan's qform puts it"),
            reading(without_mat_file, "the scan is without its .mat file"),
        ];
        Placement {
            is_stated: source != AffineSource::Pixdim,
            unit_mm: self.length_unit().mm,
            is_like_itks: self
                .nifti()
                .is_some_and(|nifti| nifti.qform_code == SCANNER_CODE && nifti.sform_code <= 1),
            other_readings: readings.into_iter().flatten().collect(),
        }
    }

    /// ITK 5 takes only the directions and the origin from a form, and the spacing from `pixdim`.
    fn affine_in_itk(&self) -> Matrix4<f64> {
        let sizes = Vector3::from(self.voxel_sizes());
        let qform = self.nifti().filter(|nifti| nifti.qform_code > 0);
        let is_scanners = self.nifti().is_some_and(|nifti| nifti.sform_code == SCANNER_CODE);
        let directions = self.sform().and_then(square_directions);
        match (directions.filter(|_| is_scanners || qform.is_none()), qform) {
            (Some(directions), _) => directions.prepend_nonuniform_scaling(&sizes),
            (None, Some(nifti)) => self.qform_whatever_its_code(nifti),
            // With no form the axes run left, back and up from the origin, unless `pixdim` is negative.
            (None, None) => {
                let sign = |axis: usize| if self.pixdim[axis + 1] < 0.0 { -1.0 } else { 1.0 };
                let signs = Vector3::new(-sign(0), -sign(1), sign(2));
                Matrix4::new_nonuniform_scaling(&sizes.component_mul(&signs))
            }
        }
    }
}

/// The affine with steps of length 1, unless it is sheared or flat.
fn square_directions(mut affine: Matrix4<f64>) -> Option<Matrix4<f64>> {
    for axis in 0..3 {
        affine.column_mut(axis).try_normalize_mut(0.0)?;
    }
    affine.fixed_view::<3, 3>(0, 0).is_orthogonal(SHEAR_TOLERANCE).then_some(affine)
}
