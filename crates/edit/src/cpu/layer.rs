//! Bricks in host memory: reading them from a layer, and keeping copies.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use voxcarve_volume::{
    BRICK_EDGE, BRICK_VOXELS, Texel, Texels, try_with_capacity, try_zeros, with_texels,
};

use crate::backend::{Job, SLOTS_PER_PAGE, Slot};
use crate::error::Result;

pub const ROWS: usize = BRICK_EDGE * BRICK_EDGE;

pub type Row<T> = [T; BRICK_EDGE];

/// Row `y + 16 * z` of a brick. Texels outside the volume are zero.
pub type Brick<T> = [Row<T>; ROWS];

/// The first voxel of a brick's row.
#[inline]
pub fn row_at([x, y, z]: [usize; 3], row: usize) -> [usize; 3] {
    [x, y + row % BRICK_EDGE, z + row / BRICK_EDGE]
}

/// Reads the brick at `origin` from whole planes of `nx` by `ny` texels.
pub fn read_brick<T: Texel>(planes: &[T], [nx, ny, _]: [usize; 3], origin: [usize; 3]) -> Brick<T> {
    let mut brick = [[T::default(); BRICK_EDGE]; ROWS];
    let width = (nx - origin[0]).min(BRICK_EDGE);
    for (index, row) in brick.iter_mut().enumerate() {
        let [x, y, z] = row_at(origin, index);
        let Some(rest) =
            planes.get((z * ny + y) * nx + x..).filter(|rest| y < ny && !rest.is_empty())
        else {
            continue;
        };
        if width == BRICK_EDGE {
            row.copy_from_slice(&rest[..BRICK_EDGE]);
        } else {
            row[..width].copy_from_slice(&rest[..width]);
        }
    }
    brick
}

/// A page is allocated whole, so that a write cannot run out of memory, but the system provides it
/// only as it is written. Each has a lock, so that the jobs of a pass can fill slots in parallel.
pub struct Pool {
    slot_bytes: usize,
    pages: Vec<Mutex<Vec<u8>>>,
}

impl Pool {
    pub fn new(texel_bytes: usize) -> Self {
        Self { slot_bytes: texel_bytes * BRICK_VOXELS, pages: Vec::new() }
    }

    pub fn add_page(&mut self, page: usize) -> Result<()> {
        self.pages.resize_with(self.pages.len().max(page + 1), Mutex::default);
        self.pages[page] = Mutex::new(try_zeros(SLOTS_PER_PAGE * self.slot_bytes)?);
        Ok(())
    }

    pub fn drop_page(&mut self, page: usize) {
        self.pages[page] = Mutex::default();
    }

    fn with_slot<T>(&self, slot: Slot, work: impl FnOnce(&mut [u8]) -> T) -> T {
        let page = &self.pages[slot as usize / SLOTS_PER_PAGE];
        let mut page = page.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut page[slot as usize % SLOTS_PER_PAGE * self.slot_bytes..][..self.slot_bytes])
    }

    pub fn read<T: Texel>(&self, slot: Slot) -> Brick<T> {
        self.with_slot(slot, |bytes| bytemuck::pod_read_unaligned(bytes))
    }

    pub fn read_row<T: Texel>(&self, slot: Slot, row: usize) -> Row<T> {
        let row_bytes = size_of::<Row<T>>();
        self.with_slot(slot, |bytes| {
            bytemuck::pod_read_unaligned(&bytes[row * row_bytes..][..row_bytes])
        })
    }

    pub fn write(&self, slot: Slot, brick: &[u8]) {
        self.with_slot(slot, |bytes| bytes.copy_from_slice(brick));
    }

    pub fn read_all(&self, slots: &[Slot]) -> Result<Vec<u8>> {
        let mut all = try_with_capacity(slots.len() * self.slot_bytes)?;
        for &slot in slots {
            self.with_slot(slot, |bytes| all.extend_from_slice(bytes));
        }
        Ok(all)
    }

    pub fn write_all(&self, slots: &[Slot], bytes: &[u8]) {
        slots
            .iter()
            .zip(bytes.chunks(self.slot_bytes))
            .for_each(|(&slot, brick)| self.write(slot, brick));
    }
}

/// A layer that a pass only reads.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub texels: &'a Texels,
    pub pool: &'a Pool,
    pub dims: [usize; 3],
}

/// Work on a brick, for any size of texel. A closure cannot be generic, hence the trait.
pub trait BrickReader {
    type Output;

    fn read<T: Texel>(self, brick: &Brick<T>) -> Self::Output;
}

impl View<'_> {
    /// Gives `reader` a job's brick: from `kept` if that is a slot, and otherwise from the layer.
    pub fn visit<R: BrickReader>(&self, job: &Job, kept: Option<Slot>, reader: R) -> R::Output {
        with_texels!(self.texels, texels => reader.read(&match kept {
            Some(slot) => self.pool.read(slot),
            None => read_brick(texels, self.dims, job.origin()),
        }))
    }
}

/// The indices of the jobs in one slab of 16 planes. The jobs are in rising order.
pub fn jobs_of_slab(jobs: &[Job], slab: usize) -> Range<usize> {
    let first = jobs.partition_point(|job| usize::from(job.brick[2]) < slab);
    let end = jobs.partition_point(|job| usize::from(job.brick[2]) <= slab);
    first..end
}
