//! Reading voxels: as they show now, or as the last step left them.

use std::borrow::Cow;

use voxcarve_volume::{BRICK_EDGE, BrickGrid, Encoding, Texels, VoxelBox, check_room};

use super::Engine;
use super::transfer::BRICKS_PER_BATCH;
use crate::Layer;
use crate::backend::{NO_SLOT, Scratch, Slot, Write};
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

#[derive(Debug)]
pub(super) struct Batch {
    pub bricks: Vec<u32>,
    /// The whole contents of each, with zeros outside the volume.
    pub bytes: Scratch<u8>,
}

impl Batch {
    fn downloaded(self) -> Result<Self> {
        Ok(Self { bricks: self.bricks, bytes: Scratch::Host(self.bytes.download()?) })
    }

    /// Overwrites its bricks in `texels`, which hold the box `bounds`.
    pub fn paste(self, grid: &BrickGrid, bounds: &VoxelBox, texels: &mut Texels) -> Result<()> {
        let texel_bytes = texels.texel_bytes();
        let target = texels.as_bytes_mut();
        self.for_each_row(grid, bounds, texel_bytes, |at, row| {
            target[bounds.offset_of(at) * texel_bytes..][..row.len()].copy_from_slice(row);
        })
    }

    /// Visits the part of each row that is within `bounds`, with its first voxel.
    fn for_each_row(
        self,
        grid: &BrickGrid,
        bounds: &VoxelBox,
        texel_bytes: usize,
        mut visit: impl FnMut([usize; 3], &[u8]),
    ) -> Result<()> {
        let bytes = self.bytes.download()?;
        for (&brick, slot) in self.bricks.iter().zip(bytes.chunks(bytes.len() / self.bricks.len()))
        {
            let inside = grid.bounds(brick);
            let whole = whole_brick(&inside);
            let part = inside.intersection(bounds);
            let row_bytes = part.size()[0] * texel_bytes;
            for at in part.rows().map(|(y, z)| [part.min[0], y, z]) {
                visit(at, &slot[whole.offset_of(at) * texel_bytes..][..row_bytes]);
            }
        }
        Ok(())
    }
}

/// The box that a slot holds, which may reach past the volume.
fn whole_brick(inside: &VoxelBox) -> VoxelBox {
    VoxelBox { min: inside.min, end: inside.min.map(|at| at + BRICK_EDGE) }
}

/// Copies what `texels`, which hold the box `bounds`, have of a brick into the bytes of a slot.
pub(super) fn copy_to_brick(texels: &Texels, bounds: &VoxelBox, brick: &VoxelBox, slot: &mut [u8]) {
    let texel_bytes = texels.texel_bytes();
    let whole = whole_brick(brick);
    let part = brick.intersection(bounds);
    let row_bytes = part.size()[0] * texel_bytes;
    for at in part.rows().map(|(y, z)| [part.min[0], y, z]) {
        let row = &texels.as_bytes()[bounds.offset_of(at) * texel_bytes..][..row_bytes];
        slot[whole.offset_of(at) * texel_bytes..][..row_bytes].copy_from_slice(row);
    }
}

/// As [`Cow::into_owned`], for texels that may not fit in memory twice.
pub fn owned(texels: Cow<'_, Texels>) -> Result<Texels> {
    match texels {
        Cow::Borrowed(texels) => Ok(texels.try_clone()?),
        Cow::Owned(texels) => Ok(texels),
    }
}

impl BrickCopy {
    /// Each brick's box, x fastest, end to end.
    pub fn into_texels(self) -> Result<Texels> {
        let bricks = self.batches.iter().flat_map(|batch| &batch.bricks);
        let count = bricks.map(|&brick| self.grid.bounds(brick).voxel_count()).sum();
        let mut texels = Texels::try_zeroed(self.encoding, count)?;
        let bytes = texels.as_bytes_mut();
        let everywhere = VoxelBox::whole([usize::MAX; 3]);
        let mut filled = 0;
        for batch in self.batches {
            batch.for_each_row(
                &self.grid,
                &everywhere,
                self.encoding.texel_bytes(),
                |_, row| {
                    bytes[filled..][..row.len()].copy_from_slice(row);
                    filled += row.len();
                },
            )?;
        }
        Ok(texels)
    }
}

impl Engine {
    /// A box as it shows now, with the draft.
    pub fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Cow<'_, Texels>> {
        self.require(layer)?;
        let is_whole_scan = layer == Layer::Scan && *bounds == self.scan.grid.bounds();
        match self.frames.copy_of_shown() {
            Some(texels) if is_whole_scan => Ok(Cow::Borrowed(texels)),
            _ => self.device.read_box(layer, bounds),
        }
    }

    /// A box as the last step left it.
    pub fn read_committed(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels> {
        let mut texels = owned(self.read_box(layer, bounds)?)?;
        if layer == self.draft.layer {
            let grid = self.scan.grid.bricks();
            let mut drafted = self.draft.kept.bricks.clone();
            drafted.retain(|&brick| !grid.bounds(brick).intersection(bounds).is_empty());
            for batch in self.copy_shown_bricks(layer, &drafted)? {
                batch.paste(&grid, bounds, &mut texels)?;
            }
        }
        Ok(texels)
    }

    /// Bricks as the last step left them.
    pub fn copy_bricks(&mut self, layer: Layer, frame: usize, bricks: &[u32]) -> Result<BrickCopy> {
        self.require(layer)?;
        let batches = if layer == Layer::Scan && frame != self.frames.shown() {
            self.copy_hidden_bricks(frame, bricks)?
        } else {
            self.copy_shown_bricks(layer, bricks)?
        };
        let encoding = self.scan.encoding_of(layer);
        Ok(BrickCopy { grid: self.scan.grid.bricks(), encoding, batches })
    }

    fn copy_hidden_bricks(&self, frame: usize, bricks: &[u32]) -> Result<Vec<Batch>> {
        let texels = self.frames.hidden(frame, &self.scan)?;
        let grid = self.scan.grid;
        check_room(bricks.len() * self.slot_bytes(Layer::Scan))?;
        let copy = |&brick: &u32| {
            let mut slot = vec![0; self.slot_bytes(Layer::Scan)];
            copy_to_brick(&texels, &grid.bounds(), &grid.bricks().bounds(brick), &mut slot);
            Batch { bricks: vec![brick], bytes: Scratch::Host(slot) }
        };
        Ok(bricks.iter().map(copy).collect())
    }

    fn copy_shown_bricks(&mut self, layer: Layer, bricks: &[u32]) -> Result<Vec<Batch>> {
        let mut batches = Vec::new();
        let mut waiting_bytes = 0;
        // A pass takes its bricks in rising order.
        let rising_runs = bricks.chunk_by(|a, b| a < b);
        for bricks in rising_runs.flat_map(|run| run.chunks(BRICKS_PER_BATCH)) {
            let batch = match self.copy_batch(layer, bricks) {
                Err(error) if error.is_out_of_memory() && waiting_bytes > 0 => {
                    batches = batches.into_iter().map(Batch::downloaded).collect::<Result<_>>()?;
                    waiting_bytes = MAX_WAITING_BYTES;
                    self.copy_batch(layer, bricks)?
                }
                copied => copied?,
            };
            waiting_bytes += bricks.len() * self.slot_bytes(layer);
            let may_wait = waiting_bytes <= MAX_WAITING_BYTES;
            batches.push(if may_wait { batch } else { batch.downloaded()? });
        }
        Ok(batches)
    }

    /// Bricks that the draft has no copy of are copied to borrowed slots, so one transfer reads all.
    fn copy_batch(&mut self, layer: Layer, bricks: &[u32]) -> Result<Batch> {
        let mut jobs = self.jobs(layer, bricks);
        let borrowed = self.reserve_for(layer, &mut jobs)?;
        let slots = Vec::from_iter(jobs.iter().map(|job| job.before));
        jobs.retain(|job| job.fresh != 0);
        let copied = self.inspect(layer, &jobs, &Write::COPY_ONLY);
        let bytes = copied.and_then(|_| self.device.copy_slots(layer, &slots));
        self.slots[layer as usize].release_all(&borrowed);
        Ok(Batch { bricks: bricks.to_vec(), bytes: bytes? })
    }

    /// The voxels of the frame shown that differ from those first given, counting the draft.
    pub fn changed_since_open(&mut self) -> Result<u64> {
        self.load_first_copies()?;
        let bricks = 0..self.scan.grid.bricks().total() as u32;
        let first_copies = Vec::from_iter(bricks.map(self.first_copy_of()));
        self.count_differing(Layer::Scan, &first_copies)
    }

    /// The voxels that differ from a copy of each brick or, where there is none, from the draft's.
    pub(super) fn count_differing(&mut self, layer: Layer, first_copies: &[Slot]) -> Result<u64> {
        let mut jobs = self.jobs(layer, &Vec::from_iter(0..first_copies.len() as u32));
        for (job, &first_copy) in jobs.iter_mut().zip(first_copies) {
            if first_copy != NO_SLOT {
                job.before = first_copy;
            }
        }
        jobs.retain(|job| job.before != NO_SLOT);
        let reports = self.inspect(layer, &jobs, &Write::COMPARE_ONLY)?;
        Ok(reports.iter().map(|report| u64::from(report.changed)).sum())
    }
}
