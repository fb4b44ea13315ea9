//! Reading voxels as the last step left them, whatever the draft shows.

use voxcarve_volume::{BRICK_EDGE, Texels, VoxelBox};

use super::Engine;
use super::patch::BRICKS_PER_BATCH;
use crate::Layer;
use crate::backend::NO_SLOT;
use crate::error::Result;

impl Engine {
    pub fn read_committed(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels> {
        self.require(layer)?;
        let mut texels = self.device.read_box(layer, bounds)?;
        let drafted =
            if layer == self.draft.layer { self.draft.bricks.clone() } else { Vec::new() };
        let texel_bytes = texels.texel_bytes();
        self.for_each_committed_row(layer, &drafted, bounds, |at, row| {
            texels.as_bytes_mut()[bounds.offset_of(at) * texel_bytes..][..row.len()]
                .copy_from_slice(row);
        })?;
        Ok(texels)
    }

    /// Each brick's voxels in file order, end to end.
    pub fn read_bricks(&mut self, layer: Layer, frame: usize, bricks: &[u32]) -> Result<Texels> {
        self.require(layer)?;
        let grid = self.scan.grid;
        let boxes = bricks.iter().map(|&brick| grid.bricks().bounds(brick));
        let count = boxes.clone().map(|bounds| bounds.voxel_count()).sum();
        let mut texels = Texels::zeroed(self.scan.encoding_of(layer), count);
        let mut rest = texels.as_bytes_mut();
        let mut append = |bytes: &[u8]| {
            let (start, end) = std::mem::take(&mut rest).split_at_mut(bytes.len());
            start.copy_from_slice(bytes);
            rest = end;
        };
        if layer == Layer::Scan && frame != self.frames.shown() {
            let hidden = self.frames.hidden(frame, &self.scan)?;
            boxes.for_each(|bounds| append(hidden.read_box(grid.dims(), &bounds).as_bytes()));
        } else {
            for rising in bricks.chunk_by(|a, b| a < b) {
                self.for_each_committed_row(layer, rising, &grid.bounds(), |_, row| append(row))?;
            }
        }
        Ok(texels)
    }

    /// Visits the part within `bounds` of each row of `bricks`, with its first voxel.
    fn for_each_committed_row(
        &mut self,
        layer: Layer,
        bricks: &[u32],
        bounds: &VoxelBox,
        mut visit: impl FnMut([usize; 3], &[u8]),
    ) -> Result<()> {
        let (grid, texel_bytes) =
            (self.scan.grid.bricks(), self.scan.encoding_of(layer).texel_bytes());
        for batch in bricks.chunks(BRICKS_PER_BATCH) {
            let bytes = self.read_whole_bricks(layer, batch)?;
            for (&brick, bytes) in batch.iter().zip(bytes.chunks(bytes.len() / batch.len())) {
                let origin = grid.bounds(brick).min;
                let whole = VoxelBox { min: origin, end: origin.map(|at| at + BRICK_EDGE) };
                let part = whole.intersection(bounds);
                for (y, z) in part.rows() {
                    let at = [part.min[0], y, z];
                    visit(
                        at,
                        &bytes[whole.offset_of(at) * texel_bytes..][..part.size()[0] * texel_bytes],
                    );
                }
            }
        }
        Ok(())
    }

    /// Bricks that the draft has no copy of are copied to borrowed slots, so one transfer reads all.
    fn read_whole_bricks(&mut self, layer: Layer, bricks: &[u32]) -> Result<Vec<u8>> {
        let mut jobs = self.jobs(layer, bricks);
        let borrowed = self.reserve_for(layer, &mut jobs)?;
        let slots: Vec<_> = jobs.iter().map(|job| job.before).collect();
        jobs.retain(|job| job.fresh != 0);
        let bytes =
            self.inspect(layer, &jobs, true).and_then(|_| self.device.read_slots(layer, &slots));
        self.slots[layer as usize].release_all(&borrowed);
        bytes
    }

    /// The voxels of the frame shown that differ from those first given, counting the draft.
    pub fn changed_since_open(&mut self) -> Result<u64> {
        let bricks: Vec<u32> = (0..self.draft.copies.len() as u32).collect();
        let mut jobs = self.jobs(Layer::Scan, &bricks);
        for (job, &original) in
            jobs.iter_mut().zip(self.originals.get(&self.frames.shown()).into_iter().flatten())
        {
            if original != NO_SLOT {
                job.before = original;
            }
        }
        jobs.retain(|job| job.before != NO_SLOT);
        Ok(self
            .inspect(Layer::Scan, &jobs, false)?
            .iter()
            .map(|report| u64::from(report.changed))
            .sum())
    }
}
