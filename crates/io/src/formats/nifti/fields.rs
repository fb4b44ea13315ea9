//! The numbers in a header, parsed into one form for all three versions.

use nifti::header::MAGIC_CODE_NI1;

use super::raw::{self, Field, NIFTI1_BYTES, NIFTI1_MAGIC, RawHeader, Version};
use super::spm::MatFile;
use crate::error::Cause;

/// The fields that Voxcarve uses, as they are written and under the standard's names.
#[derive(Clone, Debug)]
pub(super) struct Fields {
    pub version: Version,
    /// The number of dimensions, and then the length of each.
    pub dim: [i64; 8],
    pub datatype: i16,
    /// The qform's handedness, and then the spacing along x, y and z.
    pub pixdim: [f64; 4],
    pub vox_offset: f64,
    pub scl_slope: f64,
    pub scl_inter: f64,
    pub dialect: Dialect,
}

/// The fields in which NIfTI and Analyze differ.
#[derive(Clone, Debug)]
pub(super) enum Dialect {
    Nifti(NiftiFields),
    Analyze(AnalyzeFields),
}

#[derive(Clone, Debug)]
pub(super) struct NiftiFields {
    pub xyzt_units: i32,
    /// `pixdim[4]`.
    pub time_step: f64,
    pub qform_code: i32,
    pub sform_code: i32,
    /// The imaginary parts b, c and d.
    pub quaternion: [f64; 3],
    pub qoffset: [f64; 3],
    /// The top three rows of the sform, one after another.
    pub srows: [f64; 12],
}

#[derive(Clone, Debug)]
pub(super) struct AnalyzeFields {
    /// The voxel at the world's origin, counted from 1. It is all zeros if it is not set.
    pub origin: [f64; 3],
    pub mat_file: MatFile,
    pub glmin: f64,
    pub glmax: f64,
    pub cal_min: f64,
    pub cal_max: f64,
}

impl Fields {
    /// Only an Analyze header keeps `mat_file`.
    pub fn parse(raw: &RawHeader, mat_file: MatFile) -> Result<Self, Cause> {
        match raw.version {
            Version::Analyze | Version::Nifti1 => Self::parse_nifti1_or_analyze(raw, mat_file),
            Version::Nifti2 => Ok(Self::parse_nifti2(raw)),
        }
    }

    /// `None` for Analyze.
    pub fn nifti(&self) -> Option<&NiftiFields> {
        match &self.dialect {
            Dialect::Nifti(fields) => Some(fields),
            Dialect::Analyze(_) => None,
        }
    }

    /// `None` for NIfTI.
    pub fn analyze(&self) -> Option<&AnalyzeFields> {
        match &self.dialect {
            Dialect::Nifti(_) => None,
            Dialect::Analyze(fields) => Some(fields),
        }
    }

    pub fn mat_file(&self) -> &MatFile {
        self.analyze().map_or(&MatFile::Absent, |analyze| &analyze.mat_file)
    }

    /// `None` unless the header names a unit of time.
    pub fn time_step_s(&self) -> Option<f64> {
        let nifti = self.nifti()?;
        let per_second = match nifti.xyzt_units & 0b111_000 {
            8 => 1.0,
            16 => 1e3,
            24 => 1e6,
            _ => return None,
        };
        Some(nifti.time_step / per_second)
    }

    fn parse_nifti1_or_analyze(raw: &RawHeader, mat_file: MatFile) -> Result<Self, Cause> {
        // NIfTI-1 kept Analyze's layout, so the crate can parse either once it finds a magic.
        let size = raw.size_field();
        let bytes = [&size, &raw.bytes[size.len()..NIFTI1_MAGIC.start], MAGIC_CODE_NI1].concat();
        let header = nifti::NiftiHeader::from_reader(bytes.as_slice())
            .map_err(|error| Cause::Header(error.to_string()))?;
        if header.sizeof_hdr != NIFTI1_BYTES as i32 {
            // The crate guesses the byte order from dim[0], and guesses wrong only if that is invalid.
            return Err(invalid_rank((header.dim[0].swap_bytes() as i16).into()));
        }
        let dialect = if raw.version == Version::Analyze {
            Dialect::Analyze(AnalyzeFields {
                origin: raw.read(raw::ANALYZE_ORIGIN),
                mat_file,
                glmin: header.glmin.into(),
                glmax: header.glmax.into(),
                cal_min: header.cal_min.into(),
                cal_max: header.cal_max.into(),
            })
        } else {
            let srows = [header.srow_x, header.srow_y, header.srow_z];
            Dialect::Nifti(NiftiFields {
                xyzt_units: header.xyzt_units.into(),
                time_step: header.pixdim[4].into(),
                qform_code: header.qform_code.into(),
                sform_code: header.sform_code.into(),
                quaternion: [header.quatern_b, header.quatern_c, header.quatern_d].map(f64::from),
                qoffset: [header.quatern_x, header.quatern_y, header.quatern_z].map(f64::from),
                srows: std::array::from_fn(|index| srows.as_flattened()[index].into()),
            })
        };
        Ok(Self {
            version: raw.version,
            // The standard makes these signed, and the crate does not.
            dim: header.dim.map(|length| (length as i16).into()),
            datatype: header.datatype,
            pixdim: std::array::from_fn(|index| header.pixdim[index].into()),
            vox_offset: header.vox_offset.into(),
            scl_slope: header.scl_slope.into(),
            scl_inter: header.scl_inter.into(),
            dialect,
        })
    }

    /// The `nifti` crate has no NIfTI-2.
    fn parse_nifti2(raw: &RawHeader) -> Self {
        let number = |field: Field| raw.read::<1>(field.nifti2)[0];
        Self {
            version: Version::Nifti2,
            dim: raw.read(raw::DIM.nifti2).map(|length| length as i64),
            datatype: number(raw::DATATYPE) as i16,
            pixdim: raw.read(raw::PIXDIM.nifti2),
            vox_offset: number(raw::VOX_OFFSET),
            scl_slope: number(raw::SCL_SLOPE),
            scl_inter: number(raw::SCL_INTER),
            dialect: Dialect::Nifti(NiftiFields {
                xyzt_units: number(raw::XYZT_UNITS) as i32,
                time_step: raw.read::<5>(raw::PIXDIM.nifti2)[4],
                qform_code: number(raw::QFORM_CODE) as i32,
                sform_code: number(raw::SFORM_CODE) as i32,
                quaternion: raw.read(raw::QUATERNION.nifti2),
                qoffset: raw.read(raw::QOFFSET.nifti2),
                srows: raw.read(raw::SROWS.nifti2),
            }),
        }
    }

    /// The length of each dimension, checked. One that a writer has left unset is 1, as in ITK.
    pub fn shape(&self) -> Result<Vec<usize>, Cause> {
        let rank = self.dim[0];
        if !(1..=7).contains(&rank) {
            return Err(invalid_rank(rank));
        }
        let checked = |dimension: usize| match self.dim[dimension] {
            length @ 1.. => Ok(length as usize),
            0 if dimension >= 2 => Ok(1),
            _ if dimension >= 4 => Ok(1),
            length => Err(Cause::Header(format!("dimension {dimension} has length {length}"))),
        };
        (1..=rank as usize).map(checked).collect()
    }

    /// The dimensions, counted from 1, that [`Self::shape`] has given a length.
    pub fn unset_dimensions(&self) -> impl Iterator<Item = usize> {
        (1..=self.dim[0] as usize).filter(|&dimension| self.dim[dimension] < 1)
    }
}

fn invalid_rank(rank: i64) -> Cause {
    Cause::Header(format!("it has {rank} dimensions, and 1 to 7 are allowed"))
}
