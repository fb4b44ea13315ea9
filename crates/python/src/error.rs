use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::{PyErr, import_exception};
use voxcarve_document::Refusal;
use voxcarve_gl::GlError;
use voxcarve_io::{NotLabels, SeriesSummary};
use voxcarve_volume::NoThreads;

import_exception!(voxcarve._errors, Error);
import_exception!(voxcarve._errors, BackendError);
import_exception!(voxcarve._errors, ContextError);
import_exception!(voxcarve._errors, RecipeError);
import_exception!(voxcarve._errors, TextureError);

pub fn value_error(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

pub fn not_labels(cause: NotLabels) -> PyErr {
    value_error(format!("labels must round clearly, and this array does not: {cause}"))
}

pub fn no_threads(cause: NoThreads) -> PyErr {
    match cause {
        NoThreads::Memory(_) => PyMemoryError::new_err(cause.to_string()),
        NoThreads::Refused(_) => Error::new_err(cause.to_string()),
    }
}

/// The exception for a recipe that an array does not take, with what to do about it.
pub fn refused(refusal: Refusal) -> PyErr {
    let advice = match refusal {
        Refusal::ViewOnly(reason) => return value_error(reason),
        Refusal::NoLabelsToSelect => "; give them to apply_with_labels",
        Refusal::NoSuchVolume { .. } => "; give it in volumes",
        Refusal::FramesNotChosen { .. } => "; give each edit \"frames\": a number or \"all\"",
        _ => "",
    };
    RecipeError::new_err(format!("{refusal}{advice}"))
}

/// The same for a document.
pub fn document_refusal(refusal: Refusal) -> PyErr {
    match refusal {
        Refusal::NoLabelsToSelect => {
            RecipeError::new_err(format!("{refusal}; give them as labels="))
        }
        Refusal::NoSuchVolume { .. } => {
            RecipeError::new_err(format!("{refusal}; give it to set_volume"))
        }
        _ => refused(refusal),
    }
}

/// The exception for a failure of a document.
pub fn document_error(error: voxcarve_document::Error) -> PyErr {
    use voxcarve_document::Error as Cause;
    let mut cause = &error;
    while let Cause::RecipeEdit { cause: inner, .. } = cause {
        cause = inner;
    }
    match cause {
        Cause::Editor(cause) => exception_for(cause)(error.to_string()),
        Cause::File(cause) if let Some(series) = cause.several_series() => {
            let line =
                |it: &SeriesSummary| format!("\n  {}  {}: {}", it.series, it.title(), it.size());
            let list = String::from_iter(series.iter().map(line));
            Error::new_err(format!("{error}; give series=N:{list}"))
        }
        Cause::File(cause) if cause.has_uneven_slices() => {
            Error::new_err(format!("{error}; resample_slices=True spaces them evenly"))
        }
        Cause::File(cause) if let Some(misfit) = cause.misfit() => {
            let resample = misfit.can_resample().then_some("; label_fit=\"resample\" moves them");
            let by_index =
                misfit.has_scans_shape().then_some("; label_fit=\"by_index\" ignores their place");
            Error::new_err(format!("{error}{}{}", resample.unwrap_or(""), by_index.unwrap_or("")))
        }
        Cause::RecipeFile { .. } | Cause::AboutLabel(_) => RecipeError::new_err(error.to_string()),
        Cause::ViewOnly { .. } => value_error(error),
        _ => Error::new_err(error.to_string()),
    }
}

/// The exception for a failure of the editor.
pub fn raised(error: impl Into<voxcarve_edit::Error>) -> PyErr {
    let error = error.into();
    exception_for(&error)(error.to_string())
}

fn exception_for(error: &voxcarve_edit::Error) -> fn(String) -> PyErr {
    use voxcarve_edit::Error as Cause;
    match error {
        _ if error.is_out_of_memory() => PyMemoryError::new_err,
        Cause::Gl(GlError::NoCurrentContext | GlError::OtherContext | GlError::TooOld { .. }) => {
            ContextError::new_err
        }
        Cause::Gl(
            GlError::NoSuchTexture(_) | GlError::Not3d(_) | GlError::UnsupportedFormat { .. },
        )
        | Cause::TextureChanged(_)
        | Cause::NotEditable => TextureError::new_err,
        Cause::InvalidEdit(_)
        | Cause::Segment(_)
        | Cause::NoLabels
        | Cause::NoSuchVolume(_)
        | Cause::NoSuchFrame { .. } => RecipeError::new_err,
        Cause::Grid(_)
        | Cause::Volume(_)
        | Cause::VolumeMissesScan { .. }
        | Cause::OutsideVolume { .. }
        | Cause::InvalidHistogram { .. } => PyValueError::new_err,
        Cause::Cuda(_) => BackendError::new_err,
        _ => Error::new_err,
    }
}
