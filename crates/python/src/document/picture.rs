//! Pictures of a document, drawn in a context of their own that needs no display.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use voxcarve_canvas::figure::{Annotations, Content, Figure, FigureRequest, Views};
use voxcarve_canvas::{Slices, ViewId, scene_of_textures};
use voxcarve_edit::Layer;
use voxcarve_gl::{HeadlessContext, VolumeTexture};
use voxcarve_raycast::{
    Effort, MAX_PICTURE_EDGE, Preset, ScanProfile, StandardView, TileRenderer, ViewSettings, Window,
};
use voxcarve_volume::{Progress, WorldAxis};

use super::Document;
use crate::error::{Error, value_error};
use crate::pool::{OnProgress, in_own_pool};
use crate::voxels::byte_array;

/// As `PictureRequest` in `_picture.py`.
#[derive(FromPyObject)]
pub struct PictureRequest {
    size: [u32; 2],
    view: String,
    mode: Option<String>,
    preset: Option<String>,
    level: Option<f64>,
    window: Option<[f64; 2]>,
    at_mm: Option<[f64; 3]>,
    labels: bool,
    annotate: bool,
    draft: bool,
    frame: usize,
}

impl PictureRequest {
    /// What is shown, and the side that the 3D view looks from.
    fn content(&self) -> PyResult<(Content, StandardView)> {
        let slice = |axis| Content::View(ViewId::Slice(axis));
        let content = match self.view.as_str() {
            "axial" => slice(WorldAxis::Axial),
            "coronal" => slice(WorldAxis::Coronal),
            "sagittal" => slice(WorldAxis::Sagittal),
            "four" => Content::FourViews,
            side => {
                let unknown = |cause| format!("{cause}, or axial, coronal, sagittal or four");
                let side = side.parse().map_err(|cause| value_error(unknown(cause)))?;
                return Ok((Content::View(ViewId::Volume), side));
            }
        };
        Ok((content, StandardView::default()))
    }

    fn figure(&self) -> PyResult<FigureRequest> {
        if !self.size.iter().all(|edge| (1..=MAX_PICTURE_EDGE).contains(edge)) {
            return Err(value_error(format!("size must be from 1 to {MAX_PICTURE_EDGE} each way")));
        }
        let all = self.annotate;
        Ok(FigureRequest {
            content: self.content()?.0,
            size: self.size,
            background: None,
            annotations: Annotations {
                letters: all,
                scale_bar: all,
                colour_bar: all,
                positions: all,
            },
            measurements: Vec::new(),
            text_percent: 100,
        })
    }

    fn window(&self) -> Option<Window> {
        self.window.map(|[least, greatest]| Window::between(least, greatest))
    }

    fn settings(&self, profile: &ScanProfile) -> PyResult<ViewSettings> {
        let mut settings = ViewSettings::automatic(profile);
        if let Some(mode) = &self.mode {
            settings.mode = mode.parse().map_err(value_error)?;
        }
        if let Some(preset) = &self.preset {
            settings.transfer = Preset::named(preset).map_err(value_error)?.transfer(profile);
        }
        settings.iso.level = self.level.unwrap_or(settings.iso.level);
        let (content, side) = self.content()?;
        if let Some(wanted) = self.window().filter(|_| !content.has_slices()) {
            let needs = "window needs slices, or the mode mip, minip or average";
            *settings.window_mut().ok_or_else(|| value_error(needs))? = wanted;
        }
        settings.camera.look_from(side);
        Ok(settings)
    }
}

#[pyclass(frozen, module = "voxcarve._native")]
pub struct Picture(voxcarve_raycast::Picture);

#[pymethods]
impl Picture {
    #[new]
    fn new(
        py: Python<'_>,
        document: &Document,
        request: PictureRequest,
        on_progress: OnProgress,
    ) -> PyResult<Self> {
        let figure = request.figure()?;
        check_not_forked_since_drawing()?;
        // The pool's thread has no context of the host's to disturb.
        let drawn = document.watching(py, &on_progress, |document, progress| {
            draw(document, &request, &figure, progress).map_err(|error| match error.downcast() {
                Ok(raised) => raised,
                Err(error) => Error::new_err(format!("{error:#}")),
            })
        });
        drawn.map(Self)
    }

    fn rgba<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        byte_array(py, &self.0.rgba)
    }

    fn png<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut png = Vec::new();
        in_own_pool(py, || Ok(self.0.write_png(&mut png, &Progress::default())?))?;
        Ok(PyBytes::new(py, &png))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        in_own_pool(py, || {
            let write = |out: &mut dyn std::io::Write| self.0.write_png(out, &Progress::default());
            voxcarve_io::write_atomically(&path, write).map_err(|it| Error::new_err(it.to_string()))
        })
    }
}

/// A GL driver's threads do not survive a fork, and it would wait for them for ever.
fn check_not_forked_since_drawing() -> PyResult<()> {
    static FIRST_TO_DRAW: OnceLock<u32> = OnceLock::new();
    if *FIRST_TO_DRAW.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    Err(Error::new_err(
        "a process cannot draw if it was forked from one that has; start it with \"spawn\"",
    ))
}

fn draw(
    document: &mut voxcarve_document::Document,
    request: &PictureRequest,
    figure: &FigureRequest,
    progress: &Progress,
) -> Result<voxcarve_raycast::Picture> {
    document.show_frame(request.frame)?;
    let scan = document.copy_layer(Layer::Scan)?;
    // Profile the scan as it was opened, so that pictures before and after an edit look alike.
    let profile = match document.original() {
        Ok(opened) => ScanProfile::of(&opened.try_frame(request.frame)?),
        Err(_) => ScanProfile::of(&scan),
    };
    let grid = *document.grid();
    let mut settings = request.settings(&profile)?;
    settings.camera.frame(&grid);
    let mut slice_style = profile.slice_style();
    if let Some(window) = request.window() {
        slice_style.window = window;
        slice_style.colours_by_number = false;
    }
    let labels =
        (request.labels && document.has_labels()).then(|| document.copy_layer(Layer::Labels));

    let context = HeadlessContext::new()?;
    let gl = context.gl();
    let texture = VolumeTexture::from_volume(gl, &scan)?;
    let labels = labels.transpose()?.map(|it| VolumeTexture::from_labels(gl, &it)).transpose()?;
    let mut scene = scene_of_textures(document, &texture, labels.as_ref(), &profile)?;
    let mut slices = Slices::new(gl, &grid)?;
    if let Some(at_mm) = request.at_mm {
        let outside = || value_error(format!("at_mm {at_mm:?} is outside the scan"));
        grid.nearest_voxel(at_mm.into()).ok_or_else(outside)?;
        slices.set_crosshair(at_mm.into());
    }
    let views = Views {
        volume: &settings,
        slices: &slices,
        slice_style: &slice_style,
        overlays: &[],
        profile: &profile,
        is_colour: document.is_colour(),
        is_cut: true,
    };
    // `Responsive` also gives the finished picture, but in steps, so that Ctrl+C can stop it.
    let effort = if request.draft { Effort::Draft } else { Effort::Responsive };
    Figure::compose(figure, &views)?.draw(&mut TileRenderer::new(gl)?, &mut scene, effort, progress)
}
