//! An editor on a host's texture.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use voxcarve_document::RecipeTarget;
use voxcarve_edit::{Attachment, Layer};
use voxcarve_gl::{HostContext, Texture3d, VolumeTexture, glow};
use voxcarve_stats::stats_rows;
use voxcarve_volume::{Scaling, Volume, VoxelBox, VoxelType, start_threads, try_copy};

use crate::changes::{Triple, Written, written};
use crate::dlpack::BorrowedArray;
use crate::error::{Error, RecipeError, no_threads, raised, value_error};
use crate::host_texture;
use crate::interruptible::apply_watching;
use crate::masks::{Masks, set_masks};
use crate::pool::lock;
use crate::recipe::{parse_edit, parse_recipe};
use crate::voxels::{PlacedArray, byte_array, bytes_of};

/// Fields drop in order: the editor goes before the texture that it is attached to.
struct Attached {
    editor: voxcarve_edit::Editor,
    scan_texture: glow::Texture,
    /// The texture of the labels, unless that is the host's.
    own_labels: Option<VolumeTexture>,
}

// SAFETY: the editor is tied to its GL context and not to a thread. It is used and dropped only
// where that context is current, which is one thread at a time, and it shares nothing with others.
unsafe impl Send for Attached {}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Editor {
    context: HostContext,
    attached: Mutex<Option<Attached>>,
}

impl Editor {
    fn lock(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, Option<Attached>>> {
        lock(py, &self.attached)
    }

    /// Works without the GIL, once it is known that the context is current.
    fn with_attached<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Attached) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let mut attached = self.lock(py)?;
        let attached = attached.as_mut().ok_or_else(|| Error::new_err("the editor is closed"))?;
        self.context.check_current().map_err(raised)?;
        py.detach(|| work(attached))
    }

    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut voxcarve_edit::Editor) -> Result<T, voxcarve_edit::Error> + Send,
    ) -> PyResult<T> {
        self.with_attached(py, |attached| work(&mut attached.editor).map_err(raised))
    }

    fn let_go_of(&self, attached: Option<Attached>) {
        if self.context.check_current().is_err() {
            // In another context, its GL names are someone else's objects.
            std::mem::forget(attached);
        }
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
            let attached = Attached { editor, scan_texture: texture, own_labels: None };
            Ok(Self { context, attached: Mutex::new(Some(attached)) })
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

    fn affine(&self, py: Python<'_>) -> PyResult<[[f64; 4]; 4]> {
        self.with(py, |editor| Ok(editor.grid().world_from_voxel().transpose().into()))
    }

    fn dtype(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.with(py, |editor| Ok(VoxelType::holding(editor.encoding()).name()))
    }

    fn apply(&self, py: Python<'_>, edit: &str) -> PyResult<Written> {
        let edit = parse_edit(edit)?;
        self.with_attached(py, |attached| apply_watching(&mut attached.editor, edit).map(written))
    }

    fn shares_gpu(&self, py: Python<'_>, array: &BorrowedArray) -> PyResult<bool> {
        self.with(py, |editor| Ok(array.is_on(editor.gpu())))
    }

    fn set_masks(&self, py: Python<'_>, mut masks: Masks) -> PyResult<()> {
        self.with_attached(py, |attached| set_masks(&mut attached.editor, &mut masks))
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
        is_labels: bool,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let layer = if is_labels { Layer::Labels } else { Layer::Scan };
        let texels = self.with(py, |editor| editor.read_box(layer, &VoxelBox { min, end }))?;
        byte_array(py, texels.as_bytes())
    }

    /// Whether there are labels, whether a transaction is open, and the steps to undo and to redo.
    fn state(&self, py: Python<'_>) -> PyResult<(bool, bool, usize, usize)> {
        self.with(py, |editor| {
            let done = editor.steps_done();
            Ok((editor.has_labels(), editor.in_transaction(), done, editor.history().len() - done))
        })
    }

    /// Makes a texture of these 16-bit labels, and returns its name.
    fn add_labels(&self, py: Python<'_>, mut labels: PyBuffer<u8>) -> PyResult<u32> {
        let labels: &[u16] =
            bytemuck::try_cast_slice(bytes_of(&mut labels)?).map_err(value_error)?;
        self.with_attached(py, |Attached { editor, own_labels, .. }| {
            let labels = try_copy(labels).map_err(raised)?;
            let labels = Volume::from_labels(*editor.grid(), labels).map_err(raised)?;
            let texture = VolumeTexture::from_labels(self.context.gl(), &labels).map_err(raised)?;
            let texels = &mut Some(labels.into_texels());
            editor.attach_labels_holding(texture.name(), texels).map_err(raised)?;
            Ok(own_labels.insert(texture).name())
        })
    }

    fn attach_labels(&self, py: Python<'_>, texture: u32) -> PyResult<()> {
        self.with(py, |editor| editor.attach_labels(texture))
    }

    /// The rows of `voxcarve stats --json`.
    fn label_stats(&self, py: Python<'_>) -> PyResult<String> {
        let stats = self.with(py, |editor| editor.label_stats())?;
        serde_json::to_string(&stats_rows(&stats, u32::from, |_| None)).map_err(value_error)
    }

    fn suspend(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |editor| editor.suspend())
    }

    fn resume(&self, py: Python<'_>, texture: u32) -> PyResult<()> {
        self.with_attached(py, |attached| {
            let handle = Texture3d::inspect(self.context.gl(), texture).map_err(raised)?.handle();
            attached.editor.resume(texture).map_err(raised)?;
            attached.scan_texture = handle;
            Ok(())
        })
    }

    fn mark_texture(&self, py: Python<'_>) -> PyResult<()> {
        self.with_attached(py, |attached| {
            host_texture::mark(self.context.gl(), attached.scan_texture);
            Ok(())
        })
    }

    fn is_texture_marked(&self, py: Python<'_>) -> bool {
        let is_marked =
            |it: &mut Attached| Ok(host_texture::is_marked(self.context.gl(), it.scan_texture));
        self.with_attached(py, is_marked).unwrap_or(false)
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        if self.lock(py)?.is_some() {
            self.context.check_current().map_err(raised)?;
        }
        self.abandon(py)
    }

    /// Closes even if the context is not current, or is gone.
    fn abandon(&self, py: Python<'_>) -> PyResult<()> {
        self.let_go_of(self.lock(py)?.take());
        Ok(())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let attached = self.attached.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        self.let_go_of(attached);
    }
}
