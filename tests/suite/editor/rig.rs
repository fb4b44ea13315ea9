//! An editor on one route, with the textures that it writes.

use std::ops::{Deref, DerefMut};

use voxcarve_edit::{
    Action, Attachment, Backend, Changes, Edit, EditPath, Editor, Error, Layer, Options, Region,
};
use voxcarve_gl::{HeadlessContext, TextureFormat, VolumeTexture};
use voxcarve_volume::{Encoding, Grid, Texels, Volume};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    CpuArray,
    CpuTexture,
    CudaArray,
    CudaUploaded,
    /// Kernels write the texture itself, or a staging texture if its format is SNORM.
    CudaShared,
}

pub struct Rig {
    editor: Editor,
    pub textures: Vec<VolumeTexture>,
    _context: Option<HeadlessContext>,
}

impl Rig {
    pub fn new(route: Route, scan: &Volume) -> Self {
        Self::with_options(route, scan, Options::default())
    }

    /// The editor also gets an empty label layer.
    pub fn with_options(route: Route, scan: &Volume, options: Options) -> Self {
        let is_snorm = matches!(
            TextureFormat::of(scan.encoding()),
            TextureFormat::R8Snorm | TextureFormat::R16Snorm
        );
        let (options, path) = match route {
            Route::CpuArray | Route::CpuTexture => {
                (options.with_backend(Backend::Cpu), EditPath::Cpu)
            }
            Route::CudaArray | Route::CudaUploaded => {
                (options.with_backend(Backend::Cuda).without_sharing(), EditPath::CudaOwnArray)
            }
            Route::CudaShared if is_snorm => (options, EditPath::CudaStaged),
            Route::CudaShared => (options, EditPath::CudaShared),
        };
        let rig = if matches!(route, Route::CpuArray | Route::CudaArray) {
            let mut editor = Editor::from_volume(scan.clone(), options).unwrap();
            editor.set_labels(vec![0; scan.grid().voxel_count()]).unwrap();
            Self { editor, textures: Vec::new(), _context: None }
        } else {
            let context = crate::support::headless();
            let labels = Volume::from_fn(*scan.grid(), Encoding::U16, |_| 0.0);
            let textures = vec![
                VolumeTexture::from_volume(context.gl(), scan).unwrap(),
                VolumeTexture::from_labels(context.gl(), &labels).unwrap(),
            ];
            let attachment = Attachment::new(textures[0].name(), *scan.grid().world_from_voxel())
                .with_scaling(scan.scaling())
                .with_encoding(scan.encoding());
            let mut editor = Editor::attach(context.gl(), attachment, options).unwrap();
            editor.attach_labels(textures[1].name()).unwrap();
            Self { editor, textures, _context: Some(context) }
        };
        assert_eq!(rig.path(), path, "{}", rig.path_reason());
        rig
    }

    /// What a renderer would see: the texture, read through GL, where there is one.
    pub fn shown(&mut self, layer: Layer) -> Texels {
        let bounds = self.grid().bounds();
        match self.textures.get(layer as usize) {
            Some(texture) => texture.read().unwrap(),
            None => self.editor.read_box(layer, &bounds).unwrap(),
        }
    }

    pub fn scan(&mut self) -> Texels {
        self.shown(Layer::Scan)
    }

    /// Polls until a background update is done.
    pub fn wait(&mut self) -> Result<Changes, Error> {
        loop {
            match self.poll() {
                Some(result) => return result,
                None => std::thread::yield_now(),
            }
        }
    }

    pub fn write_labels(&mut self, labels: &Texels) {
        let bounds = self.grid().bounds();
        self.write_box("Load labels", Layer::Labels, &bounds, labels).unwrap();
    }

    /// Whether a region holds each voxel, found by painting it and undoing that.
    pub fn holds(&mut self, region: Region) -> Vec<bool> {
        /// A label that no test paints.
        const MARK: u16 = 54_321;
        self.begin().unwrap();
        self.update(&Edit::new("Mark", region, Action::Paint(MARK))).unwrap();
        let labels = self.shown(Layer::Labels);
        self.cancel().unwrap();
        (0..labels.len()).map(|offset| labels.bits(offset) == u32::from(MARK)).collect()
    }

    pub fn voxels_of(&mut self, region: Region) -> Vec<[usize; 3]> {
        let voxels = self.grid().bounds().voxels().zip(self.holds(region));
        voxels.filter(|&(_, is_held)| is_held).map(|(voxel, _)| voxel).collect()
    }
}

impl Deref for Rig {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.editor
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.editor
    }
}

pub fn cubes(dims: [usize; 3]) -> Grid {
    Grid::with_spacing(dims, [1.0; 3]).unwrap()
}

/// 16-bit voxels that differ from their neighbours, from 0 to 999.
pub fn speckled(grid: Grid) -> Volume {
    Volume::from_fn(grid, Encoding::I16Flipped, |[x, y, z]| {
        ((x * 37 + y * 101 + z * 211 + x * y) % 1000) as f64
    })
}

pub fn set(region: Region, value: f64) -> Edit {
    Edit::new("Set", region, Action::Set(value))
}

/// The offsets at which two arrays differ.
pub fn differing(a: &Texels, b: &Texels) -> Vec<usize> {
    assert_eq!(a.len(), b.len());
    (0..a.len()).filter(|&offset| a.bits(offset) != b.bits(offset)).collect()
}

#[track_caller]
pub fn assert_same(a: &Texels, b: &Texels, what: &str) {
    let offsets = differing(a, b);
    assert!(
        offsets.is_empty(),
        "{what}: {} voxels differ, from offset {}",
        offsets.len(),
        offsets[0]
    );
}
