//! Making, describing and destroying an editor.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;

use voxcarve_edit::{Attachment, HistoryBudget};
use voxcarve_gl::HostContext;
use voxcarve_volume::try_zeros;

use crate::status::{Result, guarded, start_threads};
use crate::types::{options_for_backend, required, text, voxel_type_of};
use crate::voxels::copied_volume;
use crate::{Placement, Status, VoxelType};

/// An editor of one volume.
pub struct Editor {
    editor: voxcarve_edit::Editor,
    context: Option<HostContext>,
    path: CString,
}

impl Editor {
    fn boxed(editor: voxcarve_edit::Editor, context: Option<HostContext>) -> *mut Self {
        let path = CString::new(format!("{} ({})", editor.path(), editor.path_reason()));
        Box::into_raw(Box::new(Self { editor, context, path: path.unwrap_or_default() }))
    }

    fn check_context(&self) -> Result<()> {
        Ok(self.context.as_ref().map_or(Ok(()), HostContext::check_current)?)
    }
}

/// Runs the body of an exported function on its editor.
pub(crate) fn with_editor(
    handle: Option<&mut Editor>,
    body: impl FnOnce(&mut voxcarve_edit::Editor) -> Result<()>,
) -> Status {
    guarded(|| {
        let handle = required(handle, "editor")?;
        handle.check_context()?;
        body(&mut handle.editor)
    })
}

/// Starts CUDA on a thread, so that making an editor later takes less time. It is optional.
/// Call it on the main thread: on Linux the calling thread waits for the start before it ends or
/// exits the process.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_warm_up() -> Status {
    guarded(|| {
        voxcarve_edit::warm_up();
        Ok(())
    })
}

/// Makes an editor for a GL_TEXTURE_3D of the current EGL, GLX or WGL context. Its size and format
/// are read from GL. The texture stays the caller's: destroy the editor before resizing or deleting
/// it. `backend` is a VoxcarveBackend. `*editor` is NULL after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_attach(
    texture: u32,
    placement: Option<&Placement>,
    backend: u32,
    editor: Option<&mut MaybeUninit<*mut Editor>>,
) -> Status {
    guarded(|| {
        let handle = required(editor, "editor")?.write(std::ptr::null_mut());
        let placement = required(placement, "placement")?;
        let options = options_for_backend(backend)?;
        let attachment =
            Attachment::new(texture, placement.matrix()).with_scaling(placement.scaling());
        start_threads()?;
        let context = HostContext::current()?;
        *handle = Editor::boxed(
            voxcarve_edit::Editor::attach(context.gl(), attachment, options)?,
            Some(context),
        );
        Ok(())
    })
}

/// Makes an editor, which needs no GL, for a copy of an array. `dims` holds three sizes, `voxel_type`
/// is a VoxcarveVoxelType, and `backend` a VoxcarveBackend. `*editor` is NULL after a failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_from_array(
    voxels: *const c_void,
    bytes: usize,
    dims: *const usize,
    voxel_type: u32,
    placement: Option<&Placement>,
    backend: u32,
    editor: Option<&mut MaybeUninit<*mut Editor>>,
) -> Status {
    guarded(|| {
        let handle = required(editor, "editor")?.write(std::ptr::null_mut());
        // SAFETY: the caller's promise.
        let volume = unsafe { copied_volume(voxels, bytes, dims, voxel_type, placement) }?;
        start_threads()?;
        *handle = Editor::boxed(
            voxcarve_edit::Editor::from_volume(volume, options_for_backend(backend)?)?,
            None,
        );
        Ok(())
    })
}

/// Frees an editor, or does nothing with NULL. A texture keeps its edits. If the texture's context
/// is not current this fails, and the editor lives on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_destroy(editor: *mut Editor) -> Status {
    guarded(|| {
        // SAFETY: the caller promises that this library made the editor.
        if let Some(handle) = unsafe { editor.as_ref() } {
            handle.check_context()?;
            // SAFETY: as above, and the caller gives it up.
            drop(unsafe { Box::from_raw(editor) });
        }
        Ok(())
    })
}

/// Where edits run and why, in words. It is valid as long as the editor, and empty for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_path(editor: Option<&Editor>) -> *const c_char {
    editor.map_or(c"".as_ptr(), |editor| editor.path.as_ptr())
}

/// Gives the scan's three sizes and its voxel type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_describe(
    editor: Option<&mut Editor>,
    dims: *mut usize,
    voxel_type: Option<&mut MaybeUninit<VoxelType>>,
) -> Status {
    with_editor(editor, |editor| {
        // SAFETY: the caller promises that `dims` is NULL or points to three sizes.
        let dims = required(unsafe { dims.cast::<MaybeUninit<[usize; 3]>>().as_mut() }, "dims")?;
        let voxel_type = required(voxel_type, "voxel_type")?;
        voxel_type
            .write(voxel_type_of(editor.encoding()).ok_or(voxcarve_edit::Error::NotEditable)?);
        dims.write(editor.grid().dims());
        Ok(())
    })
}

/// Gives an attached editor a label layer: a GL_R16UI texture of the scan's size.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_attach_labels(editor: Option<&mut Editor>, texture: u32) -> Status {
    with_editor(editor, |editor| Ok(editor.attach_labels(texture)?))
}

/// Gives an array's editor a label layer of zeros, which voxcarve_write_box can fill.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_add_labels(editor: Option<&mut Editor>) -> Status {
    with_editor(editor, |editor| Ok(editor.set_labels(try_zeros(editor.grid().voxel_count())?)?))
}

/// Gives the editor a copy of the array that `{"volume": {"name": ...}}` means in edits, in place of
/// any of that name. It may be on any grid that overlaps the scan, and is described as for
/// voxcarve_from_array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_set_volume(
    editor: Option<&mut Editor>,
    name: *const c_char,
    voxels: *const c_void,
    bytes: usize,
    dims: *const usize,
    voxel_type: u32,
    placement: Option<&Placement>,
) -> Status {
    with_editor(editor, |editor| {
        // SAFETY: the caller's promise.
        let name = unsafe { text(name, "name") }?;
        // SAFETY: the caller's promise.
        let volume = unsafe { copied_volume(voxels, bytes, dims, voxel_type, placement) }?;
        Ok(editor.set_volume(name, volume)?)
    })
}

/// Frees the volume of this name, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_remove_volume(
    editor: Option<&mut Editor>,
    name: *const c_char,
) -> Status {
    with_editor(editor, |editor| {
        // SAFETY: the caller's promise.
        editor.remove_volume(unsafe { text(name, "name") }?);
        Ok(())
    })
}

/// Tells the editor that the caller has written the texture itself. This clears the history.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_reload(editor: Option<&mut Editor>) -> Status {
    with_editor(editor, |editor| Ok(editor.reload()?))
}

/// Limits the memory of recent undo steps, where edits run, and of older ones, compressed on the host.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_set_history_budget(
    editor: Option<&mut Editor>,
    device_bytes: u64,
    host_bytes: u64,
) -> Status {
    with_editor(editor, |editor| {
        Ok(editor.set_history_budget(HistoryBudget { device_bytes, host_bytes })?)
    })
}
