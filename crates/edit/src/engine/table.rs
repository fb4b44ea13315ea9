//! Supplies masks to the search for a CT's table, which always runs on the host.

use voxcarve_volume::{Progress, try_copy};

use super::Engine;
use crate::Region;
use crate::backend::Mask;
use crate::error::Result;
use crate::table::{Bits, MaskSource, find_table};

impl Engine {
    pub(super) fn ct_table(&mut self, progress: &Progress) -> Result<Mask> {
        let grid = self.scan.grid;
        let table = find_table(self, grid, progress)?;
        self.device.mask_from_host(try_copy(table.words())?)
    }

    fn bits_of(&mut self, mask: &Mask) -> Result<Bits> {
        Ok(Bits::from_words(self.scan.grid.dims(), self.words_on_host(mask)?))
    }
}

impl MaskSource for Engine {
    fn voxels_in(&mut self, region: &Region, progress: &Progress) -> Result<Bits> {
        let mask = self.mask(region, progress)?;
        self.bits_of(&mask)
    }

    fn grown(&mut self, bits: &Bits, mm: f64, progress: &Progress) -> Result<Bits> {
        let mask = self.device.mask_from_host(try_copy(bits.words())?)?;
        let grown = self.grown_by(&mask, mm, progress)?;
        self.bits_of(&grown)
    }
}
