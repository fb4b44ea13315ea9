//! Surfaces of a document's scan and labels.

use std::path::PathBuf;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_edit::Layer;
use voxcarve_mesh::{FEWEST_TRIANGLES, MeshError, MeshOptions, Mesher, Surface};

use super::Document;
use crate::error::{Error, document_error, value_error};
use crate::pool::{OnProgress, watched};
use crate::voxels::byte_array;

/// As `MeshRequest` in `_mesh.py`.
#[derive(FromPyObject)]
pub struct MeshRequest {
    label: Option<u32>,
    level: Option<f64>,
    frame: usize,
    solid: bool,
    smooth: u32,
    triangles: Option<usize>,
}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Mesh(voxcarve_mesh::Mesh);

#[pymethods]
impl Mesh {
    #[new]
    fn new(
        py: Python<'_>,
        document: &Document,
        request: MeshRequest,
        on_progress: OnProgress,
    ) -> PyResult<Self> {
        let surface = match (request.label, request.level) {
            (Some(label), None) => Surface::Label(label),
            (None, Some(level)) if level.is_finite() => Surface::Level(level),
            _ => return Err(value_error("give either a label or a finite level")),
        };
        if request.triangles.is_some_and(|most| most < FEWEST_TRIANGLES) {
            return Err(value_error(format!("triangles must be at least {FEWEST_TRIANGLES}")));
        }
        let options = MeshOptions {
            solid: request.solid,
            smoothing_passes: request.smooth,
            most_triangles: request.triangles,
            ..MeshOptions::default()
        };
        document.watching(py, &on_progress, |document, progress| {
            let mesher = mesher_of(document, surface, request.frame).map_err(document_error)?;
            mesher.mesh(surface, &options, progress).map(Self).map_err(mesh_error)
        })
    }

    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        byte_array(py, bytemuck::cast_slice(self.0.vertices_mm()))
    }

    fn faces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        byte_array(py, bytemuck::cast_slice(self.0.triangles()))
    }

    fn volume_ml(&self) -> f64 {
        self.0.volume_ml()
    }

    fn area_mm2(&self) -> f64 {
        self.0.area_mm2()
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        watched(py, &None, |progress| self.0.save(&path, progress).map_err(mesh_error))
    }
}

fn mesher_of(
    document: &mut voxcarve_document::Document,
    surface: Surface,
    frame: usize,
) -> voxcarve_document::Result<Mesher> {
    if let Surface::Label(_) = surface {
        let labels = document.copy_layer(Layer::Labels)?;
        return Ok(Mesher::with_numbers(labels, document.label_numbers().clone()));
    }
    document.show_frame(frame)?;
    Ok(Mesher::new(document.copy_layer(Layer::Scan)?))
}

fn mesh_error(error: MeshError) -> PyErr {
    match error {
        MeshError::Memory(_) => PyMemoryError::new_err(error.to_string()),
        MeshError::Extension(_) => value_error(error),
        _ => Error::new_err(error.to_string()),
    }
}
