//! The values that cross the interface. C may pass any number for an enum, so they arrive as `u32`.

use std::ffi::{CStr, c_char};

use voxcarve_edit::Options;
use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Encoding, Scaling, VoxelBox};

use crate::status::{Result, invalid};

/// Where edits run. All give the same voxels.
#[repr(u32)]
#[non_exhaustive]
pub enum Backend {
    /// CUDA if it works, and otherwise the CPU.
    Auto = 0,
    /// The CPU.
    Cpu = 1,
    /// CUDA, or an error.
    Cuda = 2,
    /// CUDA with no voxel upload, or an error.
    CudaShared = 3,
}

/// The type of a voxel.
#[repr(u32)]
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum VoxelType {
    /// `uint8_t`, as in GL_R8 and GL_R8UI.
    Uint8 = 0,
    /// `int8_t`, as in GL_R8_SNORM and GL_R8I.
    Int8 = 1,
    /// `uint16_t`, as in GL_R16 and GL_R16UI.
    Uint16 = 2,
    /// `int16_t`, as in GL_R16_SNORM and GL_R16I.
    Int16 = 3,
    /// `float`, as in GL_R32F.
    Float32 = 4,
}

const VOXEL_TYPES: [(VoxelType, Encoding); 5] = [
    (VoxelType::Uint8, Encoding::U8),
    (VoxelType::Int8, Encoding::I8),
    (VoxelType::Uint16, Encoding::U16),
    (VoxelType::Int16, Encoding::I16),
    (VoxelType::Float32, Encoding::F32),
];

/// One of an editor's arrays.
#[repr(u32)]
#[non_exhaustive]
pub enum Layer {
    /// The image.
    Scan = 0,
    /// One `uint16_t` label for each voxel.
    Labels = 1,
}

/// Where a volume lies in space, and how its stored values are scaled.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Placement {
    /// The affine from voxel indices to millimetres, row after row.
    pub world_from_voxel: [f64; 16],
    /// The values in edits are `slope * stored + intercept`, where `stored` is the voxel's integer
    /// (not what a shader samples) or float.
    pub slope: f64,
    /// The value of a stored 0.
    pub intercept: f64,
}

/// The voxels from `min` up to but not including `end`. It is empty if they are equal on an axis.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The first voxel.
    pub min: [usize; 3],
    /// One past the last.
    pub end: [usize; 3],
}

/// What a call wrote. The texture is up to date when the call returns.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Changes {
    /// The box around what was written in the scan.
    pub scan: Bounds,
    /// The box around what was written in the labels.
    pub labels: Bounds,
    /// The number of voxels that the step has changed.
    pub changed: u64,
}

impl Placement {
    pub(crate) fn matrix(&self) -> Matrix4<f64> {
        Matrix4::from_row_slice(&self.world_from_voxel)
    }

    pub(crate) fn scaling(&self) -> Scaling {
        Scaling { slope: self.slope, intercept: self.intercept }
    }
}

impl From<voxcarve_edit::Changes> for Changes {
    fn from(changes: voxcarve_edit::Changes) -> Self {
        let bounds = |VoxelBox { min, end }| Bounds { min, end };
        let scan = bounds(changes.scan.bounds);
        let labels = bounds(changes.labels.bounds);
        Self { scan, labels, changed: changes.changed }
    }
}

pub(crate) fn options_for_backend(backend: u32) -> Result<Options> {
    let options = Options::default();
    match backend {
        _ if backend == Backend::Auto as u32 => Ok(options),
        _ if backend == Backend::Cpu as u32 => {
            Ok(options.with_backend(voxcarve_edit::Backend::Cpu))
        }
        _ if backend == Backend::Cuda as u32 => {
            Ok(options.with_backend(voxcarve_edit::Backend::Cuda))
        }
        _ if backend == Backend::CudaShared as u32 => Ok(options.requiring_sharing()),
        _ => Err(invalid(format!("{backend} is no VoxcarveBackend"))),
    }
}

pub(crate) fn encoding(voxel_type: u32) -> Result<Encoding> {
    match VOXEL_TYPES.iter().find(|(known, _)| *known as u32 == voxel_type) {
        Some(&(_, encoding)) => Ok(encoding),
        None => Err(invalid(format!("{voxel_type} is no VoxcarveVoxelType"))),
    }
}

/// The C type of an encoding's voxels, if it has one.
pub(crate) fn voxel_type_of(encoding: Encoding) -> Option<VoxelType> {
    VOXEL_TYPES.iter().find(|(_, known)| *known == encoding).map(|&(voxel_type, _)| voxel_type)
}

pub(crate) fn layer(layer: u32) -> Result<voxcarve_edit::Layer> {
    match layer {
        _ if layer == Layer::Scan as u32 => Ok(voxcarve_edit::Layer::Scan),
        _ if layer == Layer::Labels as u32 => Ok(voxcarve_edit::Layer::Labels),
        _ => Err(invalid(format!("{layer} is no VoxcarveLayer"))),
    }
}

/// A pointer argument that must not be NULL.
pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| invalid(format!("{name} is NULL")))
}

/// # Safety
/// `argument` is NULL or ends in a zero byte.
pub(crate) unsafe fn text<'a>(argument: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    let text = required((!argument.is_null()).then(|| unsafe { CStr::from_ptr(argument) }), name)?;
    text.to_str().map_err(|error| invalid(format!("{name} is not UTF-8: {error}")))
}
