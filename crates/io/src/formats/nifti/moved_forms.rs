//! The qform and the sform of a header whose grid changes. The two may describe different worlds,
//! and each keeps the anatomy where it had it.

use nalgebra::Matrix4;
use voxcarve_volume::Grid;

use super::derived::FORM_ALIGNED;
use super::header::StoredHeader;
use super::raw::{self, RawHeader};
use crate::layout::whole_from_box;
use crate::placement::{disagreement_mm, tolerance_mm};

impl StoredHeader {
    /// Writes forms into `moved` that put its first voxel where this header has voxel `first`.
    pub fn move_forms(&self, moved: &mut RawHeader, first: [isize; 3]) {
        let shift = whole_from_box(first);
        let qform = self.fields.qform();
        let sform = self.fields.sform();
        if let Some(qform) = qform {
            moved.set_qoffset(&(qform * shift));
        }
        if let Some(sform) = sform {
            moved.set_sform(&(sform * shift));
        }
        if qform.is_none() && sform.is_none() {
            // Without a form, readers would centre the new grid.
            moved.set(raw::SFORM_CODE, &[FORM_ALIGNED]);
            moved.set_sform(&(self.fields.chosen_affine(&self.layout.shape).affine * shift));
        }
    }

    /// Writes the forms and the voxel sizes of another grid into `moved`.
    pub fn regrid_forms(&self, moved: &mut RawHeader, grid: &Grid) {
        let old = &self.layout.grid;
        let old_from_new = old.voxel_from_world() * grid.world_from_voxel();
        let mut affine = *grid.world_from_voxel();
        affine.rows_mut(0, 3).unscale_mut(self.fields.length_unit().mm);
        let is_other_world = |form: &Matrix4<f64>| {
            let placed = self.fields.grid_placed_by(*form, &self.layout.shape);
            placed.is_ok_and(|placed| disagreement_mm(&placed, old) > tolerance_mm(old))
        };
        let qform = self.fields.qform();
        let qform =
            qform.map(|form| if is_other_world(&form) { form * old_from_new } else { affine });
        let qform = qform.filter(|qform| moved.try_set_qform(qform));
        if qform.is_none() {
            moved.set(raw::QFORM_CODE, &[0.0]);
        }
        // Readers take the grid from the sform if there is one. Without a qform, one is needed.
        if self.fields.sform().is_some() || qform.is_none() {
            moved.set_sform(&affine);
        }
        if self.fields.sform().is_none() && qform.is_none() {
            // The new sform takes over the code of a qform that had to be dropped.
            let with_qform = self.fields.nifti().filter(|_| self.fields.qform().is_some());
            let code = with_qform.map_or(FORM_ALIGNED, |nifti| nifti.qform_code.into());
            moved.set(raw::SFORM_CODE, &[code]);
        }
        // A qform takes its spacing and its handedness from these.
        let sized = qform.unwrap_or(affine);
        let [x, y, z] = [0, 1, 2].map(|axis| sized.column(axis).norm());
        moved.set(raw::PIXDIM, &[sized.determinant().signum(), x, y, z]);

        let keeps_axes = (0..3).all(|axis| {
            let step = old_from_new.column(axis);
            step[axis].abs() > 0.999 * step.norm()
        });
        if !keeps_axes {
            // It says which axes the frequency, the phase and the slices were encoded along.
            moved.set(raw::DIM_INFO, &[0.0]);
        }
    }
}
