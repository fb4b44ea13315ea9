//! Moves voxels, as a file stores them, to another grid.
//!
//! It works on the file's own type and not on texels, so that no type loses a bit on the way.

pub(crate) mod number;

use voxcarve_volume::{ByteOrder, GridMap, Progress, VoxelFormat, try_copy};

use self::number::{Number, with_number};
use crate::error::Result;
use crate::{Backend, cpu, cuda};

/// The target is made in slabs of about this size. That bounds the GPU's memory and the time of a
/// launch, and lets the work report and be cancelled.
const SLAB_VOXELS: usize = 1 << 25;

/// How a value is found between the centres of voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Trilinear, from the eight voxels around it.
    Linear,
    /// The value of the nearest voxel, as labels need.
    Nearest,
}

/// What to do with each frame.
#[derive(Clone, Copy, Debug)]
pub struct Resampling {
    /// Where the new voxels lie among the old.
    pub map: GridMap,
    /// The voxel type and byte order, which the source and the target share.
    pub format: VoxelFormat,
    /// How the new voxels' values are found.
    pub interpolation: Interpolation,
    /// The stored value of new voxels that lie outside the source, in each channel.
    pub background: f64,
}

impl Resampling {
    /// The background as one voxel of this format.
    pub(crate) fn background_voxel(&self) -> Vec<u8> {
        let mut voxel = with_number!(self.format.voxel_type, N, CHANNELS => {
            bytemuck::bytes_of(&N::nearest_to(self.background)).repeat(CHANNELS)
        });
        self.in_native_order().format.reorder(&mut voxel, self.format.byte_order);
        voxel
    }

    fn in_native_order(mut self) -> Self {
        self.format.byte_order = ByteOrder::NATIVE;
        self
    }

    /// The parts of the target, each with its own map.
    pub(crate) fn slabs<'a>(
        &self,
        target: &'a mut [u8],
    ) -> impl ExactSizeIterator<Item = (GridMap, &'a mut [u8])> {
        let [nx, ny, nz] = self.map.target_dims();
        let planes = (SLAB_VOXELS / (nx * ny)).max(1);
        let slab_bytes = planes * nx * ny * self.format.voxel_type.bytes();
        target.chunks_mut(slab_bytes).enumerate().map(move |(index, slab)| {
            (self.map.of_planes(index * planes..nz.min((index + 1) * planes)), slab)
        })
    }
}

/// Resamples with CUDA or rayon, which give the same voxels bit for bit.
pub struct Resampler {
    gpu: Option<cuda::Resampler>,
    may_fall_back: bool,
}

impl Resampler {
    /// Starts CUDA, unless the CPU is asked for. [`Backend::Auto`] goes on with the CPU if that
    /// fails, or if the GPU's memory later runs out.
    pub fn new(backend: Backend) -> Result<Self> {
        let gpu = match backend {
            Backend::Cpu => None,
            Backend::Cuda => Some(cuda::Resampler::new()?),
            Backend::Auto => cuda::Resampler::new()
                .inspect_err(|error| log::info!("resampling runs on the CPU: {error}"))
                .ok(),
        };
        Ok(Self { gpu, may_fall_back: backend == Backend::Auto })
    }

    /// Where it runs now.
    pub fn backend(&self) -> Backend {
        if self.gpu.is_some() { Backend::Cuda } else { Backend::Cpu }
    }

    /// Starts timing kernels, and returns the milliseconds that they ran since the last call.
    /// `None` on the CPU.
    pub fn take_kernel_ms(&mut self) -> Result<Option<f64>> {
        self.gpu.as_mut().map(cuda::Resampler::take_kernel_ms).transpose()
    }

    /// Fills one frame of the target from one of the source. Panics unless each has its grid's size.
    pub fn run(
        &mut self,
        resampling: &Resampling,
        source: &[u8],
        target: &mut [u8],
        progress: &Progress,
    ) -> Result<()> {
        let mut resampling = *resampling;
        let Resampling { map, format, .. } = resampling;
        let bytes_of =
            |dims: [usize; 3]| dims.iter().product::<usize>() * format.voxel_type.bytes();
        assert_eq!(source.len(), bytes_of(map.source_dims()));
        assert_eq!(target.len(), bytes_of(map.target_dims()));
        if map.keeps_centres() {
            resampling.interpolation = Interpolation::Nearest;
        }
        // The nearest voxel is copied and never read as a number, so its byte order does not matter.
        let is_copied = resampling.interpolation == Interpolation::Nearest;
        if is_copied || format.byte_order == ByteOrder::NATIVE {
            return self.run_on_backend(&resampling, source, target, progress);
        }
        let native = resampling.in_native_order();
        let mut source = try_copy(source)?;
        format.reorder(&mut source, ByteOrder::NATIVE);
        self.run_on_backend(&native, &source, target, progress)?;
        native.format.reorder(target, format.byte_order);
        Ok(())
    }

    fn run_on_backend(
        &mut self,
        resampling: &Resampling,
        source: &[u8],
        target: &mut [u8],
        progress: &Progress,
    ) -> Result<()> {
        if let Some(gpu) = &mut self.gpu {
            match gpu.run(resampling, source, target, progress) {
                Err(error) if error.is_out_of_memory() && self.may_fall_back => {
                    log::warn!("resampling goes on with the CPU: {error}");
                    self.gpu = None;
                }
                done => return done,
            }
        }
        cpu::resample(resampling, source, target, progress)
    }
}
