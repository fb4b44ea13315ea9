//! Every byte of a NIfTI or Analyze file that is not a voxel, and what those bytes mean.

use std::collections::BTreeMap;

use nifti::NiftiType;
use voxcarve_volume::{Scaling, VoxelFormat, VoxelType};

use super::fields::Fields;
use super::raw::{RawHeader, Version};
use super::spm::MatFile;
use super::{Storage, caret};
use crate::HeaderLabel;
use crate::error::Cause;
use crate::formats::{FormatHeader, Patch};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::placement::Placement;
use crate::{Extension, FieldValue, Header, HeaderField, HeaderText, Metadata};

const TYPE_CODES: [(NiftiType, VoxelType); 14] = [
    (NiftiType::Uint8, VoxelType::U8),
    (NiftiType::Int8, VoxelType::I8),
    (NiftiType::Uint16, VoxelType::U16),
    (NiftiType::Int16, VoxelType::I16),
    (NiftiType::Uint32, VoxelType::U32),
    (NiftiType::Int32, VoxelType::I32),
    (NiftiType::Uint64, VoxelType::U64),
    (NiftiType::Int64, VoxelType::I64),
    (NiftiType::Float32, VoxelType::F32),
    (NiftiType::Float64, VoxelType::F64),
    (NiftiType::Rgb24, VoxelType::Rgb),
    (NiftiType::Rgba32, VoxelType::Rgba),
    (NiftiType::Complex64, VoxelType::Complex64),
    (NiftiType::Complex128, VoxelType::Complex128),
];

/// A file's header, extensions and padding, kept byte for byte.
#[derive(Clone, Debug)]
pub(super) struct StoredHeader {
    /// All that precedes the voxels of a single file, or the whole of a pair's `.hdr`.
    pub raw: RawHeader,
    /// What `raw` says.
    pub fields: Fields,
    pub layout: Layout,
    pub storage: Storage,
    /// What precedes the voxels in a pair's `.img`.
    pub before_voxels: Vec<u8>,
    pub after_voxels: Vec<u8>,
    /// Whether bytes that are not gzip followed a file's compressed data.
    pub had_trailing_bytes: bool,
}

impl StoredHeader {
    /// Parses and checks the fixed part of a header.
    pub fn parse(raw: RawHeader, files: &ScanFiles) -> Result<Self, Cause> {
        let storage = Storage::of(files);
        let mat_file = match (raw.version, storage) {
            (Version::Analyze, Storage::SingleFile) => {
                return Err(Cause::Header("it lacks the NIfTI magic, n+1".into()));
            }
            (Version::Analyze, Storage::Pair) => MatFile::beside(&files.header),
            _ => MatFile::Absent,
        };
        let fields = Fields::parse(&raw, mat_file)?;
        let shape = fields.shape()?;
        let voxel_type = voxel_type(fields.datatype)?;
        let format = VoxelFormat { voxel_type, byte_order: raw.byte_order };
        let grid = fields.grid(&shape)?;
        let layout = Layout::new(shape, format, grid)
            .with_scaling(scaling(&fields, voxel_type))
            .with_time_step_s(fields.time_step_s());
        layout.check_frame_count()?;
        Ok(Self {
            raw,
            fields,
            layout,
            storage,
            before_voxels: Vec::new(),
            after_voxels: Vec::new(),
            had_trailing_bytes: false,
        })
    }

    pub fn into_header(self) -> Header {
        Header::with_original(self.layout.clone(), self)
    }
}

impl FormatHeader for StoredHeader {
    fn metadata(&self) -> Metadata {
        let fields = &self.fields;
        let shape = &self.layout.shape;
        let nifti = fields.nifti();
        let field = |name, value| HeaderField { name, value };
        let code = |code: Option<i32>| {
            code.map_or(FieldValue::Absent, |code| FieldValue::Integer(code.into()))
        };
        let forms = nifti.map(|nifti| HeaderText {
            field: "forms".into(),
            text: format!("qform code {}, sform code {}", nifti.qform_code, nifti.sform_code),
        });
        Metadata {
            format_name: match fields.version {
                Version::Analyze => "Analyze 7.5",
                Version::Nifti1 => "NIfTI-1",
                Version::Nifti2 => "NIfTI-2",
            },
            fields: vec![
                field("nifti_version", FieldValue::Integer(fields.version as i64)),
                field("slope", FieldValue::Real(fields.scl_slope)),
                field("inter", FieldValue::Real(fields.scl_inter)),
                field("qform_code", code(nifti.map(|nifti| nifti.qform_code))),
                field("sform_code", code(nifti.map(|nifti| nifti.sform_code))),
            ],
            placement: forms.into_iter().collect(),
            affine: fields.chosen_affine(shape).affine,
            voxel_sizes: fields.voxel_sizes().into_iter().take(shape.len()).collect(),
            units: fields.length_unit().name,
        }
    }

    fn notes(&self) -> Vec<String> {
        self.find_notes()
    }

    fn placement(&self) -> Placement {
        self.fields.placement(&self.layout.shape)
    }

    fn texts(&self) -> Vec<HeaderText> {
        self.find_texts()
    }

    fn extensions(&self) -> Vec<Extension<'_>> {
        self.raw.extensions().found
    }

    fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        // TotalSegmentator leaves the extension's code 0, so every extension has to be tried.
        self.extensions().iter().flat_map(|extension| caret::labels(extension.bytes)).collect()
    }

    fn as_patchable(&self) -> Option<&dyn Patch> {
        Some(self)
    }
}

fn voxel_type(datatype: i16) -> Result<VoxelType, Cause> {
    let known = TYPE_CODES.iter().find(|(code, _)| *code as i16 == datatype);
    known.map(|&(_, voxel_type)| voxel_type).ok_or_else(|| {
        Cause::VoxelType(match datatype {
            1 => "binary".into(),
            1536 => "float128".into(),
            2048 => "complex256".into(),
            _ => format!("with code {datatype}"),
        })
    })
}

pub(super) fn datatype(voxel_type: VoxelType) -> i16 {
    let known = TYPE_CODES.iter().find(|(_, known)| *known == voxel_type);
    let &(code, _) = known.expect("NIfTI has a code for every voxel type");
    code as i16
}

fn scaling(fields: &Fields, voxel_type: VoxelType) -> Scaling {
    let intercept = if fields.scl_inter.is_finite() { fields.scl_inter } else { 0.0 };
    let mut scaling = Scaling { slope: fields.scl_slope, intercept };
    if !scaling.is_valid()
        && let Some(analyze) = fields.analyze()
    {
        // Without a scale factor, SPM2 maps the range of stored values to the calibrated range.
        let slope = (analyze.cal_max - analyze.cal_min) / (analyze.glmax - analyze.glmin);
        scaling = Scaling { slope, intercept: analyze.cal_min - slope * analyze.glmin };
    }
    if !scaling.is_valid() {
        return Scaling::IDENTITY;
    }
    match voxel_type {
        VoxelType::Rgb | VoxelType::Rgba => Scaling::IDENTITY,
        VoxelType::Complex64 | VoxelType::Complex128 => {
            Scaling { slope: scaling.slope.abs(), intercept: 0.0 }
        }
        _ => scaling,
    }
}
