//! Editors of other libraries' arrays on the GPU, and masks that a host supplies as arrays.

#![expect(unsafe_code, reason = "it is given addresses in GPU memory")]

use std::sync::Arc;

use voxcarve_interop::Device;
use voxcarve_volume::{Encoding, Grid, Scaling, VolumeError};

use super::start::Started;
use super::{Editor, cuda_of};
use crate::cuda::{Cuda, GpuArray};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::plan::ScanInfo;
use crate::{EditPath, Layer, Options};

/// A byte for each of the scan's voxels. Those that are not zero make a region.
pub enum GivenMask<'a> {
    /// With x fastest.
    Host(&'a [u8]),
    /// On the editor's GPU.
    Gpu(GpuArray),
}

impl Editor {
    /// Edits a copy of an array, which stays on its GPU.
    ///
    /// # Safety
    /// The array is on `gpu`, covers the grid with elements of the encoding's texel size, and is not
    /// being written.
    #[doc(hidden)]
    pub unsafe fn from_gpu_array(
        gpu: &'static Device,
        array: GpuArray,
        grid: Grid,
        encoding: Encoding,
        scaling: Scaling,
        options: Options,
    ) -> Result<Self> {
        if !scaling.is_valid() {
            return Err(VolumeError::Scaling(scaling).into());
        }
        let scan = ScanInfo { grid, encoding, scaling, has_exact_values: false };
        let mut device = Box::new(Cuda::recycling(gpu, scan)?);
        // SAFETY: the caller's promise.
        unsafe { device.copy_in(Layer::Scan, array) }?;
        let reason = format!("the array is on {}", gpu.name());
        let started = Started { device, link: None, path: EditPath::CudaOwnArray, reason };
        Ok(Self::new(scan, started, options))
    }

    /// As [`Self::set_labels`], from 16-bit numbers on the editor's GPU.
    ///
    /// # Safety
    /// As for [`Self::from_gpu_array`].
    #[doc(hidden)]
    pub unsafe fn set_labels_from_gpu(&mut self, array: GpuArray) -> Result<()> {
        // SAFETY: the caller's promise.
        self.add_labels(|engine| unsafe { needed_cuda(engine)?.copy_in(Layer::Labels, array) })
    }

    /// Adds labels that are all 0, with nothing to upload.
    #[doc(hidden)]
    pub fn add_empty_labels_on_gpu(&mut self) -> Result<()> {
        // SAFETY: no memory is read.
        unsafe { self.set_labels_from_gpu(GpuArray::ZEROS) }
    }

    /// Copies a layer as it shows now.
    ///
    /// # Safety
    /// As for [`Self::from_gpu_array`], and the array is writable and not being read.
    #[doc(hidden)]
    pub unsafe fn copy_to_gpu(&mut self, layer: Layer, array: GpuArray) -> Result<()> {
        // SAFETY: the caller's promise.
        self.run(|engine, _| unsafe { needed_cuda(engine)?.copy_out(layer, array) })
    }

    /// Replaces the masks that were given before. A [`Region::Volume`](crate::Region::Volume) with
    /// one of these names is that mask, whatever its range.
    ///
    /// # Safety
    /// Masks on the GPU are as the array of [`Self::from_gpu_array`].
    #[doc(hidden)]
    pub unsafe fn set_masks(&mut self, masks: &[(&str, GivenMask)]) -> Result<()> {
        if masks.is_empty() && self.mask_names.is_empty() {
            return Ok(());
        }
        self.run(|engine, _| {
            let mut packed = Vec::new();
            for (name, given) in masks {
                let mask = match *given {
                    GivenMask::Host(bytes) => engine.mask_of_bytes(bytes)?,
                    // SAFETY: the caller's promise.
                    GivenMask::Gpu(array) => unsafe { needed_cuda(engine)?.mask_of_array(array) }?,
                };
                packed.push(((*name).to_owned(), Arc::new(mask)));
            }
            engine.replace_given_masks(packed);
            Ok(())
        })?;
        self.mask_names = masks.iter().map(|(name, _)| (*name).to_owned()).collect();
        Ok(())
    }

    /// The names that [`Self::set_masks`] was last given.
    #[doc(hidden)]
    pub fn mask_names(&self) -> &[String] {
        &self.mask_names
    }

    /// The GPU that edits run on, if they do.
    #[doc(hidden)]
    pub fn gpu(&self) -> Option<&'static Device> {
        cuda_of(&mut super::lock(&self.engine)).map(|cuda| cuda.gpu())
    }
}

fn needed_cuda(engine: &mut Engine) -> Result<&mut Cuda> {
    cuda_of(engine).ok_or(Error::NeedsCuda)
}
