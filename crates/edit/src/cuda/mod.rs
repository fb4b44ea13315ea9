//! The CUDA back end: it sizes buffers and launches the kernels in `kernels/`.

#![expect(unsafe_code, reason = "launches kernels")]

mod arguments;
mod fields;
mod filters;
mod islands;
mod launcher;
mod layers;
mod masks;
mod resample;
mod seeds;
mod smoothing;
mod spare;
mod strided;
mod tally;

use std::borrow::Cow;

use voxcarve_interop::{self as interop, Stream, Surface};
use voxcarve_kernels::{READ, SURVEY, WRITE_8, WRITE_16, WRITE_32, WRITE_LABELS};
use voxcarve_volume::{Binning, Texels, VoxelBox};

use self::arguments::{PassArgument, WriteArgument};
use self::launcher::{Launcher, THREADS, Threads};
use self::layers::Layers;
pub use self::resample::Resampler;
use self::spare::Spare;
pub use self::spare::free_spare_gpu_memory;
pub use self::strided::GpuArray;
use crate::backend::{Device, Mask, MaskBox, Pass, Report, Scratch, Slot, Target, Write};
use crate::error::Result;
use crate::plan::ScanInfo;
use crate::{Layer, Profile};

/// Freed memory that stays with the editor, so that small edits never wait for the system.
const SPARE_BYTES: usize = 32 << 20;

/// Enough to fill any GPU, and few enough that each block's totals are cheap to merge.
const SURVEY_BLOCKS: usize = 1024;

/// Starts CUDA and compiles the commonest kernels on another thread, so that an editor made a moment
/// later is ready at once. Without an NVIDIA GPU it does nothing.
///
/// Call it on the main thread. On Linux the calling thread waits for the start before it ends or
/// exits the process, since the driver crashes if the process ends while it is starting.
pub fn warm_up() {
    let start = || {
        let device = interop::Device::first().ok()?;
        [WRITE_16, WRITE_8]
            .into_iter()
            .try_for_each(|ptx| launcher::module(device, ptx).map(drop))
            .ok()
    };
    // With no thread to spare, the editor starts CUDA itself.
    crate::awaited_thread::spawn("cuda-start", move || {
        start();
    });
}

pub struct Cuda {
    scan: ScanInfo,
    layers: Layers,
    gpu: Launcher,
}

/// Which way `move_slots` in kernels/read.cu copies.
#[derive(Clone, Copy)]
enum Direction {
    OutOfPool = 0,
    IntoPool = 1,
}

impl Cuda {
    pub fn new(device: &'static interop::Device, scan: ScanInfo) -> Result<Self> {
        Self::on_stream(Stream::new(device)?, scan)
    }

    /// As [`Self::new`], but reuses the memory of the last back end that was made this way. Its own
    /// memory is kept for the next one when it is dropped.
    pub fn recycling(device: &'static interop::Device, scan: ScanInfo) -> Result<Self> {
        let Spare { stream, arrays } = match Spare::take(device) {
            Some(spare) => spare,
            None => Spare { stream: Stream::new(device)?, arrays: [None, None] },
        };
        let mut cuda = Self::on_stream(stream, scan)?;
        cuda.layers.recycle(arrays);
        Ok(cuda)
    }

    fn on_stream(stream: Stream, scan: ScanInfo) -> Result<Self> {
        // A card that cannot run the kernels should fail now, while the CPU can still take over.
        launcher::module(stream.device(), write_module(&scan, Layer::Scan))?;
        Ok(Self { scan, layers: Layers::new(scan, stream.clone()), gpu: Launcher::new(stream) })
    }

    /// Makes a GL texture the layer, for kernels to write in place.
    pub fn share_texture(&mut self, layer: Layer, name: u32) -> Result<()> {
        self.layers.share_texture(layer, name)
    }

    /// Unregisters a layer's texture. The layer has no voxels until it is given another.
    pub fn unshare_texture(&mut self, layer: Layer) -> Result<()> {
        self.layers.drop_storage(layer)
    }

    pub fn gpu(&self) -> &'static interop::Device {
        self.gpu.stream.device()
    }

    /// The layer as a CUDA surface, until the next [`Self::unmap_textures`], and its stream.
    pub fn surface(&mut self, layer: Layer) -> Result<(&Surface, &Stream)> {
        Ok((self.layers.surface(layer)?, &self.gpu.stream))
    }

    /// Gives any mapped texture back to GL.
    pub fn unmap_textures(&mut self) -> Result<()> {
        self.layers.unmap()
    }

    /// Starts timing kernels, and returns what was measured since the last call.
    pub fn take_profile(&mut self) -> Result<Profile> {
        let peak_bytes = self.gpu.stream.peak_reserved_bytes()?;
        Ok(Profile { kernel_ms: self.gpu.take_kernel_ms()?, peak_bytes })
    }

    fn move_slots(
        &mut self,
        layer: Layer,
        slots: &[Slot],
        packed: u64,
        direction: Direction,
    ) -> Result<()> {
        let layer = self.layers.pool_argument(layer)?;
        let list = self.gpu.upload(slots)?;
        let threads = Threads::blocks(slots.len());
        let into_pool = direction as u32;
        // SAFETY: the slots are in live pages, and the callers give `packed` room for them all.
        unsafe {
            self.gpu.launch(
                READ,
                "move_slots",
                threads,
                &[&layer, &list.address(), &packed, &into_pool],
            )
        }
    }
}

fn write_module(scan: &ScanInfo, layer: Layer) -> &'static str {
    match (layer, scan.encoding.texel_bytes()) {
        (Layer::Labels, _) => WRITE_LABELS,
        (_, 1) => WRITE_8,
        (_, 2) => WRITE_16,
        _ => WRITE_32,
    }
}

impl Device for Cuda {
    fn set_layer(&mut self, layer: Layer, texels: &mut Texels) -> Result<()> {
        self.layers.write_all(layer, texels)
    }

    fn take_layer(&mut self, layer: Layer) -> Result<Texels> {
        self.read_box(layer, &self.scan.grid.bounds()).map(Cow::into_owned)
    }

    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Cow<'_, Texels>> {
        let mut texels = Texels::try_zeroed(self.scan.encoding_of(layer), bounds.voxel_count())?;
        if !bounds.is_empty() {
            self.layers.surface(layer)?.read(bounds.min, bounds.size(), texels.as_bytes_mut())?;
        }
        Ok(Cow::Owned(texels))
    }

    fn stored_range(&mut self) -> Result<Option<[f32; 2]>> {
        let scan = self.layers.argument(Layer::Scan)?;
        let of_warp = self.gpu.buffer::<[f32; 2]>(SURVEY_BLOCKS * THREADS as usize / 32)?;
        // SAFETY: it writes one pair for each warp.
        unsafe {
            self.gpu.launch(
                SURVEY,
                "value_range",
                Threads::blocks(SURVEY_BLOCKS),
                &[&scan, &of_warp.address()],
            )
        }?;
        let ranges = of_warp.to_vec::<[f32; 2]>()?.into_iter().filter(|range| range[0] <= range[1]);
        Ok(ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]))
    }

    fn histogram(&mut self, binning: &Binning) -> Result<Vec<u64>> {
        let scan = self.layers.argument(Layer::Scan)?;
        let counts = self.gpu.zeroed::<u64>(binning.bins)?;
        let [least, greatest] = binning.stored;
        let bins = binning.bins as u32;
        // SAFETY: a binning has no more bins than the kernel's shared array.
        unsafe {
            let threads = Threads::blocks(SURVEY_BLOCKS);
            self.gpu.launch(
                SURVEY,
                "histogram",
                threads,
                &[&scan, &least, &greatest, &binning.scale, &bins, &counts.address()],
            )
        }?;
        Ok(counts.to_vec()?)
    }

    fn mask_from_host(&mut self, words: Vec<u32>) -> Result<Mask> {
        let within = MaskBox::whole(self.scan.grid.dims());
        Ok(Mask { within, words: Scratch::Gpu(self.gpu.upload(&words)?) })
    }

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()> {
        self.layers.add_page(layer, page)
    }

    fn drop_page(&mut self, layer: Layer, page: usize) {
        self.layers.set_page(layer, page, None);
    }

    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>> {
        let packed = self.gpu.buffer::<u8>(slots.len() * self.layers.slot_bytes(layer))?;
        self.move_slots(layer, slots, packed.address(), Direction::OutOfPool)?;
        Ok(Scratch::Gpu(packed))
    }

    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()> {
        let packed = self.gpu.upload(&bytes[..slots.len() * self.layers.slot_bytes(layer)])?;
        self.move_slots(layer, slots, packed.address(), Direction::IntoPool)
    }

    fn expect_write(&mut self) -> Result<()> {
        self.layers.surface(Layer::Scan).map(drop)
    }

    fn write(&mut self, pass: &Pass, write: &Write) -> Result<Vec<Report>> {
        if let Target::Field(field) = write.target {
            assert!(field.shape.bounds().encloses(&pass.selection.bounds));
        }
        let (pass_argument, _uploaded) =
            PassArgument::new(&self.gpu, &self.scan, self.layers.arguments()?, pass)?;
        let reports = self.gpu.buffer::<Report>(pass.jobs.len())?;
        let write_argument =
            WriteArgument::new(pass, write, self.scan.encoding_of(pass.layer), &reports);
        let kernel =
            if write.as_fill(pass.selection).is_some() { "fill_bricks" } else { "blend_bricks" };
        let ptx = write_module(&self.scan, pass.layer);
        let threads = Threads::blocks(pass.jobs.len());
        // SAFETY: the jobs' slots are in live pages, and the field covers the selection.
        unsafe { self.gpu.launch(ptx, kernel, threads, &[&pass_argument, &write_argument]) }?;
        Ok(reports.to_vec()?)
    }

    fn release_memory(&mut self, spare_bytes: usize) {
        // Memory that stays reserved does no harm, and the next call reports a failed GPU.
        let _ = self.gpu.stream.release_memory(SPARE_BYTES + spare_bytes);
    }
}
