//! The rayon back end. Most files have a twin in `kernels/`, and give the same bits as it does.

mod first_values;
mod gaussian;
mod grow;
mod grow_by_chords;
mod islands;
mod layer;
mod mask;
mod median;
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
use voxcarve_volume::{Binning, Progress, Texels, VoxelBox, try_zeros, with_texels};

use self::first_values::Reader;
use self::layer::{Pool, View};
pub use self::resample::resample;
pub use self::split::Islands;
pub use self::volume_mask::select_by_value;
use crate::Layer;
use crate::backend::{
    Combination, Device, Field, FieldShape, Fields, FirstValues, Joins, Keep, Mask, MaskBox,
    MaskingVolume, Masks, Pass, Report, Scratch, Slot, Write,
};
use crate::error::Result;
use crate::plan::{Ball, Chord, LassoPlan, ScanInfo, StoredRange, Tap};

pub struct Cpu {
    scan: ScanInfo,
    /// The scan, then the labels. A layer that is absent is empty.
    texels: [Texels; 2],
    pools: [Pool; 2],
}

impl Cpu {
    pub fn new(scan: ScanInfo) -> Self {
        let layers = [Layer::Scan, Layer::Labels].map(|layer| scan.encoding_of(layer));
        Self {
            scan,
            texels: layers.map(|encoding| Texels::zeroed(encoding, 0)),
            pools: layers.map(|encoding| Pool::new(encoding.texel_bytes())),
        }
    }

    fn reader<'a>(&'a self, source: &'a FirstValues) -> Reader<'a> {
        let layer = source.channel.layer();
        Reader::new(source, self.view(layer), self.scan.encoding_of(layer))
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
        Ok(Mask { within: MaskBox::whole(self.scan.grid.dims()), words: Scratch::Host(words) })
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
        read::select(&self.scan, pass, self.view(Layer::Scan), self.view(Layer::Labels))
    }

    fn select_in_volume(
        &mut self,
        volume: &mut MaskingVolume,
        range: &StoredRange,
    ) -> Result<Mask> {
        self.mask_from_host(volume_mask::select_by_texel(volume, range)?)
    }

    fn combine(&mut self, how: Combination, a: &Mask, b: &Mask, within: MaskBox) -> Result<Mask> {
        mask::combine(how, a, b, within)
    }

    fn mask_bounds(&mut self, mask: &Mask) -> Result<Option<VoxelBox>> {
        Ok(mask::bounds_of(mask))
    }

    fn lasso(&mut self, plan: &LassoPlan, progress: &Progress) -> Result<Mask> {
        let shape = MaskBox::whole(self.scan.grid.dims()).shape();
        self.mask_from_host(mask::lasso(shape, plan, progress)?)
    }

    fn grow(&mut self, mask: &Mask, ball: &Ball, progress: &Progress) -> Result<Mask> {
        let within = mask.within;
        let words = grow::grow(within.shape(), mask.words.host(), ball, progress)?;
        Ok(Mask { within, words: Scratch::Host(words) })
    }

    fn grow_by_chords(
        &mut self,
        mask: &Mask,
        chords: &[Chord],
        progress: &Progress,
    ) -> Result<Mask> {
        let within = mask.within;
        let words = grow_by_chords::grow(within.shape(), mask.words.host(), chords, progress)?;
        Ok(Mask { within, words: Scratch::Host(words) })
    }

    fn islands(
        &mut self,
        mask: &Mask,
        joins: Joins,
        keep: Keep,
        progress: &Progress,
    ) -> Result<Mask> {
        let within = mask.within;
        let words =
            islands::keep_islands(within.shape(), mask.words.host(), joins, keep, progress)?;
        Ok(Mask { within, words: Scratch::Host(words) })
    }
}

impl Fields for Cpu {
    fn gather(&mut self, source: &FirstValues, progress: &Progress) -> Result<Field> {
        let values = self.reader(source).all(progress)?;
        self.field_from_host(source.shape, values)
    }

    fn gather_blurred(
        &mut self,
        source: &FirstValues,
        weights: &[Vec<f32>; 3],
        progress: &Progress,
    ) -> Result<Field> {
        let reader = self.reader(source);
        let mut values = try_zeros(source.shape.len())?;
        gaussian::blur(source.shape, &mut values, weights, |y, _| reader.sheet(y), progress)?;
        self.field_from_host(source.shape, values)
    }

    fn gather_medians(&mut self, source: &FirstValues, progress: &Progress) -> Result<Field> {
        let values = self.reader(source).all(progress)?;
        let may_be_non_finite = !self.scan.encoding.is_integer();
        let medians = median::median(source.shape, &values, may_be_non_finite, progress)?;
        self.field_from_host(source.shape, medians)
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
        gaussian::blur(field.shape, &mut values, weights, |_, rows| rows.concat(), progress)?;
        self.field_from_host(field.shape, values)
    }

    fn convolve(&mut self, field: &Field, taps: &[Tap], progress: &Progress) -> Result<Field> {
        let values = gaussian::convolve(field.shape, field.values.host(), taps, progress)?;
        self.field_from_host(field.shape, values)
    }

    fn divide(&mut self, numerators: Field, denominators: &Field) -> Result<Field> {
        let mut values = numerators.values.into_host();
        values.iter_mut().zip(denominators.values.host()).for_each(|(value, by)| *value /= by);
        self.field_from_host(numerators.shape, values)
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
