//! What the last editor of a GPU array has left for the next.
//!
//! A pipeline makes an editor for each array, and allocating a volume and a memory pool takes longer
//! than copying the array in and out.

use std::sync::{Mutex, MutexGuard, PoisonError};

use voxcarve_interop::{Array3d, Device, Stream};

pub struct Spare {
    pub stream: Stream,
    /// For each layer. They belong to the stream.
    pub arrays: [Option<Array3d>; 2],
}

fn lock() -> MutexGuard<'static, Option<Spare>> {
    static SPARE: Mutex<Option<Spare>> = Mutex::new(None);
    SPARE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Spare {
    pub fn take(device: &Device) -> Option<Self> {
        lock().take().filter(|spare| std::ptr::eq(spare.stream.device(), device))
    }

    pub fn keep(self) {
        *lock() = Some(self);
    }
}

/// Frees the GPU memory that was kept for the next editor of a GPU array.
pub fn free_spare_gpu_memory() {
    lock().take();
}
