//! Copies of a document's voxels, on the host and on the GPU.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_edit::Layer;
use voxcarve_volume::{ByteOrder, VoxelBox};

use super::Document;
use crate::dlpack::BorrowedArray;
use crate::error::{document_error, raised};
use crate::voxels::byte_array;

/// The shape, the type, whether it is big-endian, the affine's rows, the slope and the intercept.
type Layout = (Vec<usize>, &'static str, bool, [[f64; 4]; 4], f64, f64);

#[pyfunction]
pub fn layout(py: Python<'_>, document: &Document) -> PyResult<Layout> {
    let mut locked = document.lock(py)?;
    let scaling = locked.get().scaling();
    Ok((
        document.shape.clone(),
        document.format.voxel_type.name(),
        document.format.byte_order == ByteOrder::Big,
        locked.get().grid().world_from_voxel().transpose().into(),
        scaling.slope,
        scaling.intercept,
    ))
}

/// A box of one frame, as a save would store it.
#[pyfunction]
pub fn read_stored<'py>(
    py: Python<'py>,
    document: &Document,
    frame: usize,
    min: [usize; 3],
    end: [usize; 3],
) -> PyResult<Bound<'py, PyByteArray>> {
    let format = document.format;
    let bytes = document.with(py, |document| {
        document.read_stored(frame, &VoxelBox { min, end }, format).map_err(document_error)
    })?;
    byte_array(py, &bytes)
}

/// Fills an array with the scan's stored values, or with the labels' codes.
#[pyfunction]
pub fn copy_to_gpu(
    py: Python<'_>,
    document: &Document,
    is_labels: bool,
    target: &BorrowedArray,
) -> PyResult<()> {
    let document = &mut *document.lock(py)?;
    // The GPU does all the work, and waking a pool would only add to the time.
    py.detach(|| {
        let document = document.get();
        let (layer, element_bytes) = match is_labels {
            true => (Layer::Labels, size_of::<u16>()),
            false => (Layer::Scan, document.encoding().texel_bytes()),
        };
        let editor = document.raw_editor().map_err(document_error)?;
        let target = target.checked(editor.gpu(), editor.grid().dims(), element_bytes)?;
        // SAFETY: the array was checked, and the Python half has just made it.
        unsafe { editor.copy_to_gpu(layer, target) }.map_err(raised)
    })
}

/// Where edits run, and why. This starts the editor.
#[pyfunction]
pub fn edit_path(py: Python<'_>, document: &Document) -> PyResult<(String, String)> {
    document.with(py, |document| {
        let editor = document.editor_of_scan().map_err(document_error)?;
        Ok((editor.path().to_string(), editor.path_reason().to_owned()))
    })
}

/// Whether edits run on the GPU that holds an array. This starts the editor.
#[pyfunction]
pub fn shares_gpu(py: Python<'_>, document: &Document, array: &BorrowedArray) -> PyResult<bool> {
    document.with(py, |document| {
        Ok(array.is_on(document.editor_of_scan().map_err(document_error)?.gpu()))
    })
}
