//! Launches the kernels that make masks.

use voxcarve_kernels::{MASK, READ, VOLUME_MASK};
use voxcarve_volume::{Progress, VoxelBox};

use super::arguments::{BoxLimits, PassArgument};
use super::launcher::{TILE, Threads};
use super::{Cuda, islands};
use crate::backend::{Combination, Joins, Keep, Mask, MaskShape, MaskingVolume, Masks, Pass};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, StoredRange};

/// The most chords of all words in one launch, so that a weak GPU's watchdog does not end it.
const CHORDS_PER_LAUNCH: usize = 1 << 30;

fn warp_per_row(shape: MaskShape) -> Threads {
    let [_, ny, nz] = shape.dims();
    Threads::covering([ny.div_ceil(8) * 32, nz * 8, 1], TILE)
}

impl Masks for Cuda {
    fn select(&mut self, pass: &Pass) -> Result<Mask> {
        let (argument, _uploaded) =
            PassArgument::new(&self.gpu, &self.scan, self.layers.arguments()?, pass)?;
        let mask = self.gpu.zeroed::<u32>(self.shape.words())?;
        // SAFETY: the jobs' slots are in live pages, and the mask covers the volume.
        unsafe {
            self.gpu.launch(
                READ,
                "select",
                Threads::blocks(pass.jobs.len()),
                &[&argument, &mask.address()],
            )
        }?;
        Ok(Mask::Gpu(mask))
    }

    fn select_in_volume(
        &mut self,
        volume: &mut MaskingVolume,
        range: &StoredRange,
    ) -> Result<Mask> {
        let shape = self.shape;
        let out = self.gpu.buffer::<u32>(shape.words())?;
        let uploaded = match volume.on_gpu.take() {
            Some(uploaded) => uploaded,
            None => self.gpu.upload(volume.voxels.texels().as_bytes())?,
        };
        let texels = volume.on_gpu.insert(uploaded).address();
        let encoding = volume.voxels.encoding();
        let texel_bytes = encoding.texel_bytes() as u32;
        let order_flip = encoding.order_flip();
        // SAFETY: the map is from the mask's grid to that of the texels.
        unsafe {
            self.gpu.launch(
                VOLUME_MASK,
                "select_in_volume",
                warp_per_row(shape),
                &[&shape, &volume.map, &texels, &texel_bytes, &order_flip, range, &out.address()],
            )
        }?;
        Ok(Mask::Gpu(out))
    }

    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask) -> Result<Mask> {
        let shape = self.shape;
        let out = self.gpu.buffer::<u32>(self.shape.words())?;
        // SAFETY: all three masks have this shape.
        unsafe {
            self.gpu.launch(
                MASK,
                "combine",
                Threads::per_word(shape),
                &[&shape, &(how as u32), &a.address(), &b.address(), &out.address()],
            )
        }?;
        Ok(Mask::Gpu(out))
    }

    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>> {
        let shape = self.shape;
        let limits = self.gpu.zeroed::<BoxLimits>(1)?;
        // SAFETY: the mask has this shape, and the kernel raises the limits of one box.
        unsafe {
            self.gpu.launch(
                MASK,
                "mask_bounds",
                Threads::per_word(shape),
                &[&shape, &mask.address(), &limits.address()],
            )
        }?;
        let bounds = limits.to_vec::<BoxLimits>()?[0].bounds();
        Ok((!bounds.is_empty()).then_some(bounds))
    }

    fn lasso(&mut self, plan: &LassoPlan, _: &Progress) -> Result<Mask> {
        let shape = self.shape;
        let out = self.gpu.buffer::<u32>(self.shape.words())?;
        let arrays = [bytemuck::cast_slice(&plan.band_starts), bytemuck::cast_slice(&plan.edges)];
        let (_uploaded, [band_starts, edges]) = self.gpu.upload_together(arrays)?;
        let threads = warp_per_row(shape);
        // SAFETY: the plan's bands index its edges, and the mask has this shape.
        unsafe {
            self.gpu.launch(
                MASK,
                "lasso",
                threads,
                &[&shape, &plan.lasso, &band_starts, &edges, &out.address()],
            )
        }?;
        Ok(Mask::Gpu(out))
    }

    fn grow(&mut self, mask: &Mask, ball: &Ball, _: &Progress) -> Result<Mask> {
        let shape = self.shape;
        let far = ball.far as u32;
        let reach_y = ball.reach_y as u32;
        let steps = self.gpu.buffer::<u16>(shape.words() * 32)?;
        let widths = self.gpu.upload(&ball.widths)?;
        let out = self.gpu.zeroed::<u32>(shape.words())?;
        let [nx, ny, _] = shape.dims();
        // SAFETY: there is a step count for each bit of the mask, and none is above `far`.
        unsafe {
            let per_column = Threads::covering([nx, ny, 1], TILE);
            self.gpu.launch(
                MASK,
                "steps_along_z",
                per_column,
                &[&shape, &far, &mask.address(), &steps.address()],
            )?;
            let per_voxel = Threads::covering(shape.dims(), TILE);
            self.gpu.launch(
                MASK,
                "spread",
                per_voxel,
                &[&shape, &far, &reach_y, &widths.address(), &steps.address(), &out.address()],
            )?;
        }
        Ok(Mask::Gpu(out))
    }

    fn grow_sheared(&mut self, mask: &Mask, chords: &[Chord], progress: &Progress) -> Result<Mask> {
        let shape = self.shape;
        let out = self.gpu.zeroed::<u32>(shape.words())?;
        for batch in chords.chunks((CHORDS_PER_LAUNCH / shape.words()).max(1)) {
            progress.check()?;
            let list = self.gpu.upload(batch)?;
            let count = batch.len() as u32;
            // SAFETY: both masks have this shape, and the list has this many chords.
            unsafe {
                self.gpu.launch(
                    MASK,
                    "spread_chords",
                    Threads::per_word(shape),
                    &[&shape, &list.address(), &count, &mask.address(), &out.address()],
                )
            }?;
        }
        Ok(Mask::Gpu(out))
    }

    fn islands(&mut self, mask: &Mask, joins: Joins, keep: Keep, _: &Progress) -> Result<Mask> {
        islands::keep_islands(&mut self.gpu, self.shape, mask, joins, keep).map(Mask::Gpu)
    }
}
