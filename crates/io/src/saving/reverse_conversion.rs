//! Turns a saved file's voxels back into the type and scaling of the scan that was saved, so that a
//! journal's bricks can be laid over them.

use rayon::prelude::*;
use voxcarve_volume::{Scaling, Texels, try_copy};

use super::conversion::{convert, is_scalar};
use crate::Scan;
use crate::error::{At, Cause, Result};
use crate::layout::Layout;

const VOXELS_PER_TASK: usize = 1 << 18;

impl Scan {
    /// A frame of this file, which is a save of `scan`, as the texels that it was saved from.
    pub fn frame_stored_like(&self, scan: &Scan, frame: usize) -> Result<Texels> {
        let path = self.path().unwrap_or("the save".as_ref());
        let [saved, own] = [self, scan].map(|it| it.header().layout());
        let has_same_type = saved.format.voxel_type == own.format.voxel_type;
        let has_same_size = saved.grid.dims() == own.grid.dims()
            && frame < saved.frame_count().min(own.frame_count());
        let is_convertible = [saved, own].iter().all(|it| is_scalar(it.format.voxel_type));
        if !has_same_size || !(has_same_type || is_convertible) {
            return Err(Cause::MismatchedFrame(frame)).at(path);
        }
        let bytes_in = |it: &Layout| frame * it.frame_bytes()..(frame + 1) * it.frame_bytes();
        let saved_voxels = &self.stored_voxels()[bytes_in(saved)];
        // A format with scaling stores the same numbers, though its header may round the slope.
        let was_scaled_out = saved.scaling == Scaling::IDENTITY && own.scaling != saved.scaling;
        if has_same_type && !was_scaled_out {
            return saved.format.try_to_texels(saved_voxels).at(path);
        }
        let mut voxels = try_copy(&scan.stored_voxels()[bytes_in(own)]).at(path)?;
        let saved_parts = saved_voxels.par_chunks(VOXELS_PER_TASK * saved.bytes_per_voxel());
        let parts = voxels.par_chunks_mut(VOXELS_PER_TASK * own.bytes_per_voxel());
        parts.zip(saved_parts).for_each(|(part, saved_part)| {
            take_edits(part, own, saved_part, saved);
        });
        own.format.try_to_texels(&voxels).at(path)
    }
}

/// Converts back only the voxels that differ, so that rounding moves none that was not edited.
fn take_edits(voxels: &mut [u8], own: &Layout, saved_voxels: &[u8], saved: &Layout) {
    let unedited = convert(voxels.to_vec(), own, saved);
    let edited = convert(saved_voxels.to_vec(), saved, own);
    let [own_bytes, saved_bytes] = [own, saved].map(Layout::bytes_per_voxel);
    let pairs = unedited.chunks(saved_bytes).zip(saved_voxels.chunks(saved_bytes));
    let targets = voxels.chunks_mut(own_bytes).zip(edited.chunks(own_bytes));
    for ((unedited, saved), (voxel, edited)) in pairs.zip(targets) {
        if unedited != saved {
            voxel.copy_from_slice(edited);
        }
    }
}
