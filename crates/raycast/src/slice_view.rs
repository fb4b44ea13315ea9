use serde::{Deserialize, Serialize};
use voxcarve_gl::{Gl, ImageFormat, Texture2d, check_errors, clear_stale_errors};
use voxcarve_volume::{Grid, VoxelBox};

use crate::change_log::Revision;
use crate::error::{require_colour, require_within};
use crate::picture::Tile;
use crate::rect::Rect;
use crate::slice_passes::SlicePasses;
use crate::{ColourMap, Drawn, Picture, Result, Scene, Slab, SlicePlane, Window};

/// How a slice fills the pixels between voxel centres. Labels are always nearest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Sampling {
    /// Each voxel is a flat tile.
    Nearest,
    /// Values blend between voxels.
    #[default]
    Linear,
}

/// The look of a slice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SliceStyle {
    /// The values that the colour map spans.
    pub window: Window,
    /// Their colours. A colour scan keeps its own.
    pub colour_map: ColourMap,
    /// Whether values are label numbers, as in an atlas. Each then has a colour of its own, and the
    /// window, the colour map and the sampling are not used.
    pub colours_by_number: bool,
    /// How values are interpolated.
    pub sampling: Sampling,
    /// Whether labels show as a tint.
    pub fills_labels: bool,
    /// Whether a line runs just inside each label.
    pub outlines_labels: bool,
    /// The opacity of a fill, from 0 to 1, which multiplies each label's own.
    pub label_opacity: f32,
    /// Red, green, blue and opacity outside the scan and at NaN voxels, from 0 to 1.
    pub background: [f32; 4],
    /// The thickness, if a slice is more than a plane. Label numbers are never drawn as a slab.
    #[serde(default)]
    pub slab: Option<Slab>,
}

impl SliceStyle {
    /// Grey on black, interpolated, with labels tinted and outlined.
    pub fn new(window: Window) -> Self {
        Self {
            window,
            colour_map: ColourMap::default(),
            colours_by_number: false,
            sampling: Sampling::default(),
            fills_labels: true,
            outlines_labels: true,
            label_opacity: 0.4,
            background: [0.0, 0.0, 0.0, 1.0],
            slab: None,
        }
    }

    /// Fails if a number is out of range.
    pub fn validate(&self) -> Result<()> {
        self.slab.iter().try_for_each(Slab::validate)?;
        self.window.validate("window")?;
        require_colour("background", &self.background)?;
        require_within("label_opacity", self.label_opacity, 0.0..=1.0)
    }
}

/// All that decides a slice's picture, besides the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
struct SliceRequest {
    plane: SlicePlane,
    style: SliceStyle,
    tile: Tile,
}

/// What the picture in the texture was drawn from.
#[derive(Debug)]
struct LastDraw {
    request: SliceRequest,
    revision: Revision,
}

/// A picture of one plane through a [`Scene`] that is kept between draws.
#[derive(Debug)]
pub struct SliceView {
    colour: Texture2d,
    last_draw: Option<LastDraw>,
}

impl SliceView {
    /// A view that has drawn nothing yet.
    pub fn new(gl: &Gl) -> Result<Self> {
        Ok(Self { colour: Texture2d::new(gl, ImageFormat::Rgba8, [1; 2], None)?, last_draw: None })
    }

    /// Redraws whatever has changed. The picture is always finished.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        plane: &SlicePlane,
        style: &SliceStyle,
        size: [u32; 2],
    ) -> Result<Drawn> {
        self.draw_tile(scene, plane, style, Tile::whole(size)?)
    }

    /// The picture: RGBA8, premultiplied, top row first. Its GL name never changes.
    pub fn texture(&self) -> &Texture2d {
        &self.colour
    }

    /// Reads the picture back.
    pub fn read(&self) -> Result<Picture> {
        Picture::read(&self.colour)
    }

    pub(crate) fn draw_tile(
        &mut self,
        scene: &mut Scene,
        plane: &SlicePlane,
        style: &SliceStyle,
        tile: Tile,
    ) -> Result<Drawn> {
        plane.validate()?;
        style.validate()?;
        let request = SliceRequest { plane: *plane, style: *style, tile };
        let before = self.last_draw.take().filter(|last| last.request == request);
        let pixels = match before.and_then(|last| scene.changes.since(last.revision)) {
            Some(changed) if changed.is_empty() => Rect::default(),
            Some(changed) if scene.optimisations.partial_recast => {
                touched_pixels(scene.grid(), &changed, &request)
            }
            _ => Rect::whole(tile.size),
        };
        if !pixels.is_empty() {
            if self.colour.size() != tile.size {
                self.colour.respecify(tile.size, None)?;
            }
            scene.refresh_label_table()?;
            clear_stale_errors(&scene.gl);
            SlicePasses { scene, plane, style, tile, target: &self.colour, pixels }.run()?;
            check_errors(&scene.gl, "drawing a slice")?;
        }
        self.last_draw = Some(LastDraw { request, revision: scene.changes.now() });
        Ok(Drawn { finished: true, cast_pixels: pixels.area(), reduction: 1 })
    }
}

/// The pixels that read a changed box. There are none if the slice misses the box.
fn touched_pixels(grid: &Grid, changed: &VoxelBox, request: &SliceRequest) -> Rect {
    let SliceRequest { plane, style, tile } = request;
    let corners = grid.corners_mm(&changed.grown([1; 3], grid.dims()));
    let heights = corners.map(|corner| (corner - plane.centre_mm).dot(&plane.normal()));
    let half_mm = style.slab.map_or(0.0, |slab| slab.thickness_mm / 2.0);
    let reach_mm = half_mm + 0.01 * plane.spacing_mm(grid);
    if heights.iter().all(|&height| height > reach_mm)
        || heights.iter().all(|&height| height < -reach_mm)
    {
        return Rect::default();
    }
    // An outline depends on pixels two away.
    Rect::around(&corners.map(|corner| plane.pixel(corner, tile.size)), 2.0, tile.size)
}
