//! Launches the kernels of kernels/resample.cu, on a stream of their own.

use bytemuck::{Pod, Zeroable};
use voxcarve_interop::{Device, Stream};
use voxcarve_kernels::RESAMPLE;
use voxcarve_volume::Progress;

use super::launcher::{self, Launcher, TILE, Threads};
use crate::error::Result;
use crate::resample::number::{Number, with_number};
use crate::resample::{Interpolation, Resampling};

/// As in kernels/resample.cu.
const PLANES_PER_THREAD: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arrays {
    source: u64,
    target: u64,
    background: u64,
    channels: u32,
    padding: u32,
}
const _: () = assert!(size_of::<Arrays>() == 32);

pub struct Resampler(Launcher);

impl Resampler {
    pub fn new() -> Result<Self> {
        let device = Device::first()?;
        // A card that cannot run the kernels should fail now, while the CPU can still take over.
        launcher::module(device, RESAMPLE)?;
        Ok(Self(Launcher::new(Stream::new(device)?)))
    }

    pub fn take_kernel_ms(&mut self) -> Result<f64> {
        self.0.take_kernel_ms()
    }

    /// Both arrays must have the sizes that the map gives.
    pub fn run(
        &mut self,
        resampling: &Resampling,
        source: &[u8],
        target: &mut [u8],
        progress: &Progress,
    ) -> Result<()> {
        let voxel_type = resampling.format.voxel_type;
        let (name, channels) = with_number!(voxel_type, N, CHANNELS => (N::NAME, CHANNELS));
        let number_bytes = voxel_type.bytes() / channels;
        let kernel = match resampling.interpolation {
            Interpolation::Nearest => format!("nearest_{number_bytes}"),
            Interpolation::Linear => format!("linear_{name}"),
        };
        let mut background = [0; 8];
        background[..number_bytes].copy_from_slice(&resampling.background_voxel()[..number_bytes]);

        let gpu = &mut self.0;
        let source = gpu.upload(source)?;
        let slabs = resampling.slabs(target);
        let count = slabs.len();
        for (index, (map, slab)) in slabs.enumerate() {
            progress.report(index, count)?;
            let target = gpu.buffer::<u8>(slab.len())?;
            let [nx, ny, nz] = map.target_dims();
            let threads = Threads::covering([nx, ny, nz.div_ceil(PLANES_PER_THREAD)], TILE);
            for channel in 0..channels {
                let first_byte = (channel * number_bytes) as u64;
                let arrays = Arrays {
                    source: source.address() + first_byte,
                    target: target.address() + first_byte,
                    background: u64::from_le_bytes(background),
                    channels: channels as u32,
                    padding: 0,
                };
                // SAFETY: each buffer has its grid's voxels, and no others are read or written.
                unsafe { gpu.launch(RESAMPLE, &kernel, threads, &[&map, &arrays]) }?;
            }
            target.read_into(slab)?;
        }
        Ok(())
    }
}
