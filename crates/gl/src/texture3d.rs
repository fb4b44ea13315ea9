use std::num::NonZeroU32;

use glow::{HasContext, PixelPackData, PixelUnpackData};
use voxcarve_volume::{Encoding, Texels, VoxelBox};

use crate::home_context::HomeContext;
use crate::info::max_texture_edge;
use crate::transfer_state::{Bound, PixelTransfer, TightPacking};
use crate::{Gl, GlError, check_errors, clear_stale_errors};

/// Uploads go in slabs of about this size, so that the pixel buffer never doubles a large volume.
const UPLOAD_SLAB_BYTES: usize = 16 << 20;

/// The internal formats that a volume texture can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
#[expect(missing_docs, reason = "these are GL's own names")]
pub enum TextureFormat {
    R8 = glow::R8,
    R8Snorm = glow::R8_SNORM,
    R8Ui = glow::R8UI,
    R8I = glow::R8I,
    R16 = glow::R16,
    R16Snorm = glow::R16_SNORM,
    R16Ui = glow::R16UI,
    R16I = glow::R16I,
    R32F = glow::R32F,
    Rgba8 = glow::RGBA8,
}

impl TextureFormat {
    fn from_gl(internal_format: u32) -> Option<Self> {
        use TextureFormat::*;
        [R8, R8Snorm, R8Ui, R8I, R16, R16Snorm, R16Ui, R16I, R32F, Rgba8]
            .into_iter()
            .find(|&format| format as u32 == internal_format)
    }

    /// The filterable format for an encoding.
    pub fn of(encoding: Encoding) -> Self {
        match encoding {
            Encoding::U8 | Encoding::I8Flipped => Self::R8,
            Encoding::I8 => Self::R8Snorm,
            Encoding::U16 | Encoding::I16Flipped => Self::R16,
            Encoding::I16 => Self::R16Snorm,
            Encoding::Rgba8 => Self::Rgba8,
            _ => Self::R32F,
        }
    }

    /// What the texels mean unless their owner says otherwise.
    pub fn plain_encoding(self) -> Encoding {
        match self {
            Self::R8 | Self::R8Ui => Encoding::U8,
            Self::R8Snorm | Self::R8I => Encoding::I8,
            Self::R16 | Self::R16Ui => Encoding::U16,
            Self::R16Snorm | Self::R16I => Encoding::I16,
            Self::R32F => Encoding::F32,
            Self::Rgba8 => Encoding::Rgba8,
        }
    }

    pub(crate) fn is_filterable(self) -> bool {
        !matches!(self, Self::R8Ui | Self::R8I | Self::R16Ui | Self::R16I)
    }

    fn transfer(self) -> PixelTransfer {
        let channels = match self {
            Self::Rgba8 => glow::RGBA,
            _ if self.is_filterable() => glow::RED,
            _ => glow::RED_INTEGER,
        };
        let element = match self.plain_encoding() {
            Encoding::I8 => glow::BYTE,
            Encoding::U16 => glow::UNSIGNED_SHORT,
            Encoding::I16 => glow::SHORT,
            Encoding::F32 => glow::FLOAT,
            _ => glow::UNSIGNED_BYTE,
        };
        PixelTransfer { channels, element }
    }
}

/// Level 0 of a 3D texture that someone else owns. Every call leaves GL's bindings as they were.
#[derive(Clone, Debug)]
pub struct Texture3d {
    pub(crate) gl: Gl,
    pub(crate) home: HomeContext,
    pub(crate) texture: glow::Texture,
    pub(crate) dims: [usize; 3],
    pub(crate) format: TextureFormat,
}

impl Texture3d {
    /// Reads a texture's size and format from GL.
    pub fn inspect(gl: &Gl, name: u32) -> Result<Self, GlError> {
        max_texture_edge(gl)?;
        // SAFETY: GL checks the name; no memory is passed.
        let exists = |texture: &glow::Texture| unsafe { gl.is_texture(*texture) };
        let texture = NonZeroU32::new(name).map(glow::NativeTexture).filter(exists);
        let texture = texture.ok_or(GlError::NoSuchTexture(name))?;
        let _bound = Bound::new(gl, texture);
        // SAFETY: reads plain state.
        let [width, height, depth, internal_format] = unsafe {
            if gl.get_parameter_texture(glow::TEXTURE_BINDING_3D) != Some(texture) {
                // The refused binding set an error flag, which the host must not find.
                gl.get_error();
                return Err(GlError::Not3d(name));
            }
            [
                glow::TEXTURE_WIDTH,
                glow::TEXTURE_HEIGHT,
                glow::TEXTURE_DEPTH,
                glow::TEXTURE_INTERNAL_FORMAT,
            ]
            .map(|key| gl.get_tex_level_parameter_i32(glow::TEXTURE_3D, 0, key) as u32)
        };
        let dims = [width, height, depth].map(|edge| edge as usize);
        if dims.contains(&0) {
            return Err(GlError::Not3d(name));
        }
        let format = TextureFormat::from_gl(internal_format)
            .ok_or(GlError::UnsupportedFormat { name, internal_format })?;
        Ok(Self { gl: gl.clone(), home: HomeContext::current(), texture, dims, format })
    }

    /// The context that it lives in.
    pub fn gl(&self) -> &Gl {
        &self.gl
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
    pub fn dims(&self) -> [usize; 3] {
        self.dims
    }

    /// The internal format.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// Fails unless the context that it lives in is current.
    #[doc(hidden)]
    pub fn check_context(&self) -> Result<(), GlError> {
        self.home.check_current()
    }

    /// Overwrites a box with texels that hold just that box.
    pub fn write_box(&self, bounds: &VoxelBox, texels: &Texels) -> Result<(), GlError> {
        if !VoxelBox::whole(self.dims).encloses(bounds)
            || texels.len() != bounds.voxel_count()
            || texels.texel_bytes() != self.format.plain_encoding().texel_bytes()
        {
            return Err(GlError::Mismatch);
        }
        if bounds.is_empty() {
            return Ok(());
        }
        self.check_context()?;
        let gl = &*self.gl;
        clear_stale_errors(gl);
        let _bound = Bound::new(gl, self.texture);
        let _packing = TightPacking::new(gl);
        let [x, y, z] = bounds.min.map(|at| at as i32);
        let [width, height, _] = bounds.size();
        let plane_bytes = width * height * texels.texel_bytes();
        let planes_per_slab = (UPLOAD_SLAB_BYTES / plane_bytes).max(1);
        let PixelTransfer { channels, element } = self.format.transfer();
        // SAFETY: each upload reads from a buffer object, whose size GL checks.
        unsafe {
            // From client memory, NVIDIA's driver can take 400 times as long.
            let buffer = gl.create_buffer().map_err(GlError::Object)?;
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
            for (index, slab) in texels.as_bytes().chunks(planes_per_slab * plane_bytes).enumerate()
            {
                gl.buffer_data_u8_slice(glow::PIXEL_UNPACK_BUFFER, slab, glow::STREAM_DRAW);
                gl.tex_sub_image_3d(
                    glow::TEXTURE_3D,
                    0,
                    x,
                    y,
                    z + (index * planes_per_slab) as i32,
                    width as i32,
                    height as i32,
                    (slab.len() / plane_bytes) as i32,
                    channels,
                    element,
                    PixelUnpackData::BufferOffset(0),
                );
            }
            gl.delete_buffer(buffer);
        }
        check_errors(gl, "uploading voxels")
    }

    /// Reads every texel.
    pub fn read(&self) -> Result<Texels, GlError> {
        self.check_context()?;
        let gl = &*self.gl;
        clear_stale_errors(gl);
        // The owner may have re-specified the texture, and GL would write past a smaller array.
        let now = Self::inspect(&self.gl, self.name())?;
        let mut texels = Texels::zeroed(now.format.plain_encoding(), now.dims.iter().product());
        let _bound = Bound::new(gl, self.texture);
        let _packing = TightPacking::new(gl);
        let PixelTransfer { channels, element } = now.format.transfer();
        let target = PixelPackData::Slice(Some(texels.as_bytes_mut()));
        // SAFETY: the array has the size that GL just reported, and packing is tight.
        unsafe { gl.get_tex_image(glow::TEXTURE_3D, 0, channels, element, target) };
        check_errors(gl, "reading voxels").map(|()| texels)
    }

    /// Copies a box, bit for bit, from a texture whose texels have the same size.
    #[doc(hidden)]
    pub fn copy_box_from(&self, source: &Self, bounds: &VoxelBox) -> Result<(), GlError> {
        self.check_context()?;
        source.check_context()?;
        clear_stale_errors(&self.gl);
        let [x, y, z] = bounds.min.map(|at| at as i32);
        let [width, height, depth] = bounds.size().map(|edge| edge as i32);
        let from = source.texture;
        let to = self.texture;
        let target = glow::TEXTURE_3D;
        // SAFETY: GL checks the names and the box; no memory is passed.
        unsafe {
            self.gl.copy_image_sub_data(
                from, target, 0, x, y, z, to, target, 0, x, y, z, width, height, depth,
            );
        }
        check_errors(&self.gl, "copying voxels between textures")
    }
}
