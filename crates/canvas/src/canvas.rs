use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result};
use voxcarve_document::{Document, Opened};
use voxcarve_edit::Options;
use voxcarve_gl::Gl;
use voxcarve_raycast::{
    Compiler, Effort, FaceStyle, FrozenDepth, Hit, Picture, ScanProfile, Scene, SliceStyle,
    ViewSettings, VolumeView,
};
use voxcarve_volume::Histogram;

use crate::overlays::Overlays;
use crate::scene::LiveScene;
use crate::slices::Slices;
use crate::view_id::ViewId;

const HISTOGRAM_BINS: usize = 256;

/// An opened scan, and the survey of its values that chooses its first picture.
/// Making it needs no GL.
pub struct ScanWithProfile {
    pub opened: Opened,
    profile: ScanProfile,
}

impl ScanWithProfile {
    pub fn new(opened: Opened) -> Self {
        Self { profile: ScanProfile::of(&opened.volume), opened }
    }
}

/// What a call to [`Canvas::draw`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Redraw {
    /// Pixels that were computed anew, over all views.
    pub pixels: u64,
    /// Whether drawing again would change nothing.
    pub finished: bool,
}

/// All that a picture of the 3D view depends on.
#[derive(PartialEq)]
struct VolumePicture {
    revision: u64,
    settings: ViewSettings,
    size: [u32; 2],
}

struct CountedHistogram {
    revision: u64,
    histogram: Rc<Histogram>,
}

/// Fields drop in order: views and the scene go before the document whose textures they read.
pub struct Canvas {
    volume_view: VolumeView,
    pub slices: Slices,
    scene: LiveScene,
    pub document: Document,
    /// The value range, background value and kind of the scan as it was opened.
    pub profile: ScanProfile,
    /// The camera and everything else about the 3D picture.
    pub view: ViewSettings,
    pub slice_style: SliceStyle,
    pub(crate) overlays: Overlays,
    sizes: [Option<[u32; 2]>; 4],
    last_drawn: Option<VolumePicture>,
    surface: Option<Rc<FrozenDepth>>,
    histogram: Option<CountedHistogram>,
    gl: Gl,
}

impl Canvas {
    /// No view shows until it is given a size.
    pub fn new(gl: &Gl, scan: ScanWithProfile, options: Options) -> Result<Self> {
        let ScanWithProfile { opened, profile } = scan;
        let document = Document::with_textures(gl, opened, options)?;
        let slice_style = profile.slice_style();
        let mut view = ViewSettings::automatic(&profile);
        view.faces = profile.suits_slice_faces().then(|| FaceStyle::like(&slice_style));
        Ok(Self {
            scene: LiveScene::new(&document, &profile)?,
            volume_view: VolumeView::new(gl)?,
            slices: Slices::new(gl, document.grid())?,
            view,
            slice_style,
            document,
            profile,
            overlays: Overlays::default(),
            sizes: [None; 4],
            last_drawn: None,
            surface: None,
            histogram: None,
            gl: gl.clone(),
        })
    }

    pub fn gl(&self) -> &Gl {
        &self.gl
    }

    /// Spares the first picture the wait for shaders that an earlier canvas has.
    pub fn share_programs_of(&mut self, earlier: &Self) {
        self.scene.share_programs_of(&earlier.scene);
    }

    /// Lets the 3D view go on as a draft while its slowest shaders are compiled.
    pub fn set_compiler(&mut self, compiler: Arc<Compiler>) -> Result<()> {
        self.scene()?.set_compiler(compiler);
        Ok(())
    }

    pub(crate) fn scene(&mut self) -> Result<&mut Scene> {
        self.scene.updated(&mut self.document, &mut self.overlays)
    }

    /// A view's size in pixels, or `None` if it is hidden.
    pub fn size(&self, view: ViewId) -> Option<[u32; 2]> {
        self.sizes[view.index()]
    }

    pub fn set_size(&mut self, view: ViewId, size: Option<[u32; 2]>) {
        self.sizes[view.index()] = size;
        if let (ViewId::Slice(axis), Some(size)) = (view, size) {
            self.slices.resize(axis, size);
        }
    }

    /// Shows the whole scan in a view again.
    pub fn fit(&mut self, view: ViewId) {
        match view {
            ViewId::Slice(axis) => self.slices.fit(axis),
            ViewId::Volume => self.view.camera.frame(self.document.grid()),
        }
    }

    /// Brings every view that shows up to date.
    pub fn draw(&mut self, effort: Effort) -> Result<Redraw> {
        if let Some(faces) = &mut self.view.faces {
            *faces = FaceStyle::like(&self.slice_style);
        }
        let mut redraw = self.draw_volume(effort)?;
        let scene = self.scene.updated(&mut self.document, &mut self.overlays)?;
        for view in ViewId::ALL {
            if let (ViewId::Slice(axis), Some(_)) = (view, self.sizes[view.index()]) {
                redraw.pixels += self.slices.draw(axis, scene, &self.slice_style)?;
            }
        }
        Ok(redraw)
    }

    fn draw_volume(&mut self, effort: Effort) -> Result<Redraw> {
        let Some(size) = self.size(ViewId::Volume) else {
            return Ok(Redraw { pixels: 0, finished: true });
        };
        let scene = self.scene.updated(&mut self.document, &mut self.overlays)?;
        let drawn = self.volume_view.draw(scene, &self.view, size, effort)?;
        self.last_drawn = Some(self.volume_picture(size));
        if drawn.cast_pixels > 0 {
            self.surface = None;
        }
        Ok(Redraw { pixels: drawn.cast_pixels, finished: drawn.finished })
    }

    fn volume_picture(&self, size: [u32; 2]) -> VolumePicture {
        VolumePicture { revision: self.document.revision(), settings: self.view.clone(), size }
    }

    /// The GL name of the texture that holds a view's picture.
    pub fn texture_name(&self, view: ViewId) -> u32 {
        match view {
            ViewId::Slice(axis) => self.slices.view(axis).texture().name(),
            ViewId::Volume => self.volume_view.texture().name(),
        }
    }

    /// A view's pixels as last drawn.
    pub fn read(&self, view: ViewId) -> Result<Picture> {
        Ok(match view {
            ViewId::Slice(axis) => self.slices.view(axis).read()?,
            ViewId::Volume => self.volume_view.read()?,
        })
    }

    /// The surface at a pixel of the 3D view as last drawn.
    pub fn pick(&mut self, pixel: [f64; 2]) -> Result<Option<Hit>> {
        Ok(self.volume_view.pick(pixel)?)
    }

    /// The surface that the 3D view shows now. Later edits do not move it.
    pub fn surface(&mut self) -> Result<Rc<FrozenDepth>> {
        let size = self.size(ViewId::Volume).context("the 3D view is hidden")?;
        if self.last_drawn != Some(self.volume_picture(size)) {
            self.draw_volume(Effort::Responsive)?;
        }
        Ok(match &self.surface {
            Some(surface) => surface.clone(),
            None => self.surface.insert(Rc::new(self.volume_view.freeze()?)).clone(),
        })
    }

    /// The scan's histogram. While a transaction is open it stays as it was last asked for.
    pub fn histogram(&mut self) -> Result<Rc<Histogram>> {
        let revision = self.document.revision();
        if let Some(counted) = &self.histogram
            && (counted.revision == revision || self.document.in_transaction())
        {
            return Ok(counted.histogram.clone());
        }
        let histogram = Rc::new(self.count_values()?);
        self.histogram = Some(CountedHistogram { revision, histogram: histogram.clone() });
        Ok(histogram)
    }

    fn count_values(&mut self) -> Result<Histogram> {
        let opened = self.profile.range();
        let now = self.document.edited_value_range()?.unwrap_or(opened);
        let range = [now[0].min(opened[0]), now[1].max(opened[1])];
        let mut bins = HISTOGRAM_BINS;
        if self.document.encoding().is_integer() {
            // More bins than stored values would leave a comb of empty ones.
            let levels = (range[1] - range[0]) / self.document.scaling().slope.abs() + 1.0;
            bins = bins.min(levels as usize);
        }
        Ok(self.document.histogram(range, bins)?)
    }

    pub fn hides_labels(&self) -> bool {
        self.scene.hides_labels()
    }

    /// Draws no labels until this is called again or any of them changes.
    pub fn toggle_labels(&mut self) {
        self.scene.hide_labels(self.document.has_labels() && !self.hides_labels());
        self.last_drawn = None;
    }

    pub fn highlights_differences(&self) -> bool {
        self.scene.highlights_differences()
    }

    /// Marks what differs from the opened files, or stops that. It takes a second copy of the scan
    /// and of the labels on the GPU.
    pub fn toggle_differences(&mut self) -> Result<()> {
        if self.highlights_differences() {
            self.scene.stop_highlighting()
        } else {
            self.scene.highlight_differences(&mut self.document)
        }
    }
}
