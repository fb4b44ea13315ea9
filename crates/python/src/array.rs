//! Recipes on arrays.

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use voxcarve_document::{CallChooser, Document, OpenedVolume, writes};
use voxcarve_edit::{Backend, Layer, Options, Recipe};
use voxcarve_volume::{Progress, Scaling, Texels, Volume, try_collect, try_zeros};

use crate::error::{document_error, not_labels, raised, refused, value_error};
use crate::masks::{Masks, set_document_masks};
use crate::pool::{OnProgress, in_own_pool, watched};
use crate::recipe::parse_recipe;
use crate::voxels::{PlacedArray, Voxels, bytes_of, voxel_format};

/// Chooses where arrays on the host are edited, since CUDA starts once for all calls.
static CHOOSER: CallChooser = CallChooser::new();

/// Edits `scan` and `labels` in place. With `c_order_shape`, which is its own, `scan` ends in C order.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are those of `voxcarve.apply`")]
pub fn apply(
    py: Python<'_>,
    mut scan: PlacedArray,
    c_order_shape: Option<Vec<usize>>,
    recipe: &str,
    backend: &str,
    mut labels: Option<PyBuffer<u8>>,
    mut volumes: Vec<(String, PlacedArray)>,
    masks: Masks,
    on_progress: OnProgress,
) -> PyResult<()> {
    let mut scan = scan.voxels()?;
    let recipe = parse_recipe(recipe)?;
    let backend: Backend = backend.parse().map_err(value_error)?;
    let labels = labels.as_mut().map(bytes_of).transpose()?;
    let volumes = volumes.iter_mut().map(|(name, array)| Ok((name.as_str(), array.voxels()?)));
    let volumes = volumes.collect::<PyResult<_>>()?;
    if labels.is_none() {
        warn_if_only_labels(py, &recipe)?;
    }
    watched(py, &on_progress, |progress| {
        let spent = edit_in_place(&mut scan, &recipe, backend, labels, volumes, masks, progress)?;
        c_order_shape.map_or(Ok(()), |shape| turn_to_c_order(scan.bytes, shape, spent))
    })
}

/// Warns of a recipe whose whole result `voxcarve.apply` would drop.
fn warn_if_only_labels(py: Python<'_>, recipe: &Recipe) -> PyResult<()> {
    if !writes(recipe, Layer::Labels) || writes(recipe, Layer::Scan) {
        return Ok(());
    }
    let warning = c"the recipe only paints labels, which apply_with_labels would return";
    // Three calls up is the line that called `voxcarve.apply`.
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), warning, 3)
}

/// As [`apply`], for an array on the GPU that a document was made of for this recipe alone.
#[pyfunction]
pub fn apply_on_gpu(
    py: Python<'_>,
    document: &crate::document::Document,
    recipe: &str,
    mut masks: Masks,
    keeps_labels: bool,
    on_progress: OnProgress,
) -> PyResult<()> {
    let recipe = parse_recipe(recipe)?;
    if !keeps_labels {
        warn_if_only_labels(py, &recipe)?;
    }
    document.watching(py, &on_progress, |document, progress| {
        if keeps_labels {
            document.ensure_labels().map_err(document_error)?;
        }
        run(document, &recipe, &mut masks, progress)
    })
}

fn run(
    document: &mut Document,
    recipe: &Recipe,
    masks: &mut Masks,
    progress: &Progress,
) -> PyResult<()> {
    set_document_masks(document, masks)?;
    let run = document.plan_recipe(recipe, None).map_err(refused)?;
    // Asking for CUDA fails without it, even when there is nothing to do.
    document.start_editor().map_err(document_error)?;
    document.run_recipe(run, progress).map(drop).map_err(document_error)
}

/// Copies an array of this shape from C order to Fortran order.
#[pyfunction]
pub fn reverse_axes(
    py: Python<'_>,
    source: PyBuffer<u8>,
    shape: Vec<usize>,
    mut target: PyBuffer<u8>,
) -> PyResult<bool> {
    let target = bytes_of(&mut target)?;
    if !source.is_c_contiguous() {
        return Ok(false);
    }
    // SAFETY: the buffer pins these bytes. As in NumPy, a thread that writes them meanwhile races.
    let source = unsafe { std::slice::from_raw_parts(source.buf_ptr().cast(), source.len_bytes()) };
    in_own_pool(py, || Ok(voxcarve_volume::reverse_axes(source, &shape, target)))
}

/// Fills `labels` with those that `values` stand for, by the rule for label files.
#[pyfunction]
pub fn round_to_labels(
    py: Python<'_>,
    mut values: PyBuffer<u8>,
    dtype: &str,
    mut labels: PyBuffer<u8>,
) -> PyResult<()> {
    let format = voxel_format(dtype, cfg!(target_endian = "big"))?;
    let values = bytes_of(&mut values)?;
    let labels = bytemuck::try_cast_slice_mut(bytes_of(&mut labels)?).map_err(value_error)?;
    in_own_pool(py, || {
        voxcarve_io::round_to_labels(format, Scaling::IDENTITY, values, labels).map_err(not_labels)
    })
}

/// Reorders `bytes` from Fortran order to C order. Allocating takes longer than reordering does, so
/// `spare` is used as scratch memory if it has the right size.
fn turn_to_c_order(bytes: &mut [u8], mut shape: Vec<usize>, mut spare: Texels) -> PyResult<()> {
    if spare.as_bytes().len() != bytes.len() {
        drop(spare);
        spare = try_zeros::<u8>(bytes.len()).map_err(raised)?.into();
    }
    spare.as_bytes_mut().copy_from_slice(bytes);
    shape.reverse();
    let is_turned = voxcarve_volume::reverse_axes(spare.as_bytes(), &shape, bytes);
    is_turned.then_some(()).ok_or_else(|| value_error("the array does not have this shape"))
}

/// Runs the recipe. Returns the first frame's texels, so that the caller can reuse their memory.
fn edit_in_place(
    scan: &mut Voxels,
    recipe: &Recipe,
    backend: Backend,
    labels: Option<&mut [u8]>,
    volumes: Vec<(&str, Voxels)>,
    mut masks: Masks,
    progress: &Progress,
) -> PyResult<Texels> {
    let to_layer = |bytes: &[u8]| -> Result<_, voxcarve_edit::Error> {
        let labels = bytes.as_chunks().0.iter().map(|&label| u16::from_ne_bytes(label));
        Ok(Volume::from_labels(scan.grid, try_collect(labels)?)?)
    };
    let mut document = Document::from_frames(
        scan.frames().map_err(raised)?,
        labels.as_deref().map(to_layer).transpose().map_err(raised)?,
        scan.format.view_only_reason(scan.bytes),
        Options::default().with_backend(backend).for_batch(&recipe.edits),
    )
    .map_err(document_error)?;
    if backend == Backend::Auto {
        document.set_backend(CHOOSER.backend_for(document.estimate(recipe, None)));
    }
    for (name, voxels) in volumes {
        let volume = voxels.into_volume().map_err(raised)?;
        document.add_volume(OpenedVolume::of_voxels(name, volume)).map_err(document_error)?;
    }
    run(&mut document, recipe, &mut masks, progress)?;

    let (mut frames, painted) = document.into_frames().map_err(document_error)?;
    if writes(recipe, Layer::Scan) {
        let frame_bytes = scan.frame_bytes();
        for (bytes, frame) in scan.bytes.chunks_mut(frame_bytes).zip(&frames) {
            scan.format.patch_from(bytes, frame, 0);
        }
    }
    if let (Some(bytes), Some(painted)) = (labels, painted) {
        bytes.copy_from_slice(painted.texels().as_bytes());
    }
    Ok(frames.swap_remove(0).into_texels())
}
