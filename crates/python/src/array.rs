//! Recipes on arrays.

use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use voxcarve_document::{Document, writes};
use voxcarve_edit::{Layer, Options, Recipe};
use voxcarve_volume::{
    ByteOrder, ExactValues, Grid, Progress, Scaling, Volume, VoxelFormat, VoxelType, thread_pool,
    try_collect, try_copy,
};

use crate::error::{document_error, no_threads, raised, refused, value_error};
use crate::recipe::parse_recipe;

/// Edits `voxels`, frame after frame with x fastest, and `labels` in place.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "the Python half is its one caller")]
pub fn apply(
    py: Python<'_>,
    mut voxels: PyBuffer<u8>,
    dtype: &str,
    is_big_endian: bool,
    shape: [usize; 3],
    affine: [f64; 16],
    slope: f64,
    intercept: f64,
    recipe: &str,
    backend: &str,
    mut labels: Option<PyBuffer<u8>>,
) -> PyResult<()> {
    let format = voxel_format(dtype, is_big_endian)?;
    let grid = Grid::new(shape, crate::matrix(&affine)).map_err(raised)?;
    let recipe = parse_recipe(recipe)?;
    let options = crate::options(backend)?;
    let voxels = bytes_of(&mut voxels)?;
    let labels = labels.as_mut().map(bytes_of).transpose()?;
    let scaling = Scaling { slope, intercept };
    if labels.is_none() && writes(&recipe, Layer::Labels) && !writes(&recipe, Layer::Scan) {
        let warning = c"the recipe only paints labels, which apply_with_labels would return";
        // Three calls up is the line that called `voxcarve.apply`.
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), warning, 3)?;
    }
    py.detach(|| {
        // The global pool would hang in a process that `multiprocessing` has forked from this one.
        let pool = thread_pool().map_err(no_threads)?;
        pool.install(|| edit_in_place(voxels, format, grid, scaling, &recipe, options, labels))
    })
}

/// Fills `labels` with those that `values` stand for, by the rule for label files.
#[pyfunction]
pub fn round_to_labels(
    py: Python<'_>,
    mut values: PyBuffer<u8>,
    dtype: &str,
    is_big_endian: bool,
    mut labels: PyBuffer<u8>,
) -> PyResult<()> {
    let format = voxel_format(dtype, is_big_endian)?;
    let values = bytes_of(&mut values)?;
    let labels = bytemuck::try_cast_slice_mut(bytes_of(&mut labels)?).map_err(value_error)?;
    py.detach(|| {
        let round = || voxcarve_io::round_to_labels(format, Scaling::IDENTITY, values, labels);
        let rounded = thread_pool().map_err(no_threads)?.install(round);
        rounded.map_err(|cause| {
            value_error(format!("labels must round clearly, and this array does not: {cause}"))
        })
    })
}

fn voxel_format(dtype: &str, is_big_endian: bool) -> PyResult<VoxelFormat> {
    let unsupported = || PyTypeError::new_err(format!("{dtype} voxels cannot be edited"));
    let voxel_type = VoxelType::from_name(dtype).ok_or_else(unsupported)?;
    let byte_order = if is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
    Ok(VoxelFormat { voxel_type, byte_order })
}

fn bytes_of(buffer: &mut PyBuffer<u8>) -> PyResult<&mut [u8]> {
    if buffer.readonly() || !buffer.is_c_contiguous() || buffer.len_bytes() == 0 {
        return Err(value_error("the buffer must be writable, contiguous and not empty"));
    }
    // SAFETY: the Python half passes copies that nothing else refers to, and the buffer pins them.
    Ok(unsafe { std::slice::from_raw_parts_mut(buffer.buf_ptr().cast(), buffer.len_bytes()) })
}

fn edit_in_place(
    voxels: &mut [u8],
    format: VoxelFormat,
    grid: Grid,
    scaling: Scaling,
    recipe: &Recipe,
    options: Options,
    labels: Option<&mut [u8]>,
) -> PyResult<()> {
    let frame_bytes = grid.voxel_count() * format.voxel_type.bytes();
    let doubles = (format.voxel_type == VoxelType::F64).then(|| try_copy(voxels).map(Arc::new));
    let doubles = doubles.transpose().map_err(raised)?;
    let to_volume = |(frame, bytes): (usize, &[u8])| -> Result<_, voxcarve_edit::Error> {
        let offsets = frame * grid.voxel_count()..(frame + 1) * grid.voxel_count();
        let exact = doubles.clone().map(|doubles| ExactValues::new(format, doubles, offsets));
        let texels = format.try_to_texels(bytes)?;
        Ok(Volume::new(grid, format.voxel_type.encoding(), scaling, texels)?
            .with_exact_values(exact))
    };
    let to_layer = |bytes: &[u8]| -> Result<_, voxcarve_edit::Error> {
        let labels = bytes.as_chunks().0.iter().map(|&label| u16::from_ne_bytes(label));
        Ok(Volume::from_labels(grid, try_collect(labels)?)?)
    };
    let frames = voxels.chunks(frame_bytes).enumerate().map(to_volume).collect::<Result<_, _>>();
    let mut document = Document::from_frames(
        frames.map_err(raised)?,
        labels.as_deref().map(to_layer).transpose().map_err(raised)?,
        format.view_only_reason(voxels),
        options.for_batch(&recipe.edits),
    )
    .map_err(document_error)?;

    let run = document.plan_recipe(recipe, None).map_err(refused)?;
    // Asking for CUDA fails without it, even when there is nothing to do.
    document.start_editor().map_err(document_error)?;
    document.run_recipe(run, &Progress::default()).map_err(document_error)?;

    let (frames, painted) = document.into_frames().map_err(document_error)?;
    if writes(recipe, Layer::Scan) {
        for (bytes, frame) in voxels.chunks_mut(frame_bytes).zip(frames) {
            format.patch_from(bytes, &frame, 0);
        }
    }
    if let (Some(bytes), Some(painted)) = (labels, painted) {
        bytes.copy_from_slice(painted.texels().as_bytes());
    }
    Ok(())
}
