use glow::{HasContext, PixelPackData, PixelUnpackData};

use crate::home_context::HomeContext;
use crate::transfer_state::{PixelTransfer, TightPacking};
use crate::{Gl, GlError, check_errors, clear_stale_errors, sampler};

/// The internal formats of a [`WorkTexture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[expect(missing_docs, reason = "these are GL's own names")]
pub enum ImageFormat {
    R8 = glow::R8,
    R8Ui = glow::R8UI,
    Rg32F = glow::RG32F,
    Rg32Ui = glow::RG32UI,
    Rgba8 = glow::RGBA8,
    Rgba16F = glow::RGBA16F,
    Rgba32F = glow::RGBA32F,
}

impl ImageFormat {
    fn transfer(self) -> PixelTransfer {
        let (channels, element) = match self {
            Self::R8 => (glow::RED, glow::UNSIGNED_BYTE),
            Self::R8Ui => (glow::RED_INTEGER, glow::UNSIGNED_BYTE),
            Self::Rg32F => (glow::RG, glow::FLOAT),
            Self::Rg32Ui => (glow::RG_INTEGER, glow::UNSIGNED_INT),
            Self::Rgba8 => (glow::RGBA, glow::UNSIGNED_BYTE),
            Self::Rgba16F => (glow::RGBA, glow::HALF_FLOAT),
            Self::Rgba32F => (glow::RGBA, glow::FLOAT),
        };
        PixelTransfer { channels, element }
    }

    fn texel_bytes(self) -> usize {
        match self {
            Self::R8 | Self::R8Ui => 1,
            Self::Rgba8 => 4,
            Self::Rg32F | Self::Rg32Ui | Self::Rgba16F => 8,
            Self::Rgba32F => 16,
        }
    }
}

/// A 2D or 3D texture for compute shaders to write or look things up in, deleted when dropped.
/// It is clamped to its edge, and filtered if its format can be.
#[derive(Debug)]
pub struct WorkTexture<const AXES: usize> {
    gl: Gl,
    home: HomeContext,
    texture: glow::Texture,
    format: ImageFormat,
    size: [u32; AXES],
}

/// A picture or a table.
pub type Texture2d = WorkTexture<2>;

impl<const AXES: usize> WorkTexture<AXES> {
    pub(crate) const TARGET: u32 = if AXES == 3 { glow::TEXTURE_3D } else { glow::TEXTURE_2D };
    const BINDING: u32 =
        if AXES == 3 { glow::TEXTURE_BINDING_3D } else { glow::TEXTURE_BINDING_2D };

    fn without_storage(gl: &Gl, format: ImageFormat, levels: u32) -> Result<Self, GlError> {
        clear_stale_errors(gl);
        // SAFETY: takes no arguments.
        let texture = unsafe { gl.create_texture() }.map_err(GlError::Object)?;
        let home = HomeContext::current();
        let owned = Self { gl: gl.clone(), home, texture, format, size: [0; AXES] };
        let integer = matches!(format, ImageFormat::R8Ui | ImageFormat::Rg32Ui);
        let magnify = if integer { glow::NEAREST } else { glow::LINEAR };
        let minify = if levels > 1 { glow::LINEAR_MIPMAP_LINEAR } else { magnify };
        owned.while_bound(|| {
            for (name, value) in sampler::parameters(minify, magnify, glow::CLAMP_TO_EDGE) {
                // SAFETY: GL checks the numbers; no memory is passed.
                unsafe { gl.tex_parameter_i32(Self::TARGET, name, value) };
            }
        });
        Ok(owned)
    }

    fn while_bound(&self, work: impl FnOnce()) {
        // SAFETY: binds a live texture, and then the one that GL reported.
        unsafe {
            let previous = self.gl.get_parameter_texture(Self::BINDING);
            self.gl.bind_texture(Self::TARGET, Some(self.texture));
            work();
            self.gl.bind_texture(Self::TARGET, previous);
        }
    }

    /// The GL name.
    pub fn name(&self) -> u32 {
        self.texture.0.get()
    }

    /// The GL name, as glow spells it.
    pub fn handle(&self) -> glow::Texture {
        self.texture
    }

    /// Texels along each axis.
    pub fn size(&self) -> [u32; AXES] {
        self.size
    }

    /// The internal format.
    pub fn format(&self) -> ImageFormat {
        self.format
    }
}

impl WorkTexture<3> {
    /// A texture with undefined contents in each of its `levels`.
    pub fn new(gl: &Gl, format: ImageFormat, size: [u32; 3], levels: u32) -> Result<Self, GlError> {
        let mut owned = Self::without_storage(gl, format, levels)?;
        let [width, height, depth] = size.map(|edge| edge as i32);
        // SAFETY: GL checks the numbers; no memory is passed.
        owned.while_bound(|| unsafe {
            gl.tex_storage_3d(Self::TARGET, levels as i32, format as u32, width, height, depth);
        });
        owned.size = size;
        check_errors(gl, "making a 3D texture").map(|()| owned)
    }
}

impl WorkTexture<2> {
    /// A texture that holds `texels`, or undefined contents without them.
    pub fn new(
        gl: &Gl,
        format: ImageFormat,
        size: [u32; 2],
        texels: Option<&[u8]>,
    ) -> Result<Self, GlError> {
        let mut owned = Self::without_storage(gl, format, 1)?;
        owned.respecify(size, texels).map(|()| owned)
    }

    /// Replaces the size and contents, keeping the GL name.
    pub fn respecify(&mut self, size: [u32; 2], texels: Option<&[u8]>) -> Result<(), GlError> {
        if texels.is_some_and(|texels| texels.len() != self.bytes_of(size)) {
            return Err(GlError::Mismatch);
        }
        self.home.check_current()?;
        let gl = &*self.gl;
        clear_stale_errors(gl);
        let format = self.format as i32;
        let PixelTransfer { channels, element } = self.format.transfer();
        let [width, height] = size.map(|edge| edge as i32);
        let _packing = TightPacking::new(gl);
        let texels = PixelUnpackData::Slice(texels);
        // SAFETY: the slice has just the size that GL reads, and packing is tight.
        self.while_bound(|| unsafe {
            gl.tex_image_2d(Self::TARGET, 0, format, width, height, 0, channels, element, texels);
        });
        check_errors(gl, &format!("making a {width} x {height} texture"))?;
        self.size = size;
        Ok(())
    }

    /// A copy of a rectangle, made on the GPU, which cannot be respecified.
    pub fn copy(&self, origin: [u32; 2], size: [u32; 2]) -> Result<Self, GlError> {
        self.home.check_current()?;
        let mut copy = Self::without_storage(&self.gl, self.format, 1)?;
        copy.size = size;
        let gl = &self.gl;
        let from = self.texture;
        let to = copy.texture;
        let target = Self::TARGET;
        let [x, y] = origin.map(|at| at as i32);
        let [width, height] = size.map(|edge| edge as i32);
        // SAFETY: GL checks the names and the rectangle; no memory is passed.
        copy.while_bound(|| unsafe {
            gl.tex_storage_2d(target, 1, self.format as u32, width, height);
            gl.copy_image_sub_data(
                from, target, 0, x, y, 0, to, target, 0, 0, 0, 0, width, height, 1,
            );
        });
        check_errors(gl, "copying pixels").map(|()| copy)
    }

    /// The bytes of a rectangle of texels, row by row.
    pub fn read(&self, origin: [u32; 2], size: [u32; 2]) -> Result<Vec<u8>, GlError> {
        // `glReadPixels` needs no copy, but takes NVIDIA's data-centre cards 100 times as long.
        let gl = &*self.gl;
        let part = self.copy(origin, size)?;
        let PixelTransfer { channels, element } = self.format.transfer();
        let mut bytes = vec![0; self.bytes_of(size)];
        let _packing = TightPacking::new(gl);
        let texels = PixelPackData::Slice(Some(&mut bytes));
        // SAFETY: the array has just the size of the copy, and packing is tight.
        part.while_bound(|| unsafe {
            gl.get_tex_image(Self::TARGET, 0, channels, element, texels)
        });
        check_errors(gl, "reading pixels").map(|()| bytes)
    }

    fn bytes_of(&self, [width, height]: [u32; 2]) -> usize {
        (width as usize).saturating_mul(height as usize).saturating_mul(self.format.texel_bytes())
    }
}

impl<const AXES: usize> Drop for WorkTexture<AXES> {
    fn drop(&mut self) {
        // SAFETY: this value made the texture and is its only owner.
        self.home.delete("texture", || unsafe { self.gl.delete_texture(self.texture) });
    }
}
