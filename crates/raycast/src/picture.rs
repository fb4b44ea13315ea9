//! Finished pictures in host memory, drawn in tiles if they are large.

use std::array::from_fn;
use std::io::{self, Write};

use voxcarve_gl::Texture2d;

use crate::{
    Effort, Error, Result, Scene, SlicePlane, SliceStyle, SliceView, ViewSettings, VolumeView,
};

/// The most pixels along one side of a picture.
pub const MAX_PICTURE_EDGE: u32 = 16_384;

/// Larger pictures are drawn in tiles, so that GPU memory does not limit them.
const TILE_EDGE: u32 = 2048;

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
    /// Writes a PNG file: RGB, or RGBA if any pixel is transparent.
    pub fn write_png(&self, out: &mut dyn Write) -> io::Result<()> {
        let pixels = self.rgba.as_chunks::<4>().0;
        let is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
        let rgb: Option<Vec<u8>> =
            is_opaque.then(|| pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect());
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(if is_opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
        let mut writer = encoder.write_header()?;
        writer.write_image_data(rgb.as_ref().unwrap_or(&self.rgba))?;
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

    fn from_tiles(size: [u32; 2], mut draw: impl FnMut(Tile) -> Result<Self>) -> Result<Self> {
        let whole = Tile::whole(size)?;
        let [width, height] = size.map(|edge| edge as usize);
        let mut rgba = vec![0; 4 * width * height];
        let starts = |edge| (0..edge).step_by(TILE_EDGE as usize);
        for origin in starts(size[1]).flat_map(|y| starts(size[0]).map(move |x| [x, y])) {
            let tile = Tile {
                origin,
                size: from_fn(|axis| TILE_EDGE.min(size[axis] - origin[axis])),
                ..whole
            };
            let rows = rgba.chunks_mut(4 * width).skip(origin[1] as usize);
            for (row, drawn) in rows.zip(draw(tile)?.rgba.chunks(4 * tile.size[0] as usize)) {
                row[4 * origin[0] as usize..][..drawn.len()].copy_from_slice(drawn);
            }
        }
        Ok(Self { size, rgba })
    }
}

impl Scene {
    /// A 3D picture of any size up to [`MAX_PICTURE_EDGE`], at full resolution.
    pub fn picture(
        &mut self,
        settings: &ViewSettings,
        size: [u32; 2],
        effort: Effort,
    ) -> Result<Picture> {
        let effort = if effort == Effort::Responsive { Effort::Draft } else { effort };
        let mut view = VolumeView::new(&self.gl)?;
        Picture::from_tiles(size, |tile| {
            view.draw_tile(self, settings, tile, effort).and_then(|_| view.read())
        })
    }

    /// A slice of any size up to [`MAX_PICTURE_EDGE`].
    pub fn slice_picture(
        &mut self,
        plane: &SlicePlane,
        style: &SliceStyle,
        size: [u32; 2],
    ) -> Result<Picture> {
        let mut view = SliceView::new(&self.gl)?;
        Picture::from_tiles(size, |tile| {
            view.draw_tile(self, plane, style, tile).and_then(|_| view.read())
        })
    }
}

/// The part of a picture that a view's textures hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tile {
    pub picture_size: [u32; 2],
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Tile {
    pub fn whole(size: [u32; 2]) -> Result<Self> {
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
