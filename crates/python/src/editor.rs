//! An editor on a host's texture.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_document::RecipeTarget;
use voxcarve_edit::{Attachment, Changes, Layer};
use voxcarve_gl::{HostContext, Texture3d, glow};
use voxcarve_volume::{Scaling, VoxelBox, VoxelType, start_threads};

use crate::error::{Error, RecipeError, no_threads, raised};
use crate::host_texture;
use crate::recipe::{parse_edit, parse_recipe};
use crate::voxels::PlacedArray;

type Triple = (usize, usize, usize);

/// The corners of what was written, and the number of voxels that the step has changed.
type Written = (Option<(Triple, Triple)>, u64);

struct Attached(voxcarve_edit::Editor);

// SAFETY: the editor is tied to its GL context and not to a thread. It is used and dropped only
// where that context is current, which is one thread at a time, and it shares nothing with others.
unsafe impl Send for Attached {}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Editor {
    context: HostContext,
    texture: glow::Texture,
    attached: Mutex<Option<Attached>>,
}

impl Editor {
    fn lock(&self) -> MutexGuard<'_, Option<Attached>> {
        self.attached.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works on the editor without the GIL, once it is known that its context is current.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut voxcarve_edit::Editor) -> Result<T, voxcarve_edit::Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let mut attached = self.lock();
            let Attached(editor) =
                attached.as_mut().ok_or_else(|| Error::new_err("the editor is closed"))?;
            self.context.check_current().map_err(raised)?;
            work(editor).map_err(raised)
        })
    }
}

#[pymethods]
impl Editor {
    #[new]
    fn new(
        py: Python<'_>,
        texture: u32,
        affine: [f64; 16],
        slope: f64,
        intercept: f64,
        backend: &str,
    ) -> PyResult<Self> {
        let attachment = Attachment::new(texture, crate::matrix(&affine))
            .with_scaling(Scaling { slope, intercept });
        let options = crate::options(backend)?;
        py.detach(|| {
            start_threads().map_err(no_threads)?;
            let context = HostContext::current().map_err(raised)?;
            let texture = Texture3d::inspect(context.gl(), texture).map_err(raised)?.handle();
            let editor =
                voxcarve_edit::Editor::attach(context.gl(), attachment, options).map_err(raised)?;
            Ok(Self { context, texture, attached: Mutex::new(Some(Attached(editor))) })
        })
    }

    fn path(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |editor| Ok(editor.path().to_string()))
    }

    fn path_reason(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |editor| Ok(editor.path_reason().to_owned()))
    }

    fn shape(&self, py: Python<'_>) -> PyResult<Triple> {
        self.with(py, |editor| Ok(editor.grid().dims().into()))
    }

    fn dtype(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.with(py, |editor| Ok(VoxelType::holding(editor.encoding()).name()))
    }

    fn apply(&self, py: Python<'_>, edit: &str) -> PyResult<Written> {
        let edit = parse_edit(edit)?;
        self.with(py, |editor| editor.apply(&edit).map(written))
    }

    fn check_recipe(&self, py: Python<'_>, recipe: &str) -> PyResult<()> {
        let recipe = parse_recipe(recipe)?;
        let checked =
            self.with(py, |editor| Ok(RecipeTarget::of_editor(editor).check(&recipe, None)));
        checked?.map_err(|refusal| RecipeError::new_err(refusal.to_string()))
    }

    fn set_volume(&self, py: Python<'_>, name: &str, mut array: PlacedArray) -> PyResult<()> {
        let voxels = array.voxels()?;
        self.with(py, |editor| editor.set_volume(name, voxels.into_volume()?))
    }

    fn remove_volume(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.with(py, |editor| {
            editor.remove_volume(name);
            Ok(())
        })
    }

    fn begin(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |editor| editor.begin())
    }

    fn update(&self, py: Python<'_>, edit: &str) -> PyResult<Written> {
        let edit = parse_edit(edit)?;
        self.with(py, |editor| editor.update(&edit).map(written))
    }

    fn commit(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |editor| editor.commit().map(drop))
    }

    fn cancel(&self, py: Python<'_>) -> PyResult<Written> {
        self.with(py, |editor| editor.cancel().map(written))
    }

    fn undo(&self, py: Python<'_>) -> PyResult<Written> {
        self.with(py, |editor| editor.undo().map(written))
    }

    fn redo(&self, py: Python<'_>) -> PyResult<Written> {
        self.with(py, |editor| editor.redo().map(written))
    }

    fn reload(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |editor| editor.reload())
    }

    fn value_range(&self, py: Python<'_>) -> PyResult<Option<(f64, f64)>> {
        self.with(py, |editor| Ok(editor.value_range()?.map(Into::into)))
    }

    fn histogram(&self, py: Python<'_>, bins: usize, range: [f64; 2]) -> PyResult<Vec<u64>> {
        self.with(py, |editor| Ok(editor.histogram(range, bins)?.counts))
    }

    fn read_box<'py>(
        &self,
        py: Python<'py>,
        min: [usize; 3],
        end: [usize; 3],
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let texels =
            self.with(py, |editor| editor.read_box(Layer::Scan, &VoxelBox { min, end }))?;
        // Unlike `new`, this raises `MemoryError` and does not panic.
        PyByteArray::new_with(py, texels.as_bytes().len(), |bytes| {
            bytes.copy_from_slice(texels.as_bytes());
            Ok(())
        })
    }

    fn mark_texture(&self) -> PyResult<()> {
        self.context.check_current().map_err(raised)?;
        host_texture::mark(self.context.gl(), self.texture);
        Ok(())
    }

    fn is_texture_marked(&self) -> bool {
        let is_usable = self.lock().is_some() && self.context.check_current().is_ok();
        is_usable && host_texture::is_marked(self.context.gl(), self.texture)
    }

    fn close(&self) -> PyResult<()> {
        if self.lock().is_some() {
            self.context.check_current().map_err(raised)?;
            self.abandon();
        }
        Ok(())
    }

    /// Closes even if the context is not current, or is gone.
    fn abandon(&self) {
        let attached = self.lock().take();
        if self.context.check_current().is_err() {
            // In another context, its GL names are someone else's objects.
            std::mem::forget(attached);
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.abandon();
    }
}

fn written(changes: Changes) -> Written {
    let bounds = changes.scan.bounds;
    ((!bounds.is_empty()).then(|| (bounds.min.into(), bounds.end.into())), changes.changed)
}
