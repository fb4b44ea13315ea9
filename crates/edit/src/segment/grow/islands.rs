//! A race can jump a gap to something that only looks like the structure. That is taken back here.

use rayon::prelude::*;
use voxcarve_volume::{Progress, VoxelBox, try_zeros};

use super::seeds::SeedCells;
use crate::backend::seeds::CellGrid;
use crate::backend::{Joins, MaskShape};
use crate::cpu::Islands;
use crate::error::Result;

/// Gives the surroundings each island of the structures' cells that holds no seed.
pub fn drop_unseeded(grid: &CellGrid, seeds: &SeedCells, winners: &mut [u16]) -> Result<()> {
    let shape = MaskShape::new(grid.size());
    let is_structure = |winner: u16| winner != 0 && winner != seeds.surroundings;
    let mut mask = try_zeros::<u32>(shape.words())?;
    let rows = mask.par_chunks_mut(shape.row_words()).zip(winners.par_chunks(grid.size()[0]));
    rows.with_min_len(256).for_each(|(words, row)| {
        for (word, winners) in words.iter_mut().zip(row.chunks(32)) {
            for (bit, &winner) in winners.iter().enumerate() {
                *word |= u32::from(is_structure(winner)) << bit;
            }
        }
    });
    // A slanting vessel's cells may touch only at their corners.
    let joins = Joins { axes: [true; 3], diagonals: true };
    let whole = VoxelBox::whole(grid.size());
    let islands = Islands::find(shape, &mask, whole, joins, &Progress::default())?;
    let seeded = seeds.structure_run_starts().map(|offset| grid.cell_at(offset));
    for cell in islands.apart_from(seeded)? {
        winners[grid.offset_of(cell)] = seeds.surroundings;
    }
    Ok(())
}
