//! Recipes on arrays.

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use voxcarve_edit::{Edit, Editor, Layer, Options, Recipe};
use voxcarve_volume::{ByteOrder, Grid, Scaling, Texels, Volume, VoxelFormat, VoxelType};

use crate::error::{Error, RecipeError, raised, value_error};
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
    let unsupported = || PyTypeError::new_err(format!("{dtype} voxels cannot be edited"));
    let voxel_type = VoxelType::from_name(dtype).ok_or_else(unsupported)?;
    let byte_order = if is_big_endian { ByteOrder::Big } else { ByteOrder::Little };
    let format = VoxelFormat { voxel_type, byte_order };
    let grid = Grid::new(shape, crate::matrix(&affine)).map_err(raised)?;
    let (recipe, options) = (parse_recipe(recipe)?, crate::options(backend)?);
    let (voxels, labels) = (bytes_of(&mut voxels)?, labels.as_mut().map(bytes_of).transpose()?);
    let scaling = Scaling { slope, intercept };
    py.detach(|| {
        // The global pool would hang in a process that `multiprocessing` has forked from this one.
        let pool = rayon::ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|cause| Error::new_err(format!("no threads: {cause}")))?;
        pool.install(|| edit_in_place(voxels, format, grid, scaling, &recipe, options, labels))
    })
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
    let frame_count = voxels.len() / frame_bytes;
    if let Some(reason) = format.view_only_reason(voxels).filter(|_| !recipe.edits.is_empty()) {
        return Err(value_error(reason));
    }
    if frame_count > 1 && recipe.edits.iter().any(|edit| edit.frames.is_none()) {
        let cause =
            "the array has several frames, so each edit needs \"frames\": a number or \"all\"";
        return Err(RecipeError::new_err(cause));
    }
    if labels.is_none() && recipe.edits.iter().any(Edit::uses_labels) {
        return Err(RecipeError::new_err("the recipe uses labels, so call apply_with_labels"));
    }

    let mut frames: Vec<Texels> =
        voxels.chunks(frame_bytes).map(|frame| format.to_texels(frame)).collect();
    let first = if frame_count > 1 { frames[0].clone() } else { frames.remove(0) };
    let volume = Volume::new(grid, format.voxel_type.encoding(), scaling, first).map_err(raised)?;
    let mut editor =
        Editor::from_volume(volume, options.for_batch(&recipe.edits)).map_err(raised)?;
    if frame_count > 1 {
        editor.set_frames(frame_count, 0, move |frame| frames[frame].clone()).map_err(raised)?;
    }
    if let Some(labels) = &labels {
        let labels = labels.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes));
        editor.set_labels(labels.collect()).map_err(raised)?;
    }
    for edit in &recipe.edits {
        editor.apply(edit).map_err(raised)?;
    }

    if let Some(labels) = labels {
        labels.copy_from_slice(editor.snapshot(Layer::Labels).map_err(raised)?.texels().as_bytes());
    }
    if frame_count == 1 {
        format.patch(voxels, editor.into_volumes().map_err(raised)?.0.texels(), 0);
        return Ok(());
    }
    for frame in editor.edited_frames() {
        let edited = editor.snapshot_frame(frame).map_err(raised)?;
        format.patch(&mut voxels[frame * frame_bytes..][..frame_bytes], edited.texels(), 0);
    }
    Ok(())
}
