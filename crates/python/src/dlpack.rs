//! Other libraries' arrays on the GPU, borrowed through DLPack.
//!
//! The library is given a stream of ours, which it makes wait for the caller's. We wait for that
//! before reading, and for our own work before returning, so the caller's order holds on any stream.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use voxcarve_edit::GpuArray;
use voxcarve_edit::interop::{Device, Stream};

use crate::error::{raised, value_error};

/// `kDLCUDA` and `kDLCUDAManaged`.
const CUDA_DEVICE_TYPES: [i32; 2] = [2, 13];

/// `DLTensor`, which is the first member of what a "dltensor" capsule holds.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    axes: i32,
    type_code: u8,
    type_bits: u8,
    type_lanes: u16,
    shape: *const i64,
    /// Null for C order.
    strides: *const i64,
    byte_offset: u64,
}

fn stream_of(device_id: i32) -> PyResult<Stream> {
    static STREAMS: Mutex<BTreeMap<i32, Stream>> = Mutex::new(BTreeMap::new());
    let mut streams = STREAMS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(stream) = streams.get(&device_id) {
        return Ok(stream.clone());
    }
    let stream = Device::numbered(device_id).and_then(Stream::new).map_err(raised)?;
    Ok(streams.entry(device_id).or_insert(stream).clone())
}

/// The stream to pass to `__dlpack__` for an array on this GPU.
#[pyfunction]
pub fn handover_stream(device_id: i32) -> PyResult<usize> {
    Ok(stream_of(device_id)?.as_raw().addr())
}

/// An array with three axes, which the caller's stream has finished with.
#[pyclass(frozen, module = "voxcarve._native")]
pub struct BorrowedArray {
    /// Until it is renamed, a capsule keeps the array alive and lets go of it when it is dropped.
    _capsule: Py<PyCapsule>,
    array: GpuArray,
    element_bytes: usize,
    #[pyo3(get)]
    device_id: i32,
    pub dims: [usize; 3],
    pub gpu: &'static Device,
}

#[pymethods]
impl BorrowedArray {
    #[new]
    fn new(capsule: Bound<'_, PyCapsule>) -> PyResult<Self> {
        // SAFETY: a capsule of this name holds a tensor, for as long as the capsule lives.
        let tensor =
            unsafe { capsule.pointer_checked(Some(c"dltensor"))?.cast::<Tensor>().as_ref() };
        if !CUDA_DEVICE_TYPES.contains(&tensor.device_type) || tensor.axes != 3 {
            return Err(value_error("the array must be on an NVIDIA GPU, and have three axes"));
        }
        // SAFETY: the shape, and the strides if there are any, have a number for each axis.
        let (shape, strides) = unsafe {
            (*tensor.shape.cast::<[i64; 3]>(), tensor.strides.cast::<[i64; 3]>().as_ref())
        };
        let array = GpuArray {
            address: tensor.data.addr() as u64 + tensor.byte_offset,
            strides: strides.copied().unwrap_or([shape[1] * shape[2], shape[2], 1]),
        };
        let element_bytes = usize::from(tensor.type_bits / 8) * usize::from(tensor.type_lanes);
        let stream = stream_of(tensor.device_id)?;
        capsule.py().detach(|| stream.synchronize()).map_err(raised)?;
        let dims = shape.map(|length| length as usize);
        let gpu = stream.device();
        Ok(Self {
            device_id: tensor.device_id,
            _capsule: capsule.unbind(),
            array,
            element_bytes,
            dims,
            gpu,
        })
    }
}

impl BorrowedArray {
    pub fn is_on(&self, gpu: Option<&Device>) -> bool {
        gpu.is_some_and(|gpu| std::ptr::eq(gpu, self.gpu))
    }

    /// Its address, once it is known that a kernel on `gpu` can take it for an array of this size.
    pub fn checked(
        &self,
        gpu: Option<&Device>,
        dims: [usize; 3],
        element_bytes: usize,
    ) -> PyResult<GpuArray> {
        if !self.is_on(gpu) {
            return Err(value_error("the array is not on the GPU that edits run on"));
        }
        if (self.dims, self.element_bytes) != (dims, element_bytes) {
            return Err(value_error("the array does not have the scan's shape or type"));
        }
        Ok(self.array)
    }
}
