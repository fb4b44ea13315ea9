//! Boolean arrays that edits use as regions.

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use voxcarve_edit::{Editor, GivenMask};

use crate::dlpack::BorrowedArray;
use crate::error::raised;
use crate::voxels::bytes_of;

/// As `NativeMask` in `_json.py`.
#[derive(FromPyObject)]
pub enum Mask {
    Gpu(Py<BorrowedArray>),
    /// With x fastest.
    Host(PyBuffer<u8>),
}

/// Each with the name that the edits call it by.
pub type Masks = Vec<(String, Mask)>;

/// Gives an editor these masks in place of its earlier ones.
pub fn set_masks(editor: &mut Editor, masks: &mut Masks) -> PyResult<()> {
    let mut given = Vec::new();
    for (name, mask) in masks {
        let mask = match mask {
            Mask::Host(buffer) => GivenMask::Host(bytes_of(buffer)?),
            Mask::Gpu(array) => {
                GivenMask::Gpu(array.get().checked(editor.gpu(), editor.grid().dims(), 1)?)
            }
        };
        given.push((name.as_str(), mask));
    }
    // SAFETY: each array's GPU and size were checked, and it is borrowed until this returns.
    unsafe { editor.set_masks(&given) }.map_err(raised)
}

/// The same for a document, whose editor need not start if there is no mask.
pub fn set_document_masks(
    document: &mut voxcarve_document::Document,
    masks: &mut Masks,
) -> PyResult<()> {
    if masks.is_empty() && document.started_editor().is_none() {
        return Ok(());
    }
    set_masks(document.editor_of_scan().map_err(crate::error::document_error)?, masks)
}
