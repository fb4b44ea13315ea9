//! Headers made from other headers, or from a layout alone. Each changes only the fields that it
//! must.

use std::borrow::Cow;
use std::ops::Range;

use voxcarve_volume::Progress;

use super::fields::Fields;
use super::header::{StoredHeader, datatype};
use super::raw::{self, RawHeader, Version};
use super::spm::MatFile;
use super::{Nifti, Storage, write};
use crate::Header;
use crate::error::Cause;
use crate::formats::{Capacity, Format, Patch, WriteNew};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

pub(super) const FORM_ALIGNED: f64 = 2.0;
const UNITS_MM: f64 = 2.0;
const UNITS_SECONDS: f64 = 8.0;

/// The bytes of an Analyze header to which NIfTI-1 gave new meanings.
const REDEFINED_BYTES: [Range<usize>; 6] = [39..40, 56..70, 74..76, 120..124, 132..140, 252..348];

impl WriteNew for Nifti {
    fn capacity(&self) -> Capacity {
        Capacity { voxel_types: None, byte_order: None, has_scaling: true }
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        StoredHeader::new(voxels.layout().clone())?.write_patched(files, voxels, progress)
    }
}

impl Patch for StoredHeader {
    fn format(&self) -> &'static dyn Format {
        &Nifti
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        write::write(files, &self.for_storage(Storage::of(files)), voxels, progress)
    }

    fn without_text(&self) -> Header {
        self.derive(Self::clear_text).into_header()
    }

    fn reframed(&self, layout: Layout, first: [isize; 3]) -> Header {
        self.on_grid(layout, |raw| self.move_forms(raw, first))
    }

    fn regridded(&self, layout: Layout) -> Header {
        let grid = layout.grid;
        self.on_grid(layout, |raw| self.regrid_forms(raw, &grid))
    }

    fn retyped(&self, layout: Layout) -> Header {
        let retyped = self.derive(|header| {
            // Analyze lacks some of the voxel types.
            header.convert_analyze_to_nifti();
            header.raw.set_type_and_scaling(&layout);
            header.layout = layout;
        });
        retyped.into_header()
    }

    fn for_labels(&self, layout: Layout) -> Header {
        let labels = self.derive(|header| {
            header.clear_text();
            header.convert_analyze_to_nifti();
            header.raw.set_type_and_scaling(&layout);
            header.raw.set_shape(&layout);
            header.raw.set(raw::CAL_MAX_AND_MIN, &[0.0; 2]);
            header.raw.set(raw::INTENT_PARAMETERS, &[0.0; 3]);
            header.raw.set(raw::INTENT_CODE, &[0.0]);
            header.layout = layout;
        });
        labels.into_header()
    }
}

impl StoredHeader {
    /// A NIfTI-1 header for a single file.
    fn new(layout: Layout) -> Result<Self, Cause> {
        let limit = i16::MAX as u64;
        if let Some(&length) = layout.shape.iter().find(|&&length| length as u64 > limit) {
            let what = "voxels or frames along one dimension";
            return Err(Cause::Limit { what, found: length as u128, limit });
        }
        let mut raw = RawHeader::blank(layout.format.byte_order);
        let [x, y, z] = layout.grid.spacing_mm();
        let (time_step, units) = match layout.time_step_s {
            Some(seconds) => (seconds, UNITS_MM + UNITS_SECONDS),
            None => (1.0, UNITS_MM),
        };
        raw.set(raw::PIXDIM, &[1.0, x, y, z, time_step, 1.0, 1.0, 1.0]);
        raw.set(raw::XYZT_UNITS, &[units]);
        raw.set(raw::SFORM_CODE, &[FORM_ALIGNED]);
        raw.set_sform(layout.grid.world_from_voxel());
        if raw.try_set_qform(layout.grid.world_from_voxel()) {
            raw.set(raw::QFORM_CODE, &[FORM_ALIGNED]);
        }
        raw.set_shape(&layout);
        raw.set_type_and_scaling(&layout);
        raw.set_storage(Storage::SingleFile);
        Ok(Self {
            fields: Fields::parse(&raw, MatFile::Absent)?,
            raw,
            layout,
            storage: Storage::SingleFile,
            before_voxels: Vec::new(),
            after_voxels: Vec::new(),
            had_trailing_bytes: false,
        })
    }

    /// A changed copy. During `change`, its `fields` are still those of this header.
    fn derive(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut header = self.clone();
        change(&mut header);
        let fields = Fields::parse(&header.raw, self.fields.mat_file().clone());
        header.fields = fields.expect("a derived header has a valid rank");
        header
    }

    /// A copy for the grid of `layout`, whose forms `place` writes.
    fn on_grid(&self, layout: Layout, place: impl FnOnce(&mut RawHeader)) -> Header {
        let moved = self.derive(|header| {
            header.convert_analyze_to_nifti();
            header.after_voxels.clear();
            place(&mut header.raw);
            // The order in which the slices were acquired no longer describes them.
            for field in [raw::SLICE_CODE, raw::SLICE_START, raw::SLICE_END] {
                header.raw.set(field, &[0.0]);
            }
            header.raw.set_shape(&layout);
            header.layout = layout;
        });
        moved.into_header()
    }

    fn for_storage(&self, storage: Storage) -> Cow<'_, Self> {
        if storage == self.storage {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.derive(|header| {
            // Analyze has no single-file form.
            header.convert_analyze_to_nifti();
            header.set_storage(storage);
        }))
    }

    fn set_storage(&mut self, storage: Storage) {
        self.raw.set_storage(storage);
        self.storage = storage;
        self.before_voxels.clear();
    }

    fn clear_text(&mut self) {
        self.raw.clear_text();
        self.after_voxels.clear();
        self.set_storage(self.storage);
    }

    /// Turns an Analyze header into NIfTI-1 with an sform, and leaves a NIfTI header as it is.
    fn convert_analyze_to_nifti(&mut self) {
        if self.raw.version != Version::Analyze {
            return;
        }
        let raw = &mut self.raw;
        raw.version = Version::Nifti1;
        raw.bytes.truncate(raw.fixed_bytes());
        for range in REDEFINED_BYTES {
            raw.bytes[range].fill(0);
        }
        let [x, y, z] = self.fields.voxel_sizes();
        raw.set(raw::PIXDIM, &[1.0, x, y, z]);
        raw.set(raw::XYZT_UNITS, &[UNITS_MM]);
        raw.set(raw::SFORM_CODE, &[FORM_ALIGNED]);
        raw.set_sform(&self.fields.chosen_affine(&self.layout.shape).affine);
        raw.set_type_and_scaling(&self.layout);
        self.set_storage(self.storage);
    }
}

impl RawHeader {
    fn set_type_and_scaling(&mut self, layout: &Layout) {
        self.set(raw::DATATYPE, &[datatype(layout.format.voxel_type).into()]);
        self.set(raw::BITPIX, &[(8 * layout.bytes_per_voxel()) as f64]);
        self.set(raw::SCL_SLOPE, &[layout.scaling.slope]);
        self.set(raw::SCL_INTER, &[layout.scaling.intercept]);
    }

    fn set_shape(&mut self, layout: &Layout) {
        let mut dim = [1.0; 8];
        dim[0] = layout.shape.len() as f64;
        for (field, &length) in dim[1..].iter_mut().zip(&layout.shape) {
            *field = length as f64;
        }
        self.set(raw::DIM, &dim);
    }
}
