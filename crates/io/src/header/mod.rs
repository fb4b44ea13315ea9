//! Every byte of a NIfTI or Analyze file that is not a voxel, and what those bytes mean.

mod affine;
mod derived;
mod fields;
mod text;

use nifti::NiftiType;
use voxcarve_volume::{Grid, GridError, Scaling, VoxelFormat, VoxelType};

use crate::error::Cause;
use fields::{Description, Field, RawHeader, Version};
pub(crate) use fields::{NIFTI1_BYTES, announced_size};
pub use text::{Extension, HeaderText};

/// The most bytes before the voxels: header, extensions and padding.
pub(crate) const MAX_HEADER_BYTES: u64 = 128 << 20;

const MAX_FRAMES: u64 = 1 << 18;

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
pub struct Header {
    raw: RawHeader,
    is_pair: bool,
    /// What precedes the voxels in a pair's `.img`.
    pub(crate) lead: Vec<u8>,
    /// What follows the voxels.
    pub(crate) tail: Vec<u8>,
    shape: Vec<usize>,
    format: VoxelFormat,
    grid: Grid,
    scaling: Scaling,
}

impl Header {
    /// Checks the fixed part of a header, and says where in their file the voxels start.
    pub(crate) fn parse(fixed: Vec<u8>, is_pair: bool) -> Result<(Self, u64), Cause> {
        let raw = RawHeader::new(fixed)?;
        if raw.version == Version::Analyze && !is_pair {
            return Err(Cause::Header("it lacks the NIfTI magic, n+1".into()));
        }
        let Description { dim, datatype, voxel_offset } = Description::read(&raw)?;
        let shape = checked_shape(&dim)?;
        let format = VoxelFormat { voxel_type: voxel_type(datatype)?, byte_order: raw.byte_order };
        let dims = std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(1));
        let (from, affine) = affine::choose(&raw, &shape);
        let grid = Grid::new(dims, affine::in_millimetres(&raw, affine, dims));
        let grid = grid.map_err(|error| match error {
            GridError::Size(_) => Cause::Size(error),
            _ => Cause::Affine { from, error },
        })?;
        if !(0.0..=MAX_HEADER_BYTES as f64).contains(&voxel_offset) {
            let allowed = format!("0 to {MAX_HEADER_BYTES} is allowed");
            return Err(Cause::Header(format!("vox_offset is {voxel_offset}, and {allowed}")));
        }
        let start = match voxel_offset as usize {
            // Some writers leave it 0 in a single file.
            start if !is_pair && start < raw.fixed_bytes() => {
                raw.fixed_bytes() + fields::FLAG_BYTES
            }
            start => start,
        };
        let scaling = scaling(&raw, format.voxel_type);
        let (lead, tail) = Default::default();
        Ok((Self { raw, is_pair, lead, tail, shape, format, grid, scaling }, start as u64))
    }

    /// All that precedes the voxels of a single file, or the whole of a pair's `.hdr`.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.raw.bytes
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut Vec<u8> {
        &mut self.raw.bytes
    }

    pub(crate) fn frame_bytes(&self) -> usize {
        self.grid.voxel_count() * self.format.voxel_type.bytes()
    }

    pub(crate) fn voxel_bytes(&self) -> usize {
        self.frame_bytes() * self.frame_count()
    }

    /// The length of each of its 1 to 7 dimensions.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of 3D arrays, over dimensions 4 and up.
    pub fn frame_count(&self) -> usize {
        self.shape.iter().skip(3).product()
    }

    /// The size and place of each frame, in millimetres.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The voxels' type and byte order.
    pub fn format(&self) -> VoxelFormat {
        self.format
    }

    /// How stored values become the scan's units.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// 1 or 2, or 0 for Analyze 7.5.
    pub fn nifti_version(&self) -> u8 {
        self.raw.version as u8
    }

    /// `scl_slope` and `scl_inter` as written, which may be 0 or NaN.
    pub fn slope_and_intercept(&self) -> [f64; 2] {
        self.raw.get(fields::SLOPE_AND_INTERCEPT)
    }

    /// `qform_code`, which Analyze lacks.
    pub fn qform_code(&self) -> Option<i32> {
        self.nifti_code(fields::QFORM_CODE)
    }

    /// `sform_code`, which Analyze lacks.
    pub fn sform_code(&self) -> Option<i32> {
        self.nifti_code(fields::SFORM_CODE)
    }

    fn nifti_code(&self, field: Field) -> Option<i32> {
        (self.raw.version != Version::Analyze).then(|| self.raw.get::<1>(field)[0] as i32)
    }

    /// The affine in the header's own [`units`](Self::units).
    pub fn affine(&self) -> nalgebra::Matrix4<f64> {
        affine::choose(&self.raw, &self.shape).1
    }

    /// `pixdim` of up to three axes, made positive, in the header's own [`units`](Self::units).
    pub fn voxel_sizes(&self) -> Vec<f64> {
        affine::voxel_sizes(&self.raw).into_iter().take(self.shape.len()).collect()
    }

    /// `m`, `mm` or `um`. A header that does not say means `mm`.
    pub fn units(&self) -> &'static str {
        affine::units(&self.raw).0
    }
}

fn checked_shape(dim: &[f64; 8]) -> Result<Vec<usize>, Cause> {
    let lengths = &dim[1..=dim[0] as usize];
    if let Some(axis) = lengths.iter().position(|&length| length < 1.0) {
        return Err(Cause::Header(format!("dimension {} has length {}", axis + 1, lengths[axis])));
    }
    let frames = lengths.iter().skip(3).product::<f64>() as u128;
    if frames > MAX_FRAMES.into() {
        return Err(Cause::Limit { what: "frames", found: frames, limit: MAX_FRAMES });
    }
    Ok(lengths.iter().map(|&length| length as usize).collect())
}

fn voxel_type(code: i16) -> Result<VoxelType, Cause> {
    let known = TYPE_CODES.iter().find(|(known, _)| *known as i16 == code);
    known.map(|&(_, voxel_type)| voxel_type).ok_or_else(|| {
        Cause::VoxelType(match code {
            1 => "binary".into(),
            1536 => "float128".into(),
            2048 => "complex256".into(),
            _ => format!("with code {code}"),
        })
    })
}

fn scaling(raw: &RawHeader, voxel_type: VoxelType) -> Scaling {
    let [slope, intercept] = raw.get(fields::SLOPE_AND_INTERCEPT);
    let mut scaling =
        Scaling { slope, intercept: if intercept.is_finite() { intercept } else { 0.0 } };
    if !scaling.is_valid() && raw.version == Version::Analyze {
        // SPM2's second way: the range of stored values maps to the calibrated one.
        let [stored_max, stored_min] = raw.get(fields::ANALYZE_GL_MAX_AND_MIN);
        let [max, min] = raw.get(fields::CAL_MAX_AND_MIN);
        let slope = (max - min) / (stored_max - stored_min);
        scaling = Scaling { slope, intercept: min - slope * stored_min };
    }
    match voxel_type {
        _ if !scaling.is_valid() => Scaling::IDENTITY,
        VoxelType::Rgb | VoxelType::Rgba => Scaling::IDENTITY,
        VoxelType::Complex64 | VoxelType::Complex128 => {
            Scaling { slope: scaling.slope.abs(), intercept: 0.0 }
        }
        _ => scaling,
    }
}
