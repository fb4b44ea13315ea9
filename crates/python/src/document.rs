//! A scan that was opened from its files.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyByteArray;
use voxcarve_document::{Destinations, OpenRequest, label_values};
use voxcarve_edit::Layer;
use voxcarve_io::{ReadOptions, overwrites};
use voxcarve_volume::{ByteOrder, Progress, try_collect, try_copy};

use crate::error::{document_error, document_refusal, raised, value_error};
use crate::pool::in_own_pool;
use crate::recipe::parse_numbered_recipe;

struct WithoutGl(voxcarve_document::Document);

// SAFETY: only textures tie a document to a thread, and this one has none. Each of its CUDA calls
// makes the context current first.
unsafe impl Send for WithoutGl {}

impl WithoutGl {
    fn get(&mut self) -> &mut voxcarve_document::Document {
        &mut self.0
    }
}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Document(Mutex<WithoutGl>);

/// The shape, the type, whether it is big-endian, the affine's rows, the slope and the intercept.
type Layout = (Vec<usize>, &'static str, bool, [[f64; 4]; 4], f64, f64);

impl Document {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut voxcarve_document::Document) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let mut locked = self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let document = &mut *locked;
        in_own_pool(py, || work(document.get()))
    }
}

#[pymethods]
impl Document {
    #[new]
    fn new(
        py: Python<'_>,
        scan: PathBuf,
        labels: Option<PathBuf>,
        series: Option<usize>,
        resample_slices: bool,
        voxel_size_mm: Option<[f64; 3]>,
        backend: &str,
    ) -> PyResult<Self> {
        let options = ReadOptions { series, series_key: None, voxel_size_mm, resample_slices };
        let request = OpenRequest { options, labels, ..OpenRequest::scan(scan) };
        let editor_options = crate::options(backend)?;
        in_own_pool(py, || {
            let opened = request.read(&Progress::default()).map_err(document_error)?;
            let document = voxcarve_document::Document::new(opened, editor_options);
            Ok(Self(Mutex::new(WithoutGl(document.map_err(document_error)?))))
        })
    }

    fn take_notes(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |document| {
            let mut notes = document.take_warnings();
            if let layers @ 2.. = document.label_layers().len() {
                notes.push(format!(
                    "the labels have {layers} layers; only the first is shown and edited, and a \
                     segmentation file saves them all"
                ));
            }
            Ok(notes)
        })
    }

    fn layout(&self, py: Python<'_>) -> PyResult<Layout> {
        self.with(py, |document| {
            let header = document.original().map_err(document_error)?.header();
            let format = header.format();
            Ok((
                header.shape().to_vec(),
                format.voxel_type.name(),
                format.byte_order == ByteOrder::Big,
                header.grid().world_from_voxel().transpose().into(),
                header.scaling().slope,
                header.scaling().intercept,
            ))
        })
    }

    /// The voxels as a save would store them.
    fn stored_voxels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let voxels = self.with(py, |document| {
            let edited = document.edited_frames().map_err(document_error)?;
            let scan = document.original().map_err(document_error)?;
            let mut voxels = try_copy(scan.stored_voxels()).map_err(raised)?;
            let frame_bytes = voxels.len() / scan.frame_count();
            for (frame, volume) in edited {
                let bytes = &mut voxels[frame * frame_bytes..][..frame_bytes];
                scan.header().format().patch_from(bytes, &volume, 0);
            }
            Ok(voxels)
        })?;
        byte_array(py, &voxels)
    }

    /// The active layer's label numbers, as uint32.
    fn labels<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyByteArray>>> {
        let labels = self.with(py, |document| {
            if !document.has_labels() {
                return Ok(None);
            }
            let layer = document.copy_layer(Layer::Labels).map_err(document_error)?;
            let numbers = document.label_numbers();
            let labels = label_values(&layer).iter().map(|&code| numbers.number(code));
            Ok(Some(try_collect(labels).map_err(raised)?))
        })?;
        labels.map(|labels| byte_array(py, bytemuck::cast_slice(&labels))).transpose()
    }

    /// Returns how many voxels each edit changed.
    fn apply(&self, py: Python<'_>, recipe: &str) -> PyResult<Vec<u64>> {
        let recipe = parse_numbered_recipe(recipe)?;
        self.with(py, |document| {
            let recipe = document.adopt_recipe(&recipe).map_err(document_error)?;
            let run = document.plan_recipe(&recipe, None).map_err(document_refusal)?;
            let reports = document.run_recipe(run, &Progress::default());
            Ok(reports.map_err(document_error)?.iter().map(|report| report.changed).collect())
        })
    }

    fn undo(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |document| document.undo().map_err(document_error))
    }

    fn redo(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |document| document.redo().map_err(document_error))
    }

    /// Returns notes on what the format could not hold.
    fn save(&self, py: Python<'_>, path: PathBuf, clears_header: bool) -> PyResult<Vec<String>> {
        self.with(py, |document| {
            check_spares(document, Layer::Labels, &path)?;
            if clears_header {
                document.clear_header_text();
            }
            save(document, &Destinations { scan: Some(path), labels: None })
        })
    }

    fn save_labels(&self, py: Python<'_>, path: PathBuf) -> PyResult<Vec<String>> {
        self.with(py, |document| {
            check_spares(document, Layer::Scan, &path)?;
            if !document.has_labels() {
                return Err(document_error(voxcarve_document::Error::NoLabels));
            }
            let names = document.names_to_carry(&path);
            names.check_beside(&path).map_err(document_error)?;
            let mut notes =
                save(document, &Destinations { scan: None, labels: Some(path.clone()) })?;
            notes.extend(names.save_beside(&path).map_err(document_error)?);
            Ok(notes)
        })
    }
}

/// Refuses to write one layer over the file that the other was opened from.
fn check_spares(document: &voxcarve_document::Document, other: Layer, out: &Path) -> PyResult<()> {
    let Some(file) = document.opened_path(other).filter(|file| overwrites(out, file)) else {
        return Ok(());
    };
    let what = if other == Layer::Scan { "the scan" } else { "the labels" };
    Err(value_error(format!("{} holds {what}; choose another name", file.display())))
}

fn save(
    document: &mut voxcarve_document::Document,
    destinations: &Destinations,
) -> PyResult<Vec<String>> {
    let mut snapshot = document.snapshot(destinations).map_err(document_error)?;
    let mut notes = std::mem::take(&mut snapshot.warnings);
    let written = snapshot.write(&Progress::default());
    notes.extend(written.notes());
    document.finish_save(written).map_err(document_error)?;
    Ok(notes)
}

fn byte_array<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
