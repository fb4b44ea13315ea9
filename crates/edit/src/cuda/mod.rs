//! The CUDA back end: it sizes buffers and launches the kernels in `kernels/`.

#![expect(unsafe_code, reason = "launches kernels")]

mod arguments;
mod islands;
mod launcher;
mod layers;

use voxcarve_interop::{self as interop, Stream, Surface};
use voxcarve_kernels::{FILTER, MASK, READ, SURVEY, WRITE_8, WRITE_16, WRITE_32, WRITE_LABELS};
use voxcarve_volume::{Binning, Progress, Texels, VoxelBox};

use self::arguments::{PassArgument, WriteArgument};
use self::launcher::{Launcher, THREADS, Threads};
use self::layers::Layers;
use crate::backend::{
    Channel, Combination, Device, Field, FieldShape, Job, Joins, Keep, Mask, MaskShape, Pass,
    Report, Scratch, Slot, Source, Target, Write,
};
use crate::error::Result;
use crate::plan::{Ball, LassoPlan, ScanInfo};
use crate::{Layer, Profile};

/// Freed memory that stays with the editor, so that small edits never wait for the system.
const SPARE_BYTES: usize = 32 << 20;

/// Enough to fill any GPU, and few enough that each block's totals are cheap to merge.
const SURVEY_BLOCKS: usize = 1024;

/// A warp along x, and eight rows.
const TILE: [u32; 3] = [32, 8, 1];

/// Starts CUDA and compiles the commonest kernels on another thread, so that an editor made a moment
/// later is ready at once. Without an NVIDIA GPU it does nothing.
pub fn warm_up() {
    let start = || {
        let device = interop::Device::first().ok()?;
        [WRITE_16, WRITE_8]
            .into_iter()
            .try_for_each(|ptx| launcher::module(device, ptx).map(drop))
            .ok()
    };
    // With no thread to spare, the editor starts CUDA itself.
    let _ = std::thread::Builder::new().name("cuda-start".to_owned()).spawn(start);
}

pub struct Cuda {
    scan: ScanInfo,
    shape: MaskShape,
    layers: Layers,
    gpu: Launcher,
}

impl Cuda {
    pub fn new(device: &'static interop::Device, scan: ScanInfo) -> Result<Self> {
        // A card that cannot run the kernels should fail now, while the CPU can still take over.
        launcher::module(device, write_module(&scan, Layer::Scan))?;
        let stream = Stream::new(device)?;
        let shape = MaskShape::new(scan.grid.dims());
        Ok(Self {
            scan,
            shape,
            layers: Layers::new(scan, stream.clone()),
            gpu: Launcher::new(stream),
        })
    }

    /// Only borrows the source, so that the CPU can take over if this fails.
    pub fn add(&mut self, layer: Layer, source: &Source) -> Result<()> {
        self.layers.add(layer, source)
    }

    fn move_slots(
        &mut self,
        layer: Layer,
        slots: &[Slot],
        packed: u64,
        into_pool: bool,
    ) -> Result<()> {
        let (layer, list) = (self.layers.pool_argument(layer)?, self.gpu.upload(slots)?);
        let (threads, into_pool) = (Threads::blocks(slots.len()), u32::from(into_pool));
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

    fn new_field(&self, shape: FieldShape) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.buffer::<f32>(shape.len())?) })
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
    fn add_layer(&mut self, layer: Layer, source: Source) -> Result<()> {
        self.add(layer, &source)
    }

    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Texels> {
        let mut texels = Texels::zeroed(self.scan.encoding_of(layer), bounds.voxel_count());
        if !bounds.is_empty() {
            self.layers.surface(layer)?.read(bounds.min, bounds.size(), texels.as_bytes_mut())?;
        }
        Ok(texels)
    }

    fn write_all(&mut self, layer: Layer, texels: &Texels) -> Result<()> {
        Ok(self.layers.surface(layer)?.write([0; 3], self.scan.grid.dims(), texels.as_bytes())?)
    }

    fn take_layer(&mut self, layer: Layer) -> Result<Texels> {
        self.read_box(layer, &self.scan.grid.bounds())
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
        let (scan, counts) =
            (self.layers.argument(Layer::Scan)?, self.gpu.zeroed::<u64>(binning.bins)?);
        let ([least, greatest], bins) = (binning.stored, binning.bins as u32);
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

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()> {
        self.layers.add_page(layer, page)
    }

    fn drop_page(&mut self, layer: Layer, page: usize) {
        self.layers.set_page(layer, page, None);
    }

    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>> {
        let packed = self.gpu.buffer::<u8>(slots.len() * self.layers.slot_bytes(layer))?;
        self.move_slots(layer, slots, packed.address(), false)?;
        Ok(Scratch::Gpu(packed))
    }

    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()> {
        let packed = self.gpu.upload(&bytes[..slots.len() * self.layers.slot_bytes(layer)])?;
        self.move_slots(layer, slots, packed.address(), true)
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
        let (ptx, threads) =
            (write_module(&self.scan, pass.layer), Threads::blocks(pass.jobs.len()));
        // SAFETY: the jobs' slots are in live pages, and the field covers the selection.
        unsafe { self.gpu.launch(ptx, kernel, threads, &[&pass_argument, &write_argument]) }?;
        Ok(reports.to_vec()?)
    }

    fn select(&mut self, pass: &Pass) -> Result<Mask> {
        let (argument, _uploaded) =
            PassArgument::new(&self.gpu, &self.scan, self.layers.arguments()?, pass)?;
        let mask = self.gpu.zeroed::<u32>(self.shape.words())?;
        // SAFETY: the jobs' slots are in live pages, and the mask covers the volume.
        unsafe {
            self.gpu.launch(
                READ,
                "select",
                Threads::blocks(pass.jobs.len()),
                &[&argument, &mask.address()],
            )
        }?;
        Ok(Mask::Gpu(mask))
    }

    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask) -> Result<Mask> {
        let (shape, out) = (self.shape, self.gpu.buffer::<u32>(self.shape.words())?);
        // SAFETY: all three masks have this shape.
        unsafe {
            self.gpu.launch(
                MASK,
                "combine",
                Threads::per_word(shape),
                &[&shape, &(how as u32), &a.address(), &b.address(), &out.address()],
            )
        }?;
        Ok(Mask::Gpu(out))
    }

    fn lasso(&mut self, plan: &LassoPlan, _: &Progress) -> Result<Mask> {
        let (shape, out) = (self.shape, self.gpu.buffer::<u32>(self.shape.words())?);
        let arrays = [bytemuck::cast_slice(&plan.band_starts), bytemuck::cast_slice(&plan.edges)];
        let (_uploaded, [band_starts, edges]) = self.gpu.upload_together(arrays)?;
        let [_, ny, nz] = shape.dims();
        let threads = Threads::covering([ny.div_ceil(8) * 32, nz * 8, 1], TILE);
        // SAFETY: the plan's bands index its edges, and the mask has this shape.
        unsafe {
            self.gpu.launch(
                MASK,
                "lasso",
                threads,
                &[&shape, &plan.lasso, &band_starts, &edges, &out.address()],
            )
        }?;
        Ok(Mask::Gpu(out))
    }

    fn grow(&mut self, mask: &Mask, ball: &Ball, _: &Progress) -> Result<Mask> {
        let (shape, far, reach_y) = (self.shape, ball.far as u32, ball.reach_y as u32);
        let (steps, widths) =
            (self.gpu.buffer::<u16>(shape.words() * 32)?, self.gpu.upload(&ball.widths)?);
        let out = self.gpu.zeroed::<u32>(shape.words())?;
        let [nx, ny, _] = shape.dims();
        // SAFETY: there is a step count for each bit of the mask, and none is above `far`.
        unsafe {
            let per_column = Threads::covering([nx, ny, 1], TILE);
            self.gpu.launch(
                MASK,
                "steps_along_z",
                per_column,
                &[&shape, &far, &mask.address(), &steps.address()],
            )?;
            let per_voxel = Threads::covering(shape.dims(), TILE);
            self.gpu.launch(
                MASK,
                "spread",
                per_voxel,
                &[&shape, &far, &reach_y, &widths.address(), &steps.address(), &out.address()],
            )?;
        }
        Ok(Mask::Gpu(out))
    }

    fn islands(&mut self, mask: &Mask, joins: Joins, keep: Keep, _: &Progress) -> Result<Mask> {
        islands::keep_islands(&mut self.gpu, self.shape, mask, joins, keep).map(Mask::Gpu)
    }

    fn gather(&mut self, jobs: &[Job], shape: FieldShape, channel: Channel) -> Result<Field> {
        let (scan, list, field) =
            (self.layers.argument(Layer::Scan)?, self.gpu.upload(jobs)?, self.new_field(shape)?);
        // SAFETY: the jobs are the bricks that touch the field, whose pitch holds their whole rows.
        unsafe {
            let threads = Threads::blocks(jobs.len());
            self.gpu.launch(
                READ,
                "gather",
                threads,
                &[&list.address(), &scan, &(channel as u32), &shape, &field.values.address()],
            )
        }?;
        Ok(field)
    }

    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Gpu(self.gpu.upload(&values[..shape.len()])?) })
    }

    fn blur(&mut self, field: Field, weights: &[Vec<f32>; 3], _: &Progress) -> Result<Field> {
        let (shape, [width, height, depth]) = (field.shape, field.shape.size());
        let (mut from, mut to) = (field, self.new_field(shape)?);
        // As in kernels/filter.cu, a thread makes 8 results across rows, or 4 along one.
        let threads = [
            [width.div_ceil(4), height, depth],
            [width, height.div_ceil(8), depth],
            [width, depth.div_ceil(8), height],
        ];
        for axis in [2, 1, 0] {
            let (taps, reach) = (self.gpu.upload(&weights[axis])?, weights[axis].len() as u32 - 1);
            let (threads, [input, output]) = (
                Threads::covering(threads[axis], TILE),
                [&from, &to].map(|it| it.values.address()),
            );
            // SAFETY: both fields have this shape, and there is a weight for each tap.
            unsafe {
                self.gpu.launch(
                    FILTER,
                    "blur",
                    threads,
                    &[&shape, &(axis as u32), &taps.address(), &reach, &input, &output],
                )
            }?;
            (from, to) = (to, from);
        }
        Ok(from)
    }

    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field> {
        let count = numerators.shape.len().min(denominators.shape.len());
        let [above, below] = [&numerators, denominators].map(|field| field.values.address());
        // SAFETY: both fields have this many values.
        unsafe {
            self.gpu.launch(
                FILTER,
                "divide",
                Threads::at_least(count),
                &[&above, &below, &(count as u64)],
            )
        }?;
        Ok(numerators)
    }

    fn median(&mut self, field: &Field, _: &Progress) -> Result<Field> {
        let (shape, medians) = (field.shape, self.new_field(field.shape)?);
        let may_be_non_finite = u32::from(!self.scan.encoding.is_integer());
        let (threads, [input, output]) = (
            Threads::covering(shape.size(), TILE),
            [field, &medians].map(|it| it.values.address()),
        );
        // SAFETY: both fields have this shape.
        unsafe {
            self.gpu.launch(
                FILTER,
                "median",
                threads,
                &[&shape, &may_be_non_finite, &input, &output],
            )
        }?;
        Ok(medians)
    }

    fn surface(&mut self, layer: Layer) -> Result<(&Surface, &Stream)> {
        Ok((self.layers.surface(layer)?, &self.gpu.stream))
    }

    fn release_textures(&mut self) -> Result<()> {
        self.layers.unmap()
    }

    fn release_memory(&mut self, spare_bytes: usize) {
        // Memory that stays reserved does no harm, and the next call reports a failed GPU.
        let _ = self.gpu.stream.release_memory(SPARE_BYTES + spare_bytes);
    }

    fn take_profile(&mut self) -> Result<Option<Profile>> {
        let (_, peak_bytes) = self.gpu.stream.reserved_bytes()?;
        Ok(Some(Profile { kernel_ms: self.gpu.take_kernel_ms()?, peak_bytes }))
    }
}
