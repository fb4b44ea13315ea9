use voxcarve_gl::{Gl, HeadlessContext, VolumeTexture};
use voxcarve_raycast::{
    Camera, Effort, OverlayStyle, OverlayTexture, ScanProfile, Scene, StandardView,
    TransferFunction, TransferPoint, ViewSettings, VolumeView,
};
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox};

use crate::support::{Picture, headless, shared};

pub const SIZE: [u32; 2] = [96, 80];

/// A scene whose textures a test can write, as an editor would.
pub struct Rig {
    pub scene: Scene,
    pub settings: ViewSettings,
    scan: VolumeTexture,
    encoding: Encoding,
    labels: Option<VolumeTexture>,
    opened: Option<VolumeTexture>,
    overlays: Vec<(OverlayTexture, VolumeTexture)>,
    context: HeadlessContext,
}

impl Rig {
    /// Shows values from 100 up as opaque white.
    pub fn new(volume: &Volume) -> Self {
        let context = headless();
        let texture = VolumeTexture::from_volume(context.gl(), volume).unwrap();
        let grid = *volume.grid();
        let encoding = volume.encoding();
        let scene = Scene::new(context.gl(), texture.name(), grid, encoding, volume.scaling());
        let mut settings = ViewSettings::automatic(&ScanProfile::of(volume));
        settings.transfer = white_transfer(&[(90.0, 0.0), (110.0, 1.0)]);
        settings.iso.level = 100.0;
        settings.camera = Camera::framing(&grid, StandardView::Anterior);
        settings.lighting.occlusion = false;
        settings.lighting.shadows = false;
        Self {
            scene: scene.unwrap(),
            settings,
            scan: texture,
            encoding,
            labels: None,
            opened: None,
            overlays: Vec::new(),
            context,
        }
    }

    /// Shows another volume in the same context. Returns the scene of the earlier one.
    pub fn open(&mut self, volume: &Volume) -> Scene {
        self.scan = VolumeTexture::from_volume(self.gl(), volume).unwrap();
        self.encoding = volume.encoding();
        let grid = *volume.grid();
        let scene = Scene::new(self.gl(), self.scan.name(), grid, self.encoding, volume.scaling());
        std::mem::replace(&mut self.scene, scene.unwrap())
    }

    pub fn gl(&self) -> &Gl {
        self.context.gl()
    }

    pub fn add_labels(&mut self, label: impl Fn([usize; 3]) -> u16 + Sync) {
        let labels = Volume::from_fn(*self.scene.grid(), Encoding::U16, |at| label(at).into());
        let texture =
            self.labels.insert(VolumeTexture::from_labels(self.context.gl(), &labels).unwrap());
        self.scene.set_labels(Some(texture.name())).unwrap();
    }

    pub fn add_overlay(&mut self, volume: &Volume, style: OverlayStyle) {
        let texture = VolumeTexture::from_volume(self.gl(), volume).unwrap();
        let overlay = OverlayTexture {
            name: texture.name(),
            grid: *volume.grid(),
            encoding: volume.encoding(),
            scaling: volume.scaling(),
            style,
        };
        self.overlays.push((overlay, texture));
        let all: Vec<_> = self.overlays.iter().map(|&(overlay, _)| overlay).collect();
        self.scene.set_overlays(&all).unwrap();
    }

    pub fn compare_with(&mut self, opened: &Volume) {
        let texture =
            self.opened.insert(VolumeTexture::from_volume(self.context.gl(), opened).unwrap());
        self.scene.set_opened(Some(texture.name())).unwrap();
    }

    /// Writes the scan's texture without telling the scene.
    pub fn write(&self, bounds: &VoxelBox, value: f64) {
        fill(&self.scan, self.encoding, bounds, value);
    }

    pub fn set(&mut self, bounds: &VoxelBox, value: f64) {
        self.write(bounds, value);
        self.scene.invalidate(bounds, &[]);
    }

    /// Writes texels directly, for floats such as infinity that [`Self::set`] would clamp.
    pub fn write_bits(&mut self, bounds: &VoxelBox, bits: u32) {
        self.scan.write_box(bounds, &vec![bits; bounds.voxel_count()].into()).unwrap();
        self.scene.invalidate(bounds, &[]);
    }

    pub fn paint(&mut self, bounds: &VoxelBox, label: u16) {
        fill(self.labels.as_ref().unwrap(), Encoding::U16, bounds, label.into());
        self.scene.invalidate_labels(bounds, &[]);
    }

    /// Looks along an axis, with the picture's shorter side spanning this many millimetres.
    pub fn look_straight(&mut self, view: StandardView, span_mm: f64) {
        let camera = &mut self.settings.camera;
        *camera = Camera::framing(self.scene.grid(), view);
        camera.orthographic = true;
        camera.field_of_view_degrees = 90.0;
        camera.distance_mm = span_mm / 2.0;
    }

    pub fn picture(&mut self, size: [u32; 2], effort: Effort) -> Picture {
        pixels(self.scene.picture(&self.settings, size, effort).unwrap())
    }

    /// A new view with a draft in it.
    pub fn view(&mut self) -> VolumeView {
        let mut view = VolumeView::new(self.gl()).unwrap();
        self.draw(&mut view, Effort::Draft);
        view
    }

    /// Returns the number of rays cast.
    pub fn draw(&mut self, view: &mut VolumeView, effort: Effort) -> u64 {
        view.draw(&mut self.scene, &self.settings, SIZE, effort).unwrap().cast_pixels
    }
}

fn fill(texture: &VolumeTexture, encoding: Encoding, bounds: &VoxelBox, value: f64) {
    let part = Volume::from_fn(millimetre_grid(bounds.size()), encoding, |_| value);
    texture.write_box(bounds, part.texels()).unwrap();
}

/// A volume of floats. Unlike `Volume::from_fn`, it does not clamp infinite values.
pub fn floats(grid: Grid, value: impl Fn([usize; 3]) -> f64) -> Volume {
    let texels: Vec<u32> = grid.bounds().voxels().map(|at| (value(at) as f32).to_bits()).collect();
    Volume::new(grid, Encoding::F32, voxcarve_volume::Scaling::IDENTITY, texels.into()).unwrap()
}

pub fn shared_scan(name: &str) -> Volume {
    let path = shared(format!("volumes/{name}.nii.gz"));
    voxcarve_io::Scan::open(&path, &Default::default()).unwrap().frame(0)
}

pub fn millimetre_grid(dims: [usize; 3]) -> Grid {
    Grid::with_spacing(dims, [1.0; 3]).unwrap()
}

pub fn cube(min: [usize; 3], edge: usize) -> VoxelBox {
    VoxelBox { min, end: min.map(|at| at + edge) }
}

/// 200 inside and 0 outside, passing 100 at a radius of 15 around (24, 24, 24).
pub fn ball(encoding: Encoding) -> Volume {
    Volume::from_fn(millimetre_grid([49; 3]), encoding, |[x, y, z]| {
        let radius = (x as f64 - 24.0).hypot(y as f64 - 24.0).hypot(z as f64 - 24.0);
        (100.0 + 40.0 * (15.0 - radius)).clamp(0.0, 200.0)
    })
}

/// A white transfer function from values and their opacities.
pub fn white_transfer(points: &[(f64, f32)]) -> TransferFunction {
    let point = |&(value, opacity)| TransferPoint::new(value, [1.0; 3], opacity);
    TransferFunction::new(points.iter().map(point).collect())
}

pub fn pixels(picture: voxcarve_raycast::Picture) -> Picture {
    let [width, height] = picture.size.map(|edge| edge as usize);
    Picture { width, height, pixels: picture.rgba.as_chunks().0.to_vec() }
}

pub fn middle_pixel(picture: &Picture) -> [u8; 4] {
    picture.pixel(picture.width / 2, picture.height / 2)
}

/// The number of pixels that are clearly not black.
pub fn lit_pixel_count(picture: &Picture) -> usize {
    picture.pixels.iter().filter(|pixel| pixel[..3].iter().any(|&channel| channel > 30)).count()
}
