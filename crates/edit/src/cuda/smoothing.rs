//! Launches the kernels in kernels/smoothing.cu.

use voxcarve_kernels::SMOOTHING;

use super::Cuda;
use super::arguments::MaskArgument;
use super::fields::block_per_tile;
use super::launcher::{TILE, Threads};
use crate::backend::{Field, FieldShape, FirstValues, Mask, MaskBox, Smoothing, Votes};
use crate::error::Result;

impl Smoothing for Cuda {
    fn field_of_mask(&mut self, mask: &Mask, shape: FieldShape, value: f32) -> Result<Field> {
        let field = self.new_field(shape)?;
        let [_, height, depth] = shape.size();
        // SAFETY: the kernel keeps within the field and the mask.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "field_of_mask",
                Threads::covering([shape.pitch(), height, depth], TILE),
                &[&MaskArgument::of(mask), &value, &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn field_of_label(&mut self, labels: &FirstValues, label: u16) -> Result<Field> {
        let shape = labels.shape;
        let (source, _slots) = self.first_values(labels)?;
        let field = self.new_field(shape)?;
        // SAFETY: the field's pitch holds whole rows of bricks.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "field_of_label",
                block_per_tile(shape, shape.size()[2]),
                &[&source, &f32::from(label), &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn mask_of_field(&mut self, field: &Field) -> Result<Mask> {
        let mask = self.empty_mask(MaskBox::around(field.shape.bounds(), self.scan.grid.dims()))?;
        let [width, height, depth] = field.shape.size();
        let from_whole_word = field.shape.bounds().min[0] % 32 + width;
        // SAFETY: the field lies within the mask, and a warp writes one word that it touches.
        unsafe {
            self.gpu.launch(
                SMOOTHING,
                "mask_of_field",
                Threads::covering([from_whole_word, height, depth], TILE),
                &[&field.shape, &field.values.address(), &MaskArgument::of(&mask)],
            )
        }?;
        Ok(mask)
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
