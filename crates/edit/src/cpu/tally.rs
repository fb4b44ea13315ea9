//! The size of each label, and the values under it. The work is done in `crate::tally`, which is
//! the twin of kernels/tally.cu.

use std::ops::Range;

use voxcarve_volume::BRICK_EDGE;

use super::Cpu;
use crate::backend::Tallies;
use crate::error::Result;
use crate::tally::{LabelArray, Moments};
use crate::{LabelExtent, Layer};

impl Cpu {
    fn label_array(&self) -> LabelArray<'_> {
        LabelArray::new(&self.scan.grid, &self.texels[Layer::Labels as usize])
    }
}

impl Tallies for Cpu {
    fn label_extents(&mut self, slabs: Range<usize>) -> Result<Vec<LabelExtent>> {
        Ok(self.label_array().extents(slabs.start * BRICK_EDGE..slabs.end * BRICK_EDGE))
    }

    fn label_moments(&mut self) -> Result<Vec<(LabelExtent, Moments)>> {
        let texels = &self.texels[Layer::Scan as usize];
        Ok(self.label_array().moments(texels, self.scan.encoding, None))
    }
}
