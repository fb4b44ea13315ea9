use glow::HasContext;

/// The pixel format and type that move a texture's texels without converting them.
pub(crate) struct PixelTransfer {
    pub channels: u32,
    pub element: u32,
}

/// Each pixel-store parameter that bears on a transfer, and its value for tightly packed texels.
const TIGHT_PACKING: [(u32, i32); 14] = [
    (glow::UNPACK_ALIGNMENT, 1),
    (glow::UNPACK_ROW_LENGTH, 0),
    (glow::UNPACK_IMAGE_HEIGHT, 0),
    (glow::UNPACK_SKIP_PIXELS, 0),
    (glow::UNPACK_SKIP_ROWS, 0),
    (glow::UNPACK_SKIP_IMAGES, 0),
    (glow::UNPACK_SWAP_BYTES, 0),
    (glow::PACK_ALIGNMENT, 1),
    (glow::PACK_ROW_LENGTH, 0),
    (glow::PACK_IMAGE_HEIGHT, 0),
    (glow::PACK_SKIP_PIXELS, 0),
    (glow::PACK_SKIP_ROWS, 0),
    (glow::PACK_SKIP_IMAGES, 0),
    (glow::PACK_SWAP_BYTES, 0),
];

/// Binds a 3D texture, and puts the caller's binding back when dropped.
pub(crate) struct Bound<'gl> {
    gl: &'gl glow::Context,
    previous: Option<glow::Texture>,
}

impl<'gl> Bound<'gl> {
    pub fn new(gl: &'gl glow::Context, texture: glow::Texture) -> Self {
        // SAFETY: GL checks the name; no memory is passed.
        unsafe {
            let previous = gl.get_parameter_texture(glow::TEXTURE_BINDING_3D);
            gl.bind_texture(glow::TEXTURE_3D, Some(texture));
            Self { gl, previous }
        }
    }
}

impl Drop for Bound<'_> {
    fn drop(&mut self) {
        // SAFETY: restores a binding that GL reported.
        unsafe { self.gl.bind_texture(glow::TEXTURE_3D, self.previous) }
    }
}

/// Sets GL up to move tightly packed texels with no pixel buffer bound, and puts the caller's
/// settings back when dropped.
pub(crate) struct TightPacking<'gl> {
    gl: &'gl glow::Context,
    previous: [i32; TIGHT_PACKING.len()],
    buffers: [(u32, Option<glow::Buffer>); 2],
}

impl<'gl> TightPacking<'gl> {
    pub fn new(gl: &'gl glow::Context) -> Self {
        // SAFETY: reads and sets plain state; no memory is passed.
        unsafe {
            let previous = TIGHT_PACKING.map(|(name, tight)| {
                let previous = gl.get_parameter_i32(name);
                gl.pixel_store_i32(name, tight);
                previous
            });
            let buffers = [
                (glow::PIXEL_UNPACK_BUFFER, glow::PIXEL_UNPACK_BUFFER_BINDING),
                (glow::PIXEL_PACK_BUFFER, glow::PIXEL_PACK_BUFFER_BINDING),
            ];
            let buffers = buffers.map(|(target, binding)| {
                let previous = gl.get_parameter_buffer(binding);
                gl.bind_buffer(target, None);
                (target, previous)
            });
            Self { gl, previous, buffers }
        }
    }
}

impl Drop for TightPacking<'_> {
    fn drop(&mut self) {
        // SAFETY: restores state that GL reported.
        unsafe {
            for ((name, _), previous) in TIGHT_PACKING.into_iter().zip(self.previous) {
                self.gl.pixel_store_i32(name, previous);
            }
            for (target, buffer) in self.buffers {
                self.gl.bind_buffer(target, buffer);
            }
        }
    }
}
