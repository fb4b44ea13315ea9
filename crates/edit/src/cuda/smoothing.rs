//! Launches the kernels in kernels/smoothing.cu.

use voxcarve_kernels::SMOOTHING;

use super::Cuda;
use super::launcher::{TILE, Threads};
use crate::Layer;
use crate::backend::{Field, FieldShape, Job, Mask, Smoothing, Votes};
use crate::error::Result;

impl Smoothing for Cuda {
    fn field_of_mask(&mut self, mask: &Mask, shape: FieldShape, value: f32) -> Result<Field> {
        let field = self.new_field(shape)?;
        let [_, height, depth] = shape.size();
        // SAFETY: the field lies within the volume, and a mask's rows are padded at least as far.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "field_of_mask",
                Threads::covering([shape.pitch(), height, depth], TILE),
                &[&self.shape, &mask.address(), &value, &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn field_of_label(&mut self, jobs: &[Job], shape: FieldShape, label: u16) -> Result<Field> {
        let labels = self.layers.argument(Layer::Labels)?;
        let list = self.gpu.upload(jobs)?;
        let field = self.new_field(shape)?;
        // SAFETY: the jobs are the bricks that touch the field, whose pitch holds their whole rows.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "field_of_label",
                Threads::blocks(jobs.len()),
                &[&list.address(), &labels, &u32::from(label), &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn mask_of_field(&mut self, field: &Field) -> Result<Mask> {
        let mask = self.gpu.zeroed::<u32>(self.shape.words())?;
        let [width, height, depth] = field.shape.size();
        let from_whole_word = field.shape.bounds().min[0] % 32 + width;
        // SAFETY: the field lies within the volume, and a warp writes one word that it touches.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "mask_of_field",
                Threads::covering([from_whole_word, height, depth], TILE),
                &[&field.shape, &field.values.address(), &self.shape, &mask.address()],
            )
        }?;
        Ok(Mask::Gpu(mask))
    }

    fn vote(&mut self, votes: &mut Votes, means: &Field, label: u16) -> Result<()> {
        let greatest = votes.means.values.address();
        let winners = votes.labels.values.address();
        let label = f32::from(label);
        // SAFETY: the kernel keeps within both boxes, and the two fields of `votes` have one shape.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "vote",
                Threads::covering(means.shape.size(), TILE),
                &[
                    &means.shape,
                    &means.values.address(),
                    &label,
                    &votes.means.shape,
                    &greatest,
                    &winners,
                ],
            )
        }
    }
}
