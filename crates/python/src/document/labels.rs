//! A document's labels: their voxels, names, layers and statistics.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_document::{LabelNames, label_values};
use voxcarve_edit::{LabelStats, Layer};
use voxcarve_io::round_to_numbered_labels;
use voxcarve_stats::{StatsRow, label_stats, stats_rows};
use voxcarve_volume::{Scaling, VoxelBox, try_collect, try_zeros};

use super::Document;
use super::editing::unreported;
use crate::changes::Written;
use crate::error::{document_error, not_labels, raised, value_error};
use crate::voxels::{byte_array, bytes_of, voxel_format};

/// Whether there are labels, and whether each one's code is its number.
#[pyfunction]
pub fn label_state(py: Python<'_>, document: &Document) -> PyResult<(bool, bool)> {
    let mut document = document.lock(py)?;
    Ok((document.get().has_labels(), document.get().label_numbers().is_identity()))
}

/// The numbers in a box of the active layer, as uint32.
#[pyfunction]
pub fn read_labels<'py>(
    py: Python<'py>,
    document: &Document,
    min: [usize; 3],
    end: [usize; 3],
) -> PyResult<Bound<'py, PyByteArray>> {
    let labels = document.with(py, |document| {
        let codes = document.read_labels(&VoxelBox { min, end }).map_err(document_error)?;
        let codes: &[u16] = bytemuck::cast_slice(codes.as_bytes());
        let numbers = document.label_numbers();
        try_collect(codes.iter().map(|&code| numbers.number(code))).map_err(raised)
    })?;
    byte_array(py, bytemuck::cast_slice(&labels))
}

/// Replaces the active layer by the labels that `values` round to.
#[pyfunction]
pub fn write_labels(
    py: Python<'_>,
    document: &Document,
    mut values: PyBuffer<u8>,
    dtype: &str,
    is_step: bool,
) -> PyResult<Written> {
    let format = voxel_format(dtype, cfg!(target_endian = "big"))?;
    let values = bytes_of(&mut values)?;
    document.with(py, |document| {
        let mut codes = try_zeros(document.grid().voxel_count()).map_err(raised)?;
        let numbers = round_to_numbered_labels(format, Scaling::IDENTITY, values, &mut codes);
        document.take_changes();
        let changed = document.write_labels(codes, &numbers.map_err(not_labels)?, is_step);
        Ok(unreported(document, changed.map_err(document_error)?))
    })
}

/// The names that a file or the user gave to labels of the active layer.
#[pyfunction]
pub fn label_names(py: Python<'_>, document: &Document) -> PyResult<Vec<(u32, String)>> {
    let mut document = document.lock(py)?;
    let names = document.get().label_names();
    let named =
        names.listed().filter_map(|(it, _)| Some((names.number(it), names.given_name(it)?)));
    Ok(named.collect())
}

#[pyfunction]
pub fn name_label(py: Python<'_>, document: &Document, number: u32, name: String) -> PyResult<()> {
    document.with(py, |document| {
        let code = document.code_for(number).map_err(document_error)?;
        let mut style = document.label_names().style(code);
        style.name = name;
        document.restyle_label(code, style).map_err(document_error)?;
        document.end_restyling();
        Ok(())
    })
}

/// How many layers there are, and which is the active one.
#[pyfunction]
pub fn label_layers(py: Python<'_>, document: &Document) -> PyResult<(usize, usize)> {
    let mut document = document.lock(py)?;
    let layers = document.get().label_layers();
    Ok((layers.len(), layers.iter().position(|layer| layer.is_active).unwrap_or(0)))
}

#[pyfunction]
pub fn activate_layer(py: Python<'_>, document: &Document, index: i64) -> PyResult<()> {
    document.with(py, |document| {
        let ids = Vec::from_iter(document.label_layers().iter().map(|layer| layer.id));
        let Some(&id) = usize::try_from(index).ok().and_then(|index| ids.get(index)) else {
            let count = ids.len();
            return Err(value_error(format!(
                "there is no layer {index}; there are {count}, from 0"
            )));
        };
        document.activate_label_layer(id).map_err(document_error)
    })
}

/// The rows of `voxcarve stats --json`.
#[pyfunction]
pub fn stats(py: Python<'_>, document: &Document, frame: usize) -> PyResult<String> {
    document.with(py, |document| {
        document.show_frame(frame).map_err(document_error)?;
        let active = document.label_stats().map_err(document_error)?;
        let has_layers = document.label_layers().len() > 1;
        let scan = has_layers.then(|| document.copy_layer(Layer::Scan));
        let scan = scan.transpose().map_err(document_error)?;
        let mut rows = Vec::new();
        for (index, layer) in document.label_layers().iter().enumerate() {
            let stats = match layer.voxels.zip(scan.as_ref()) {
                Some((labels, scan)) => &label_stats(scan, label_values(labels)).map_err(raised)?,
                None => &active,
            };
            let in_layer = |row| StatsRow { layer: has_layers.then_some(index), ..row };
            rows.extend(rows_of(stats, layer.names).into_iter().map(in_layer));
        }
        serde_json::to_string(&rows).map_err(value_error)
    })
}

fn rows_of(stats: &[LabelStats], names: &LabelNames) -> Vec<StatsRow> {
    stats_rows(stats, |code| names.number(code), |number| names.given_name(names.code(number)?))
}
