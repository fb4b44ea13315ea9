//! `voxcarve._native`, the private half of the Python package. `_native.pyi` gives its types.

#![expect(unsafe_code, reason = "it borrows Python's buffers and the host's GL context")]

mod array;
mod document;
mod editor;
mod error;
mod host_texture;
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
        array::{apply, round_to_labels},
        document::Document,
        editor::Editor,
        host_texture::sampled_texture,
    };
}

fn options(backend: &str) -> PyResult<Options> {
    Ok(Options::default().with_backend(backend.parse::<Backend>().map_err(error::value_error)?))
}

fn matrix(rows: &[f64; 16]) -> Matrix4<f64> {
    Matrix4::from_row_slice(rows)
}
