//! Making a document of files, of an array, or of an array on the GPU.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use voxcarve_document::{OpenRequest, Opened};
use voxcarve_edit::{Backend, Editor, Options};
use voxcarve_io::{ReadOptions, Scan};
use voxcarve_volume::{Grid, Scaling, try_copy};

use super::{Document, WithoutGl};
use crate::dlpack::BorrowedArray;
use crate::error::{document_error, raised, value_error};
use crate::pool::{OnProgress, in_own_pool, watched};
use crate::recipe::parse_recipe;
use crate::voxels::{PlacedArray, voxel_format};

/// As `FileRequest` in `_opening.py`.
#[derive(FromPyObject)]
pub struct FileRequest {
    scan: PathBuf,
    labels: Option<PathBuf>,
    series: Option<usize>,
    resample_slices: bool,
    voxel_size_mm: Option<[f64; 3]>,
    label_fit: String,
}

/// As `PlacedGpuArray` in `_gpu.py`.
#[derive(FromPyObject)]
pub struct PlacedGpuArray {
    /// Wide integers come as float32, as they are edited.
    voxels: Py<BorrowedArray>,
    dtype: String,
    affine: [f64; 16],
    slope: f64,
    intercept: f64,
}

#[pyfunction]
pub fn open(
    py: Python<'_>,
    request: FileRequest,
    backend: &str,
    on_progress: OnProgress,
) -> PyResult<Document> {
    let FileRequest { scan, labels, series, resample_slices, voxel_size_mm, label_fit } = request;
    let request = OpenRequest {
        options: ReadOptions { series, series_key: None, voxel_size_mm, resample_slices },
        labels,
        label_fit: serde_json::from_value(label_fit.into())
            .map_err(|cause| value_error(format!("label_fit: {cause}")))?,
        ..OpenRequest::scan(scan)
    };
    let backend = backend.parse().map_err(value_error)?;
    watched(py, &on_progress, |progress| {
        of_opened(request.read(progress).map_err(document_error)?, backend)
    })
}

#[pyfunction]
pub fn document_of_array(
    py: Python<'_>,
    mut array: PlacedArray,
    shape: Vec<usize>,
    backend: &str,
) -> PyResult<Document> {
    let backend = backend.parse().map_err(value_error)?;
    let voxels = array.voxels()?;
    in_own_pool(py, || {
        let bytes = try_copy(voxels.bytes).map_err(raised)?;
        let scan = Scan::from_array(bytes, shape, voxels.format, voxels.grid, voxels.scaling);
        of_opened(Opened::try_new(scan).map_err(document_error)?, backend)
    })
}

/// With `only_recipe`, it keeps no more history than that recipe needs.
#[pyfunction]
pub fn document_of_gpu_array(
    py: Python<'_>,
    scan: PlacedGpuArray,
    labels: Option<Py<BorrowedArray>>,
    only_recipe: Option<&str>,
) -> PyResult<Document> {
    let options = match only_recipe.map(parse_recipe).transpose()? {
        Some(recipe) => Options::default().for_batch(&recipe.edits),
        None => Options::default(),
    };
    let format = voxel_format(&scan.dtype, false)?;
    let encoding = format.voxel_type.encoding();
    let BorrowedArray { dims, gpu, .. } = *scan.voxels.get();
    let grid = Grid::new(dims, crate::matrix(&scan.affine)).map_err(raised)?;
    let scaling = Scaling { slope: scan.slope, intercept: scan.intercept };
    let voxels = scan.voxels.get().checked(Some(gpu), dims, encoding.texel_bytes())?;
    let labels = labels.as_ref().map(|it| it.get().checked(Some(gpu), dims, 2)).transpose()?;
    py.detach(|| {
        // SAFETY: both arrays were checked, and are borrowed until this returns.
        let editor = unsafe {
            let mut editor = Editor::from_gpu_array(gpu, voxels, grid, encoding, scaling, options)
                .map_err(raised)?;
            if let Some(labels) = labels {
                editor.set_labels_from_gpu(labels).map_err(raised)?;
            }
            editor
        };
        let document = voxcarve_document::Document::from_gpu_editor(editor, options);
        let document = Mutex::new(WithoutGl(document.map_err(document_error)?));
        Ok(Document { document, shape: dims.into(), format })
    })
}

/// Free the GPU memory that is kept for the next array of CuPy or PyTorch.
#[pyfunction]
pub fn free_gpu_memory(py: Python<'_>) {
    py.detach(voxcarve_edit::free_spare_gpu_memory);
}

/// What the user should know of how the files were read.
#[pyfunction]
pub fn take_notes(py: Python<'_>, document: &Document) -> PyResult<Vec<String>> {
    Ok(document.lock(py)?.get().take_warnings())
}

fn of_opened(opened: Opened, backend: Backend) -> PyResult<Document> {
    let shape = opened.scan.header().shape().to_vec();
    let format = opened.scan.header().format();
    let options = Options::default().with_backend(backend);
    let mut document = voxcarve_document::Document::new(opened, options).map_err(document_error)?;
    // Asking for CUDA fails without it now, and not at the first edit.
    if backend == Backend::Cuda && !document.is_colour() {
        document.start_editor().map_err(document_error)?;
    }
    Ok(Document { document: Mutex::new(WithoutGl(document)), shape, format })
}
