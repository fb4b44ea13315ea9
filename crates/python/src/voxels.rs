//! Arrays as the Python half hands them over.

use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_edit::Error;
use voxcarve_volume::{
    ByteOrder, ExactValues, Grid, Scaling, Volume, VolumeError, VoxelFormat, VoxelType, try_copy,
};

use crate::error::{raised, value_error};

/// As `PlacedArray` in `_inputs.py`.
#[derive(FromPyObject)]
pub struct PlacedArray {
    /// Frame after frame, with x fastest.
    voxels: PyBuffer<u8>,
    dtype: String,
    is_big_endian: bool,
    shape: [usize; 3],
    affine: [f64; 16],
    slope: f64,
    intercept: f64,
}

/// A [`PlacedArray`] that has been checked, and needs no GIL.
pub struct Voxels<'a> {
    pub bytes: &'a mut [u8],
    pub format: VoxelFormat,
    pub grid: Grid,
    pub scaling: Scaling,
}

impl PlacedArray {
    pub fn voxels(&mut self) -> PyResult<Voxels<'_>> {
        let scaling = Scaling { slope: self.slope, intercept: self.intercept };
        if !scaling.is_valid() {
            return Err(raised(VolumeError::Scaling(scaling)));
        }
        Ok(Voxels {
            format: voxel_format(&self.dtype, self.is_big_endian)?,
            grid: Grid::new(self.shape, crate::matrix(&self.affine)).map_err(raised)?,
            scaling,
            bytes: bytes_of(&mut self.voxels)?,
        })
    }
}

impl Voxels<'_> {
    pub fn frame_bytes(&self) -> usize {
        self.grid.voxel_count() * self.format.voxel_type.bytes()
    }

    pub fn frames(&self) -> Result<Vec<Volume>, Error> {
        let Self { format, grid, scaling, .. } = *self;
        let is_rounded = match format.voxel_type {
            VoxelType::F64 => true,
            VoxelType::Complex64 | VoxelType::Complex128 => false,
            _ => format.view_only_reason(self.bytes).is_some(),
        };
        let exact_bytes = is_rounded.then(|| try_copy(self.bytes).map(Arc::new)).transpose()?;
        let to_volume = |(frame, bytes): (usize, &[u8])| {
            let offsets = frame * grid.voxel_count()..(frame + 1) * grid.voxel_count();
            let exact = exact_bytes.clone().map(|bytes| ExactValues::new(format, bytes, offsets));
            let texels = format.try_to_texels(bytes)?;
            let volume = Volume::new(grid, format.voxel_type.encoding(), scaling, texels)?;
            Ok(volume.with_exact_values(exact))
        };
        self.bytes.chunks(self.frame_bytes()).enumerate().map(to_volume).collect()
    }

    /// The first frame.
    pub fn into_volume(self) -> Result<Volume, Error> {
        Ok(self.frames()?.swap_remove(0))
    }
}

pub fn voxel_format(dtype: &str, is_big_endian: bool) -> PyResult<VoxelFormat> {
    let unsupported = || PyTypeError::new_err(format!("{dtype} voxels cannot be edited"));
    let voxel_type = VoxelType::from_name(dtype).ok_or_else(unsupported)?;
    let byte_order = if is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
    Ok(VoxelFormat { voxel_type, byte_order })
}

pub fn bytes_of(buffer: &mut PyBuffer<u8>) -> PyResult<&mut [u8]> {
    if buffer.readonly() || !buffer.is_c_contiguous() || buffer.len_bytes() == 0 {
        return Err(value_error("the buffer must be writable, contiguous and not empty"));
    }
    // SAFETY: the Python half passes copies that nothing else refers to, and the buffer pins them.
    Ok(unsafe { std::slice::from_raw_parts_mut(buffer.buf_ptr().cast(), buffer.len_bytes()) })
}

/// Unlike `PyByteArray::new`, this raises `MemoryError` and does not panic.
pub fn byte_array<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
