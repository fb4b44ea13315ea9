//! Launches the kernels that make masks.

use voxcarve_interop::DeviceBuffer;
use voxcarve_kernels::{GROW, MASK, READ, VOLUME_MASK};
use voxcarve_volume::{Progress, VoxelBox};

use super::arguments::{BoxLimits, MaskArgument, PassArgument};
use super::launcher::{TILE, Threads};
use super::{Cuda, islands};
use crate::backend::{
    Combination, Joins, Keep, Mask, MaskBox, MaskShape, MaskingVolume, Masks, Pass, Scratch,
};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, StoredRange};

/// The limit on chords times words in one launch, so that a weak GPU's watchdog does not end it.
const CHORDS_PER_LAUNCH: usize = 1 << 30;

fn warp_per_row(shape: MaskShape) -> Threads {
    let [_, ny, nz] = shape.dims();
    Threads::covering([ny.div_ceil(8) * 32, nz * 8, 1], TILE)
}

impl Cuda {
    /// A mask with undefined contents.
    pub(super) fn new_mask(&self, within: MaskBox) -> Result<Mask> {
        Ok(mask_in(within, self.gpu.buffer::<u32>(within.shape().words())?))
    }

    pub(super) fn empty_mask(&self, within: MaskBox) -> Result<Mask> {
        Ok(mask_in(within, self.gpu.zeroed::<u32>(within.shape().words())?))
    }
}

fn mask_in(within: MaskBox, words: DeviceBuffer) -> Mask {
    Mask { within, words: Scratch::Gpu(words) }
}

impl Masks for Cuda {
    fn select(&mut self, pass: &Pass) -> Result<Mask> {
        let (argument, _uploaded) =
            PassArgument::new(&self.gpu, &self.scan, self.layers.arguments()?, pass)?;
        let mask =
            self.empty_mask(MaskBox::around(pass.selection.bounds, self.scan.grid.dims()))?;
        let threads = Threads::blocks(pass.jobs.len());
        // SAFETY: the jobs' slots are in live pages, and the mask covers the selection.
        unsafe {
            self.gpu.launch(READ, "select", threads, &[&argument, &MaskArgument::of(&mask)])
        }?;
        Ok(mask)
    }

    fn select_in_volume(
        &mut self,
        volume: &mut MaskingVolume,
        range: &StoredRange,
    ) -> Result<Mask> {
        let mask = self.new_mask(MaskBox::whole(self.scan.grid.dims()))?;
        let shape = mask.within.shape();
        let out = mask.words.address();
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
                &[&shape, &volume.map, &texels, &texel_bytes, &order_flip, range, &out],
            )
        }?;
        Ok(mask)
    }

    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask, within: MaskBox) -> Result<Mask> {
        let combined = self.new_mask(within)?;
        let [a, b, out] = [a, b, &combined].map(MaskArgument::of);
        let threads = Threads::per_word(within.shape());
        // SAFETY: the kernel keeps within the box of each mask.
        unsafe { self.gpu.launch(MASK, "combine", threads, &[&(how as u32), &a, &b, &out]) }?;
        Ok(combined)
    }

    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>> {
        let limits = self.gpu.zeroed::<BoxLimits>(1)?;
        // SAFETY: there is a block for each plane, and the kernel raises the limits of one box.
        unsafe {
            self.gpu.launch(
                MASK,
                "mask_bounds",
                Threads::blocks(mask.within.shape().dims()[2]),
                &[&MaskArgument::of(mask), &limits.address()],
            )
        }?;
        let bounds = limits.to_vec::<BoxLimits>()?[0].bounds();
        Ok((!bounds.is_empty()).then_some(bounds))
    }

    fn lasso(&mut self, plan: &LassoPlan, _: &Progress) -> Result<Mask> {
        let mask = self.new_mask(MaskBox::whole(self.scan.grid.dims()))?;
        let shape = mask.within.shape();
        let arrays = [bytemuck::cast_slice(&plan.band_starts), bytemuck::cast_slice(&plan.edges)];
        let (_uploaded, [band_starts, edges]) = self.gpu.upload_together(arrays)?;
        // SAFETY: the plan's bands index its edges, and the mask has this shape.
        unsafe {
            self.gpu.launch(
                MASK,
                "lasso",
                warp_per_row(shape),
                &[&shape, &plan.lasso, &band_starts, &edges, &mask.words.address()],
            )
        }?;
        Ok(mask)
    }

    fn grow(&mut self, mask: &Mask, ball: &Ball, _: &Progress) -> Result<Mask> {
        let shape = mask.within.shape();
        let far = ball.far as u32;
        let reach_y = ball.reach_y as u32;
        let steps = self.gpu.buffer::<u16>(shape.words() * 32)?;
        let widths = self.gpu.upload(&ball.widths)?;
        let grown = self.empty_mask(mask.within)?;
        let out = grown.words.address();
        let [nx, ny, _] = shape.dims();
        // SAFETY: there is a step count for each bit of the mask, and none is above `far`.
        unsafe {
            let per_column = Threads::covering([nx, ny, 1], TILE);
            self.gpu.launch(
                GROW,
                "steps_along_z",
                per_column,
                &[&shape, &far, &mask.words.address(), &steps.address()],
            )?;
            let per_voxel = Threads::covering(shape.dims(), TILE);
            self.gpu.launch(
                GROW,
                "spread",
                per_voxel,
                &[&shape, &far, &reach_y, &widths.address(), &steps.address(), &out],
            )?;
        }
        Ok(grown)
    }

    fn grow_by_chords(
        &mut self,
        mask: &Mask,
        chords: &[Chord],
        progress: &Progress,
    ) -> Result<Mask> {
        let shape = mask.within.shape();
        let grown = self.empty_mask(mask.within)?;
        let is_short = |chord: &Chord| chord.first == -chord.last && chord.last < 32;
        let kernel =
            if chords.iter().all(is_short) { "spread_short_chords" } else { "spread_chords" };
        for batch in chords.chunks((CHORDS_PER_LAUNCH / shape.words()).max(1)) {
            progress.check()?;
            let list = self.gpu.upload(batch)?;
            let count = batch.len() as u32;
            // SAFETY: both masks have this shape, and the list has this many chords.
            unsafe {
                self.gpu.launch(
                    GROW,
                    kernel,
                    Threads::per_word(shape),
                    &[
                        &shape,
                        &list.address(),
                        &count,
                        &mask.words.address(),
                        &grown.words.address(),
                    ],
                )
            }?;
        }
        Ok(grown)
    }

    fn islands(&mut self, mask: &Mask, joins: Joins, keep: Keep, _: &Progress) -> Result<Mask> {
        Ok(mask_in(mask.within, islands::keep_islands(&mut self.gpu, mask, joins, keep)?))
    }
}
