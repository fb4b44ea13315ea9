//! Where each layer's voxels and brick copies are on the GPU. Textures are mapped when first needed.

use voxcarve_interop::{Array3d, DeviceBuffer, Mapping, Shareable, SharedVolume, Stream, Surface};
use voxcarve_volume::{BRICK_VOXELS, Texels};

use super::SPARE_BYTES;
use super::arguments::LayerArgument;
use super::spare::Spare;
use crate::Layer;
use crate::backend::SLOTS_PER_PAGE;
use crate::error::{Error, Result};
use crate::plan::ScanInfo;

enum Storage {
    Shared(SharedVolume),
    Own(Array3d),
}

#[derive(Default)]
struct Pages {
    buffers: Vec<Option<DeviceBuffer>>,
    /// The buffers' addresses, for kernels. `None` after a page has come or gone.
    table: Option<DeviceBuffer>,
}

pub struct Layers {
    scan: ScanInfo,
    stream: Stream,
    mapped: Option<Mapping>,
    storage: [Option<Storage>; 2],
    pages: [Pages; 2],
    /// Arrays that an earlier editor left for reuse. If this is `Some`, this editor's arrays are
    /// kept for the next one when it is dropped.
    recycled: Option<[Option<Array3d>; 2]>,
}

impl Layers {
    pub fn new(scan: ScanInfo, stream: Stream) -> Self {
        Self {
            scan,
            stream,
            mapped: None,
            storage: [None, None],
            pages: Default::default(),
            recycled: None,
        }
    }

    /// Takes those of another editor's arrays that fit.
    pub fn recycle(&mut self, mut arrays: [Option<Array3d>; 2]) {
        for layer in [Layer::Scan, Layer::Labels] {
            let wanted = (self.scan.grid.dims(), self.scan.encoding_of(layer).texel_bytes());
            let size_of = |array: &Array3d| (array.surface().dims(), array.surface().texel_bytes());
            arrays[layer as usize].take_if(|array| size_of(array) != wanted);
        }
        self.recycled = Some(arrays);
    }

    pub fn share_texture(&mut self, layer: Layer, name: u32) -> Result<()> {
        self.unmap()?;
        let texture = SharedVolume::register(self.stream.device(), name)?;
        self.storage[layer as usize] = Some(Storage::Shared(texture));
        Ok(())
    }

    pub fn drop_storage(&mut self, layer: Layer) -> Result<()> {
        self.unmap()?;
        self.storage[layer as usize] = None;
        Ok(())
    }

    /// Gives a layer that has no storage yet an array of its own, with undefined contents.
    pub fn ensure_storage(&mut self, layer: Layer) -> Result<()> {
        if self.storage[layer as usize].is_some() {
            return Ok(());
        }
        let texel_bytes = self.scan.encoding_of(layer).texel_bytes();
        let array = match self.recycled.as_mut().and_then(|it| it[layer as usize].take()) {
            Some(array) => array,
            None => Array3d::new(&self.stream, self.scan.grid.dims(), texel_bytes)?,
        };
        self.storage[layer as usize] = Some(Storage::Own(array));
        Ok(())
    }

    pub fn write_all(&mut self, layer: Layer, texels: &Texels) -> Result<()> {
        let dims = self.scan.grid.dims();
        self.ensure_storage(layer)?;
        Ok(self.surface(layer)?.write([0; 3], dims, texels.as_bytes())?)
    }

    pub fn surface(&mut self, layer: Layer) -> Result<&Surface> {
        match &self.storage[layer as usize] {
            None => Err(Error::NoLabels),
            Some(Storage::Own(array)) => Ok(array.surface()),
            Some(Storage::Shared(texture)) => {
                let mapping = self.mapped.take().map_or_else(|| self.map_all(), Ok)?;
                Ok(self.mapped.insert(mapping).volume(texture)?)
            }
        }
    }

    fn map_all(&self) -> Result<Mapping> {
        let shared = self.storage.iter().filter_map(|storage| match storage {
            Some(Storage::Shared(texture)) => Some(texture as &dyn Shareable),
            _ => None,
        });
        Ok(Mapping::new(&self.stream, &Vec::from_iter(shared))?)
    }

    pub fn unmap(&mut self) -> Result<()> {
        Ok(self.mapped.take().map_or(Ok(()), Mapping::unmap)?)
    }

    pub fn slot_bytes(&self, layer: Layer) -> usize {
        BRICK_VOXELS * self.scan.encoding_of(layer).texel_bytes()
    }

    pub fn add_page(&mut self, layer: Layer, page: usize) -> Result<()> {
        let buffer = DeviceBuffer::new(&self.stream, SLOTS_PER_PAGE * self.slot_bytes(layer))?;
        self.set_page(layer, page, Some(buffer));
        Ok(())
    }

    pub fn set_page(&mut self, layer: Layer, page: usize, buffer: Option<DeviceBuffer>) {
        let pages = &mut self.pages[layer as usize];
        pages.buffers.resize_with(pages.buffers.len().max(page + 1), || None);
        pages.buffers[page] = buffer;
        pages.table = None;
    }

    /// A layer for a kernel that touches only its pool, which needs no map.
    pub fn pool_argument(&mut self, layer: Layer) -> Result<LayerArgument> {
        let pages = self.page_table(layer)?;
        Ok(LayerArgument::new(&self.scan, layer, 0, pages))
    }

    pub fn argument(&mut self, layer: Layer) -> Result<LayerArgument> {
        let surface = self.surface(layer)?.raw();
        let pages = self.page_table(layer)?;
        Ok(LayerArgument::new(&self.scan, layer, surface, pages))
    }

    /// The scan and the labels. With no labels, no selection tests them, so theirs is never read.
    pub fn arguments(&mut self) -> Result<[LayerArgument; 2]> {
        let scan = self.argument(Layer::Scan)?;
        let has_labels = self.storage[Layer::Labels as usize].is_some();
        Ok([scan, if has_labels { self.argument(Layer::Labels)? } else { scan }])
    }

    fn page_table(&mut self, layer: Layer) -> Result<u64> {
        let pages = &mut self.pages[layer as usize];
        if let Some(table) = &pages.table {
            return Ok(table.address());
        }
        let addresses: Vec<u64> = pages
            .buffers
            .iter()
            .map(|page| page.as_ref().map_or(0, DeviceBuffer::address))
            .collect();
        Ok(pages.table.insert(DeviceBuffer::from_slice(&self.stream, &addresses)?).address())
    }
}

impl Drop for Layers {
    fn drop(&mut self) {
        let Some(mut arrays) = self.recycled.take() else { return };
        for (array, storage) in arrays.iter_mut().zip(&mut self.storage) {
            if let Some(Storage::Own(own)) = storage.take() {
                *array = Some(own);
            }
        }
        self.pages = Default::default();
        if self.stream.release_memory(SPARE_BYTES).is_ok() {
            Spare { stream: self.stream.clone(), arrays }.keep();
        }
    }
}
