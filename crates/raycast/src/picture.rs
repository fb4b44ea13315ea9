//! Finished pictures in host memory, drawn in tiles if they are large.

use std::array::from_fn;
use std::io::{self, Write};

use voxcarve_gl::{Gl, Texture2d};
use voxcarve_volume::Progress;

use crate::change_log::Revision;
use crate::{
    Effort, Error, Result, Scene, SlicePlane, SliceStyle, SliceView, ViewSettings, VolumeView,
};

/// The most pixels along one side of a picture.
pub const MAX_PICTURE_EDGE: u32 = 16_384;

/// Larger pictures are drawn in tiles, so that GPU memory does not limit them.
const TILE_EDGE: u32 = 2048;

const PNG_CHUNK_BYTES: usize = 1 << 16;

/// Pixels in host memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha bytes, not premultiplied, top row first.
    pub rgba: Vec<u8>,
}

impl Picture {
    /// A transparent picture, which takes memory only as it is drawn on.
    pub fn blank(size: [u32; 2]) -> Result<Self> {
        Tile::whole(size)?;
        Ok(Self { size, rgba: vec![0; 4 * size[0] as usize * size[1] as usize] })
    }

    /// Copies in a picture that fits at `origin`.
    pub fn paste(&mut self, part: &Self, origin: [u32; 2]) {
        let rows = self.rgba.chunks_mut(4 * self.size[0] as usize).skip(origin[1] as usize);
        for (row, pasted) in rows.zip(part.rgba.chunks(4 * part.size[0] as usize)) {
            row[4 * origin[0] as usize..][..pasted.len()].copy_from_slice(pasted);
        }
    }

    /// Writes a PNG file: RGB, or RGBA if any pixel is transparent.
    pub fn write_png(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        let [width, height] = self.size;
        let pixels = self.rgba.as_chunks::<4>().0;
        let is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(if is_opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
        let mut writer = encoder.write_header()?;
        let mut rows = writer.stream_writer_with_size(PNG_CHUNK_BYTES)?;
        for (index, row) in pixels.chunks(width as usize).enumerate() {
            if is_opaque {
                let rgb: Vec<[u8; 3]> = row.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
                rows.write_all(rgb.as_flattened())?;
            } else {
                rows.write_all(row.as_flattened())?;
            }
            progress.report(index + 1, height as usize).map_err(io::Error::other)?;
        }
        rows.finish()?;
        Ok(writer.finish()?)
    }

    pub(crate) fn read(texture: &Texture2d) -> Result<Self> {
        let mut rgba = texture.read([0; 2], texture.size())?;
        for [colour @ .., alpha] in rgba.as_chunks_mut::<4>().0 {
            if (1..255).contains(alpha) {
                *colour = colour
                    .map(|channel| (f32::from(channel) * 255.0 / f32::from(*alpha)).round() as u8);
            }
        }
        Ok(Self { size: texture.size(), rgba })
    }
}

/// What a picture shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The 3D view.
    Volume(Box<ViewSettings>),
    /// One plane.
    Slice(SlicePlane, Box<SliceStyle>),
}

/// Draws pictures a tile at a time, and keeps what the next tile can use again.
#[derive(Debug)]
pub struct TileRenderer {
    volume: VolumeView,
    slice: SliceView,
}

impl TileRenderer {
    /// A renderer that has drawn nothing yet.
    pub fn new(gl: &Gl) -> Result<Self> {
        Ok(Self { volume: VolumeView::new(gl)?, slice: SliceView::new(gl)? })
    }

    /// Gives a tile's pixels. Only [`Effort::Responsive`] needs more than one call for them.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        subject: &Subject,
        tile: Tile,
        effort: Effort,
    ) -> Result<Option<Picture>> {
        match subject {
            Subject::Volume(settings) => {
                let drawn = self.volume.draw_tile(scene, settings, tile, effort)?;
                let is_done = drawn.finished || !effort.is_interactive();
                is_done.then(|| self.volume.read()).transpose()
            }
            Subject::Slice(plane, style) => {
                self.slice.draw_tile(scene, plane, style, tile)?;
                self.slice.read().map(Some)
            }
        }
    }
}

/// One state of a scene. Tiles drawn from two different ones may not match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneRevision(Revision);

impl Scene {
    /// A 3D picture of any size up to [`MAX_PICTURE_EDGE`], at full resolution.
    pub fn picture(
        &mut self,
        settings: &ViewSettings,
        size: [u32; 2],
        effort: Effort,
    ) -> Result<Picture> {
        let effort = if effort.is_interactive() { Effort::Draft } else { effort };
        self.picture_of(&Subject::Volume(Box::new(settings.clone())), size, effort)
    }

    /// A slice of any size up to [`MAX_PICTURE_EDGE`].
    pub fn slice_picture(
        &mut self,
        plane: &SlicePlane,
        style: &SliceStyle,
        size: [u32; 2],
    ) -> Result<Picture> {
        self.picture_of(&Subject::Slice(*plane, Box::new(*style)), size, Effort::Finished)
    }

    fn picture_of(&mut self, subject: &Subject, size: [u32; 2], effort: Effort) -> Result<Picture> {
        let mut picture = Picture::blank(size)?;
        let mut renderer = TileRenderer::new(&self.gl)?;
        for tile in self.tiles(size, effort)? {
            if let Some(pixels) = renderer.draw(self, subject, tile, effort)? {
                picture.paste(&pixels, tile.origin);
            }
        }
        Ok(picture)
    }

    /// The tiles to draw a picture in, row after row.
    pub fn tiles(&self, size: [u32; 2], effort: Effort) -> Result<Vec<Tile>> {
        let whole = Tile::whole(size)?;
        // A tile's first draft, and reading it back, must fit into one frame of a window.
        let edge = match effort {
            Effort::Draft | Effort::Finished => TILE_EDGE,
            _ if self.is_software => TILE_EDGE / 4,
            _ => TILE_EDGE / 2,
        };
        let starts = |length| (0..length).step_by(edge as usize);
        let origins = starts(size[1]).flat_map(|y| starts(size[0]).map(move |x| [x, y]));
        let tile = |origin: [u32; 2]| Tile {
            origin,
            size: from_fn(|axis| edge.min(size[axis] - origin[axis])),
            ..whole
        };
        Ok(origins.map(tile).collect())
    }

    /// Differs after any change to the voxels, the labels, the overlays or their looks.
    pub fn picture_revision(&self) -> SceneRevision {
        SceneRevision(self.changes.now())
    }
}

/// The part of a picture that a view's textures hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The width and height of the whole picture.
    pub picture_size: [u32; 2],
    /// Where in it the tile starts.
    pub origin: [u32; 2],
    /// The tile's own width and height.
    pub size: [u32; 2],
}

impl Tile {
    pub(crate) fn whole(size: [u32; 2]) -> Result<Self> {
        if size.iter().all(|edge| (1..=MAX_PICTURE_EDGE).contains(edge)) {
            Ok(Self { picture_size: size, origin: [0; 2], size })
        } else {
            Err(Error::PictureSize(size))
        }
    }
}

pub(crate) fn premultiplied([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    [red * alpha, green * alpha, blue * alpha, alpha]
}
