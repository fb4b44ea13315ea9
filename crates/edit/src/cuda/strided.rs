//! Copies between layers and other libraries' arrays on the GPU.

use bytemuck::{Pod, Zeroable};
use voxcarve_kernels::STRIDED;
use voxcarve_volume::Encoding;

use super::Cuda;
use super::launcher::Threads;
use crate::Layer;
use crate::backend::{Mask, MaskBox, MaskShape};
use crate::error::Result;

/// The voxels that one block copies, as in kernels/strided.cu.
const TILE: [usize; 3] = [32, 2, 64];

/// Someone else's array in GPU memory, with the size of the scan.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct GpuArray {
    /// The address of voxel (0, 0, 0).
    pub address: u64,
    /// The elements from one voxel to the next along x, y and z.
    pub strides: [i64; 3],
}

impl GpuArray {
    /// Reads as zeros, and must not be written.
    pub const ZEROS: Self = Self { address: 0, strides: [0; 3] };
}

impl Cuda {
    /// Gives a layer all of its voxels.
    ///
    /// # Safety
    /// The array is on this GPU, is not being written, and has elements of the layer's texel size.
    pub unsafe fn copy_in(&mut self, layer: Layer, array: GpuArray) -> Result<()> {
        self.layers.ensure_storage(layer)?;
        // SAFETY: the caller's promise.
        unsafe { self.copy("array_to_layer", layer, array) }
    }

    /// # Safety
    /// As for [`Self::copy_in`], and the array is writable and not being read.
    pub unsafe fn copy_out(&mut self, layer: Layer, array: GpuArray) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy("layer_to_array", layer, array) }
    }

    /// The voxels whose byte is not zero.
    ///
    /// # Safety
    /// As for [`Self::copy_in`], with elements of one byte.
    pub unsafe fn mask_of_array(&mut self, array: GpuArray) -> Result<Mask> {
        let mask = self.new_mask(MaskBox::whole(self.scan.grid.dims()))?;
        let shape = mask.within.shape();
        let words = mask.words.address();
        let threads = self.block_per_tile();
        // SAFETY: the caller's promise, and the mask has this shape.
        unsafe { self.gpu.launch(STRIDED, "array_to_mask", threads, &[&array, &shape, &words]) }?;
        self.gpu.stream.synchronize()?;
        Ok(mask)
    }

    unsafe fn copy(&mut self, kernel: &str, layer: Layer, array: GpuArray) -> Result<()> {
        let encoding = self.scan.encoding_of(layer);
        let kernel = &format!("{kernel}_{}", 8 * encoding.texel_bytes());
        let flip: u32 = match encoding {
            Encoding::I8Flipped => 0x80,
            Encoding::I16Flipped => 0x8000,
            _ => 0,
        };
        let surface = self.layers.surface(layer)?.raw();
        let shape = MaskShape::new(self.scan.grid.dims());
        let threads = self.block_per_tile();
        // SAFETY: the caller's promise.
        unsafe { self.gpu.launch(STRIDED, kernel, threads, &[&array, &surface, &shape, &flip]) }?;
        // The array's owner may then use or free it on any stream.
        Ok(self.gpu.stream.synchronize()?)
    }

    fn block_per_tile(&self) -> Threads {
        let dims = self.scan.grid.dims();
        Threads::grid_of_blocks(std::array::from_fn(|axis| dims[axis].div_ceil(TILE[axis])))
    }
}
