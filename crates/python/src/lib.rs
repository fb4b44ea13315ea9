//! `voxcarve._native`, the private half of the Python package. `_native.pyi` gives its types.

#![expect(unsafe_code, reason = "it borrows Python's buffers and the host's GL context")]

mod array;
mod changes;
mod dlpack;
mod document;
mod editor;
mod error;
mod host_texture;
mod interruptible;
mod masks;
mod pool;
mod recipe;
mod voxels;

use pyo3::prelude::*;
use voxcarve_edit::{Backend, Options};
use voxcarve_volume::nalgebra::Matrix4;

#[pymodule]
mod _native {
    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::{
        array::{apply, apply_on_gpu, reverse_axes, round_to_labels},
        dlpack::{BorrowedArray, handover_stream},
        document::Document,
        document::editing::{
            apply_file, apply_json, cancel, commit, redo, set_volume, step_counts, undo, update,
        },
        document::labels::{
            activate_layer, label_layers, label_names, label_state, name_label, read_labels, stats,
            write_labels,
        },
        document::mesh::Mesh,
        document::opening::{
            document_of_array, document_of_gpu_array, free_gpu_memory, open, take_notes,
        },
        document::picture::Picture,
        document::reading::{copy_to_gpu, edit_path, layout, read_stored, shares_gpu},
        document::saving::{save_labels, save_scan},
        editor::Editor,
        host_texture::{Texture, sampled_texture},
        recipe::shipped_recipe,
    };
}

fn options(backend: &str) -> PyResult<Options> {
    Ok(Options::default().with_backend(backend.parse::<Backend>().map_err(error::value_error)?))
}

fn matrix(rows: &[f64; 16]) -> Matrix4<f64> {
    Matrix4::from_row_slice(rows)
}
