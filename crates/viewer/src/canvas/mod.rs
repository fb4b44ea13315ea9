//! A document and its four views, with no interface: edits go in and pictures come out. The window
//! and the benchmark both drive this.

mod editing;
mod exposure;
mod slices;

use std::rc::Rc;

use anyhow::{Context, Result};
use voxcarve_gl::{Gl, VolumeTexture};
use voxcarve_raycast::{
    Effort, FrozenDepth, Hit, LabelStyles, Picture, Scene, SliceStyle, ViewSettings, VolumeView,
};
use voxcarve_volume::{Histogram, WorldAxis};

pub use self::exposure::Exposure;
pub use self::slices::Slices;
use crate::document::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ViewId {
    Slice(WorldAxis),
    Volume,
}

impl ViewId {
    /// In reading order of the quad layout, which is 3D Slicer's.
    pub const ALL: [Self; 4] = [
        Self::Slice(WorldAxis::Axial),
        Self::Volume,
        Self::Slice(WorldAxis::Coronal),
        Self::Slice(WorldAxis::Sagittal),
    ];

    pub fn index(self) -> usize {
        match self {
            Self::Slice(axis) => axis as usize,
            Self::Volume => 3,
        }
    }

    pub fn name(self) -> &'static str {
        ["Sagittal", "Coronal", "Axial", "3D"][self.index()]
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

/// Fields drop in order: views and the scene go before the document whose textures they read.
pub struct Canvas {
    volume_view: VolumeView,
    pub slices: Slices,
    scene: Scene,
    pub document: Document,
    /// The camera and everything else about the 3D picture.
    pub view: ViewSettings,
    pub slice_style: SliceStyle,
    pub label_styles: LabelStyles,
    sizes: [Option<[u32; 2]>; 4],
    /// The frame that differences are highlighted against, as it was opened.
    opened: Option<(usize, VolumeTexture)>,
    /// Rises whenever a texture is written.
    revision: u64,
    /// What the 3D view's depth image is of.
    depth_of: Option<(u64, ViewSettings, [u32; 2])>,
    surface: Option<Rc<FrozenDepth>>,
    histogram: Option<(u64, Rc<Histogram>)>,
}

impl Canvas {
    /// No view shows until it is given a size.
    pub fn new(document: Document) -> Result<Self> {
        let (texture, file) = (document.texture(), document.file());
        let gl = texture.gl();
        let mut scene =
            Scene::new(gl, texture.name(), *file.grid(), file.encoding(), file.scaling())?;
        scene.set_labels(document.label_texture().map(|labels| labels.name()))?;
        Ok(Self {
            volume_view: VolumeView::new(gl)?,
            slices: Slices::new(gl, file.grid())?,
            scene,
            view: ViewSettings::automatic(document.profile()),
            slice_style: SliceStyle::new(document.profile().window()),
            label_styles: LabelStyles::default(),
            document,
            sizes: [None; 4],
            opened: None,
            revision: 0,
            depth_of: None,
            surface: None,
            histogram: None,
        })
    }

    pub fn gl(&self) -> &Gl {
        self.document.texture().gl()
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
        self.scene.set_label_styles(&self.label_styles);
        let mut redraw = self.draw_volume(effort)?;
        for view in ViewId::ALL {
            if let (ViewId::Slice(axis), Some(_)) = (view, self.size(view)) {
                redraw.pixels += self.slices.draw(axis, &mut self.scene, &self.slice_style)?;
            }
        }
        Ok(redraw)
    }

    fn draw_volume(&mut self, effort: Effort) -> Result<Redraw> {
        let Some(size) = self.size(ViewId::Volume) else {
            return Ok(Redraw { pixels: 0, finished: true });
        };
        let drawn = self.volume_view.draw(&mut self.scene, &self.view, size, effort)?;
        self.depth_of = Some((self.revision, self.view.clone(), size));
        if drawn.cast_pixels > 0 {
            self.surface = None;
        }
        Ok(Redraw { pixels: drawn.cast_pixels, finished: drawn.finished })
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
        if self.depth_of != Some((self.revision, self.view.clone(), size)) {
            self.draw_volume(Effort::Responsive)?;
        }
        Ok(match &self.surface {
            Some(surface) => surface.clone(),
            None => self.surface.insert(Rc::new(self.volume_view.freeze()?)).clone(),
        })
    }

    /// Rises whenever the voxels shown change, so that it can key a cache.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The scan's histogram. While a transaction is open it stays as it was last asked for.
    pub fn histogram(&mut self) -> Result<Rc<Histogram>> {
        match &self.histogram {
            Some((revision, histogram))
                if *revision == self.revision || self.document.in_transaction() =>
            {
                Ok(histogram.clone())
            }
            _ => {
                let histogram = Rc::new(self.document.histogram()?);
                Ok(self.histogram.insert((self.revision, histogram)).1.clone())
            }
        }
    }

    pub fn highlights_differences(&self) -> bool {
        self.opened.is_some()
    }

    /// Marks what differs from the opened file, which takes a second copy of the scan on the GPU.
    pub fn highlight_differences(&mut self, highlight: bool) -> Result<()> {
        self.scene.set_opened(None)?;
        self.opened = None;
        if highlight {
            let frame = self.document.frame();
            let texture =
                VolumeTexture::from_volume(self.gl(), &self.document.file().frame(frame))?;
            self.scene.set_opened(Some(texture.name()))?;
            self.opened = Some((frame, texture));
        }
        Ok(())
    }
}
