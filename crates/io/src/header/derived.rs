//! Headers made from other headers, or from nothing. Each changes only the fields that it must.

use std::borrow::Cow;

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Grid, Scaling, VoxelBox, VoxelFormat, VoxelType};

use super::fields::{self, FLAG_BYTES, RawHeader, Version};
use super::{Header, TYPE_CODES, affine};
use crate::error::Cause;

const FORM_ALIGNED: f64 = 2.0;
const UNITS_MM: f64 = 2.0;

impl Header {
    pub(crate) fn new(grid: Grid, voxel_type: VoxelType, scaling: Scaling) -> Self {
        let mut raw = RawHeader::blank();
        let [x, y, z] = grid.spacing_mm();
        raw.set(fields::PIXDIM, &[1.0, x, y, z, 1.0, 1.0, 1.0, 1.0]);
        raw.set(fields::UNITS, &[UNITS_MM]);
        raw.set(fields::SFORM_CODE, &[FORM_ALIGNED]);
        affine::set_sform(&mut raw, grid.world_from_voxel());
        if affine::try_set_qform(&mut raw, grid.world_from_voxel()) {
            raw.set(fields::QFORM_CODE, &[FORM_ALIGNED]);
        }
        let format = VoxelFormat { voxel_type, byte_order: raw.byte_order };
        let (lead, tail, shape) = Default::default();
        let mut header = Self { raw, is_pair: false, lead, tail, shape, format, grid, scaling };
        header.set_shape(grid.dims().into());
        header.set_type(voxel_type, scaling);
        header.lay_out(false);
        header
    }

    /// The header of one unscaled frame of labels in the same place, with none of this one's text.
    pub(crate) fn for_labels(&self, voxel_type: VoxelType) -> Self {
        let mut header = self.without_text().retyped(voxel_type);
        header.set_shape(self.shape.iter().copied().take(3).collect());
        header.raw.set(fields::CAL_MAX_AND_MIN, &[0.0; 2]);
        header.raw.set(fields::INTENT_PARAMETERS, &[0.0; 3]);
        header.raw.set(fields::INTENT_CODE, &[0.0]);
        header
    }

    /// The header of a box of these voxels, which stay where they are in the world.
    pub(crate) fn cropped(&self, bounds: &VoxelBox) -> Result<Self, Cause> {
        let whole_from_cropped =
            Matrix4::new_translation(&Vector3::from(bounds.min.map(|at| at as f64)));
        let mut header = self.clone();
        header.make_nifti();
        header.tail.clear();
        header.grid = Grid::new(bounds.size(), self.grid.world_from_voxel() * whole_from_cropped)
            .map_err(Cause::Size)?;
        let mut shape = self.shape.clone();
        shape.iter_mut().zip(bounds.size()).for_each(|(length, cropped)| *length = cropped);
        header.set_shape(shape);

        let raw = &mut header.raw;
        let [has_qform, has_sform] =
            [fields::QFORM_CODE, fields::SFORM_CODE].map(|code| affine::has_form(raw, code));
        if has_qform {
            let moved = affine::qform(raw) * whole_from_cropped;
            raw.set(fields::QOFFSET, moved.column(3).xyz().as_slice());
        } else if !has_sform {
            // Without a form, readers would centre the smaller grid.
            raw.set(fields::SFORM_CODE, &[FORM_ALIGNED]);
        }
        if has_sform || !has_qform {
            affine::set_sform(raw, &(self.affine() * whole_from_cropped));
        }
        // The order in which slices were taken no longer describes them.
        for field in [fields::SLICE_CODE, fields::SLICE_START, fields::SLICE_END] {
            raw.set(field, &[0.0]);
        }
        Ok(header)
    }

    /// This header for a pair or for a single file.
    pub(crate) fn laid_out(&self, is_pair: bool) -> Cow<'_, Self> {
        let mut header = Cow::Borrowed(self);
        if is_pair != self.is_pair {
            header.to_mut().make_nifti();
            header.to_mut().lay_out(is_pair);
        }
        header
    }

    /// This header for unscaled voxels of another type, which Analyze may not have.
    pub(crate) fn retyped(&self, voxel_type: VoxelType) -> Self {
        let mut header = self.clone();
        header.make_nifti();
        header.set_type(voxel_type, Scaling::IDENTITY);
        header
    }

    fn set_type(&mut self, voxel_type: VoxelType, scaling: Scaling) {
        let known = TYPE_CODES.iter().find(|(_, known)| *known == voxel_type);
        let code = known.expect("NIfTI has a code for every voxel type").0 as i16;
        let bits = 8 * voxel_type.bytes();
        self.raw.set(fields::DATATYPE_AND_BITPIX, &[code.into(), bits as f64]);
        self.raw.set(fields::SLOPE_AND_INTERCEPT, &[scaling.slope, scaling.intercept]);
        (self.format.voxel_type, self.scaling) = (voxel_type, scaling);
    }

    fn set_shape(&mut self, shape: Vec<usize>) {
        let mut dim = [1.0; 8];
        dim[0] = shape.len() as f64;
        dim[1..].iter_mut().zip(&shape).for_each(|(field, &length)| *field = length as f64);
        self.raw.set(fields::DIM, &dim);
        self.shape = shape;
    }

    /// Puts the voxels at the start of their own file, or right after the header's bytes.
    pub(super) fn lay_out(&mut self, is_pair: bool) {
        let length = self.raw.bytes.len();
        if !is_pair {
            let least = self.raw.fixed_bytes() + FLAG_BYTES;
            self.raw.bytes.resize(length.max(least).next_multiple_of(16), 0);
        }
        self.raw.set_layout(is_pair, if is_pair { 0 } else { self.raw.bytes.len() });
        self.is_pair = is_pair;
        self.lead.clear();
    }

    /// Turns Analyze, which has no affine and no single-file form, into NIfTI-1.
    fn make_nifti(&mut self) {
        if self.raw.version != Version::Analyze {
            return;
        }
        let affine = self.affine();
        let [x, y, z] = affine::voxel_sizes(&self.raw);
        let raw = &mut self.raw;
        raw.version = Version::Nifti1;
        raw.bytes.truncate(raw.fixed_bytes());
        // NIfTI gave these bytes new meanings.
        for reused in [39..40, 56..70, 74..76, 120..124, 132..140, 252..348] {
            raw.bytes[reused].fill(0);
        }
        raw.set(fields::PIXDIM, &[1.0, x, y, z]);
        raw.set(fields::UNITS, &[UNITS_MM]);
        raw.set(fields::SFORM_CODE, &[FORM_ALIGNED]);
        affine::set_sform(raw, &affine);
        self.set_type(self.format.voxel_type, self.scaling);
        self.lay_out(self.is_pair);
    }
}
