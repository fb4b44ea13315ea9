//! The calls that read voxels, and the checks on a caller's arrays.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use voxcarve_edit::{Error, Layer};
use voxcarve_volume::{Encoding, Grid, Texels, Volume, VoxelBox};

use crate::editor::with_editor;
use crate::status::{Result, invalid};
use crate::types::{self, required};
use crate::{Bounds, Editor, Placement, Status};

pub(crate) fn checked_box(
    editor: &voxcarve_edit::Editor,
    bounds: Option<&Bounds>,
) -> Result<VoxelBox> {
    let &Bounds { min, end } = required(bounds, "bounds")?;
    let dims = editor.grid().dims();
    let bounds = VoxelBox { min, end };
    if (0..3).any(|axis| min[axis] > end[axis] || end[axis] > dims[axis]) {
        return Err(Error::OutsideVolume { bounds, dims }.into());
    }
    Ok(bounds)
}

pub(crate) fn encoding_of(editor: &voxcarve_edit::Editor, layer: Layer) -> Encoding {
    if layer == Layer::Labels { Encoding::U16 } else { editor.encoding() }
}

fn check_array(
    voxels: *const c_void,
    bytes: usize,
    encoding: Encoding,
    bounds: &VoxelBox,
) -> Result<()> {
    let needed = bounds.voxel_count() * encoding.texel_bytes();
    if bytes != needed {
        return Err(invalid(format!("the voxels take {needed} bytes, not {bytes}")));
    }
    // An empty C++ vector gives NULL for its data, and nothing is read from it.
    if voxels.is_null() && bytes > 0 {
        return Err(invalid("voxels is NULL"));
    }
    Ok(())
}

/// # Safety
/// `voxels` is NULL or holds `bytes` bytes.
pub(crate) unsafe fn copied_texels(
    voxels: *const c_void,
    bytes: usize,
    encoding: Encoding,
    bounds: &VoxelBox,
) -> Result<Texels> {
    check_array(voxels, bytes, encoding, bounds)?;
    let mut texels = Texels::try_zeroed(encoding, bounds.voxel_count())?;
    // SAFETY: the caller promises that `voxels` holds `bytes` bytes, which is the texels' size.
    unsafe { texels.as_bytes_mut().as_mut_ptr().copy_from_nonoverlapping(voxels.cast(), bytes) };
    Ok(texels)
}

/// # Safety
/// `voxels` is NULL or holds `bytes` bytes, and `dims` is NULL or points to three sizes.
pub(crate) unsafe fn copied_volume(
    voxels: *const c_void,
    bytes: usize,
    dims: *const usize,
    voxel_type: u32,
    placement: Option<&Placement>,
) -> Result<Volume> {
    let placement = required(placement, "placement")?;
    let encoding = types::encoding(voxel_type)?;
    // SAFETY: the caller's promise.
    let dims = *required(unsafe { dims.cast::<[usize; 3]>().as_ref() }, "dims")?;
    let grid = Grid::new(dims, placement.matrix())?;
    // SAFETY: the caller's promise.
    let texels = unsafe { copied_texels(voxels, bytes, encoding, &grid.bounds()) }?;
    Ok(Volume::new(grid, encoding, placement.scaling(), texels)?)
}

/// Copies the stored values in a box of a VoxcarveLayer to `voxels`, which has just that many `bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_read_box(
    editor: Option<&mut Editor>,
    layer: u32,
    bounds: Option<&Bounds>,
    voxels: *mut c_void,
    bytes: usize,
) -> Status {
    with_editor(editor, |editor| {
        let layer = types::layer(layer)?;
        let bounds = checked_box(editor, bounds)?;
        check_array(voxels, bytes, encoding_of(editor, layer), &bounds)?;
        let texels = editor.read_box(layer, &bounds)?;
        // SAFETY: the caller promises that `voxels` holds `bytes` bytes, which is the texels' size.
        unsafe { texels.as_bytes()[..bytes].as_ptr().copy_to_nonoverlapping(voxels.cast(), bytes) };
        Ok(())
    })
}

/// Gives the scan's least and greatest finite value. Both are NaN if no voxel is finite.
#[unsafe(no_mangle)]
pub extern "C" fn voxcarve_value_range(
    editor: Option<&mut Editor>,
    least: Option<&mut MaybeUninit<f64>>,
    greatest: Option<&mut MaybeUninit<f64>>,
) -> Status {
    with_editor(editor, |editor| {
        let least = required(least, "least")?;
        let greatest = required(greatest, "greatest")?;
        let range = editor.value_range()?.unwrap_or([f64::NAN; 2]);
        least.write(range[0]);
        greatest.write(range[1]);
        Ok(())
    })
}

/// Counts the scan's values from `least` to `greatest` in up to 4096 equal `bins`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn voxcarve_histogram(
    editor: Option<&mut Editor>,
    least: f64,
    greatest: f64,
    counts: *mut u64,
    bins: usize,
) -> Status {
    with_editor(editor, |editor| {
        let counts = required(std::ptr::NonNull::new(counts), "counts")?;
        let histogram = editor.histogram([least, greatest], bins)?;
        // SAFETY: the caller promises that there is a count for each bin.
        unsafe { histogram.counts[..bins].as_ptr().copy_to_nonoverlapping(counts.as_ptr(), bins) };
        Ok(())
    })
}
