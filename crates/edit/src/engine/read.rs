//! Reading voxels as the last step left them, whatever the draft shows.

use voxcarve_volume::{BRICK_EDGE, BrickGrid, Encoding, Texels, VoxelBox};

use super::Engine;
use super::patch::BRICKS_PER_BATCH;
use crate::Layer;
use crate::backend::{NO_SLOT, Scratch};
use crate::error::Result;

/// How much of a copy may wait on the GPU. The rest is brought to the host at once, as is all of
/// it if the GPU's memory runs out.
const MAX_WAITING_BYTES: usize = 1 << 30;

/// Bricks as they were at one moment. On CUDA they wait in GPU memory, so that another thread can
/// bear the cost of bringing them to the host.
#[derive(Debug)]
pub struct BrickCopy {
    grid: BrickGrid,
    encoding: Encoding,
    batches: Vec<Batch>,
}

/// Bricks, and their whole contents with zeros outside the volume.
type Batch = (Vec<u32>, Scratch<u8>);

fn downloaded((bricks, bytes): Batch) -> Result<Batch> {
    Ok((bricks, Scratch::Host(bytes.download()?)))
}

impl BrickCopy {
    /// Each brick's box, x fastest, end to end.
    pub fn into_texels(self) -> Result<Texels> {
        let bricks = self.batches.iter().flat_map(|(bricks, _)| bricks);
        let count = bricks.map(|&brick| self.grid.bounds(brick).voxel_count()).sum();
        let (mut texels, mut filled) = (Texels::zeroed(self.encoding, count), 0);
        let bytes = texels.as_bytes_mut();
        self.for_each_row(&VoxelBox::whole([usize::MAX; 3]), |_, row| {
            bytes[filled..][..row.len()].copy_from_slice(row);
            filled += row.len();
        })?;
        Ok(texels)
    }

    /// Visits the part within `bounds` of each row, with its first voxel.
    fn for_each_row(
        self,
        bounds: &VoxelBox,
        mut visit: impl FnMut([usize; 3], &[u8]),
    ) -> Result<()> {
        let texel_bytes = self.encoding.texel_bytes();
        for (bricks, bytes) in self.batches {
            let bytes = bytes.download()?;
            for (&brick, bytes) in bricks.iter().zip(bytes.chunks(bytes.len() / bricks.len())) {
                let inside = self.grid.bounds(brick);
                let whole = VoxelBox { min: inside.min, end: inside.min.map(|at| at + BRICK_EDGE) };
                let part = inside.intersection(bounds);
                let row_bytes = part.size()[0] * texel_bytes;
                for at in part.rows().map(|(y, z)| [part.min[0], y, z]) {
                    visit(at, &bytes[whole.offset_of(at) * texel_bytes..][..row_bytes]);
                }
            }
        }
        Ok(())
    }
}

impl Engine {
    pub fn read_committed(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels> {
        self.require(layer)?;
        let mut texels = self.device.read_box(layer, bounds)?;
        let drafted =
            if layer == self.draft.layer { self.draft.bricks.clone() } else { Vec::new() };
        let texel_bytes = texels.texel_bytes();
        self.copy_bricks(layer, self.frames.shown(), &drafted)?.for_each_row(
            bounds,
            |at, row| {
                texels.as_bytes_mut()[bounds.offset_of(at) * texel_bytes..][..row.len()]
                    .copy_from_slice(row);
            },
        )?;
        Ok(texels)
    }

    pub fn copy_bricks(&mut self, layer: Layer, frame: usize, bricks: &[u32]) -> Result<BrickCopy> {
        self.require(layer)?;
        let (scan, mut batches, mut waiting_bytes) = (self.scan, Vec::new(), 0);
        if layer == Layer::Scan && frame != self.frames.shown() {
            let hidden = self.frames.hidden(frame, &scan)?;
            batches.extend(bricks.iter().map(|&brick| {
                let inside = scan.grid.bricks().bounds(brick);
                let mut whole = Texels::zeroed(scan.encoding, BRICK_EDGE.pow(3));
                let voxels = hidden.read_box(scan.grid.dims(), &inside);
                whole.write_box(
                    [BRICK_EDGE; 3],
                    &VoxelBox::whole(inside.size()),
                    voxels.as_bytes(),
                );
                (vec![brick], Scratch::Host(whole.as_bytes().to_vec()))
            }));
        } else {
            // A pass takes its bricks in rising order.
            for batch in bricks.chunk_by(|a, b| a < b).flat_map(|it| it.chunks(BRICKS_PER_BATCH)) {
                let bytes = match self.copy_batch(layer, batch) {
                    Err(error) if error.is_out_of_memory() && waiting_bytes > 0 => {
                        batches = batches.into_iter().map(downloaded).collect::<Result<_>>()?;
                        waiting_bytes = MAX_WAITING_BYTES;
                        self.copy_batch(layer, batch)
                    }
                    copied => copied,
                };
                waiting_bytes += batch.len() * self.slot_bytes(layer);
                let batch = (batch.to_vec(), bytes?);
                let may_wait = waiting_bytes <= MAX_WAITING_BYTES;
                batches.push(if may_wait { batch } else { downloaded(batch)? });
            }
        }
        Ok(BrickCopy { grid: scan.grid.bricks(), encoding: scan.encoding_of(layer), batches })
    }

    /// Bricks that the draft has no copy of are copied to borrowed slots, so one transfer reads all.
    fn copy_batch(&mut self, layer: Layer, bricks: &[u32]) -> Result<Scratch<u8>> {
        let mut jobs = self.jobs(layer, bricks);
        let borrowed = self.reserve_for(layer, &mut jobs)?;
        let slots: Vec<_> = jobs.iter().map(|job| job.before).collect();
        jobs.retain(|job| job.fresh != 0);
        let bytes =
            self.inspect(layer, &jobs, true).and_then(|_| self.device.copy_slots(layer, &slots));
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
