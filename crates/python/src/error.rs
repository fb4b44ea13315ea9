use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::{PyErr, import_exception};
use voxcarve_gl::GlError;

import_exception!(voxcarve._errors, Error);
import_exception!(voxcarve._errors, BackendError);
import_exception!(voxcarve._errors, ContextError);
import_exception!(voxcarve._errors, RecipeError);
import_exception!(voxcarve._errors, TextureError);

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The exception for a failure of the editor.
pub fn raised(error: impl Into<voxcarve_edit::Error>) -> PyErr {
    use voxcarve_edit::Error as Cause;
    let error = error.into();
    let exception: fn(String) -> PyErr = match &error {
        _ if error.is_out_of_memory() => PyMemoryError::new_err,
        Cause::Gl(GlError::NoCurrentContext | GlError::OtherContext | GlError::TooOld { .. }) => {
            ContextError::new_err
        }
        Cause::Gl(
            GlError::NoSuchTexture(_) | GlError::Not3d(_) | GlError::UnsupportedFormat { .. },
        )
        | Cause::TextureChanged(_)
        | Cause::NotEditable => TextureError::new_err,
        Cause::InvalidEdit(_) | Cause::Segment(_) | Cause::NoLabels | Cause::NoSuchFrame { .. } => {
            RecipeError::new_err
        }
        Cause::Grid(_)
        | Cause::Volume(_)
        | Cause::OutsideVolume { .. }
        | Cause::InvalidHistogram { .. } => PyValueError::new_err,
        Cause::Cuda(_) => BackendError::new_err,
        _ => Error::new_err,
    };
    exception(error.to_string())
}
