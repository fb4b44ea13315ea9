//! The rayon back end. Each file is the twin of a file in `kernels/`, and gives the same bits.

mod filter;
mod grow;
mod grow_sheared;
mod islands;
mod layer;
mod mask;
mod read;
mod resample;
mod seeds;
mod selection;
mod smoothing;
mod split;
mod tally;
mod volume_mask;
mod write;

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use voxcarve_volume::{Binning, Progress, Texels, VoxelBox, with_texels};

use self::layer::{Pool, View};
pub use self::resample::resample;
pub use self::split::Islands;
pub use self::volume_mask::select_by_value;
use crate::Layer;
use crate::backend::{
    Channel, Combination, Device, Field, FieldShape, Fields, Job, Joins, Keep, Mask, MaskShape,
    MaskingVolume, Masks, Pass, Report, Scratch, Slot, Write,
};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, ScanInfo, StoredRange, Tap};

pub struct Cpu {
    scan: ScanInfo,
    shape: MaskShape,
    /// The scan, then the labels. A layer that is absent is empty.
    texels: [Texels; 2],
    pools: [Pool; 2],
}

impl Cpu {
    pub fn new(scan: ScanInfo) -> Self {
        let layers = [Layer::Scan, Layer::Labels].map(|layer| scan.encoding_of(layer));
        Self {
            scan,
            shape: MaskShape::new(scan.grid.dims()),
            texels: layers.map(|encoding| Texels::zeroed(encoding, 0)),
            pools: layers.map(|encoding| Pool::new(encoding.texel_bytes())),
        }
    }

    fn view(&self, layer: Layer) -> View<'_> {
        View {
            texels: &self.texels[layer as usize],
            pool: &self.pools[layer as usize],
            dims: self.scan.grid.dims(),
        }
    }
}

impl Device for Cpu {
    fn set_layer(&mut self, layer: Layer, texels: &mut Texels) -> Result<()> {
        let empty = Texels::zeroed(self.scan.encoding_of(layer), 0);
        self.texels[layer as usize] = std::mem::replace(texels, empty);
        Ok(())
    }

    fn take_layer(&mut self, layer: Layer) -> Result<Texels> {
        let empty = Texels::zeroed(self.scan.encoding_of(layer), 0);
        Ok(std::mem::replace(&mut self.texels[layer as usize], empty))
    }

    fn read_box(&mut self, layer: Layer, bounds: &VoxelBox) -> Result<Cow<'_, Texels>> {
        let texels = &self.texels[layer as usize];
        if *bounds == self.scan.grid.bounds() {
            return Ok(Cow::Borrowed(texels));
        }
        Ok(Cow::Owned(texels.try_read_box(self.scan.grid.dims(), bounds)?))
    }

    fn stored_range(&mut self) -> Result<Option<[f32; 2]>> {
        Ok(self.texels[0].stored_range(self.scan.encoding))
    }

    fn histogram(&mut self, binning: &Binning) -> Result<Vec<u64>> {
        Ok(binning.count(&self.texels[0], self.scan.encoding))
    }

    fn mask_from_host(&mut self, words: Vec<u32>) -> Result<Mask> {
        Ok(Mask::Host(words))
    }

    fn add_page(&mut self, layer: Layer, page: usize) -> Result<()> {
        self.pools[layer as usize].add_page(page)
    }

    fn drop_page(&mut self, layer: Layer, page: usize) {
        self.pools[layer as usize].drop_page(page);
    }

    fn copy_slots(&mut self, layer: Layer, slots: &[Slot]) -> Result<Scratch<u8>> {
        Ok(Scratch::Host(self.pools[layer as usize].read_all(slots)?))
    }

    fn write_slots(&mut self, layer: Layer, slots: &[Slot], bytes: &[u8]) -> Result<()> {
        self.pools[layer as usize].write_all(slots, bytes);
        Ok(())
    }

    fn write(&mut self, pass: &Pass, write: &Write) -> Result<Vec<Report>> {
        let [scan, labels] = &mut self.texels;
        let (written, other, other_pool) = match pass.layer {
            Layer::Scan => (scan, &*labels, &self.pools[1]),
            Layer::Labels => (labels, &*scan, &self.pools[0]),
        };
        let other = View { texels: other, pool: other_pool, dims: self.scan.grid.dims() };
        let writer =
            write::Writer::new(&self.scan, pass, write, &self.pools[pass.layer as usize], other);
        Ok(with_texels!(written, texels => writer.run(texels)))
    }

    /// Host memory goes back as soon as it is dropped.
    fn release_memory(&mut self, _spare_bytes: usize) {}
}

impl Masks for Cpu {
    fn select(&mut self, pass: &Pass) -> Result<Mask> {
        Ok(Mask::Host(read::select(
            &self.scan,
            pass,
            self.view(Layer::Scan),
            self.view(Layer::Labels),
        )?))
    }

    fn select_in_volume(
        &mut self,
        volume: &mut MaskingVolume,
        range: &StoredRange,
    ) -> Result<Mask> {
        Ok(Mask::Host(volume_mask::select_by_texel(volume, range)?))
    }

    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask) -> Result<Mask> {
        Ok(Mask::Host(mask::combine(self.shape, how, a.host(), b.host())?))
    }

    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>> {
        Ok(self.shape.bounds_of(mask.host()))
    }

    fn lasso(&mut self, plan: &LassoPlan, progress: &Progress) -> Result<Mask> {
        Ok(Mask::Host(mask::lasso(self.shape, plan, progress)?))
    }

    fn grow(&mut self, mask: &Mask, ball: &Ball, progress: &Progress) -> Result<Mask> {
        Ok(Mask::Host(grow::grow(self.shape, mask.host(), ball, progress)?))
    }

    fn grow_sheared(&mut self, mask: &Mask, chords: &[Chord], progress: &Progress) -> Result<Mask> {
        Ok(Mask::Host(grow_sheared::grow(self.shape, mask.host(), chords, progress)?))
    }

    fn islands(
        &mut self,
        mask: &Mask,
        joins: Joins,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask> {
        islands::keep_islands(self.shape, mask.host(), joins, keep, progress).map(Mask::Host)
    }
}

impl Fields for Cpu {
    fn gather(
        &mut self,
        jobs: &[Job],
        shape: FieldShape,
        channel: Channel,
        progress: &Progress,
    ) -> Result<Field> {
        let layer = channel.layer();
        let values = read::gather(
            self.view(layer),
            self.scan.encoding_of(layer),
            jobs,
            shape,
            channel,
            progress,
        )?;
        self.field_from_host(shape, values)
    }

    fn field_from_host(&mut self, shape: FieldShape, values: Vec<f32>) -> Result<Field> {
        Ok(Field { shape, values: Scratch::Host(values) })
    }

    fn blur(
        &mut self,
        field: Field,
        weights: &[Vec<f32>; 3],
        progress: &Progress,
    ) -> Result<Field> {
        let mut values = field.values.into_host();
        filter::blur(field.shape, &mut values, weights, progress)?;
        self.field_from_host(field.shape, values)
    }

    fn convolve(&mut self, field: &Field, taps: &[Tap], progress: &Progress) -> Result<Field> {
        let values = filter::convolve(field.shape, field.values.host(), taps, progress)?;
        self.field_from_host(field.shape, values)
    }

    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field> {
        let mut values = numerators.values.into_host();
        values.iter_mut().zip(denominators.values.host()).for_each(|(value, by)| *value /= by);
        self.field_from_host(numerators.shape, values)
    }

    fn median(&mut self, field: &Field, progress: &Progress) -> Result<Field> {
        let may_be_non_finite = !self.scan.encoding.is_integer();
        let values = filter::median(field.shape, field.values.host(), may_be_non_finite, progress)?;
        self.field_from_host(field.shape, values)
    }
}

/// Runs `work` on each chunk in parallel, reporting as chunks end, until it is cancelled.
fn for_each_chunk<T: Send>(
    values: &mut [T],
    chunk_len: usize,
    progress: &Progress,
    work: impl Fn(usize, &mut [T]) + Sync,
) -> Result<()> {
    let done = AtomicUsize::new(0);
    let total = values.len().div_ceil(chunk_len);
    values.par_chunks_mut(chunk_len).enumerate().try_for_each(|(index, chunk)| {
        work(index, chunk);
        Ok(progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, total)?)
    })
}
